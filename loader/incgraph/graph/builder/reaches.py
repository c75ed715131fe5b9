"""Keeps only the REACHES edges that no path of other edges implies."""

from collections import defaultdict
from functools import reduce
from operator import or_

import numpy as np

from incgraph.graph.topology import Edges, Flags, Topology, chunks
from incgraph.graph.transitive import walk


def necessary(size: int, includes: Edges, reaches: Edges) -> Edges:
    if len(reaches):
        reaches = reaches[~_implied(Topology(size, includes), reaches, steps=0)]
    if not len(reaches):
        return reaches
    whole = Topology(size, includes + reaches)
    links = whole.in_components(reaches)
    inside = links.includer == links.included
    between = reaches[~inside]
    between = between[~_implied(whole, between, steps=2)]
    return (_unparalleled(whole, includes, between) + _closing(whole, includes, reaches[inside])).distinct(
        size
    )


def _implied(topology: Topology, reaches: Edges, *, steps: int) -> Flags:
    """Which of `reaches` have a route of at least `steps` steps from component to component."""
    implied = np.zeros(len(reaches), np.bool_)
    for seeds in chunks(np.unique(reaches.includer)):
        bits = topology.reached_by(seeds)
        for _ in range(steps):
            bits = [reduce(or_, map(bits.__getitem__, parents), 0) for parents in topology.parents]
        rows = np.flatnonzero((reaches.includer >= seeds[0]) & (reaches.includer <= seeds[-1]))
        for some in chunks(rows):
            tests = Edges(
                np.searchsorted(seeds, reaches.includer[some]), topology.component[reaches.included[some]]
            )
            implied[some] = [bits[component] >> bit & 1 for bit, component in tests.pairs()]
    return implied


def _unparalleled(whole: Topology, includes: Edges, reaches: Edges) -> Edges:
    """One edge between two components is enough, and an include is the better one."""
    _, first = np.unique(whole.in_components(includes + reaches).codes(whole.size), return_index=True)
    return reaches[first[first >= len(includes)] - len(includes)]


def _closing(whole: Topology, includes: Edges, reaches: Edges) -> Edges:
    """Of edges inside cycles, those without which a cycle would come apart."""
    links = whole.in_components(includes)
    onward: defaultdict[int, set[int]] = defaultdict(set)
    for includer, included in (includes[links.includer == links.included] + reaches).pairs():
        onward[includer].add(included)
    kept = []
    for row, (includer, included) in enumerate(reaches.pairs()):
        onward[includer].remove(included)
        if included not in walk([includer], onward.__getitem__):
            onward[includer].add(included)
            kept.append(row)
    return reaches[np.array(kept, np.int64)]
