"""Each report against a brute-force answer, on seeded graphs with cycles."""

import os
import posixpath
import random
from collections import Counter
from itertools import pairwise

import pytest

import oracle
from incgraph.facts import Include, Reach
from incgraph.reports.impact import touched
from oracle import by_rank, nearest_first
from scenario import pick

SEEDS = range(10)
NAME = f"sample {os.getpid()}"


@pytest.fixture(scope="module", params=SEEDS)
def case(request, load_sample):
    return load_sample(oracle.sample(request.param), request.param, NAME)


def rows_by_distance(edges, starts, depth=99):
    return nearest_first(oracle.distances(edges, starts), depth)


def test_the_samples_have_cycles():
    assert sum(bool(oracle.sample(seed).cycles()) for seed in SEEDS) >= len(SEEDS) // 2


def test_impact(case):
    sample, graph = case
    back = oracle.reverse(sample.edges)
    for path in sample.sizes:
        assert pick(graph.impact(path).rows, "path distance") == rows_by_distance(back, [path])
    several = sample.headers[-3:]
    assert pick(graph.impact(*several).rows, "path distance") == rows_by_distance(back, several)
    assert pick(graph.impact(*several, depth=2).rows, "path distance") == rows_by_distance(back, several, 2)
    touched = [path for path, _ in rows_by_distance(back, several)]
    assert pick(graph.impact(*several, sources=True).rows, "path") == [
        p for p in touched if p in sample.sources
    ]
    by_dir = Counter(map(posixpath.dirname, touched))
    assert pick(graph.impact(*several, by="dir").rows, "dir files") == by_rank(by_dir)


@pytest.mark.parametrize("sources", [False, True])
def test_a_limited_impact_is_the_start_of_the_whole_with_the_same_totals(case, sources, monkeypatch):
    sample, graph = case
    monkeypatch.setattr(touched, "_WORTH_DEEPENING", 0)
    for path in sample.headers[-4:]:
        whole, limited = graph.impact(path, sources=sources), graph.impact(path, sources=sources, limit=3)
        assert (limited.rows, limited.totals) == (whole.rows[:3], whole.totals)
        assert limited.truncated == (len(whole.rows) > 3)


def test_deps(case):
    sample, graph = case
    for path in sample.sources:
        assert pick(graph.deps(path).rows, "path distance") == rows_by_distance(sample.edges, [path])
        assert pick(graph.deps(path, depth=2).rows, "path distance") == rows_by_distance(
            sample.edges, [path], 2
        )


def test_hotspots(case):
    sample, graph = case
    measures = {
        "dependents": lambda path: len(sample.dependents(path)),
        "sources": lambda path: len(sample.sources_reaching(path)),
        "direct": lambda path: sum(included == path for _, included in sample.edges),
        "cost": sample.cost,
    }
    for by, measure in measures.items():
        expected = by_rank({path: measure(path) for path in sample.headers})
        assert pick(graph.hotspots(by=by, limit=0).rows, f"path {by}") == expected
        assert pick(graph.hotspots(by=by, limit=3).rows, f"path {by}") == expected[:3]


def test_why(case):
    sample, graph = case
    rng = random.Random(0)
    for start, end in (rng.sample(sorted(sample.sizes), 2) for _ in range(15)):
        hops = pick(graph.why(start, end).rows, "from to line")
        assert len(hops) == oracle.distances(sample.edges, [start]).get(end, 0)
        assert all(line == sample.line(includer, included) for includer, included, line in hops)
        assert [start, *(hop[1] for hop in hops)] == [*(hop[0] for hop in hops), end] or not hops
        usable = {(tail, head) for tail, head in sample.edges if tail != end and head != start}
        early, late = oracle.distances(usable, [start]), oracle.distances(oracle.reverse(usable), [end])
        on_a_route = [(tail, head) for tail, head in usable if tail in early and head in late]
        assert sorted(pick(graph.why(start, end, all=True).rows, "from to")) == sorted(on_a_route)


def test_cycles(case):
    sample, graph = case
    rows = graph.cycles().rows
    assert pick(rows, "files") == sample.cycles()
    for row in rows:
        assert row["chain"][0] == row["chain"][-1] == row["files"][0]
        assert set(pairwise(row["chain"])) <= sample.edges


