"""Keeps only the REACHES edges that no route of other edges implies.

A depfile or a Doxygen map says that a file reaches some others, but not how. Most such claims follow from the
includes that are known, or from each other: given `a -> b -> c`, the claim that `a` reaches `c` adds nothing.
What is left is a transitive reduction, except that an include is never dropped.
"""

from collections import defaultdict
from functools import reduce
from operator import or_

import numpy as np

from incgraph.closure import walk
from incgraph.graph.topology import Edges, Flags, Topology, chunks


def necessary_reaches(size: int, includes: Edges, reaches: Edges) -> Edges:
    """A part of `reaches` with which the `size` files still reach the same files, and none to spare."""
    if len(reaches):
        reaches = reaches[~_is_implied(Topology(size, includes), reaches, least_steps=0)]
    if not len(reaches):
        return reaches
    whole = Topology(size, includes + reaches)
    components = whole.in_components(reaches)
    in_cycle = components.includer == components.included
    # Between two components, an edge is implied by a longer route, or by another edge beside it.
    between = reaches[~in_cycle]
    between = between[~_is_implied(whole, between, least_steps=2)]
    between = _without_parallels(whole, includes, between)
    return (between + _needed_in_cycles(whole, includes, reaches[in_cycle])).distinct(size)


def _is_implied(topology: Topology, reaches: Edges, *, least_steps: int) -> Flags:
    """For which of `reaches` the topology has a route of at least so many steps between components."""
    is_implied = np.zeros(len(reaches), np.bool_)
    for seeds in chunks(np.unique(reaches.includer)):
        bits = topology.reached_by(seeds)
        # Each round replaces a component's bitset with that of its parents, and so demands one more step.
        for _ in range(least_steps):
            bits = [reduce(or_, map(bits.__getitem__, parents), 0) for parents in topology.parents]
        from_seeds = np.flatnonzero((reaches.includer >= seeds[0]) & (reaches.includer <= seeds[-1]))
        for rows in chunks(from_seeds):
            positions = np.searchsorted(seeds, reaches.includer[rows]).tolist()
            components = topology.component[reaches.included[rows]].tolist()
            is_implied[rows] = [
                (bits[component] >> position) & 1
                for position, component in zip(positions, components, strict=True)
            ]
    return is_implied


def _without_parallels(whole: Topology, includes: Edges, reaches: Edges) -> Edges:
    """One edge between two components is enough, and an include is the better one."""
    _, firsts = np.unique(whole.in_components(includes + reaches).codes(whole.size), return_index=True)
    return reaches[firsts[firsts >= len(includes)] - len(includes)]


def _needed_in_cycles(whole: Topology, includes: Edges, reaches: Edges) -> Edges:
    """Takes these edges of cycles out one by one, and keeps each without which its cycle comes apart."""
    components = whole.in_components(includes)
    onward: defaultdict[int, set[int]] = defaultdict(set)
    for includer, included in (includes[components.includer == components.included] + reaches).pairs():
        onward[includer].add(included)
    kept = []
    for row, (includer, included) in enumerate(reaches.pairs()):
        onward[includer].remove(included)
        if included not in walk([includer], onward.__getitem__):
            onward[includer].add(included)
            kept.append(row)
    return reaches[np.array(kept, np.int64)]
