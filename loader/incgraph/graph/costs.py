"""What each header and each include costs, from a dominator tree per source.

A source loses exactly the files that a header dominates when nothing includes that header. It loses the
same files with one edge only if that edge is the sole way into the header from outside its subtree.
rustworkx finds each tree; numpy then handles many trees at once, as one forest.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import rustworkx

from incgraph.graph.model import Graph
from incgraph.graph.topology import Edges, Flags, Numbers, Topology, chunks
from incgraph.progress import Progress, silent

# Bounds on one forest: its lookup table has a cell for each of its sources and each file of the graph.
_TABLE_CELLS = 4_000_000
_FOREST_ENTRIES = 20_000
# Visits of files and edges that take about half a second. Dearer costs wait for their first use.
_CHEAP = 2_000_000


@dataclass(frozen=True)
class Costs:
    cost: Numbers  # By file: what all sources would lose if nothing included it.
    expanded: Numbers  # By source: itself and all that it reaches.
    rebuild: Numbers  # By file: the expanded size of the other sources that reach it.
    saved: Numbers  # By edge: what all sources would lose without it.
    shrunk: Numbers  # By edge: how many sources would lose something.


def weigh(sizes: Sequence[int | None]) -> Numbers:
    """Each file's bytes, or 1 each in a graph that has no sizes at all."""
    if all(size is None for size in sizes):
        return np.ones(len(sizes), np.int64)
    return np.array([size or 0 for size in sizes], np.int64)


def effort(topology: Topology, sources_reaching: Numbers) -> int:
    """About how many files and edges `compute` would visit."""
    return int(sources_reaching.sum() + sources_reaching[topology.edges.includer].sum()) + len(topology.edges)


def at_load(graph: Graph, wanted: bool, progress: Progress = silent) -> Costs | None:
    """The costs, if they are `wanted` or cheap."""
    if not wanted and effort(graph.topology, graph.counts.sources) >= _CHEAP:
        return None
    sources = np.flatnonzero([bool(file.source) for file in graph.files])
    return compute(graph.topology, weigh([file.bytes for file in graph.files]), sources, progress)


def compute(topology: Topology, weights: Numbers, sources: Numbers, progress: Progress = silent) -> Costs:
    size, edges = topology.size, topology.edges
    cost, expanded, rebuild = np.zeros((3, size), np.int64)
    saved, shrunk = np.zeros((2, len(edges)), np.int64)
    finder = _BridgeFinder(topology)
    done = 0
    for forest in _forests(topology, sources):
        below = forest.subtree_sums(weights[forest.file])
        roots = len(forest.sources)
        expanded[forest.sources] = below[:roots]
        np.add.at(cost, forest.file[roots:], below[roots:])
        np.add.at(rebuild, forest.file[roots:], below[forest.tree[roots:]])
        bridges, entries = finder.bridges(forest)
        np.add.at(saved, bridges, below[entries])
        np.add.at(shrunk, bridges[below[entries] > 0], 1)
        done += roots
        progress("Computing costs", done, len(sources))
    return Costs(cost, expanded, rebuild, saved, shrunk)


