"""A directed graph of numbered files: its edges, its cycles, and who reaches whom.

To find who reaches whom without a search from every file, each cycle is first merged into one *component*,
and a file that is in no cycle is a component by itself. The components are numbered so that includers come
before what they include. One pass in that order then gives every component a bitset of the files that reach
it, which is the union of the bitsets of its includers.
"""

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

# Bitsets with a bit for every file take 1.25 GB at 100,000 files. At this width they take at most 220 MB.
CHUNK_BITS = 16_384
# rustworkx takes edges as a list of Python tuples, so they are handed over in portions.
_EDGES_PER_CALL = 100_000


@dataclass(frozen=True)
class Edges:
    """A list of edges, as two parallel arrays of file numbers. An edge's index is called its *row*."""

    includer: Numbers
    included: Numbers

    def __len__(self) -> int:
        return len(self.includer)

    def __getitem__(self, rows: Numbers | Flags | slice) -> "Edges":
        return Edges(self.includer[rows], self.included[rows])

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
        """The edges among `size` files in sorted order, without repeats."""
        codes = np.sort(self.codes(size))
        is_first = np.diff(codes, prepend=-1) != 0
        return Edges(*np.divmod(codes[is_first], max(size, 1)))


class ReachCounts(NamedTuple):
    """For each file: how many other files include it transitively, and how many of those are sources."""

    dependents: Numbers
    sources: Numbers


class Topology:
    """The edges among `size` files, and the components that they form."""

    def __init__(self, size: int, edges: Edges) -> None:
        self.size = size
        self.edges = edges
        # An edge's index in this graph is its row in `edges`.
        self.digraph: rustworkx.PyDiGraph[Any, Any] = rustworkx.PyDiGraph()
        self.digraph.add_nodes_from([None] * size)
        for start in range(0, len(edges), _EDGES_PER_CALL):
            self.digraph.extend_from_edge_list(edges[start : start + _EDGES_PER_CALL].pairs())
        # rustworkx uses Kosaraju's algorithm, which gives the components in reverse topological order.
        components = rustworkx.strongly_connected_components(self.digraph)[::-1]
        self.component_size = np.fromiter(map(len, components), np.int64, len(components))
        # All files, component by component.
        self.in_order = np.fromiter((file for files in components for file in files), np.int64, size)
        # By file, the number of its component.
        self.component = np.empty(size, np.int64)
        self.component[self.in_order] = np.repeat(np.arange(len(components)), self.component_size)

    def in_components(self, edges: Edges) -> Edges:
        """`edges` with each file replaced by its component. An edge in a cycle gets two equal ends."""
        return Edges(self.component[edges.includer], self.component[edges.included])

    @cached_property
    def parents(self) -> list[list[int]]:
        """For each component, the other components that include it directly."""
        count = len(self.component_size)
        links = self.in_components(self.edges)
        links = links[links.includer != links.included]
        backwards = Edges(links.included, links.includer).distinct(count)
        children, parents = backwards.includer, backwards.included.tolist()
        bounds = np.searchsorted(children, np.arange(count + 1)).tolist()
        return [parents[start:end] for start, end in pairwise(bounds)]

    def reached_by(self, seeds: Numbers, positions: Iterable[int] | None = None) -> list[int]:
        """For each component, the bitset of those files of `seeds` that are in it or reach it.

        `seeds[i]` has bit `i`, or bit `positions[i]` if those are given. See `chunks` for many seeds.
        """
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
        """The counts if every route is real. `Variants.count_reach` is for a build in which some are not."""

        def count(is_counted: Flags) -> Numbers:
            total = np.zeros(len(self.component_size), np.int64)
            for seeds in chunks(self.in_order[is_counted[self.in_order]]):
                total += np.fromiter(map(int.bit_count, self.reached_by(seeds)), np.int64, len(total))
            return total[self.component] - is_counted  # A seed is in its own bitset.

        sources = count(is_source)
        return ReachCounts(dependents=sources + count(~is_source), sources=sources)

    def cycle_numbers(self) -> Numbers:
        """For each file, the number of its cycle, or 0. Cycles count from 1, in order of first file."""
        cyclic = self.component[self.component_size[self.component] > 1]
        numbers = np.zeros(len(self.component_size), np.int64)
        for number, component in enumerate(dict.fromkeys(cyclic.tolist()), start=1):
            numbers[component] = number
        return numbers[self.component]


def chunks(seeds: Numbers) -> Iterator[Numbers]:
    """`seeds` in portions that are small enough for one bitset each."""
    for start in range(0, len(seeds), CHUNK_BITS):
        yield seeds[start : start + CHUNK_BITS]
