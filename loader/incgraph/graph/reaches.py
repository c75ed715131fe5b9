"""Keeps only the REACHES edges that no path of other edges implies."""

from collections import defaultdict
from collections.abc import Callable
from functools import cache, partial, reduce
from operator import or_

import numpy as np

from incgraph.graph.topology import Edges, Flags, Topology, chunks


def necessary(size: int, includes: Edges, reaches: Edges) -> Edges:
    if len(reaches):
        reaches = reaches[~_implied(Topology(size, includes), reaches, lambda bits, target: bits[target])]
    if not len(reaches):
        return reaches
    whole = Topology(size, includes + reaches)

    def by_a_detour(bits: list[int], target: int) -> int:
        """The seeds that reach `target` through a third component."""
        grandparents = {further for parent in whole.parents[target] for further in whole.parents[parent]}
        return reduce(or_, map(bits.__getitem__, grandparents), 0)

    links = whole.in_components(reaches)
    inside = links.includer == links.included
    between = reaches[~inside]
    between = between[~_implied(whole, between, by_a_detour)]
    return (_unparalleled(whole, includes, between) + _closing(whole, includes, reaches[inside])).distinct(
        size
    )


def _implied(topology: Topology, reaches: Edges, reachers: Callable[[list[int], int], int]) -> Flags:
    """Which of `reaches` start at one of the `reachers` of the component that they end in."""
    implied = np.zeros(len(reaches), np.bool_)
    for seeds in chunks(np.unique(reaches.includer)):
        reachers_of = cache(partial(reachers, topology.reached_by(seeds)))
        rows = np.flatnonzero((reaches.includer >= seeds[0]) & (reaches.includer <= seeds[-1]))
        for some in chunks(rows):
            bits = np.searchsorted(seeds, reaches.includer[some]).tolist()
            targets = topology.component[reaches.included[some]].tolist()
            implied[some] = [
                reachers_of(target) >> bit & 1 for bit, target in zip(bits, targets, strict=True)
            ]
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
        if not _has_route(onward, includer, included):
            onward[includer].add(included)
            kept.append(row)
    return reaches[np.array(kept, np.int64)]


def _has_route(onward: defaultdict[int, set[int]], start: int, end: int) -> bool:
    seen, pending = {start}, [start]
    while pending:
        further = onward[pending.pop()]
        if end in further:
            return True
        pending.extend(further - seen)
        seen |= further
    return False