def savings(size: int, edges: Edges, removed: Flags, weights: Numbers, sources: Numbers) -> Numbers:
    """For each file that is one of `sources`, what it would lose without the `removed` edges."""
    before, after = Topology(size, edges), Topology(size, edges[~removed])
    heads = set(edges.included[removed].tolist())
    at_risk = heads.union(*(rustworkx.descendants(before.digraph, head) for head in heads))
    lost = np.zeros(size, np.int64)
    for seeds in chunks(sources):
        had, has = before.reached_by(seeds), after.reached_by(seeds)
        for file in at_risk:
            if losers := had[before.component[file]] ^ has[after.component[file]]:
                packed = np.frombuffer(losers.to_bytes(len(seeds) // 8 + 1, "little"), np.uint8)
                lost[seeds[np.flatnonzero(np.unpackbits(packed, bitorder="little"))]] += weights[file]
    return lost


class _Forest:
    """Dominator trees side by side. An *entry* is one file in one tree; the roots are the first entries."""

    def __init__(self, sources: list[int], trees: list[dict[int, int]], table: np.ndarray) -> None:
        self.sources = np.array(sources)
        self._table = table
        slots = np.arange(len(sources))
        self.tree = np.concatenate([slots, np.repeat(slots, [len(tree) for tree in trees])])
        self.file = np.concatenate(
            [self.sources, *(np.fromiter(tree, np.int64, len(tree)) for tree in trees)]
        )
        dominator = np.concatenate(
            [self.sources, *(np.fromiter(tree.values(), np.int64, len(tree)) for tree in trees)]
        )
        count = len(self.file)
        table[self.tree, self.file] = np.arange(count)
        # jumps[k] is each entry's ancestor 2**k levels up, or the spare entry `count` beyond the root.
        # Doubling keeps a chain of 50,000 includes to 16 steps.
        jump = np.append(self.entry(self.tree, dominator), count)
        jump[: len(sources)] = count
        self._depth = (jump != count).astype(np.int64)
        self._jumps: list[Numbers] = []
        while (jump != count).any():
            self._jumps.append(jump)
            self._depth = self._depth + self._depth[jump]
            jump = jump[jump]

    def entry(self, tree: Numbers, file: Numbers) -> Numbers:
        entries: Numbers = self._table[tree, file].astype(np.int64)
        return entries

    def subtree_sums(self, weights: Numbers) -> Numbers:
        sums = np.append(weights, 0)
        for jump in self._jumps:
            sums[-1] = 0
            np.add.at(sums, jump, sums.copy())
        return sums[:-1]

    def dominates(self, upper: Numbers, lower: Numbers) -> Flags:
        gap = np.maximum(self._depth[lower] - self._depth[upper], 0)
        for level, jump in enumerate(self._jumps):
            lower = np.where(gap >> level & 1, jump[lower], lower)
        same: Flags = lower == upper
        return same


def _forests(topology: Topology, sources: Numbers) -> Iterator[_Forest]:
    table = np.empty((max(1, _TABLE_CELLS // topology.size), topology.size), np.int32)
    roots: list[int] = []
    trees: list[dict[int, int]] = []
    entries = 0
    for source in sources.tolist():
        tree = rustworkx.immediate_dominators(topology.digraph, source)
        del tree[source]
        roots.append(source)
        trees.append(tree)
        entries += len(tree)
        if len(roots) == len(table) or entries > _FOREST_ENTRIES:
            yield _Forest(roots, trees, table)
            roots, trees, entries = [], [], 0
    if roots:
        yield _Forest(roots, trees, table)


class _BridgeFinder:
    def __init__(self, topology: Topology) -> None:
        self._by_includer = np.argsort(topology.edges.includer, kind="stable")
        edges = topology.edges[self._by_includer]
        self._included = edges.included
        self._degree = np.bincount(edges.includer, minlength=topology.size)
        self._first = np.cumsum(self._degree) - self._degree
        links = topology.in_components(edges)
        self._in_cycle = links.includer == links.included

    def bridges(self, forest: _Forest) -> tuple[Numbers, Numbers]:
        """The edges that are the sole way into an entry of `forest`, and those entries."""
        degree = self._degree[forest.file]
        tails = np.repeat(np.arange(len(degree)), degree)
        rows = np.arange(len(tails)) + (self._first[forest.file] - np.cumsum(degree) + degree)[tails]
        heads = forest.entry(forest.tree[tails], self._included[rows])
        entering = np.ones(len(rows), np.bool_)
        cyclic = np.flatnonzero(self._in_cycle[rows])
        entering[cyclic] = ~forest.dominates(heads[cyclic], tails[cyclic])
        sole = entering & (np.bincount(heads[entering], minlength=len(degree)) == 1)[heads]
        return self._by_includer[rows[sole]], heads[sole]
