"""`draw`, with each format read back."""

import json
import re
import subprocess

import pytest
from lxml import etree

import oracle
import unit_oracle
from incgraph.facts import Include, Known, Skipped, external_key
from incgraph.store.snapshot import Snapshot
from incgraph.views.text import printable

CHAIN = ("app/main.c -> lib/a.h", "lib/a.h -> lib/b.h", "lib/b.h -> base/c.h", "app/other.c -> base/c.h")


def graphml(project, *arguments):
    """The graph's own data, its nodes' by path, and its edges' by pair of paths."""
    outcome = project.run("draw", *arguments, "--format", "graphml")
    assert outcome.status == 0, outcome.err
    graph = etree.fromstring(outcome.out.encode()).find("{http://graphml.graphdrawing.org/xmlns}graph")

    def data(element):
        return {item.get("key"): item.text for item in element.findall("{*}data")}

    nodes = {node.get("id"): data(node) for node in graph.findall("{*}node")}
    edges = {
        (nodes[edge.get("source")]["path"], nodes[edge.get("target")]["path"]): data(edge)
        for edge in graph.findall("{*}edge")
    }
    return data(graph), {node["path"]: node for node in nodes.values()}, edges


def mermaid_labels(text):
    labels = re.findall(r'^  n\d+\("(.*)"\):::\w+$', text, re.MULTILINE)
    assert not re.search(r'[<>"`&*\\$\[]', "".join(labels))
    return [re.sub(r"#(\d+);", lambda code: chr(int(code[1])), label) for label in labels]


@pytest.mark.parametrize("seed", range(4))
def test_a_picture_holds_the_files_within_the_depth_and_all_includes_among_them(project, seed):
    sample = oracle.sample(seed)
    project.load(*sample.facts())
    _, nodes, edges = graphml(project)
    assert (set(nodes), set(edges)) == (set(sample.sizes), sample.edges)

    start, depth = sample.headers[seed], 1 + seed % 3
    down, up = (
        {path for path, hops in oracle.distances(each, [start]).items() if hops <= depth}
        for each in (sample.edges, oracle.reverse(sample.edges))
    )
    for direction, near in {"includes": down, "includers": up, "both": down | up}.items():
        _, nodes, edges = graphml(project, start, "--depth", depth, "--direction", direction)
        assert (set(nodes), set(edges)) == (near, {edge for edge in sample.edges if set(edge) <= near})


def test_a_picture_says_what_filters_and_the_limit_leave_out(project):
    project.load(*CHAIN, Include("lib/a.h", external_key("vector")))
    about, nodes, _ = graphml(project, "--exclude", "app/", "--no-external")
    assert (set(nodes), about["notes"]) == (
        {"lib/a.h", "lib/b.h", "base/c.h"},
        "The filters leave out 3 files.",
    )
    about, nodes, _ = graphml(project, "main.c", "--depth", 9, "--only", "lib/", "--limit", 2)
    assert set(nodes) == {"app/main.c", "lib/a.h"}
    assert "The limit leaves out 1 file." in about["notes"]
    assert "notes" not in graphml(project)[0]


@pytest.mark.parametrize(
    "format", ["dot", "mermaid", "graphml", pytest.param("svg", marks=pytest.mark.tools)]
)
def test_a_picture_of_an_incomplete_graph_says_so(project, format):
    project.load(*CHAIN)
    assert "incomplete" not in project.graph.draw(format=format)
    project.load(*CHAIN, Skipped("x.h", "unreadable"))
    outcome = project.run("draw", "a.h", "--format", format)
    assert "this picture is partial" in outcome.out and "this picture is partial" in outcome.err


def test_an_unknown_route_is_not_drawn_as_an_include(project):
    project.load("a.c ~> b.h", Include("a.c", "c.h", 3, conditional=True), costs=True)
    assert graphml(project)[2] == {
        ("a.c", "b.h"): {"type": "REACHES"},
        ("a.c", "c.h"): {
            "type": "INCLUDES",
            "evidence": "stated",
            "conditional": "true",
            "line": "3",
            "saved_bytes": "1",
        },
    }
    assert '"a.c" -> "b.h" [style=dashed];\n  "a.c" -> "c.h" [style=dotted];' in project.graph.draw()
    assert "n0 -.-> n1\n  n0 -->|if| n2" in project.graph.draw(format="mermaid")


