"""Splits a build into *variants*: groups of units that never disagree on an include.

Of the units of one variant that open a file, either all take one of its includes or none does. So the
graph without the edges that a variant skips is an ordinary graph, in which each route from a file of the
variant is one that a unit really takes. A build has far fewer variants than units, and every question
about units becomes a plain search for each variant.

Variant 0 skips nothing. It holds all that is not known per unit, and so the whole of a scan.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from incgraph.graph.topology import Edges, Flags, Numbers, ReachCounts, Topology, chunks

_FIRST_ONLY = (0,)


def partition(count: int, disputes: Iterable[tuple[int, int]]) -> list[int]:
    """The units of each variant. A dispute is the units that take an edge, and those that skip it."""
    disputed = list(disputes)
    left = 0
    for _, skipping in disputed:
        left |= skipping
    variants = [((1 << count) - 1) & ~left]
    while left:
        disputed = [(taking, skipping) for taking, skipping in disputed if taking & left and skipping & left]
        agreeing = left
        for taking, skipping in disputed:
            if (against := agreeing & skipping) and (in_favour := agreeing & taking):
                agreeing ^= min(in_favour, against, key=int.bit_count)
        variants.append(agreeing)
        left ^= agreeing
    return variants


@dataclass(frozen=True)
class Variants:
    files: list[Numbers]  # By variant: the files that its units open. A source is only in its own units'.
    skipped: list[Numbers]  # By variant: the rows of the edges that its units pass by.

    @classmethod
    def of(cls, by_file: Sequence[Sequence[int] | None], by_edge: Mapping[int, Sequence[int]]) -> Self:
        """From each file's variants, where None is the first alone, and those that skip each edge."""
        files = _invert(range(len(by_file)), [each or _FIRST_ONLY for each in by_file], 1)
        return cls(files, _invert(by_edge, [*by_edge.values()], len(files)))

    def __len__(self) -> int:
        return len(self.files)

    def views(self, size: int, edges: Edges, is_source: Flags) -> Iterator["View"]:
        included = np.zeros(size, np.bool_)
        included[edges.included] = True
        for variant, (files, skipped) in enumerate(zip(self.files, self.skipped, strict=True)):
            if not len(files):
                continue
            # A file that no unit opens leads into any variant's files, and any unit may include a source.
            inside = included & (is_source | (variant == 0))
            inside[files] = True
            followed = inside[edges.includer]
            followed[skipped] = False
            rows = np.flatnonzero(followed)
            inside[edges.included[rows]] = True
            place = np.cumsum(inside) - 1
            within = Edges(place[edges.includer[rows]], place[edges.included[rows]])
            yield View(variant, np.flatnonzero(inside), rows, within, place[files])

    def count_reach(self, topology: Topology, is_source: Flags, counted: Flags | None = None) -> ReachCounts:
        """With `counted`, the counts of sources are of those alone."""
        counted = is_source if counted is None else counted
        if len(self) == 1:
            return topology.count_reach(counted)
        includers = np.bincount(topology.edges.includer, minlength=topology.size) > 0
        # Each of them is in its own bitset, and so its counts start below 0.
        dependents, sources = -includers.astype(np.int64), -(includers & counted).astype(np.int64)
        for seeds in chunks(np.flatnonzero(includers)):
            bits = [0] * topology.size
            for view in self.views(topology.size, topology.edges, is_source):
                for file, reaching in view.reached_by(seeds).items():
                    bits[file] |= reaching
            of_sources = int.from_bytes(np.packbits(counted[seeds], bitorder="little").tobytes(), "little")
            dependents += [each.bit_count() for each in bits]
            sources += [(each & of_sources).bit_count() for each in bits]
        return ReachCounts(dependents, sources)


@dataclass(frozen=True)
class View:
    """One variant's graph, with its files numbered afresh."""

    variant: int
    files: Numbers  # Each one's number in the whole graph, rising.
    rows: Numbers  # Each edge's row in the whole graph.
    edges: Edges
    starts: Numbers  # The files from which its routes count.

    def without(self, removed: Flags) -> "View":
        kept = ~removed[self.rows]
        return replace(self, rows=self.rows[kept], edges=self.edges[kept])

    def reached_by(self, seeds: Numbers) -> dict[int, int]:
        """By file, a bitset: bit `i` is set if it is `seeds[i]`, which rise, or if that reaches it here."""
        starts = self.files[self.starts]
        positions = np.minimum(np.searchsorted(seeds, starts), len(seeds) - 1)
        seeded = seeds[positions] == starts
        if not seeded.any():
            return {}
        topology = Topology(len(self.files), self.edges)
        bits = topology.reached_by(self.starts[seeded], positions[seeded].tolist())
        return dict(zip(self.files.tolist(), map(bits.__getitem__, topology.component.tolist()), strict=True))


def _invert(items: Iterable[int], variants: Sequence[Sequence[int]], at_least: int) -> list[Numbers]:
    flat = np.array([variant for each in variants for variant in each], np.int64)
    owners = np.repeat(np.fromiter(items, np.int64), [len(each) for each in variants])
    ends = np.cumsum(np.bincount(flat, minlength=at_least))
    return np.split(owners[np.argsort(flat, kind="stable")], ends[:-1])
