"""Dominator trees, one for each reading of a source. rustworkx finds each; numpy handles many at once.

A reading that uses a precompiled header gets a second, *negative* tree: the source, with only that header
below it. The source reads the files of the first tree less those of the second, and that stays true when
an include is taken out of both.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
import rustworkx

from incgraph.graph.sized import Reading, SizedGraph
from incgraph.graph.topology import Flags, Numbers

# Bounds on one forest: its lookup table has a cell for each of its trees and each file of the graph.
_TABLE_CELLS = 4_000_000
_FOREST_ENTRIES = 20_000


class Losses(NamedTuple):
    """Rows of: without this label, this source loses so many bytes."""

    label: Numbers
    source: Numbers
    bytes: Numbers

    def summed(self) -> "Losses":
        """With one row for each label and source."""
        span = int(self.label.max(initial=0)) + 1
        rows, row_of = np.unique(self.source * span + self.label, return_inverse=True)
        sizes = np.zeros(len(rows), np.int64)
        np.add.at(sizes, row_of, self.bytes)
        return Losses(rows % span, rows // span, sizes)


class DominatorTree(NamedTuple):
    reading: Reading
    dominators: dict[int, int]  # Each file's immediate one. The source is left out.
    negative: bool = False  # It comes straight after the positive tree of its reading.


class Forest:
    """Trees side by side. An *entry* is one file in one tree; the roots are the first entries."""

    def __init__(self, members: list[DominatorTree], table: np.ndarray, weights: Numbers) -> None:
        self.roots = roots = [tree.reading for tree in members]
        self.sources, self.variants = np.array([reading[:2] for reading in roots]).T
        self.negative = np.array([tree.negative for tree in members])
        trees = [tree.dominators for tree in members]
        self._table = table
        slots = np.arange(len(roots))
        self.tree = np.concatenate([slots, np.repeat(slots, [len(tree) for tree in trees])])
        self.file = np.concatenate(
            [self.sources, *(np.fromiter(tree, np.int64, len(tree)) for tree in trees)]
        )
        self._weights = weights[self.file]
        # The source itself is read, and so it counts for nothing in a negative tree.
        self._signs = np.where(self.negative[self.tree], -1, 1)
        self._signs[np.flatnonzero(self.negative)] = 0
        dominator = np.concatenate(
            [self.sources, *(np.fromiter(tree.values(), np.int64, len(tree)) for tree in trees)]
        )
        count = len(self.file)
        table[self.tree, self.file] = np.arange(count)
        # jumps[k] is each entry's ancestor 2**k levels up, or the spare entry `count` beyond the root.
        # Doubling keeps a chain of 50,000 includes to 16 steps.
        jump = np.append(self.entry(self.tree, dominator), count)
        jump[: len(roots)] = count
        self._parent = jump
        self._depth = (jump != count).astype(np.int64)
        self._jumps: list[Numbers] = []
        while (jump != count).any():
            self._jumps.append(jump)
            self._depth = self._depth + self._depth[jump]
            jump = jump[jump]

    def entry(self, tree: Numbers | int, file: Numbers) -> Numbers:
        """Anything at all, for a file that the tree lacks."""
        entries: Numbers = self._table[tree, file].astype(np.int64)
        return entries

    def subtree_sums(self, weights: Numbers) -> Numbers:
        sums = np.append(weights, 0)
        for jump in self._jumps:
            sums[-1] = 0
            np.add.at(sums, jump, sums.copy())
        return sums[:-1]

    @cached_property
    def below(self) -> Numbers:
        """The bytes of each entry's subtree, which are negative in a negative tree."""
        return self.subtree_sums(self._weights * self._signs)

    @cached_property
    def is_read(self) -> Flags:
        """By entry, whether its units read the file, and do not get it from a precompiled header."""
        held = np.flatnonzero(self._signs < 0)
        is_read = self._signs > 0
        is_read[self.entry(self.tree[held] - 1, self.file[held])] = False
        return is_read

    @cached_property
    def read_below(self) -> Numbers:
        """The bytes of each entry's subtree that its units read."""
        return self.subtree_sums(self._weights * self.is_read) if self.negative.any() else self.below

    def dominates(self, upper: Numbers, lower: Numbers) -> Flags:
        gap = np.maximum(self._depth[lower] - self._depth[upper], 0)
        for level, jump in enumerate(self._jumps):
            lower = np.where(gap >> level & 1, jump[lower], lower)
        same: Flags = lower == upper
        return same

    def losses(self, entries: Numbers, labels: Numbers) -> Losses:
        """Without a label, each tree loses the subtree of the entry that has it."""
        source = self.sources[self.tree]
        if len(set(self.sources.tolist())) < np.count_nonzero(~self.negative):
            return self._losses_by_file(entries, labels)
        losses = Losses(labels, source[entries], self.below[entries])
        return losses.summed() if self.negative.any() else losses

    def _losses_by_file(self, entries: Numbers, labels: Numbers) -> Losses:
        """For sources with several readings. Such a source has a file as long as any of them reads it."""
        source = self.sources[self.tree]
        _, first, owned = np.unique(
            source * self._table.shape[1] + self.file, return_index=True, return_inverse=True
        )
        label_of, span = np.full(len(self.file), -1), int(labels.max(initial=0)) + 1
        label_of[entries] = labels
        lower = upper = np.arange(len(self.file))
        pairs, signs = [], []
        while len(upper):
            labelled = label_of[upper] >= 0
            pairs.append((owned[lower] * span + label_of[upper])[labelled])
            signs.append(self._signs[lower[labelled]])
            inner = upper >= len(self.roots)
            lower, upper = lower[inner], self._parent[upper[inner]]
        codes, code_of = np.unique(np.concatenate(pairs), return_inverse=True)
        file, label = np.divmod(codes, span)
        # How many of the source's readings read the file, with the label and without it.
        before = np.bincount(owned, self._signs)[file]
        after = before - np.bincount(code_of, np.concatenate(signs))
        # A row of 0 bytes still says that the source reaches the label.
        kept = (before == 0) | (after == 0)
        change = np.sign(before[kept]) - np.sign(after[kept])
        entry = first[file[kept]]
        return Losses(label[kept], source[entry], self._weights[entry] * change.astype(np.int64)).summed()


