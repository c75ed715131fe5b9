"""Who reaches whom: cycles, and reachability as bitsets."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import pairwise
from operator import or_
from typing import Any, NamedTuple

import numpy as np
import rustworkx
from numpy.typing import NDArray

Numbers = NDArray[np.int64]
Flags = NDArray[np.bool_]

# Whole bitsets take 1.25 GB at 100,000 files. At this width they take at most 220 MB.
CHUNK_BITS = 16_384
_EDGES_PER_CALL = 100_000


@dataclass(frozen=True)
class Edges:
    includer: Numbers
    included: Numbers

    def __len__(self) -> int:
        return len(self.includer)

    def __getitem__(self, which: Numbers | Flags | slice) -> "Edges":
        return Edges(self.includer[which], self.included[which])

    def __add__(self, other: "Edges") -> "Edges":
        return Edges(
            np.concatenate([self.includer, other.includer]), np.concatenate([self.included, other.included])
        )

    def pairs(self) -> list[tuple[int, int]]:
        return list(zip(self.includer.tolist(), self.included.tolist(), strict=True))

    def codes(self, size: int) -> Numbers:
        """One number for each edge among `size` files, which sorts by includer and then by included."""
        return self.includer * size + self.included

    def distinct(self, size: int) -> "Edges":
        codes = np.sort(self.codes(size))
        return Edges(*np.divmod(codes[np.diff(codes, prepend=-1) != 0], max(size, 1)))


class ReachCounts(NamedTuple):
    """For each file: how many others reach it, and how many of those are sources."""

    dependents: Numbers
    sources: Numbers


class Topology:
    """A graph's shape. A *component* is a cycle's files, or one file in no cycle; includers come first."""

    def __init__(self, size: int, edges: Edges) -> None:
        self.size = size
        self.edges = edges
        self.digraph: rustworkx.PyDiGraph[Any, Any] = rustworkx.PyDiGraph()
        self.digraph.add_nodes_from([None] * size)
        for start in range(0, len(edges), _EDGES_PER_CALL):
            self.digraph.extend_from_edge_list(edges[start : start + _EDGES_PER_CALL].pairs())
        # Kosaraju's algorithm gives components in reverse topological order.
        groups = rustworkx.strongly_connected_components(self.digraph)[::-1]
        self.component_size = np.fromiter(map(len, groups), np.int64, len(groups))
        self.in_order = np.fromiter((file for group in groups for file in group), np.int64, size)
        self.component = np.empty(size, np.int64)
        self.component[self.in_order] = np.repeat(np.arange(len(groups)), self.component_size)

    def in_components(self, edges: Edges) -> Edges:
        return Edges(self.component[edges.includer], self.component[edges.included])

    @cached_property
    def parents(self) -> list[list[int]]:
        """For each component, the other components that include it."""
        links = self.in_components(self.edges)
        count = len(self.component_size)
        back = Edges(links.included, links.includer)[links.includer != links.included].distinct(count)
        bounds = np.searchsorted(back.includer, np.arange(count + 1)).tolist()
        includers = back.included.tolist()
        return [includers[start:end] for start, end in pairwise(bounds)]

    def reached_by(self, seeds: Numbers, positions: Iterable[int] | None = None) -> list[int]:
        """For each component, a bitset of the `seeds` in it or reaching it: bit `i`, or `positions[i]`."""
        parents = self.parents
        bits = [0] * len(parents)
        seeded = self.component[seeds].tolist()
        for bit, component in zip(positions or range(len(seeded)), seeded, strict=True):
            bits[component] |= 1 << bit
        for component in range(min(seeded), len(parents)):
            if includers := parents[component]:
                # `x | 0` copies x, so leave the empty ones out.
                inherited = filter(None, map(bits.__getitem__, includers))
                bits[component] = reduce(or_, inherited, bits[component])
        return bits

    def count_reach(self, is_source: Flags) -> ReachCounts:
        def count(counted: Flags) -> Numbers:
            total = np.zeros(len(self.component_size), np.int64)
            for seeds in chunks(self.in_order[counted[self.in_order]]):
                total += np.fromiter(map(int.bit_count, self.reached_by(seeds)), np.int64, len(total))
            return total[self.component] - counted

        sources = count(is_source)
        return ReachCounts(dependents=sources + count(~is_source), sources=sources)

    def cycle_numbers(self) -> Numbers:
        """For each file its cycle's number, counted from 1 in order of first file; 0 if it is in none."""
        cyclic = self.component[self.component_size[self.component] > 1]
        numbers = np.zeros(len(self.component_size), np.int64)
        for number, component in enumerate(dict.fromkeys(cyclic.tolist()), start=1):
            numbers[component] = number
        return numbers[self.component]


def chunks(seeds: Numbers) -> Iterator[Numbers]:
    for start in range(0, len(seeds), CHUNK_BITS):
        yield seeds[start : start + CHUNK_BITS]
