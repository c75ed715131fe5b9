"""A graph of schema 1 opens whole.

`schema-1.json` holds the nodes and edges that commit 018f29a stored for a small build, and its answers.
"""

import json
from pathlib import Path

import pytest

from incgraph import catalogue
from scenario import pick

RELEASED = json.loads(Path(__file__).with_name("schema-1.json").read_text())


@pytest.fixture(params=["with costs", "without costs"])
def old(request, project):
    stored = RELEASED[request.param]
    for node in stored["nodes"]:
        own = (
            "n.name = $graph, n.loaded_at = datetime()" if node["labels"] == ["Graph"] else "n.graph = $graph"
        )
        project.cypher(
            f"CREATE (n:{':'.join(node['labels'])}) SET n = $given, {own}", given=node["properties"]
        )
    project.cypher(
        """UNWIND $includes AS row
           MATCH (a:File {graph: $graph, path: row.from}), (b:File {graph: $graph, path: row.to})
           CREATE (a)-[include:INCLUDES]->(b) SET include = row.properties""",
        includes=stored["includes"],
    )
    return project


def test_it_gives_the_answers_that_it_gave(old):
    for answer in RELEASED["answers"]:
        report, *arguments = answer["asked"]
        rows = getattr(old.graph, report)(*arguments).rows
        for row, then in zip(rows, answer["rows"], strict=True):
            assert {*row.get("marks", ())} >= {*then.get("marks", ())}
            assert all(row[key] == then[key] for key in then.keys() - {"marks"}), (row, then)


def test_it_is_known_for_a_scan_with_no_times(old):
    assert "--exact" in old.graph.cuts().warnings[0]
    assert "no compile times" in old.error("hotspots", "--by", "seconds")
    assert old.graph.cypher(catalogue.built_in("units").text, {"paths": ["a.h"], "limit": 9}).rows == []


def test_a_load_replaces_all_of_it(old):
    old.load("new.c -> new.h")
    left = old.cypher("MATCH (n {graph: $graph}) RETURN n.path AS path ORDER BY path")
    assert pick(left, "path") == ["new.c", "new.h"]
