import random

import pytest

import oracle
from incgraph.facts import File, Include
from incgraph.graph import costs, forest
from incgraph.graph.builder import build
from incgraph.graph.dominators import saved_by_each
from incgraph.graph.sized import SizedGraph


def costs_of(graph):
    return costs.compute(SizedGraph.of(graph))


@pytest.mark.parametrize("forest_entries", [4, 20_000])
def test_costs_equal_removing_and_counting_again(forest_entries, monkeypatch):
    monkeypatch.setattr(forest, "_FOREST_ENTRIES", forest_entries)
    for seed in range(120):
        sample = oracle.sample(seed)
        graph = build(sample.facts())
        found = costs_of(graph)
        paths = [file.path for file in graph.files]
        lost = [sample.savings([(paths[tail], paths[head])]) for tail, head in graph.topology.edges.pairs()]
        assert found.saved.tolist() == [sum(each.values()) for each in lost], seed
        assert found.shrunk.tolist() == [len(each) for each in lost], seed
        assert found.cost.tolist() == [sample.cost(path) for path in paths], seed
        assert found.rebuild.tolist() == [
            sum(map(sample.expanded, sample.sources_reaching(p))) for p in paths
        ]


def test_one_sources_savings_equal_removing_each_line_and_counting_again():
    def size(includes, sizes):
        return sum(sizes[file] for file in oracle.distances(set(includes), [0]))

    for seed in range(200):
        rng = random.Random(seed)
        sizes = [rng.randrange(100) for _ in range(8)]
        # Repeated lines, self-includes, cycles and files that the source does not reach all occur.
        lines = [(0, 1), *((rng.randrange(8), rng.randrange(8)) for _ in range(rng.randrange(14)))]
        without = [size(lines[:at] + lines[at + 1 :], sizes) for at in range(len(lines))]
        assert saved_by_each(lines, sizes) == [size(lines, sizes) - each for each in without], seed


def test_without_sizes_files_are_counted():
    graph = build([Include("a.c", "a.h"), Include("a.h", "b.h"), File("c.h")])
    assert costs_of(graph).cost.tolist() == [0, 2, 1, 0]
