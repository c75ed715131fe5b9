"""Fetching and checking the jars, from a Maven repository on loopback that serves the real ones."""

import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from incgraph.errors import DatabaseError
from incgraph.progress import silent
from incgraph.server import jars
from incgraph.server.lockfile import locked_jars

PLAIN = next(jar for jar in locked_jars() if jar.artifact == "reactive-streams")
CLASSIFIED = next(jar for jar in locked_jars() if jar.classifier)


class Repository(ThreadingHTTPServer):
    def __init__(self, real):
        super().__init__(("127.0.0.1", 0), Handler)
        self.files = {
            f"/{jar.group.replace('.', '/')}/{jar.artifact}/{jar.version}/{jar.filename}": real[jar.filename]
            for jar in locked_jars()
        }
        self.faults = {}  # by file name, what goes wrong with its next downloads
        self.served = []


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        file = self.server.files.get(self.path)
        if file is None:
            return self.send_error(404)
        self.server.served.append(file.name)
        fault = next(self.server.faults.get(file.name, iter([])), None)
        if fault == "absent":
            return self.send_error(404)
        body = file.read_bytes()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write({None: body, "cut": body[:100], "altered": body[::-1]}[fault])

    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="module")
def real():
    return {path.name: path for path in jars.classpath(silent)}


@pytest.fixture
def cache(real, monkeypatch, tmp_path):
    """A cache that lacks two jars."""
    monkeypatch.setenv("INCGRAPH_CACHE", str(tmp_path / "a cache"))
    folder = jars.cache_folder()
    folder.mkdir(parents=True)
    for name in real.keys() - {PLAIN.filename, CLASSIFIED.filename}:
        (folder / name).symlink_to(real[name])
    return folder


@pytest.fixture
def repository(real, monkeypatch):
    with Repository(real) as served:
        threading.Thread(target=served.serve_forever, args=[0.01]).start()
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv(
            "INCGRAPH_MAVEN_REPOSITORY", f"http://ada:hunter22@127.0.0.1:{served.server_port}/"
        )
        yield served
        served.shutdown()


def assert_whole(classpath, cache):
    assert all(jar.is_intact(path) for jar, path in zip(locked_jars(), classpath, strict=True))
    assert set(cache.iterdir()) - {cache / "fetch.lock"} == set(classpath)


def test_only_what_is_missing_or_damaged_is_fetched_with_progress(cache, repository):
    (cache / PLAIN.filename).write_bytes(b"PK, and then the disk was full")
    (cache / "staging-of-a-killed-command").mkdir()
    reports = []
    assert_whole(jars.classpath(lambda *report: reports.append(report)), cache)
    assert sorted(repository.served) == sorted([PLAIN.filename, CLASSIFIED.filename])
    assert sorted(set(reports)) == [("Fetching Neo4j", done, 2) for done in range(3)]


def test_two_homes_that_start_at_once_share_one_download(cache, repository):
    with ThreadPoolExecutor() as pool:
        first, second = pool.map(jars.classpath, [silent, silent])
    assert first == second
    assert_whole(first, cache)
    assert len(repository.served) == 2


@pytest.mark.parametrize("fault", ["cut", "altered", "absent"])
def test_a_download_that_breaks_once_is_repeated(cache, repository, fault):
    repository.faults[PLAIN.filename] = iter([fault])
    assert_whole(jars.classpath(silent), cache)
    assert repository.served.count(PLAIN.filename) == 2


@pytest.mark.parametrize(
    ("fault", "message"), [("cut", "Cannot fetch"), ("altered", "SHA-256"), ("absent", "does not offer")]
)
def test_a_download_that_keeps_breaking_never_enters_the_cache(cache, repository, fault, message):
    repository.faults[PLAIN.filename] = iter([fault, fault])
    with pytest.raises(DatabaseError, match=message) as raised:
        jars.classpath(silent)
    assert PLAIN.filename in str(raised.value)
    assert "hunter22" not in str(raised.value)
    assert not (cache / PLAIN.filename).exists()

    assert_whole(jars.classpath(silent), cache)
    assert repository.served.count(CLASSIFIED.filename) == 1


def test_a_repository_that_is_no_address_names_the_setting(cache, monkeypatch):
    monkeypatch.setenv("INCGRAPH_MAVEN_REPOSITORY", "my mirror")
    with pytest.raises(DatabaseError, match="set INCGRAPH_MAVEN_REPOSITORY"):
        jars.classpath(silent)


@pytest.mark.tools
def test_mvn_fetches_what_is_missing(cache, monkeypatch):
    monkeypatch.delenv("INCGRAPH_MAVEN_REPOSITORY", raising=False)
    assert shutil.which("mvn")
    assert_whole(jars.classpath(silent), cache)


@pytest.mark.tools
def test_a_failing_mvn_is_quoted(cache, monkeypatch):
    monkeypatch.delenv("INCGRAPH_MAVEN_REPOSITORY", raising=False)
    assert shutil.which("mvn")
    monkeypatch.setenv("MAVEN_OPTS", "-Xmx1k")
    with pytest.raises(DatabaseError, match=r"mvn could not fetch Neo4j: .*\n.*settings\.xml"):
        jars.classpath(silent)
