"""Dominator trees, one for each source and variant. rustworkx finds each; numpy handles many at once."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
import rustworkx

from incgraph.graph.shape import Shape
from incgraph.graph.topology import Flags, Numbers

# Bounds on one forest: its lookup table has a cell for each of its trees and each file of the graph.
_TABLE_CELLS = 4_000_000
_FOREST_ENTRIES = 20_000


class Losses(NamedTuple):
    """Rows of: without this label, this source loses so many bytes."""

    label: Numbers
    source: Numbers
    bytes: Numbers


class Forest:
    """Trees side by side. An *entry* is one file in one tree; the roots are the first entries."""

    def __init__(
        self, roots: list[tuple[int, int]], trees: list[dict[int, int]], table: np.ndarray, weights: Numbers
    ) -> None:
        self.roots = roots  # Each tree's source and variant.
        self.sources, self.variants = np.array(roots).T
        self._table = table
        slots = np.arange(len(roots))
        self.tree = np.concatenate([slots, np.repeat(slots, [len(tree) for tree in trees])])
        self.file = np.concatenate(
            [self.sources, *(np.fromiter(tree, np.int64, len(tree)) for tree in trees)]
        )
        self._weights = weights[self.file]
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
        """The bytes of each entry's subtree."""
        return self.subtree_sums(self._weights)

    def dominates(self, upper: Numbers, lower: Numbers) -> Flags:
        gap = np.maximum(self._depth[lower] - self._depth[upper], 0)
        for level, jump in enumerate(self._jumps):
            lower = np.where(gap >> level & 1, jump[lower], lower)
        same: Flags = lower == upper
        return same

    def losses(self, entries: Numbers, labels: Numbers) -> Losses:
        """A source loses a file with a label if, in each of its trees, the file lies below that label."""
        source = self.sources[self.tree]
        if len(set(self.sources.tolist())) == len(self.roots):
            return Losses(labels, source[entries], self.below[entries])
        _, first, owned, trees = np.unique(
            source * self._table.shape[1] + self.file,
            return_index=True,
            return_inverse=True,
            return_counts=True,
        )
        label_of, span = np.full(len(self.file), -1), int(labels.max(initial=0)) + 1
        label_of[entries] = labels
        lower = upper = np.arange(len(self.file))
        pairs = []
        while len(upper):
            pairs.append((owned[lower] * span + label_of[upper])[label_of[upper] >= 0])
            inner = upper >= len(self.roots)
            lower, upper = lower[inner], self._parent[upper[inner]]
        codes, times = np.unique(np.concatenate(pairs), return_counts=True)
        lost, label = np.divmod(codes[times == trees[codes // span]], span)
        rows, row_of = np.unique(source[first[lost]] * span + label, return_inverse=True)
        sizes = np.zeros(len(rows), np.int64)
        np.add.at(sizes, row_of, self._weights[first[lost]])
        return Losses(rows % span, rows // span, sizes)


def forests(shape: Shape) -> Iterator[Forest]:
    """All the trees of one source are in one forest."""
    size, most = shape.topology.size, max(map(len, shape.starts.values()), default=1)
    table = np.zeros((_TABLE_CELLS // size + most, size), np.int32)
    roots: list[tuple[int, int]] = []
    trees: list[dict[int, int]] = []
    entries = 0
    for source, variants in sorted(shape.starts.items(), key=lambda item: (len(item[1]), item[1], item[0])):
        for variant in variants:
            tree = rustworkx.immediate_dominators(shape.digraph(variant), source)
            del tree[source]
            roots.append((source, variant))
            trees.append(tree)
            entries += len(tree)
        if len(roots) + most > len(table) or entries > _FOREST_ENTRIES:
            yield Forest(roots, trees, table, shape.weights)
            roots, trees, entries = [], [], 0
    if roots:
        yield Forest(roots, trees, table, shape.weights)


class BridgeFinder:
    def __init__(self, shape: Shape) -> None:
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
        heads = forest.entry(forest.tree[tails], self._included[rows])
        entering = np.ones(len(rows), np.bool_)
        cyclic = np.flatnonzero(self._in_cycle[rows])
        entering[cyclic] = ~forest.dominates(heads[cyclic], tails[cyclic])
        sole = entering & (np.bincount(heads[entering], minlength=len(degree)) == 1)[heads]
        return heads[sole], self._by_includer[rows[sole]]
