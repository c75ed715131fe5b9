"""The server that NEO4J_URI names."""

import pytest

from incgraph import server
from incgraph.errors import DatabaseError


@pytest.fixture(autouse=True)
def environment(monkeypatch, tmp_path):
    for name in ("USERNAME", "PASSWORD", "DATABASE"):
        monkeypatch.delenv(f"NEO4J_{name}", raising=False)
    monkeypatch.setenv("INCGRAPH_HOME", str(tmp_path / "home"))


def test_the_variables_name_the_server_and_nothing_is_started(monkeypatch, tmp_path):
    monkeypatch.setenv("NEO4J_URI", "neo4j+s://graphs.invalid")
    monkeypatch.setenv("NEO4J_USERNAME", "ada")
    monkeypatch.setenv("NEO4J_PASSWORD", "hunter22")
    monkeypatch.setenv("NEO4J_DATABASE", "code")
    assert server.endpoint() == server.Endpoint("neo4j+s://graphs.invalid", "ada", "hunter22", "code")
    assert "hunter22" not in repr(server.endpoint())
    assert not (tmp_path / "home").exists()


@pytest.mark.parametrize(
    ("uri", "browser_url"),
    [
        ("bolt://localhost:7687", "http://localhost:7474/browser/"),
        ("neo4j://graphs.invalid", "http://graphs.invalid:7474/browser/"),
        ("bolt://[::1]:7687", "http://[::1]:7474/browser/"),
        ("bolt://localhost:9000", None),
    ],
)
def test_browser_is_assumed_only_beside_the_usual_port(monkeypatch, uri, browser_url):
    monkeypatch.setenv("NEO4J_URI", uri)
    assert server.endpoint() == server.Endpoint(uri, "neo4j", None, None, browser_url)


@pytest.mark.parametrize(
    ("uri", "message"),
    [
        ("bolt://ada:hunter22@localhost", "set NEO4J_USERNAME and NEO4J_PASSWORD"),
        ("bolt://ada:hunter22/x@localhost", "set NEO4J_USERNAME and NEO4J_PASSWORD"),
        ("bolt://ada:hunter22", "not a Bolt address"),
        ("http://localhost:7474", "not a Bolt address"),
        ("localhost:7687", "not a Bolt address"),
        ("bolt://[", "not a Bolt address"),
    ],
)
def test_an_unusable_uri_is_refused_and_not_repeated(monkeypatch, uri, message):
    monkeypatch.setenv("NEO4J_URI", uri)
    with pytest.raises(DatabaseError, match=message) as raised:
        server.endpoint()
    assert "hunter22" not in str(raised.value)