def test_names_stay_text_in_graphml_and_mermaid(project, awkward):
    shown = sorted(map(printable, ["main.c", *awkward]))
    root = etree.fromstring(project.graph.draw(format="graphml").encode())
    assert sorted(root.xpath("//*[@key='path']/text()")) == shown
    assert sorted(mermaid_labels(project.graph.draw(format="mermaid"))) == shown


@pytest.mark.tools
def test_names_stay_text_in_dot_and_svg(project, awkward):
    laid_out = subprocess.run(["dot", "-Tjson"], input=project.graph.draw().encode(), capture_output=True)
    assert (laid_out.stderr, len(json.loads(laid_out.stdout)["edges"])) == (b"", len(awkward))
    svg = etree.fromstring(project.graph.draw(format="svg").encode())
    labels = [node.findtext("{*}text") for node in svg.xpath("//*[@class='node']")]
    assert sorted(labels) == sorted(map(printable, ["main.c", *awkward]))
    for name in awkward[:3]:
        svg = etree.fromstring(project.graph.draw(name, format="svg").encode())
        assert f"Includers and includes of {name}, to depth 1" in svg.itertext()
        assert svg.find(".//{*}script") is None


def test_the_suffix_chooses_the_format(project):
    project.load(*CHAIN)
    for name, start in {"a.gv": "digraph", "a.mmd": "flowchart", "a.graphml": "<?xml"}.items():
        assert "5 files and 4 includes" in project.run("draw", "-o", project.folder / name).out
        assert (project.folder / name).read_text().startswith(start)


def test_bad_usage_is_explained(project, monkeypatch):
    assert "no graph named" in project.error("draw")
    project.load(*CHAIN)
    assert 'matches "z.h"' in project.error("draw", "z.h")
    assert "go with a FILE" in project.error("draw", "--depth", 2)
    assert "gives no format" in project.error("draw", "-o", project.folder / "a.png")
    assert "no such folder" in project.error("draw", "-o", project.folder / "no" / "a.dot")
    monkeypatch.setenv("PATH", str(project.folder))
    assert "needs Graphviz" in project.error("draw", "-o", project.folder / "a.svg")
    assert not (project.folder / "a.svg").exists()


def test_a_source_is_drawn_with_what_its_own_units_take(project):
    edges = {"x.c": ["x.c common.h", "x.c a.h"], "y.c": ["y.c common.h", "common.h a.h", "common.h b.h"]}
    units = [
        unit_oracle.Unit(source, Known.INCLUDES, {tuple(each.split()) for each in edges[source]})
        for source in edges
    ]
    sizes = dict.fromkeys(["x.c", "y.c", "common.h", "a.h", "b.h"], 1)
    project.load(*unit_oracle.Build(sizes, units[0].edges | units[1].edges, units).facts())
    for unit in units:
        _, nodes, drawn = graphml(project, unit.source, "--depth", 5)
        assert (set(nodes), set(drawn)) == (unit.files(), unit.edges)
    assert "Not drawn: 1 include that no unit with x.c takes." in graphml(project, "x.c")[0]["notes"]
    assert set(graphml(project, "b.h", "--depth", 5)[2]) == {("y.c", "common.h"), ("common.h", "b.h")}


@pytest.mark.parametrize("format", ["dot", "mermaid", "graphml"])
def test_the_same_input_gives_the_same_picture(project, format):
    facts, pictures = [*oracle.sample(3).facts()], set()
    for order in facts, facts[::-1]:
        project.load(*order)
        pictures.add(
            project.run("draw", oracle.sample(3).headers[0], "--depth", 3, "--limit", 6, "-f", format)
        )
    assert [outcome.status for outcome in pictures] == [0]


@pytest.mark.parametrize("command", [["draw"], ["report", "out.html"]])
def test_a_timeout_of_0_lifts_the_servers_own(project, monkeypatch, command):
    """The driver sends 0 as "no bound", and None as "the server's default"."""
    project.load(*CHAIN)
    asked, ask = set(), Snapshot.ask
    monkeypatch.setattr(
        Snapshot, "ask", lambda self, *a, **k: (asked.add(self.timeout), ask(self, *a, **k))[1]
    )
    monkeypatch.chdir(project.folder)
    assert project.run(*command, "--timeout", 0).status == 0
    assert asked == {0}
