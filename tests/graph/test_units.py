"""Units, variants and costs in memory, against brute force."""

import random

import numpy as np
import pytest

import unit_oracle
from incgraph.facts import Compilation, Effect, File, Include, Known, Opened, Problem, Reach, Taken
from incgraph.graph import costs, forest, topology
from incgraph.graph.builder import build
from incgraph.graph.savings import savings
from incgraph.graph.sized import SizedGraph

SEEDS = range(90)


def ids(ranges):
    return [unit for first, last in ranges.reshape(-1, 2) for unit in range(first, last + 1)]


def in_seconds(*microseconds):
    return pytest.approx(tuple(each / 1e6 for each in microseconds), abs=1e-4)


@pytest.fixture(scope="module")
def cases():
    return [(sample, build(sample.facts())) for sample in map(unit_oracle.build, SEEDS)]


def test_the_samples_have_what_makes_units_hard(cases):
    assert sum(len(graph.variants) > 2 for _, graph in cases) > len(SEEDS) / 2
    assert (
        sum(max(map(len, SizedGraph.of(graph).readings.values())) > 1 for _, graph in cases) > len(SEEDS) / 2
    )


def test_each_file_and_include_knows_its_units(cases):
    for sample, graph in cases:
        if not graph.units.opened:
            continue
        units = [sample.units[unit.number] for unit in graph.units.all]
        paths = [file.path for file in graph.files]
        for path, ranges in zip(paths, graph.units.opened, strict=True):
            assert ids(ranges) == [at for at, unit in enumerate(units) if path in unit.files()]
        for row, (tail, head) in enumerate(graph.topology.edges.pairs()):
            taking = [at for at, unit in enumerate(units) if (paths[tail], paths[head]) in unit.edges]
            assert ids(graph.units.taken.get(row, graph.units.opened[tail])) == taking
            assert (row in graph.units.taken) == (taking != ids(graph.units.opened[tail]))
        for unit, files, _ in SizedGraph.of(graph).unit_times():
            assert {paths[file] for file in files} == sample.units[unit.number].files()


@pytest.mark.parametrize("chunk", [3, 16_384])
def test_counts_follow_only_routes_that_a_unit_takes(chunk, monkeypatch):
    monkeypatch.setattr(topology, "CHUNK_BITS", chunk)
    for sample in map(unit_oracle.build, SEEDS[:30]):
        graph, paths = build(sample.facts()), sorted(sample.sizes)
        assert graph.counts.dependents.tolist() == [len(sample.dependents(path)) for path in paths]
        assert graph.counts.sources.tolist() == [len(sample.sources_reaching(path)) for path in paths]


@pytest.mark.parametrize("forest_entries", [4, 20_000])
def test_costs_equal_removing_and_counting_again(cases, forest_entries, monkeypatch):
    monkeypatch.setattr(forest, "_FOREST_ENTRIES", forest_entries)
    for sample, graph in cases[:45]:
        found, paths, edges = costs.at_load(graph, True), sorted(sample.sizes), sorted(sample.edges)
        lost = [sample.savings([edge]) for edge in edges]
        assert found.saved.tolist() == [sum(each.values()) for each in lost]
        assert found.shrunk.tolist() == [len(each) for each in lost]
        assert found.cost.tolist() == [sample.cost(path) for path in paths]
        assert found.rebuild.tolist() == [
            sum(map(sample.expanded, sample.sources_reaching(p))) for p in paths
        ]
        expanded = [sample.expanded(path) if path in sample.sources else 0 for path in paths]
        assert found.expanded.tolist() == SizedGraph.of(graph).expanded().tolist() == expanded
        if times := found.times:
            for edge, *figures in zip(edges, times.saved, times.saved_estimated, strict=True):
                assert sample.saved_seconds([edge]) == in_seconds(*figures)
            for path, *figures in zip(paths, times.cost, times.cost_estimated, strict=True):
                assert sample.saved_seconds([edge for edge in edges if edge[1] == path]) == in_seconds(
                    *figures
                )