def forests(shape: SizedGraph) -> Iterator[Forest]:
    """All the trees of one source are in one forest."""
    size, most = shape.topology.size, 2 * max(map(len, shape.readings.values()), default=1)
    table = np.zeros((_TABLE_CELLS // size + most, size), np.int32)
    trees: list[DominatorTree] = []
    entries = 0
    for readings in sorted(shape.readings.values(), key=_by_variants):
        for reading in readings:
            for tree in _trees(shape, reading):
                trees.append(tree)
                entries += len(tree.dominators)
        if len(trees) + most > len(table) or entries > _FOREST_ENTRIES:
            yield Forest(trees, table, shape.weights)
            trees, entries = [], 0
    if trees:
        yield Forest(trees, table, shape.weights)


def _by_variants(readings: list[Reading]) -> tuple[int, list[int], int]:
    return len(readings), sorted(reading.variant for reading in readings), readings[0].root


def _trees(shape: SizedGraph, reading: Reading) -> Iterator[DominatorTree]:
    source, variant, header = reading
    dominators = rustworkx.immediate_dominators(shape.digraph(variant), source)
    del dominators[source]
    yield DominatorTree(reading, dominators)
    if header is not None:
        dominators = rustworkx.immediate_dominators(shape.digraph(variant), header)
        dominators[header] = source
        yield DominatorTree(reading, dominators, negative=True)


class BridgeFinder:
    def __init__(self, shape: SizedGraph) -> None:
        topology = shape.topology
        self._by_includer = np.argsort(topology.edges.includer, kind="stable")
        edges = topology.edges[self._by_includer]
        self._included = edges.included
        self._degree = np.bincount(edges.includer, minlength=topology.size)
        self._first = np.cumsum(self._degree) - self._degree
        links = topology.in_components(edges)
        self._in_cycle = links.includer == links.included
        self._skipped = shape.variants.skipped

    def bridges(self, forest: Forest) -> tuple[Numbers, Numbers]:
        """The entries of `forest` that have a sole way in, and the row of that edge."""
        degree = self._degree[forest.file]
        tails = np.repeat(np.arange(len(degree)), degree)
        rows = np.arange(len(tails)) + (self._first[forest.file] - np.cumsum(degree) + degree)[tails]
        variants, slot = np.unique(forest.variants, return_inverse=True)
        if variants.any():
            taken = np.ones((len(variants), len(self._included)), np.bool_)
            for flags, variant in zip(taken, variants.tolist(), strict=True):
                flags[self._skipped[variant]] = False
            followed = taken[slot[forest.tree[tails]], self._by_includer[rows]]
            tails, rows = tails[followed], rows[followed]
        if forest.negative.any():  # Such a tree has only one of its source's includes.
            only = np.full(len(degree), -1)
            for tree in np.flatnonzero(forest.negative).tolist():
                only[tree] = forest.roots[tree].precompiled
            followed = (only[tails] < 0) | (only[tails] == self._included[rows])
            tails, rows = tails[followed], rows[followed]
        heads = forest.entry(forest.tree[tails], self._included[rows])
        entering = np.ones(len(rows), np.bool_)
        cyclic = np.flatnonzero(self._in_cycle[rows])
        entering[cyclic] = ~forest.dominates(heads[cyclic], tails[cyclic])
        sole = entering & (np.bincount(heads[entering], minlength=len(degree)) == 1)[heads]
        return heads[sole], self._by_includer[rows[sole]]
