"""Every file in `queries/` runs with its own examples, and none enumerates paths."""

import os
import re

import pytest

from incgraph import catalogue, readers
from incgraph.facts import Compilation, Effect, Include, Problem, Timing, targets
from incgraph.facts.targets import Feeds, Input, Part, Target
from incgraph.graph import costs
from incgraph.readers.options import ReadOptions
from incgraph.reports.cypher import with_examples
from incgraph.store.history import StoredCommits
from scenario import CHECKOUT, EXAMPLE

NAME = f"weather {os.getpid()}"
NAMES = sorted(path.stem for path in (CHECKOUT / "queries").rglob("*.cypher"))


@pytest.fixture(scope="module")
def weather(database):
    gap = Problem("truncated-graph", "include/base/log.h", "", "", Effect.HIDES)
    build = [
        Compilation(0, "src/base/log.cpp", "log.o"),
        Compilation(1, "include/base/log.h", "log.h.gch"),
        Timing("log.o", 1.5),
        Target("weather", "executable", "weather"),
        targets.Test("smoke", "ctest"),
        Input("CMakeLists.txt", True),
        Feeds(Part.UNIT, "log.o", Part.TARGET, "weather"),
        Feeds(Part.UNIT, "log.h.gch", Part.TARGET, "weather"),
        Feeds(Part.TARGET, "weather", Part.TEST, "smoke"),
        Input("log.h.in"),
        Feeds(Part.INPUT, "log.h.in", Part.FILE, "include/base/log.h"),
    ]
    database.load_facts([*readers.read([EXAMPLE], ReadOptions(root=EXAMPLE)), gap, *build], graph=NAME)
    changed = {"paths": ["include/net/socket.h", "include/base/json.h"], "renamed_from": [], "renamed_to": []}
    commits = [{"hash": name, "date": "2026-01-01", **changed} for name in "ab"]
    database.graph(NAME).read(lambda context: StoredCommits(context.snapshot).add(commits))
    database.load_facts([Include("gone.c", "gone.h")], graph="before")
    return database.graph(NAME)


def operators(plan):
    yield plan["operatorType"].partition("@")[0]
    for child in plan.get("children", ()):
        yield from operators(child)


def plan_of(graph, text, params):
    with graph.database.connection().session() as session:
        return [*operators(session.run("EXPLAIN " + text, {"graph": graph.name, **params}).consume().plan)]


def enumerating(plan):
    searches = [name for name in plan if re.match("VarLengthExpand|Repeat|Trail|StatefulShortest", name)]
    return [name for name in searches if not name.startswith("VarLengthExpand(Pruning,BFS")]


@pytest.mark.parametrize("name", NAMES)
def test_a_query_has_a_title_and_an_example_for_each_parameter_and_answers(weather, name):
    query = catalogue.built_in(name)
    code = re.sub("//.*", "", query.text)
    assert query.title != name
    assert set(re.findall(r"\$(\w+)", code)) - {"graph"} == set(query.examples) - {"graph"}
    assert weather.query(name).rows


@pytest.mark.parametrize("name", NAMES)
def test_a_query_searches_breadth_first(weather, name):
    query = catalogue.built_in(name)
    params = with_examples(weather.database.connection(), query, {}, None)
    for text in {query.text, query.text.replace("..]-", "..4]-")}:
        assert enumerating(plan_of(weather, text, params)) == []


def test_the_plan_check_sees_a_query_that_enumerates_paths(weather):
    assert enumerating(plan_of(weather, "MATCH (:File {graph: $graph})-[*]->(f) RETURN count(*)", {}))


@pytest.mark.parametrize("name", ["cuts", "costs"])
def test_a_pasted_query_says_when_costs_are_not_computed_yet(project, name, monkeypatch):
    monkeypatch.setattr(costs, "_CHEAP", 0)
    project.load("a.c -> b.h")
    assert "not computed yet" in str(project.graph.query(name).rows)
    project.graph.cuts()
    assert "b.h" in project.graph.query(name).rows[0].values()


def test_a_pasted_query_says_when_its_answer_is_partial(project):
    project.load("a.c ~> b.h")
    assert [row["partial"] for row in project.graph.query("impact", {"paths": ["b.h"]}).rows] == [True]