@pytest.mark.parametrize("chunk", [2, 16_384])
def test_savings_of_several_edges(cases, chunk, monkeypatch):
    monkeypatch.setattr(topology, "CHUNK_BITS", chunk)
    rng = random.Random(0)
    for sample, graph in cases:
        removed = rng.sample(sorted(sample.edges), 3)
        found = savings(SizedGraph.of(graph), np.array([edge in removed for edge in sorted(sample.edges)]))
        lost = sample.savings(removed)
        for path, size, *times in zip(sorted(sample.sizes), *found, strict=True):
            assert size == lost.get(path, 0)
            assert sample.saved_seconds(removed, path) == in_seconds(*times)


def test_units_that_agree_share_one_variant_and_one_range():
    facts = [Include("common.h", "a.h")]
    for number in range(40):
        source, bit = f"{number}.c", 1 << number
        facts += [Compilation(number, source, "", Known.INCLUDES), Include(source, "common.h")]
        facts += [Taken(source, "common.h", bit), Taken("common.h", "a.h", bit * (number % 2))]
    graph = build(facts)
    assert len(graph.variants) == 2
    assert {len(ranges) for ranges in graph.units.opened} == {2}


def test_a_file_that_a_unit_opens_by_none_of_its_routes_gets_a_reach():
    """The graph has a route from x.c to b.h, but through a file that x.c does not open."""
    graph = build(
        [
            *(Include(*edge.split()) for edge in ["x.c m.h", "y.c m.h", "m.h a.h", "a.h b.h", "b.h c.h"]),
            *[Compilation(0, "x.c", "x.o", Known.FILES), Compilation(1, "y.c", "y.o", Known.FILES)],
            *[Opened("m.h", 3), Opened("a.h", 2), Opened("b.h", 3), Opened("c.h", 3), Reach("x.c", "b.h")],
        ]
    )
    paths = [file.path for file in graph.files]
    assert [(paths[tail], paths[head]) for tail, head in graph.reaches.pairs()] == [("x.c", "b.h")]
    assert dict(zip(paths[:4], graph.counts.sources, strict=False)) == {
        "a.h": 1,
        "b.h": 2,
        "c.h": 2,
        "m.h": 2,
    }


@pytest.mark.parametrize(("known", "overstated"), [(Known.INCLUDES, False), (Known.NOTHING, True)])
def test_several_resolutions_overstate_only_while_a_unit_is_unknown(known, overstated):
    problem = Problem("several-resolutions", "x.c", "", "", Effect.OVERSTATES)
    graph = build(
        [Compilation(0, "x.c", "x.o", Known.INCLUDES), Compilation(1, "y.c", "y.o", known), problem]
    )
    assert graph.has(Effect.OVERSTATES) == overstated


def test_the_best_of_repeated_compilations_holds():
    graph = build(
        [Compilation(0, "x.c", "x.o", known) for known in (Known.NOTHING, Known.FILES, Known.NOTHING)]
    )
    assert [unit.known for unit in graph.units.all] == [Known.FILES]


def test_numbers_may_have_gaps_and_unknown_units_count_for_nothing():
    units = [Compilation(70, "x.c", "x.o", Known.INCLUDES), Compilation(3, "y.c", "y.o", Known.INCLUDES)]
    includes = [Include("x.c", "a.h"), Include("y.c", "a.h"), Taken("x.c", "a.h", 1 << 70 | 1 << 99)]
    graph = build([*units, *includes, Opened("a.h", 1 << 70 | 1 << 5)])
    assert [graph.units.all[unit].object for unit in ids(graph.units.opened[0])] == ["x.o"]


def test_a_precompiled_header_has_a_unit_and_stays_a_header():
    units = [Compilation(0, "p.h", "p.gch", Known.INCLUDES), Compilation(1, "m.inc", "m.o", Known.INCLUDES)]
    includes = [
        Include("m.inc", "p.h"),
        Taken("m.inc", "p.h", 2),
        Include("p.h", "q.h"),
        Taken("p.h", "q.h", 2),
    ]
    graph = build([*units, File("p.h", source=False), *includes])
    assert [file.source for file in graph.files] == [True, False, False]
    assert graph.counts.dependents.tolist() == [0, 1, 2]
    assert costs.at_load(graph, True).expanded.tolist() == [3, 0, 0]
