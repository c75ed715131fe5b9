"""`queries` and `browse`, as far as they can be checked without Browser."""

import csv
import io
import os
import subprocess
import sys
import zipfile
from urllib.parse import parse_qs, urlsplit

import pytest

from incgraph import catalogue
from incgraph.facts import Skipped
from incgraph.server import Endpoint, ManagedServer
from incgraph.views import browser, paste
from scenario import INCGRAPH

CHAIN = ("main.c -> a.h", "a.h -> b.h", "b.h -> c.h", "other.c -> c.h")
OWN = """// Named: which files have this name?
// :param name => 'b.h'
MATCH (file:File {graph: $graph, name: $name}) RETURN file.path AS path, '$name' AS text // $unused
"""


def ask(project, text):
    return project.database.connection().read(text)


def test_the_list_has_every_query_in_each_format(project):
    names = [*catalogue.everything()]
    assert project.rows("queries", keys="name") == names
    table = csv.DictReader(io.StringIO(project.run("queries", "--format", "csv").out))
    assert [row["name"] for row in table] == names
    assert "| hotspots | limit | Hotspots: " in project.run("queries", "--format", "markdown").out
    assert "\npicture-impact " in project.run("queries").out
    answer = project.json("queries", "--limit", 2, "--graph", "other")
    assert (answer["graph"], len(answer["rows"]), answer["truncated"]) == ("other", 2, True)


def test_every_query_has_a_title_and_an_example_for_each_parameter():
    for query in catalogue.everything().values():
        assert query.title != query.name
        assert set(query.parameters) == set(query.examples), query.name


def test_listing_printing_and_exporting_start_no_server(project, tmp_path, monkeypatch):
    monkeypatch.setenv("INCGRAPH_HOME", str(tmp_path / "home"))
    assert project.run("queries").status == 0
    assert project.run("queries", "--export", tmp_path).status == 0
    assert project.run("queries", "deps", "--limit", 7).out.splitlines()[:3] == [
        f":param graph => '{project.name}';",
        ":param path => 'src/app/main.cpp';",
        ":param limit => 7;",
    ]
    assert ManagedServer(tmp_path / "home").status() is None


def test_a_query_prints_before_its_graph_is_loaded(project):
    outcome = project.run("queries", "deps")
    assert (outcome.status, "no graph named" in outcome.err) == (0, True)
    assert ":param path => 'src/app/main.cpp';" in outcome.out


def test_examples_become_files_of_the_graph_unless_given(project):
    project.load(*CHAIN)
    assert ":param paths => ['c.h'];" in project.run("queries", "impact").out
    printed = project.run("queries", "picture-why", "--param", "end=b.h").out
    assert ":param start => 'main.c';\n:param end => 'b.h';" in printed
    answer = project.json("queries", "deps", "--run")
    assert [row["path"] for row in answer["rows"]] == ["a.h", "b.h", "c.h"]
    assert "path = 'main.c'" in answer["notes"][0]


def test_each_query_answers_the_same_with_its_values_written_in(weather):
    for name, query in catalogue.everything().items():
        statement = paste.as_statement(query, weather.name, {})
        assert weather.graph.cypher(statement).rows == weather.graph.query(name).rows, name


def test_any_value_comes_back_from_its_literal(project, awkward):
    values = [*awkward, "\0\u2028\U000e0001", None, True, -3, 1e300, -2.5e-7, dict.fromkeys(awkward, 1), []]
    assert ask(project, f"RETURN {paste.literal(values)} AS x") == [{"x": values}]


def test_names_stay_text_in_a_printed_query(project, awkward):
    for name in awkward:
        arguments = "queries", "neighbourhood", "--param", f"path={name}"
        assert project.run(*arguments).out.replace("\n", "").isprintable()
        assert [row["path"] for row in ask(project, project.run(*arguments, "--inline").out)] == ["main.c"]


def test_a_run_says_when_the_limit_cuts_it(project):
    project.load(*(f"main.c -> h{number}.h" for number in range(25)))

    def extent(*options):
        answer = project.json("queries", "hotspots", "--run", *options)
        return len(answer["rows"]), any("may be more" in note for note in answer["notes"])

    assert extent() == (20, True)
    assert extent("--limit", 0) == extent("--limit", 26) == (25, False)
    assert extent("--param", "limit=3") == extent("--limit", 3) == (3, True)


def test_a_folder_of_queries_joins_the_catalogue(project, monkeypatch):
    project.load(*CHAIN)
    folder = project.write({"named.cypher": OWN, "bare.cypher": "RETURN $n + 1 AS n;"})
    assert ("named", ["name"], True) in project.rows(
        "queries", "--queries", folder, keys="name parameters own"
    )
    monkeypatch.setenv("INCGRAPH_QUERIES", str(folder))
    assert project.rows("queries", "named", "--run") == ["b.h"]
    assert project.rows("queries", "bare", "--run", "--param", "n=2", keys="n") == [3]
    assert "no example for: n" in project.run("queries", "bare").err
    assert ask(project, project.run("queries", "named", "--inline").out) == [{"path": "b.h", "text": "$name"}]

    project.run("queries", "--export", folder / "out")
    with zipfile.ZipFile(folder / "out" / browser.FAVOURITES) as favourites:
        assert len(favourites.namelist()) == len(catalogue.everything()) + 2
        assert favourites.read(f"incgraph {project.name}/bare.cypher").startswith(b"// bare\n")


