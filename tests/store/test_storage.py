"""What is in the database: the schema that users' queries rely on, and other people's data."""

from itertools import pairwise

import pytest

from incgraph.facts import File, Include, external_key
from scenario import pick

FILES = (
    "MATCH (f:File {graph: $graph}) RETURN labels(f) AS labels, f {.*, incgraph_load: 0} AS f ORDER BY f.path"
)
EDGES = """MATCH (a:File {graph: $graph})-[e]->(b)
           RETURN a.path AS a, type(e) AS type, b.path AS b, properties(e) AS e ORDER BY a, b"""
FACTS = [
    File("src/a.c", bytes=10, lines=2),
    Include("src/a.c", "a.h", 2, conditional=True),
    Include("a.h", external_key("stdio.h"), derived=True),
    "a.h ~> b.h",
    "src/a.c ~> b.h",
]


def test_the_schema(project):
    project.load(*FACTS)
    files = project.cypher(FILES)
    assert [set(labels) for labels in pick(files, "labels")] == [
        {"File", kind} for kind in ("Header", "Header", "Source", "External")
    ]
    assert pick(pick(files, "f"), "path name dir kind external direct dependents sources") == [
        ("a.h", "a.h", "", "header", False, 1, 1, 1),
        ("b.h", "b.h", "", "header", False, 0, 2, 1),
        ("src/a.c", "a.c", "src", "source", False, 0, 0, 0),
        ("stdio.h", "stdio.h", "", "header", True, 1, 2, 1),
    ]
    assert pick(project.cypher(EDGES), "a type b e") == [
        ("a.h", "REACHES", "b.h", {}),
        ("a.h", "INCLUDES", "stdio.h", {"evidence": "derived"}),
        ("src/a.c", "INCLUDES", "a.h", {"evidence": "stated", "line": 2, "conditional": True}),
    ]
    [graph] = pick(project.cypher("MATCH (g:Graph {name: $graph}) RETURN g"), "g")
    assert (graph["schema_version"], graph["complete"], graph["inputs"]) == (2, False, [])
    assert graph["loaded_at"].year >= 2025


def test_loading_again_gives_the_same_graph(project):
    project.load(*FACTS)
    first = project.cypher(FILES), project.cypher(EDGES)
    project.load(*reversed(FACTS))
    assert (project.cypher(FILES), project.cypher(EDGES)) == first


def test_other_peoples_nodes_outlive_load_and_drop(project):
    theirs = (
        "MATCH (n {owner: $graph}) RETURN labels(n), properties(n), COUNT { (n)--() } ORDER BY elementId(n)"
    )
    project.cypher("""
        CREATE (:File {owner: $graph, path: 'a.h'})
                 -[:INCLUDES]->(:File {owner: $graph, graph: $graph, path: 'a.h'}),
               (:Graph {owner: $graph, name: $graph}), (:Problem {owner: $graph, graph: $graph})""")
    before = project.cypher(theirs)
    for _ in range(2):
        project.load(*FACTS)
    project.database.drop(project.name)
    assert (project.cypher(theirs), len(before)) == (before, 4)
    assert project.cypher("MATCH (n) WHERE $graph IN [n.graph, n.name] AND n.owner IS NULL RETURN n") == []


@pytest.mark.time_limit(cpu=90, wall=600)
def test_a_chain_of_50_000_includes(project):
    paths = ["main.c", *(f"h{number}.h" for number in range(50_000))]
    project.load(*(Include(*pair) for pair in pairwise(paths)))
    assert project.graph.impact(paths[-1]).rows[-1] == {
        "path": "main.c",
        "kind": "source",
        "distance": 50_000,
    }
    assert pick(project.graph.why("main.c", paths[-1]).rows, "to") == paths[1:]
    assert pick(project.graph.cuts(limit=2).rows, "to saved_bytes") == [("h0.h", 50_000), ("h1.h", 49_999)]


@pytest.mark.time_limit(cpu=90, wall=600)
def test_a_cycle_of_10_000_files(project):
    paths = [f"h{number:04}.h" for number in range(10_000)]
    project.load("main.c -> h0000.h", *(Include(*pair) for pair in pairwise([*paths, paths[0]])))
    assert pick(project.graph.cycles().rows, "files chain") == [(paths, [*paths, paths[0]])]
    assert pick(project.graph.hotspots(limit=1).rows, "dependents") == [10_000]
    assert pick(project.graph.hotspots(by="cost", limit=2).rows, "cost") == [10_000, 9_999]


@pytest.mark.time_limit(cpu=90, wall=600)
def test_a_header_with_100_000_includers(project):
    project.load(*(Include(f"s{number}.c", "hub.h") for number in range(100_000)))
    assert pick(project.graph.hotspots(by="cost").rows, "dependents sources direct cost") == [(100_000,) * 4]
    assert len(project.graph.impact("hub.h").rows) == 100_000
