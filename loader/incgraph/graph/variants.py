"""Splits a build into *variants*: groups of translation units that never disagree on an include.

The includes of all units together can form routes that no unit takes. Say that `config.h` includes `win.h`
only in the units that define WIN32, and that `posix.c` includes `config.h`. The graph then has a route from
`posix.c` to `win.h`, but a change to `win.h` does not rebuild `posix.c`.

The invariant of a variant is this: of its units that open a file, either all take a given include of that
file, or none does. So the graph without the edges that a variant skips is an ordinary graph, in which each
route from a file of the variant is one that a unit really takes. A build has far fewer variants than units,
and every question about units becomes a plain search for each variant.

Variant 0 skips nothing. It also holds all that is not known per unit, and so the whole of a scan.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from incgraph.graph.topology import Edges, Flags, Numbers, ReachCounts, Topology, chunks

_ONLY_VARIANT_0 = (0,)


class Disagreement(NamedTuple):
    """The units that take an edge, and those that open its includer but skip it. Both are bitsets."""

    taking: int
    skipping: int


def partition(unit_count: int, disagreements: Iterable[Disagreement]) -> list[int]:
    """The bitset of the units of each variant.

    Variant 0 gets the units that skip nothing. The rest is split greedily: a variant starts with all the
    units that are left, and at each edge on which they disagree it drops the smaller side.
    """
    unsettled = list(disagreements)
    left = 0
    for edge in unsettled:
        left |= edge.skipping
    every_unit = (1 << unit_count) - 1
    variants = [every_unit & ~left]
    while left:
        unsettled = [edge for edge in unsettled if edge.taking & left and edge.skipping & left]
        agreeing = left
        for taking, skipping in unsettled:
            if (against := agreeing & skipping) and (in_favour := agreeing & taking):
                agreeing ^= min(in_favour, against, key=int.bit_count)
        variants.append(agreeing)
        left ^= agreeing
    return variants


@dataclass(frozen=True)
class Variants:
    """The variants of one graph. Both lists are by variant."""

    files: list[Numbers]  # The files that its units open. A source is only in the variants of its own units.
    skipped: list[Numbers]  # The rows of the edges that its units do not take.

    @classmethod
    def of(cls, by_file: Sequence[Sequence[int] | None], by_edge: Mapping[int, Sequence[int]]) -> Self:
        """From each file's variants, where None means only variant 0, and those that skip each edge."""
        files = _by_variant(range(len(by_file)), [each or _ONLY_VARIANT_0 for each in by_file], at_least=1)
        return cls(files, _by_variant(by_edge, [*by_edge.values()], at_least=len(files)))

    def __len__(self) -> int:
        return len(self.files)

    def subgraphs(self, size: int, edges: Edges, is_source: Flags) -> Iterator["VariantGraph"]:
        """The graph of each variant that has any files. `size` is the number of files in the whole graph."""
        is_included = np.zeros(size, np.bool_)
        is_included[edges.included] = True
        for variant, (files, skipped) in enumerate(zip(self.files, self.skipped, strict=True)):
            if not len(files):
                continue
            # A route may pass through more than the variant's own files. Any unit may include a source, and
            # in variant 0 a file that no unit opens may lead into the files of any other variant.
            is_inside = is_included & (is_source | (variant == 0))
            is_inside[files] = True
            is_followed = is_inside[edges.includer]
            is_followed[skipped] = False
            rows = np.flatnonzero(is_followed)
            is_inside[edges.included[rows]] = True
            new_number = np.cumsum(is_inside) - 1
            renumbered = Edges(new_number[edges.includer[rows]], new_number[edges.included[rows]])
            yield VariantGraph(variant, np.flatnonzero(is_inside), rows, renumbered, new_number[files])

    def count_reach(self, topology: Topology, is_source: Flags, counted: Flags | None = None) -> ReachCounts:
        """Counts the files that reach each file by a real route.

        If `counted` is given, the counts of sources are of the flagged files alone.
        """
        counted = is_source if counted is None else counted
        if len(self) == 1:
            return topology.count_reach(counted)
        is_includer = np.bincount(topology.edges.includer, minlength=topology.size) > 0
        # An includer will be in its own bitset, so its counts start at -1.
        dependents = -is_includer.astype(np.int64)
        sources = -(is_includer & counted).astype(np.int64)
        for seeds in chunks(np.flatnonzero(is_includer)):
            reaching = [0] * topology.size
            for subgraph in self.subgraphs(topology.size, topology.edges, is_source):
                for file, bits in subgraph.reached_by(seeds).items():
                    reaching[file] |= bits
            source_bits = int.from_bytes(np.packbits(counted[seeds], bitorder="little").tobytes(), "little")
            dependents += [bits.bit_count() for bits in reaching]
            sources += [(bits & source_bits).bit_count() for bits in reaching]
        return ReachCounts(dependents, sources)


@dataclass(frozen=True)
class VariantGraph:
    """One variant's part of the graph. Its files are numbered afresh, so that a small variant is cheap."""

    variant: int
    files: Numbers  # Each one's number in the whole graph, in ascending order.
    rows: Numbers  # Each edge's row in the whole graph.
    edges: Edges  # In the new numbers.
    starts: Numbers  # The variant's own files, in the new numbers. Only routes from these count.

    def without(self, removed: Flags) -> "VariantGraph":
        """This graph less some edges, which are flagged by their rows in the whole graph."""
        kept = ~removed[self.rows]
        return replace(self, rows=self.rows[kept], edges=self.edges[kept])

    def reached_by(self, seeds: Numbers) -> dict[int, int]:
        """By file, a bitset in which bit `i` is set if `seeds[i]` is that file or reaches it in this variant.

        Files have their numbers in the whole graph, and `seeds` must ascend. The result is empty if none of
        the seeds is the variant's own.
        """
        starts = self.files[self.starts]
        positions = np.minimum(np.searchsorted(seeds, starts), len(seeds) - 1)
        is_seed = seeds[positions] == starts
        if not is_seed.any():
            return {}
        topology = Topology(len(self.files), self.edges)
        bits = topology.reached_by(self.starts[is_seed], positions[is_seed].tolist())
        return dict(zip(self.files.tolist(), map(bits.__getitem__, topology.component.tolist()), strict=True))


def _by_variant(items: Iterable[int], variants: Sequence[Sequence[int]], at_least: int) -> list[Numbers]:
    """Turns the variants of each item into the items of each variant, for `at_least` so many variants."""
    variant_column = np.array([variant for each in variants for variant in each], np.int64)
    item_column = np.repeat(np.fromiter(items, np.int64), [len(each) for each in variants])
    ends = np.cumsum(np.bincount(variant_column, minlength=at_least))
    return np.split(item_column[np.argsort(variant_column, kind="stable")], ends[:-1])
