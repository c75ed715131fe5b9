"""Sizes and times with precompiled headers and unity files, against removing includes and counting again."""

import random

import numpy as np
import pytest

import precompiled_oracle
from incgraph.facts import Compilation, File, Include, UsesPrecompiled
from incgraph.graph import costs, forest
from incgraph.graph.builder import build
from incgraph.graph.savings import savings
from incgraph.graph.sized import SizedGraph, expanded_size


@pytest.fixture(scope="module")
def cases():
    samples = map(precompiled_oracle.build, range(80))
    return [(sample, build(sample.facts())) for sample in samples]


def named_edges(shape):
    return [(shape.paths[tail], shape.paths[head]) for tail, head in shape.edges.pairs()]


@pytest.mark.parametrize("forest_entries", [4, 20_000])
def test_costs_equal_removing_and_counting_again(cases, forest_entries, monkeypatch):
    monkeypatch.setattr(forest, "_FOREST_ENTRIES", forest_entries)
    growing = 0
    for sample, graph in cases:
        shape = SizedGraph.of(graph)
        found, edges = costs.compute(shape), named_edges(shape)
        expanded = [sample.expanded(path) for path in shape.paths]
        assert found.expanded.tolist() == shape.expanded().tolist() == expanded
        assert expanded_size(graph) == sum(expanded)
        lost = [sample.losses([edge]).values() for edge in edges]
        assert found.saved.tolist() == [sum(each) for each in lost]
        assert found.shrunk.tolist() == [sum(size > 0 for size in each) for each in lost]
        seconds = [sample.lost_seconds([edge]) for edge in edges]
        assert (found.times.saved / 1e6).tolist() == pytest.approx(seconds, abs=1e-4)
        for file, path in enumerate(shape.paths):
            ways_in = [edge for edge in edges if edge[1] == path]
            assert found.cost[file] == sum(sample.losses(ways_in).values())
            reaching = {unit.source for unit in sample.units if path in unit.files()} - {path}
            assert found.rebuild[file] == sum(map(sample.expanded, reaching))
        growing += (found.saved < 0).any()
    assert growing > 10


def test_savings_equal_removing_several_includes_and_counting_again(cases):
    rng = random.Random(0)
    for sample, graph in cases:
        shape = SizedGraph.of(graph)
        edges = named_edges(shape)
        for _ in range(4):
            removed = [edge for edge in edges if rng.random() < 0.25]
            found = savings(shape, np.array([edge in removed for edge in edges]))
            losses = sample.losses(removed)
            assert found.bytes.tolist() == [losses.get(path, 0) for path in shape.paths]
            assert found.microseconds.sum() / 1e6 == pytest.approx(sample.lost_seconds(removed), abs=1e-4)


@pytest.mark.parametrize(
    "includes", [[("a.c", "b.h"), ("b.h", "all.h")], [("a.c", "all.h"), ("all.h", "a.c"), ("a.c", "b.h")]]
)
def test_a_source_reads_a_precompiled_header_that_it_includes_only_indirectly_or_in_a_cycle(includes):
    facts = [File(path, bytes=10) for path in ("a.c", "b.h", "all.h")]
    facts += [
        *(Include(*pair) for pair in includes),
        Compilation(0, "a.c", "a.o"),
        UsesPrecompiled(0, "all.h"),
    ]
    assert expanded_size(build(facts)) == 30
