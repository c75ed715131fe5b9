import pytest

import oracle
from incgraph.facts import File, Include
from incgraph.graph import costs, forest
from incgraph.graph.builder import build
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


def test_without_sizes_files_are_counted():
    graph = build([Include("a.c", "a.h"), Include("a.h", "b.h"), File("c.h")])
    assert costs_of(graph).cost.tolist() == [0, 2, 1, 0]
