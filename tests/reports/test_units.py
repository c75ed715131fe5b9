"""Each report on builds whose units take different includes, against brute force."""

import os
import random
import re
from itertools import pairwise

import numpy as np
import pytest

import oracle
import unit_oracle
from incgraph.facts import Compilation, Include, Known, Opened, Reach
from incgraph.graph.builder import build
from incgraph.store import snapshot
from incgraph.store.read_back import read_graph
from oracle import by_rank, nearest_first
from scenario import pick

NAME = f"build {os.getpid()}"


@pytest.fixture(scope="module", params=range(6))
def case(request, load_sample):
    return load_sample(unit_oracle.build(request.param), request.param, NAME)


def test_impact_and_the_units_that_rebuild(case):
    sample, graph = case
    far = {path: sample.distances(path) for path in sample.sizes}
    for changed in [*([path] for path in sample.sizes), sample.headers[-3:]]:
        found = {path: min(far[path].get(each, 100) for each in changed) for path in far}
        rows = graph.query("impact", {"paths": changed}).rows
        assert pick(rows, "path distance") == nearest_first(found)
        assert pick(graph.impact(*changed).rows, "path distance") == nearest_first(found)
        assert sorted(pick(graph.query("units", {"paths": changed}).rows, "object")) == sorted(
            f"{number}.o" for number, unit in enumerate(sample.units) if unit.files() & {*changed}
        )
    assert pick(graph.impact(*changed, depth=2).rows, "path distance") == nearest_first(found, 2)


def test_a_graph_is_read_back_as_it_was_built(case, database):
    def essence(graph):
        edges = graph.route_graph()
        return (
            [(file.path, file.source, file.bytes, edges.edges_from(file.path)) for file in graph.files],
            [each.tolist() for each in (*graph.counts, graph.direct, *graph.units.opened)],
            [each.tolist() for each in (*graph.variants.files, *map(np.sort, graph.variants.skipped))],
            [(unit.source, unit.object, unit.known, unit.variant, unit.seconds) for unit in graph.units.all],
        )

    sample, _ = case
    stored = snapshot.read(database.connection(), NAME, None, read_graph)
    assert essence(stored) == essence(build(sample.facts()))


def test_deps(case):
    sample, graph = case
    for path in [*sample.sources, *sample.headers[:4]]:
        found = sample.distances(path)
        assert pick(graph.deps(path).rows, "path distance") == nearest_first(found)
        assert pick(graph.deps(path, depth=2).rows, "path distance") == nearest_first(found, 2)
        assert pick(graph.query("deps", {"path": path}).rows, "path distance") == nearest_first(found)


def test_why(case):
    sample, graph = case
    rng = random.Random(0)
    for start in rng.choices(sorted(sample.sizes), k=12):
        end = rng.choice(sorted(oracle.reached(sample.edges, start) or sample.sizes.keys() - {start}))
        assert pick(graph.why(start, end).rows, "from to") == [*pairwise(sample.chain(start, end))]
        on_a_route = set()
        for edges in sample.worlds(start):
            usable = {(tail, head) for tail, head in edges if tail != end and head != start}
            early, late = oracle.distances(usable, [start]), oracle.distances(oracle.reverse(usable), [end])
            on_a_route |= {(tail, head) for tail, head in usable if tail in early and head in late}
        assert sorted(pick(graph.why(start, end, all=True).rows, "from to")) == sorted(on_a_route)
        for name, every in ("why", False), ("why-all", True):
            canned = graph.query(name, {"start": start, "end": end}).rows
            assert [row | {"partial": False} for row in graph.why(start, end, all=every).rows] == canned


def test_draw_shows_the_files_on_real_routes(case):
    sample, graph = case
    for path in sample.headers[::3]:
        above = {other for other in sample.sizes if sample.distances(other).get(path, 3) <= 2}
        below = {other for other, far in sample.distances(path).items() if far <= 2}
        drawn = re.findall(r'^  "(.*?)" \[label', graph.draw(path, depth=2, format="dot"), re.MULTILINE)
        assert set(drawn) == above | below


def test_a_budget_weighs_what_real_routes_bring_in(case, tmp_path):
    sample, graph = case
    rules = tmp_path / "rules.toml"
    rules.write_text('[[rule]]\nname = "r"\ntype = "budget"\nfiles = "*.h"\nmax_deps = 0\nmax_expanded = 0\n')
    expected = set()
    for path in sample.headers:
        figures = {"deps": len(sample.distances(path)) - 1, "expanded": sample.expanded(path)}
        expected |= {(path, f"{name} is {value:,}, over 0") for name, value in figures.items() if value}
    assert set(pick(graph.check(rules).rows, "from detail")) == expected


