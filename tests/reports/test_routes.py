"""The chains that `why` and `cycles` print."""

import random
from itertools import pairwise

import pytest

from incgraph.facts import ByEnding, Compilation, Include, Probe
from incgraph.facts.targets import Feeds, Input, Part


def test_equally_short_chains_are_the_same_after_every_load(project):
    layers = [["a.c"], *([f"{letter}{depth}.h" for letter in "pqrs"] for depth in range(3)), ["z.h"], ["a.c"]]
    edges = [f"{a} -> {b}" for upper, lower in pairwise(layers) for a in upper for b in lower]
    edges.remove("p0.h -> p1.h")
    chain = ["a.c", "p0.h", "q1.h", "p2.h", "z.h"]
    for seed in range(3):
        project.load(*random.Random(seed).sample(edges, len(edges)))
        assert project.rows("why", "a.c", "z.h", keys="to") == chain[1:]
        assert project.rows("cycles", keys="chain") == [[*chain, "a.c"]]


def test_why_shows_a_hop_that_only_an_ending_matched(project):
    project.load(Include("a.c", "m.h", 1), ByEnding("m.h", "old/json.h"), Include("m.h", "old/json.h", 4))
    for flags in (), ("--all",):
        assert project.rows("why", "a.c", "json.h", *flags, keys="line by_ending") == [(1, None), (4, True)]
    assert "ending" in project.run("why", "a.c", "json.h").out
    assert "ending" not in project.run("why", "a.c", "m.h").out


@pytest.mark.parametrize("at_load", [True, False])
def test_a_probe_shows_in_why_and_is_no_cut(project, at_load, monkeypatch):
    monkeypatch.setattr("incgraph.graph.costs._CHEAP", 0)
    project.load("a.c -> m.h", "m.h -> maybe.h", Probe("m.h", "maybe.h"), costs=at_load)
    assert project.rows("why", "a.c", "maybe.h", keys="probe") == [None, True]
    assert project.rows("cuts", keys="to") == ["m.h"]


def test_a_depth_also_bounds_what_a_generated_file_touches(project):
    generating = [Input("made.in", False), Feeds(Part.INPUT, "made.in", Part.FILE, "made.h")]
    project.load("a.c -> m.h", "m.h -> made.h", Compilation(0, "a.c", "a.o"), *generating)
    assert project.rows("impact", "made.in") == ["made.h", "m.h", "a.c"]
    assert project.rows("impact", "made.in", "--depth", 2) == ["made.h", "m.h"]
