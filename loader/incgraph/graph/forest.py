"""Applies dominator trees (see `dominators`) to a whole build: what each source loses without something.

There is a tree for each *reading* of a source, that is, for each way in which the build compiles it (see
`sized.Reading`). The plain case is a source with one reading: without a header, it loses the bytes of that
header's subtree. Two things complicate this.

A reading that uses a precompiled header does not read the files that this header holds. It gets a second,
*negative* tree, of the source with only that header below it, whose bytes are subtracted. The source reads
the files of the first tree less those of the second, and that stays true when an include is taken out of
both. For example, say that `main.c` includes `pch.h` and `a.h`, and that `pch.h` includes `a.h` as well.
Without `pch.h -> a.h`, the first tree loses nothing and the negative tree loses `a.h`. So the loss is
negative: `main.c` would now have to read `a.h` itself.

A source with several readings counts each file once, and so loses a file only if all its readings do.
Subtree sums cannot tell that, and `_losses_file_by_file` counts the readings of each file instead.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from incgraph.graph.dominators import DominatorForest, DominatorTree, dominator_tree
from incgraph.graph.sized import Reading, SizedGraph
from incgraph.graph.topology import Flags, Numbers

# These bound the memory of one forest. Its lookup table has a cell for each tree and each file of the graph.
_TABLE_CELLS = 4_000_000
_FOREST_ENTRIES = 20_000


class Losses(NamedTuple):
    """A table whose rows say: without `removed`, this `source` loses so many `bytes`.

    What is removed is a file's number or an edge's row, as the caller of `SourceForest.losses` chose.
    """

    removed: Numbers
    source: Numbers
    bytes: Numbers

    def summed(self) -> "Losses":
        """The same table, with the rows that agree in `removed` and `source` added up."""
        span = int(self.removed.max(initial=0)) + 1
        pairs, pair_of_row = np.unique(self.source * span + self.removed, return_inverse=True)
        sums = np.zeros(len(pairs), np.int64)
        np.add.at(sums, pair_of_row, self.bytes)
        return Losses(pairs % span, pairs // span, sums)


class ReadingTree(NamedTuple):
    """A dominator tree of one reading. A negative tree always comes straight after its positive one."""

    reading: Reading
    tree: DominatorTree
    is_negative: bool


class SourceForest(DominatorForest):
    """All the trees of some sources, with the sizes of their files.

    An *entry* is one file in one tree, as an index into the arrays `tree`, `file` and `parent`. The root of
    tree `t` is entry `t`.
    """

    def __init__(self, trees: list[ReadingTree], table: NDArray[np.int32], file_sizes: Numbers) -> None:
        super().__init__([each.tree for each in trees], table)
        # By tree:
        self.readings = [each.reading for each in trees]
        self.sources = self.file[: len(trees)]
        self.is_negative = np.array([each.is_negative for each in trees])
        # By entry:
        self._sizes = file_sizes[self.file]
        self._signs = np.where(self.is_negative[self.tree], -1, 1)
        # The precompiled header does not hold the source, so the root of a negative tree subtracts nothing.
        self._signs[np.flatnonzero(self.is_negative)] = 0
        self._file_count = len(file_sizes)

    @cached_property
    def is_read(self) -> Flags:
        """By entry, whether its reading reads the file, and does not get it from a precompiled header."""
        is_read = self._signs > 0
        held = np.flatnonzero(self._signs < 0)
        positive_trees = self.tree[held] - 1
        is_read[self.entries(positive_trees, self.file[held])] = False
        return is_read

    @cached_property
    def bytes_read_below(self) -> Numbers:
        """By entry, the bytes of the files in its subtree that are really read."""
        if not self.is_negative.any():
            return self._signed_bytes_below
        return self.subtree_sums(self._sizes * self.is_read)

    @cached_property
    def _signed_bytes_below(self) -> Numbers:
        """By entry, the bytes of its subtree. They are below 0 in a negative tree."""
        return self.subtree_sums(self._sizes * self._signs)

    def losses(self, entries: Numbers, removed: Numbers) -> Losses:
        """What each source loses, given that without `removed[i]` the subtree of `entries[i]` goes.

        The result has a row for each source and each removed thing that stands in one of its trees, even if
        no bytes are lost.
        """
        positive_trees = np.count_nonzero(~self.is_negative)
        if len(set(self.sources.tolist())) < positive_trees:
            return self._losses_file_by_file(entries, removed)
        losses = Losses(removed, self.sources[self.tree[entries]], self._signed_bytes_below[entries])
        return losses.summed() if self.is_negative.any() else losses

    def _losses_file_by_file(self, entries: Numbers, removed: Numbers) -> Losses:
        """The `losses` where a source has several readings.

        A *use* is a pair of a source and a file. The signs of its entries add up to the number of readings
        that read the file. A removal takes some of those entries away. The source loses the file if the
        sum falls to 0, and gains it if the sum rises from 0.
        """
        source_of = self.sources[self.tree]
        _, entry_of_use, use_of_entry = np.unique(
            source_of * self._file_count + self.file, return_index=True, return_inverse=True
        )
        gone, cause = self._entries_that_go(entries, removed)

        # From here on, the arrays have a row for each pair of a use and a removal that affects it.
        span = int(removed.max(initial=0)) + 1
        pairs, pair_of_gone = np.unique(use_of_entry[gone] * span + cause, return_inverse=True)
        use, cause = np.divmod(pairs, span)
        readers_before = np.bincount(use_of_entry, self._signs)[use]
        readers_after = readers_before - np.bincount(pair_of_gone, self._signs[gone])

        # A file that is read neither before nor after gives a row of 0 bytes, which shows that it is reached.
        kept = (readers_before == 0) | (readers_after == 0)
        files_lost = (np.sign(readers_before[kept]) - np.sign(readers_after[kept])).astype(np.int64)
        entry = entry_of_use[use[kept]]
        return Losses(cause[kept], source_of[entry], self._sizes[entry] * files_lost).summed()

    def _entries_that_go(self, entries: Numbers, removed: Numbers) -> tuple[Numbers, Numbers]:
        """Pairs of an entry and a removal that takes it away, as two arrays.

        All entries climb to their roots together, and note each of `entries` that they pass.
        """
        removal_at = np.full(len(self), -1)
        removal_at[entries] = removed
        climber = position = np.arange(len(self))
        gone, causes = [], []
        while len(position):
            is_hit = removal_at[position] >= 0
            gone.append(climber[is_hit])
            causes.append(removal_at[position[is_hit]])
            is_below_root = position >= self.tree_count
            climber, position = climber[is_below_root], self.parent[position[is_below_root]]
        return np.concatenate(gone), np.concatenate(causes)


def forests(graph: SizedGraph) -> Iterator[SourceForest]:
    """The trees of all the sources, in batches. All the trees of one source are in the same forest.

    The forests share their lookup table, so each is valid only until the next is asked for.
    """
    file_count = graph.topology.size
    most_trees_of_a_source = 2 * max(map(len, graph.readings.values()), default=1)
    table = np.zeros((_TABLE_CELLS // file_count + most_trees_of_a_source, file_count), np.int32)
    batch: list[ReadingTree] = []
    entries = 0
    for readings in sorted(graph.readings.values(), key=_by_variants):
        trees = [tree for reading in readings for tree in _trees(graph, reading)]
        batch += trees
        entries += sum(len(each.tree.parents) for each in trees)
        if len(batch) + most_trees_of_a_source > len(table) or entries > _FOREST_ENTRIES:
            yield SourceForest(batch, table, graph.weights)
            batch, entries = [], 0
    if batch:
        yield SourceForest(batch, table, graph.weights)


def _by_variants(readings: list[Reading]) -> tuple[int, list[int], int]:
    """Sorts the sources with one reading before the slower others, and keeps each variant's together."""
    return len(readings), sorted(reading.variant for reading in readings), readings[0].root