def test_picture_why_shows_the_shortest_real_chains_from_a_header(case):
    sample, graph = case
    for start in sample.headers[:4]:
        for end, far in nearest_first(sample.distances(start))[-2:]:
            chains = set()
            for edges in sample.worlds(start):
                walks = [(start,)]
                for _ in range(far):
                    walks = [(*walk, head) for walk in walks for tail, head in edges if tail == walk[-1]]
                chains |= {walk for walk in walks if walk[-1] == end}
            rows = graph.query("picture-why", {"start": start, "end": end, "limit": 999}).rows
            assert [tuple(pick(row["route"], "path")) for row in rows] == sorted(chains)


def test_the_pictures_of_a_header_show_its_nearest_files_and_count_the_rest(case):
    sample, graph = case
    for path in sample.headers[::3]:
        above = {other: sample.distances(other)[path] for other in sample.dependents(path)}
        for name, found in ("picture-impact", above), ("picture-deps", sample.distances(path)):
            files = [path, *(other for other, _ in nearest_first(found))]
            rows = graph.query(name, {"path": path, "limit": 4}).rows
            assert pick(rows, "path left_out") == [(file, len(files[4:])) for file in files[:4]]


def test_hotspots_and_unused(case):
    sample, graph = case
    rows = graph.hotspots(by="seconds", limit=0).rows
    times = [time or 0 for time in pick(rows, "seconds")]
    assert times == sorted(times, reverse=True)
    assert sorted(pick(rows, "path")) == sample.headers
    for row in rows:
        path = row["path"]
        assert pick([row], "cost dependents sources direct")[0] == (
            sample.cost(path),
            len(sample.dependents(path)),
            len(sample.sources_reaching(path)),
            sum(sample.distances(other).get(path) == 1 for other in sample.sizes),
        )
        seconds = sample.saved_seconds([edge for edge in sample.edges if edge[1] == path])
        assert (row["seconds"] or 0, row["estimated_seconds"] or 0) == pytest.approx(seconds, abs=1e-4)
    assert pick(graph.unused().rows, "path") == [h for h in sample.headers if not sample.sources_reaching(h)]


def test_cuts(case):
    sample, graph = case
    saved = {edge: sum(sample.savings([edge]).values()) for edge in sample.edges}
    rows = graph.cuts(limit=0).rows
    assert pick(rows, "from to saved_bytes") == [(*edge, size) for edge, size in by_rank(saved) if size]
    rows = graph.cuts(by="seconds", limit=0).rows
    assert pick(rows, "saved_seconds") == sorted(pick(rows, "saved_seconds"), reverse=True)
    seconds = {edge: time for edge in sample.edges if (time := sample.saved_seconds([edge])[0])}
    assert {(row["from"], row["to"]): row["saved_seconds"] for row in rows} == pytest.approx(
        seconds, abs=1e-4
    )


def test_whatif(case):
    sample, graph = case
    removed = random.Random(0).sample(sorted(sample.edges), 4)
    report = graph.whatif(*removed)
    assert [row for row in pick(report.rows, "path saved_bytes") if row[1]] == by_rank(
        sample.savings(removed)
    )
    totals = report.totals["saved_seconds"] or 0, report.totals["estimated_seconds"] or 0
    assert totals == pytest.approx(sample.saved_seconds(removed), abs=1e-4)


def test_each_unit_of_a_depfile_has_its_own_unknown_routes(project):
    project.load(
        *[Compilation(0, "x.c", "x.o", Known.FILES), Compilation(1, "y.c", "y.o", Known.FILES)],
        *[Include("x.c", "m.h"), Include("y.c", "m.h"), Include("m.h", "a.h"), Include("a.h", "b.h")],
        *[Opened("m.h", 3), Opened("a.h", 2), Opened("b.h", 3), Reach("x.c", "b.h")],
    )
    assert project.rows("impact", "a.h", "--sources") == ["y.c"]
    assert project.rows("impact", "b.h", "--sources", keys="path distance") == [("y.c", 3), ("x.c", None)]
    assert project.rows("deps", "x.c", keys="path distance") == [("m.h", 1), ("b.h", None)]
    assert project.rows("why", "x.c", "b.h", keys="to evidence") == [("b.h", "reaches")]