def test_a_run_cannot_write_or_go_on_for_ever(project):
    project.load(*CHAIN)
    folder = project.write(
        {
            "wipe.cypher": "MATCH (file:File {graph: $graph}) DETACH DELETE file",
            "slow.cypher": "UNWIND range(1, 100000) AS a UNWIND range(1, 100000) AS b RETURN sum(a % b)",
        }
    )
    assert "would write" in project.error("queries", "wipe", "--run", "--queries", folder)
    assert "out of time" in project.error("queries", "slow", "--run", "--queries", folder, "--timeout", 0.2)
    assert len(project.rows("deps", "main.c")) == 3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["queries", "hotspot"], 'no query named "hotspot"'),
        (["browse", "hotspot"], 'no query named "hotspot"'),
        (["queries", "--run"], "name a query"),
        (["queries", "deps", "--run"], "no graph named"),
        (["queries", "deps", "--run", "--inline"], "choose one"),
        (["queries", "deps", "--param", "file=a.h"], "The parameters are: path, limit"),
        (["queries", "deps", "--param", "graph=x"], "--graph"),
        (["queries", "deps", "--param", "limit=1e999"], "no number as large"),
        (["queries", "--queries", "no/such"], "no such folder"),
        (["browse", "--url", "http://me:secret@localhost/"], "without a login"),
        (["browse", f"RETURN '{'x' * 20_000}'"], "too long"),
    ],
)
def test_bad_usage_is_explained(project, arguments, message):
    assert message in project.error(*arguments)


def drawn(project, name, **params):
    """The includes in a picture query's paths, and whether it holds the Graph node."""
    rows = project.graph.query(name, params).rows
    routes = [route for row in rows for route in row.get("includes", [row.get("route")]) if route]
    pairs = {
        f"{route[at]['path']} -> {file['path']}" for route in routes for at, file in enumerate(route[1:])
    }
    return pairs, any(row["warning"] for row in rows)


def test_picture_queries_return_the_includes_that_they_promise(project):
    project.load(*CHAIN, "c.h -> b.h", costs=True)
    cycle = {"b.h -> c.h", "c.h -> b.h"}
    assert drawn(project, "picture-impact", path="a.h") == ({"main.c -> a.h"}, False)
    assert drawn(project, "picture-deps", path="other.c") == ({"other.c -> c.h", *cycle}, False)
    assert drawn(project, "picture-why", start="main.c", end="c.h") == (set(CHAIN[:3]), False)
    assert drawn(project, "picture-cycles") == (cycle, False)
    assert drawn(project, "picture-overview") == ({*CHAIN, *cycle}, False)
    assert drawn(project, "picture-cuts", limit=1) == ({"main.c -> a.h"}, False)

    assert drawn(project, "picture-deps", path="main.c", limit=2) == ({"main.c -> a.h"}, True)
    assert drawn(project, "picture-overview", limit=2) == (cycle, True)
    assert drawn(project, "picture-cycles", limit=1) == ({"b.h -> c.h"}, True)


def test_every_picture_query_marks_an_incomplete_graph(project):
    project.load(
        "src/app/main.cpp -> a.h", "b.h -> include/base/log.h", Skipped("x.h", "unreadable"), costs=True
    )
    marked = {name: drawn(project, name)[1] for name in catalogue.everything() if name.startswith("picture-")}
    assert len(marked) >= 6 and all(marked.values()), marked


def test_browse_hands_the_printed_address_to_the_web_browser_without_the_password(
    project, endpoint, tmp_path
):
    project.load(*CHAIN)
    opener = tmp_path / "opener"
    opener.write_text(f'#!/bin/sh\nprintf %s "$*" > {tmp_path}/opened\n')
    opener.chmod(0o755)
    environment = os.environ | {"BROWSER": str(opener)}
    done = subprocess.run([*INCGRAPH, "browse", "deps"], env=environment, capture_output=True, text=True)
    address = done.stdout.splitlines()[0]
    assert (done.returncode, (tmp_path / "opened").read_text()) == (0, address)
    assert endpoint.password not in done.stdout + done.stderr
    assert str(endpoint.password_file) in done.stdout
    assert len(ask(project, parse_qs(urlsplit(address).query)["arg"][0])) == 3


def test_browse_only_prints_without_a_desktop(project, endpoint, monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER"):
        monkeypatch.delenv(name, raising=False)
    outcome = project.run("browse", *["--no-open"] * (sys.platform != "linux"))
    assert outcome.status == 0
    assert outcome.out.startswith(endpoint.browser_url + "?dbms=")


def test_a_server_with_an_unknown_browser_needs_its_address(project, endpoint, monkeypatch):
    monkeypatch.setenv("NEO4J_URI", endpoint.uri.replace("bolt", "neo4j"))
    monkeypatch.setenv("NEO4J_PASSWORD", endpoint.password)
    outcome = project.run("browse", "--no-open", "--url", endpoint.browser_url)
    assert outcome.out.startswith(endpoint.browser_url + "?dbms=neo4j")
    assert endpoint.password not in outcome.out + outcome.err
    with pytest.raises(browser.InputError, match="--url"):
        browser.link(Endpoint("bolt://127.0.0.1:1", "neo4j", None, None), "RETURN 1")
