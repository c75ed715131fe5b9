import random

import pytest

import oracle
from incgraph.errors import InputError
from incgraph.facts import Effect, File, Include, Problem, Reach, Skipped, external_key
from incgraph.graph import topology
from incgraph.graph.builder import build


def named(graph, edges):
    return {(graph.files[tail].path, graph.files[head].path) for tail, head in edges.pairs()}


def test_a_repeated_include_is_one_edge_with_all_its_lines():
    graph = build([Include("a.c", "b.h", line) for line in (9, None, 2, 9, 5)] + [Include("a.c", "a.h", 1)])
    assert graph.includes.first_line.tolist() == [1, 2]
    assert graph.includes.all_lines == {1: [2, 5, 9]}


def test_no_file_includes_or_reaches_itself():
    graph = build([Include("time.h", "time.h"), Reach("time.h", "time.h")])
    assert (len(graph.files), len(graph.includes.edges), len(graph.reaches)) == (1, 0, 0)


def test_a_stated_include_overrules_a_derived_one():
    derived = [Include("a.c", "a.h", derived=True), Include("a.c", "b.h", derived=True)]
    assert build([*derived, Include("a.c", "a.h")]).derived == 1


def test_external_files_take_their_written_name_unless_it_collides():
    graph = build(
        [
            File("time.h"),
            File(external_key("time.h")),
            File(external_key("/usr/include/c++/vector"), spelling="vector"),
            File(external_key("/usr/include/limits.h"), spelling="limits.h"),
            File(external_key("/usr/lib/gcc/limits.h"), spelling="limits.h"),
            File(external_key("../gen/./stamp.h")),
        ]
    )
    assert {file.path: file.external for file in graph.files} == {
        "time.h": False,
        "<external>/time.h": True,
        "vector": True,
        "<external>/usr/include/limits.h": True,
        "<external>/usr/lib/gcc/limits.h": True,
        "gen/stamp.h": True,
    }


def test_a_name_that_is_not_utf8_becomes_valid_text():
    assert build([File("caf\udce9.h")]).files[0].path == "caf\\xe9.h"


def test_a_skipped_input_makes_the_graph_incomplete_or_fails_a_strict_load():
    facts = [File("a.h"), Skipped("b.map", "not a map")]
    assert not build(facts).complete
    with pytest.raises(InputError, match=r"b\.map: not a map"):
        build(facts, strict=True)
    with pytest.raises(InputError, match=r"b\.map: not a map"):
        build(facts[1:])


def test_only_a_problem_that_hides_includes_makes_the_graph_incomplete():
    completeness = {
        effect: build([File("a.h"), Problem("p", "a.h", "", "", effect)]).complete for effect in Effect
    }
    assert completeness == {Effect.NONE: True, Effect.OVERSTATES: True, Effect.HIDES: False}


@pytest.mark.parametrize("chunk_bits", [3, topology.CHUNK_BITS])
def test_reach_counts_equal_a_search_from_each_file(chunk_bits, monkeypatch):
    monkeypatch.setattr(topology, "CHUNK_BITS", chunk_bits)
    for seed in range(150):
        sample = oracle.sample(seed)
        graph = build(sample.facts())
        paths = [file.path for file in graph.files]
        assert graph.counts.dependents.tolist() == [len(sample.dependents(path)) for path in paths], seed
        assert graph.counts.sources.tolist() == [len(sample.sources_reaching(path)) for path in paths], seed


@pytest.mark.parametrize("chunk_bits", [3, topology.CHUNK_BITS])
def test_the_reaches_kept_say_all_that_was_claimed_and_none_is_implied(chunk_bits, monkeypatch):
    monkeypatch.setattr(topology, "CHUNK_BITS", chunk_bits)
    for seed in range(150):
        sample, rng = oracle.sample(seed), random.Random(seed)
        shown = {edge for edge in sorted(sample.edges) if rng.random() < 0.4}
        closure = [(path, end) for path in sample.sizes for end in sorted(oracle.reached(sample.edges, path))]
        claimed = {pair for pair in closure if rng.random() < 0.6}
        graph = build([File("x.h"), *(Include(*edge) for edge in shown), *(Reach(*pair) for pair in claimed)])
        kept = named(graph, graph.reaches)
        assert kept <= claimed - shown, seed
        assert all(end in oracle.reached(shown | kept, path) for path, end in claimed), seed
        assert not any(end in oracle.reached(shown | (kept - {(path, end)}), path) for path, end in kept), (
            seed
        )
        assert graph.complete == (not kept)
