"""Dominator trees, which tell what a source file would stop reading without a header or an include.

A header *dominates* a file if every route from the source to that file passes through the header. In the
dominator tree, each file hangs below the last header that dominates it. Take these includes:

    main.c -> a.h -> c.h -> d.h         The tree:   main.c
    main.c -> b.h -> c.h                            +- a.h
                                                    +- b.h
                                                    +- c.h
                                                       +- d.h

Without `c.h`, the source loses the subtree of `c.h`. Without a single include, it loses the subtree of the
included file if that include is the *sole way in*, and otherwise nothing. Here `c.h -> d.h` saves `d.h`, and
`a.h -> c.h` saves nothing. So one tree prices every header and every include of a source.

rustworkx finds each tree. The sums over trees are done by numpy, for many trees at once.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import rustworkx
from numpy.typing import NDArray

from incgraph.graph.topology import Flags, Numbers


class DominatorTree(NamedTuple):
    """The dominator tree of the files that `root` reaches."""

    root: int
    parents: dict[int, int]  # The immediate dominator of each file but the root.


def dominator_tree(digraph: "rustworkx.PyDiGraph[Any, Any]", root: int) -> DominatorTree:
    parents = rustworkx.immediate_dominators(digraph, root)
    del parents[root]
    return DominatorTree(root, parents)


class DominatorForest:
    """Several dominator trees, laid out in flat arrays.

    An *entry* is one file in one tree, and is known by its index into the arrays `tree`, `file` and `parent`.
    The roots come first, so that the root of tree `t` is entry `t`. The parent of a root is a spare entry
    just beyond the last, which is its own parent.
    """

    def __init__(self, trees: Sequence[DominatorTree], table: NDArray[np.int32]) -> None:
        """`table` is scratch space, with at least a row for each tree, and a column for each file.

        It need not be cleared, so the next forest can use it again once this one is done with.
        """
        self.tree_count = len(trees)
        tree_numbers = np.arange(len(trees))
        roots = np.array([tree.root for tree in trees], np.int64)
        files = [np.fromiter(tree.parents, np.int64, len(tree.parents)) for tree in trees]
        parents = [np.fromiter(tree.parents.values(), np.int64, len(tree.parents)) for tree in trees]
        self.tree = np.concatenate([tree_numbers, np.repeat(tree_numbers, [*map(len, files)])])
        self.file = np.concatenate([roots, *files])

        spare = len(self.file)
        self._table = table
        table[self.tree, self.file] = np.arange(spare)
        self.parent = np.append(self.entries(self.tree, np.concatenate([roots, *parents])), spare)
        self.parent[: len(trees)] = spare

        # `_ancestors[k]` has each entry's ancestor 2**k levels up. With these, an operation on whole trees
        # takes 16 steps for a chain of 50,000 includes, where going level by level would take 50,000.
        self._ancestors: list[Numbers] = []
        self._depth = (self.parent != spare).astype(np.int64)
        ancestor = self.parent
        while (ancestor != spare).any():
            self._ancestors.append(ancestor)
            self._depth = self._depth + self._depth[ancestor]
            ancestor = ancestor[ancestor]

    def __len__(self) -> int:
        return len(self.file)

    def entries(self, trees: Numbers | int, files: Numbers) -> Numbers:
        """The entry of each file in its tree. The result is meaningless for a file that the tree lacks."""
        entries: Numbers = self._table[trees, files].astype(np.int64)
        return entries

    def contains(self, tree: int, files: Numbers) -> Flags:
        """Which of `files` are in that tree."""
        entries = np.minimum(self.entries(tree, files), len(self) - 1)
        found: Flags = (self.tree[entries] == tree) & (self.file[entries] == files)
        return found

    def subtree_sums(self, weights: Numbers) -> Numbers:
        """For each entry, the sum of the `weights` of itself and of all the entries below it."""
        sums = np.append(weights, 0)
        # Before step k, a sum covers the 2**k levels from its entry down. Each step doubles that.
        for ancestor in self._ancestors:
            sums[-1] = 0  # The spare entry only collects what falls off the top.
            np.add.at(sums, ancestor, sums.copy())
        return sums[:-1]

    def sole_ways_in(self, includers: Numbers, included: Numbers, in_cycle: Flags) -> Flags:
        """Which includes are the only way into the included file. Both of their ends are given as entries.

        All the includes among the trees' files must be given. One that comes from inside the included file's
        own subtree is no way in, since the file has been read by then. That can happen only in a cycle, so
        it is tested only where `in_cycle` is set.
        """
        is_way_in = np.ones(len(included), np.bool_)
        is_way_in[in_cycle] = ~self._dominates(included[in_cycle], includers[in_cycle])
        ways_in = np.bincount(included[is_way_in], minlength=len(self))
        is_sole: Flags = is_way_in & (ways_in[included] == 1)
        return is_sole

    def _dominates(self, upper: Numbers, lower: Numbers) -> Flags:
        """Lifts each entry of `lower` to the depth of its entry in `upper`, and sees whether they meet."""
        levels_up = np.maximum(self._depth[lower] - self._depth[upper], 0)
        for bit, ancestor in enumerate(self._ancestors):
            lower = np.where((levels_up >> bit) & 1, ancestor[lower], lower)
        meet: Flags = lower == upper
        return meet


def saved_by_each(includes: Sequence[tuple[int, int]], sizes: Sequence[int]) -> list[int]:
    """For each include, the bytes that one source would stop reading without that include alone.

    An include is a pair of indexes into `sizes`, and the source is file 0. A pair may be given several
    times, once for each line that makes it, and then no single one of those lines saves anything.
    """
    if not includes:
        return []
    digraph: rustworkx.PyDiGraph[Any, Any] = rustworkx.PyDiGraph()
    digraph.extend_from_edge_list(includes)
    forest = DominatorForest([dominator_tree(digraph, 0)], np.zeros((1, len(sizes)), np.int32))
    includers, included = np.array(includes, np.int64).T
    rows = np.flatnonzero(forest.contains(0, includers))
    tails, heads = forest.entries(0, includers[rows]), forest.entries(0, included[rows])
    is_sole = forest.sole_ways_in(tails, heads, in_cycle=np.ones(len(rows), np.bool_))
    subtree_bytes = forest.subtree_sums(np.array(sizes, np.int64)[forest.file])
    saved = np.zeros(len(includes), np.int64)
    saved[rows[is_sole]] = subtree_bytes[heads[is_sole]]
    return [*saved.tolist()]
