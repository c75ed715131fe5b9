"""Include chains between files that are known by their paths, as `why` and the rules of `check` show them.

A route counts only if one variant of its first file takes all of it, because only then does a translation
unit really follow it. `transitive` has the searches that keep track of that.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from incgraph.closure import closure
from incgraph.graph import transitive
from incgraph.graph.transitive import EVERY_VARIANT, Links


class RouteEdge(NamedTuple):
    """One step of a route."""

    includer: str
    included: str
    is_direct: bool  # If not, it is a REACHES edge, which stands for a route that the input does not show.
    skipped_by: int = 0  # The variants that do not take it, as a bitset.
    line: int | None = None
    is_probe: bool = False  # It stands for a `__has_include`, and not for an include line.

    @property
    def order(self) -> tuple[str, str, bool]:
        """Sorts edges by their paths, and a direct include before a REACHES edge between the same files."""
        return self.includer, self.included, not self.is_direct


Chain = list[RouteEdge]


class RouteGraph:
    """A whole include graph in memory, or the part of one that a question concerns."""

    def __init__(self, edges: Iterable[RouteEdge], variants: Mapping[str, Sequence[int] | None]) -> None:
        """`variants` must list those of each file at which a search will start, unless they are [0]."""
        self._variants = variants
        self._variants_of = cache(lambda path: transitive.own_variants(variants.get(path)))
        self._edges: defaultdict[str, list[RouteEdge]] = defaultdict(list)
        for edge in edges:
            self._edges[edge.includer].append(edge)

    def edges_from(self, path: str) -> Sequence[RouteEdge]:
        return self._edges.get(path, ())

    @cached_property
    def without_probes(self) -> "RouteGraph":
        edges = (edge for edges in self._edges.values() for edge in edges if not edge.is_probe)
        return RouteGraph(edges, self._variants)

    @cached_property
    def _links(self) -> dict[str, list[tuple[str, int]]]:
        return {path: [(e.included, e.skipped_by) for e in edges] for path, edges in self._edges.items()}

    @cached_property
    def _plain_includes(self) -> defaultdict[str, list[str]] | None:
        """What each file includes, if no variant skips any edge. The search is then several times quicker."""
        if any(edge.skipped_by for edges in self._edges.values() for edge in edges):
            return None
        return defaultdict(list, {path: [e.included for e in edges] for path, edges in self._edges.items()})

    def transitive_includes(self, start: str) -> set[str]:
        """The other files that `start` leads to."""
        if self._plain_includes is None:
            found = set(transitive.reached(self._links, {start: self._variants_of(start)}))
        else:
            found = closure([start], self._plain_includes.__getitem__)
        found.remove(start)
        return found

    def shortest_chains(
        self, starts: Collection[str], ends: Collection[str], avoid: Collection[str] = ()
    ) -> list[Chain]:
        """A shortest chain from each of `starts` to each other file of `ends` that it reaches.

        Of equally short chains it takes the first in order of paths, so that the answer is the same after
        every load. No chain passes through a file of `avoid`, though it may start or end at one.

        There is one breadth-first search for each end, backwards. Its levels say how far every file is from
        that end, and so a chain is found by stepping from the start into each nearer level in turn.
        """
        starts, avoid = set(starts), set(avoid)
        includers = self._includers_below(starts, avoid)
        passable = {path: links for path, links in includers.items() if path not in avoid}
        chains = []
        for end in includers.keys() & ends:
            passable[end] = includers[end]
            done = {end}
            nearer: list[Mapping[str, int]] = []
            for level in transitive.levels(passable, {end: EVERY_VARIANT}):
                for start in (level.keys() & starts) - done:
                    if variants := level[start] & self._variants_of(start):
                        done.add(start)
                        chains.append(self._descend(start, end, variants, nearer, avoid))
                nearer.append(level)
            if end in avoid:
                del passable[end]
        return sorted(chains, key=lambda chain: (chain[0].includer, chain[-1].included))

    def _includers_below(self, starts: set[str], avoid: set[str]) -> dict[str, list[tuple[str, int]]]:
        """The edges that a chain from `starts` could use, as links from a file back to its includers."""

        def onward(path: str) -> list[str]:
            return [edge.included for edge in self.edges_from(path) if edge.included not in avoid]

        links = {
            path: [(edge.included, edge.skipped_by) for edge in self.edges_from(path)]
            for path in closure(starts, onward)
        }
        return transitive.reversed_links(links)

    def _descend(
        self, start: str, end: str, variants: int, levels: list[Mapping[str, int]], avoid: set[str]
    ) -> Chain:
        """Steps into each of `levels`, from the last to the first. Some variant must take all the steps."""
        chain, file = [], start
        for level in reversed(levels):
            taking = {
                edge: still_taking
                for edge in self.edges_from(file)
                if (still_taking := variants & level.get(edge.included, 0) & ~edge.skipped_by)
                if edge.included == end or edge.included not in avoid
            }
            step = min(taking, key=lambda edge: edge.order)
            chain.append(step)
            file, variants = step.included, taking[step]
        return chain

    def edges_on_routes(self, start: str, end: str) -> list[RouteEdge]:
        """The edges of all routes that leave `start` once and stop at `end`, nearest to `start` first.

        An edge is on such a route if one variant gets from `start` to its includer, takes the edge, and goes
        on from there to `end`.
        """
        if start == end:
            return []
        forwards: Links[str] = self._links | {end: []}
        backwards: Links[str] = transitive.reversed_links(forwards) | {start: []}
        leading_to_end = transitive.reached(backwards, {end: EVERY_VARIANT}) | {start: 0}
        distances: dict[RouteEdge, int] = {}
        for distance, level in enumerate(transitive.levels(forwards, {start: self._variants_of(start)})):
            for file in level.keys() - {end}:
                for edge in self.edges_from(file):
                    if level[file] & ~edge.skipped_by & leading_to_end.get(edge.included, 0):
                        distances.setdefault(edge, distance)
        return sorted(distances, key=lambda edge: (distances[edge], edge.order))