def _trees(graph: SizedGraph, reading: Reading) -> Iterator[ReadingTree]:
    digraph = graph.digraph(reading.variant)
    yield ReadingTree(reading, dominator_tree(digraph, reading.root), is_negative=False)
    if reading.precompiled is not None:
        parents = dominator_tree(digraph, reading.precompiled).parents
        parents[reading.precompiled] = reading.root
        yield ReadingTree(reading, DominatorTree(reading.root, parents), is_negative=True)


class SoleIncludeFinder:
    """Finds the includes that are the only way into a file, in each forest of one graph."""

    def __init__(self, graph: SizedGraph) -> None:
        topology = graph.topology
        self._skipped = graph.variants.skipped
        # The edges, sorted by includer. A *slot* is an index in this order, and `_row[slot]` is the edge's
        # index in the graph. Those of a file are at the `_degree[file]` slots from `_first[file]`.
        self._row = np.argsort(topology.edges.includer, kind="stable")
        edges = topology.edges[self._row]
        self._included = edges.included
        self._degree = np.bincount(edges.includer, minlength=topology.size)
        self._first = np.cumsum(self._degree) - self._degree
        components = topology.in_components(edges)
        self._in_cycle = components.includer == components.included

    def find(self, forest: SourceForest) -> tuple[Numbers, Numbers]:
        """The entries that have a sole way in, and for each the row of that edge in the graph."""
        includers, slots = self._edges_from_entries(forest)
        if any(reading.variant for reading in forest.readings):
            kept = self._is_taken(forest, includers, slots)
            includers, slots = includers[kept], slots[kept]
        if forest.is_negative.any():
            kept = self._is_in_tree(forest, includers, slots)
            includers, slots = includers[kept], slots[kept]
        included = forest.entries(forest.tree[includers], self._included[slots])
        is_sole = forest.sole_ways_in(includers, included, self._in_cycle[slots])
        return included[is_sole], self._row[slots[is_sole]]

    def _edges_from_entries(self, forest: SourceForest) -> tuple[Numbers, Numbers]:
        """Every edge that leaves the file of an entry, as that entry and the edge's slot."""
        degree = self._degree[forest.file]
        includers = np.repeat(np.arange(len(forest)), degree)
        start_in_result = np.cumsum(degree) - degree
        slots = np.arange(len(includers)) + (self._first[forest.file] - start_in_result)[includers]
        return includers, slots

    def _is_taken(self, forest: SourceForest, includers: Numbers, slots: Numbers) -> Flags:
        """Which of the edges the variant of their tree does not skip."""
        variants, index_of_tree = np.unique([each.variant for each in forest.readings], return_inverse=True)
        takes = np.ones((len(variants), len(self._included)), np.bool_)
        for index, variant in enumerate(variants.tolist()):
            takes[index, self._skipped[variant]] = False
        is_taken: Flags = takes[index_of_tree[forest.tree[includers]], self._row[slots]]
        return is_taken

    def _is_in_tree(self, forest: SourceForest, includers: Numbers, slots: Numbers) -> Flags:
        """Of its source's own includes, a negative tree has only that of the precompiled header."""
        only_child = np.full(len(forest), -1)
        for root in np.flatnonzero(forest.is_negative).tolist():
            only_child[root] = forest.readings[root].precompiled
        is_in_tree: Flags = (only_child[includers] < 0) | (only_child[includers] == self._included[slots])
        return is_in_tree