def test_cuts(case):
    sample, graph = case
    lost = {edge: sample.savings([edge]) for edge in sample.edges}
    expected = by_rank({edge: sum(each.values()) for edge, each in lost.items() if each})
    report = graph.cuts(limit=0)
    assert pick(report.rows, "from to line saved_bytes sources") == [
        (*edge, sample.line(*edge), saved, len(lost[edge])) for edge, saved in expected
    ]
    assert report.totals["expanded"] == sum(map(sample.expanded, sample.sources))


def test_whatif(case):
    sample, graph = case
    rng = random.Random(0)
    for size in (1, 2, 4):
        removed = rng.sample(sorted(sample.edges), size)
        assert pick(graph.whatif(*removed).rows, "path saved_bytes") == by_rank(sample.savings(removed))


def test_pch_unused_and_folders(case):
    sample, graph = case
    reach = {path: len(sample.sources_reaching(path)) for path in sample.headers}
    shared = {path: sources for path, sources in reach.items() if sources >= max(2, len(sample.sources) / 2)}
    assert pick(graph.pch(min_share=0.5, limit=0).rows, "path sources") == by_rank(shared)
    assert pick(graph.unused().rows, "path") == [path for path in sample.headers if not reach[path]]
    for depth, folder in [(None, posixpath.dirname), (1, lambda path: path.split("/")[0])]:
        pairs = Counter(
            (folder(tail), folder(head)) for tail, head in sample.edges if folder(tail) != folder(head)
        )
        rows = graph.folders(depth=depth, limit=0).rows
        assert pick(rows, "from to includes") == [(*pair, times) for pair, times in by_rank(pairs)]


def test_diff(case, database):
    sample, graph = case
    old = {*sorted(sample.edges)[::2], ("gone.c", sample.headers[0])}
    database.load_facts([Include(*edge) for edge in old], graph="old " + NAME)
    expected = [("added", *edge) for edge in sample.edges - old] + [
        ("removed", *edge) for edge in old - sample.edges
    ]
    assert pick(graph.diff("old " + NAME).rows, "change from to") == sorted(expected, key=lambda row: row[1:])


def test_check(case, tmp_path):
    sample, graph = case
    paths = sorted(sample.sizes)
    high, low = paths[: len(paths) // 3], paths[-len(paths) // 3 :]
    (tmp_path / "rules.toml").write_text(f"""rule = [
        {{ name = "layers", type = "layers", layers = [{high}, {low}] }},
        {{ name = "route", type = "forbidden", from = {low}, to = {high} }},
        {{ name = "direct", type = "forbidden", from = {low}, to = {high}, direct_only = true }},
        {{ name = "cycles", type = "no-cycles" }},
        {{ name = "budget", type = "budget", files = "*.h", max_expanded = 6000 }},
    ]""")
    rows = graph.check(tmp_path / "rules.toml").rows

    def found(rule):
        return sorted((row["from"], row["to"]) for row in rows if row["rule"] == rule)

    def upward(edges_from):
        return [
            (start, end) for start in low for end in high if end in oracle.reached(edges_from(start), start)
        ]

    assert found("route") == upward(lambda start: sample.edges)
    assert found("direct") == upward(lambda start: {edge for edge in sample.edges if edge[0] == start})
    assert found("layers") == upward(
        lambda start: {e for e in sample.edges if e[0] == start or e[0] not in high + low}
    )
    assert [start for start, _ in found("cycles")] == [files[0] for files in sample.cycles()]
    assert found("budget") == [(path, None) for path in sample.headers if sample.expanded(path) > 6000]
    for row in rows:
        for step, following in pairwise(row["chain"]):
            includer, line = step.split(":")
            assert int(line) == sample.line(includer, following.split(":")[0])


@pytest.mark.parametrize("seed", range(5))
def test_a_file_behind_an_unknown_route_is_listed_without_a_distance(project, seed):
    sample = oracle.sample(seed)
    shown = set(sorted(sample.edges)[::2])
    project.load(*(Include(*edge) if edge in shown else Reach(*edge) for edge in sample.edges))
    for path in sorted({included for _, included in sample.edges}):
        known = oracle.distances(oracle.reverse(shown), [path])
        rows = project.graph.impact(path).rows
        assert dict(pick(rows, "path distance")) == {
            each: known.get(each) for each in sample.dependents(path)
        }
