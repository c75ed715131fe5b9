"""Routes in a graph of several variants: the server finds the files concerned, and one search here the rest.

Cypher has no operations on bits, so a search that carries a set of variants is many times quicker in Python.
A graph of one variant needs no such search, and the canned queries answer for it.
"""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from incgraph.graph import transitive
from incgraph.graph.transitive import EVERY_VARIANT, Links, own_variants, variant_bits
from incgraph.reports.report import Row

if TYPE_CHECKING:
    from incgraph.store.snapshot import Snapshot

_DIRECT = ("INCLUDES",)
_ANY = ("INCLUDES", "REACHES")


class Step(NamedTuple):
    """An edge of a route."""

    includer: str
    included: str
    type: str  # INCLUDES, which sorts first, or REACHES.


class _Region(ABC):
    """The answer of the query `above` or `below`. A file is known by the server's id for it."""

    def __init__(self, snapshot: "Snapshot", query: str, paths: Sequence[str], depth: int | None) -> None:
        self._depth = depth
        [answer] = snapshot.ask(query, max_hops=depth, paths=paths)
        self._files: dict[int, Row] = {row["id"]: row for row in answer["files"]}
        self._edges: list[Row] = answer["edges"]
        self._ids = {row["path"]: file for file, row in self._files.items()}
        self._origins = {self._ids[path] for path in paths if path in self._ids}

    def _links(self, types: Sequence[str]) -> dict[int, list[tuple[int, int]]]:
        links = defaultdict(list)
        for group in self._edges:
            if group["type"] in types:
                skipped_by = variant_bits(group["skipped_by"])
                for near, far in zip(group["near"], group["far"], strict=True):
                    links[near].append((far, skipped_by))
        return links

    def _variants(self, file: int) -> int:
        return own_variants(self._files[file]["variants"])

    @abstractmethod
    def _distances(self, types: Sequence[str]) -> dict[int, int]:
        """The distance of each file that a real route of these types of edge joins to the origins."""

    def _search(
        self, types: Sequence[str], first: Mapping[int, int], counts: Callable[[int, int], bool]
    ) -> dict[int, int]:
        """Each file's least distance at which `counts` accepts the variants that get there."""
        found: dict[int, int] = {}
        end = None if self._depth is None else self._depth + 1
        for distance, level in enumerate(islice(transitive.levels(self._links(types), first), end)):
            for file, variants in level.items():
                if file not in found and file not in self._origins and counts(file, variants):
                    found[file] = distance
        return found

    def nearest_first(self, *columns: str) -> list[Row]:
        """A row for each file on a real route. Its distance is None if direct includes do not lead there."""
        direct = self._distances(_DIRECT)
        has_reaches = any(group["type"] not in _DIRECT for group in self._edges)
        found = self._distances(_ANY) if has_reaches else direct
        rows = [
            {column: self._files[file][column] for column in columns} | {"distance": direct.get(file)}
            for file in found
        ]
        return sorted(rows, key=by_distance)

    def hops(self) -> dict[str, int]:
        """Each file's distance, where a route that the input does not show counts as one hop."""
        return {self._files[file]["path"]: distance for file, distance in self._distances(_ANY).items()}


class IncludersRegion(_Region):
    """The files that lead to some of `paths`, within `depth` hops."""

    def __init__(self, snapshot: "Snapshot", paths: Sequence[str], depth: int | None = None) -> None:
        super().__init__(snapshot, "above", paths, depth)

    def _distances(self, types: Sequence[str]) -> dict[int, int]:
        variants_of = cache(self._variants)

        def is_own(file: int, variants: int) -> bool:
            return variants == EVERY_VARIANT or bool(variants & variants_of(file))

        return self._search(types, dict.fromkeys(self._origins, EVERY_VARIANT), is_own)


class IncludesRegion(_Region):
    """The files that `paths` lead to, within `depth` hops."""

    def __init__(self, snapshot: "Snapshot", paths: Sequence[str], depth: int | None = None) -> None:
        super().__init__(snapshot, "below", paths, depth)

    def _distances(self, types: Sequence[str]) -> dict[int, int]:
        first = {file: self._variants(file) for file in self._origins}
        return self._search(types, first, lambda file, variants: True)

    def weights(self) -> dict[str, Row]:
        """For each of `paths`: how many files it pulls in, and their bytes with its own."""
        links = self._links(_ANY)
        sizes = {file: row["bytes"] or 0 for file, row in self._files.items()}
        weights = {}
        for file in self._origins:
            pulled = transitive.reached(links, {file: self._variants(file)})
            expanded = sum(map(sizes.__getitem__, pulled))
            weights[self._files[file]["path"]] = {"deps": len(pulled) - 1, "expanded": expanded}
        return weights

    def shortest_chain(self, start: str, end: str) -> list[Step]:
        """The first in order of paths. A chain of direct includes is preferred, even if it is longer."""
        if end not in self._ids:
            return []
        first, last = self._ids[start], self._ids[end]
        for types in _DIRECT, _ANY:
            nearer: list[Mapping[int, int]] = []
            for level in transitive.levels(_reversed(self._links(types)), {last: EVERY_VARIANT}):
                if variants := level.get(first, 0) & self._variants(first):
                    return self._descend(first, variants, nearer[::-1], types)
                nearer.append(level)
        return []

    @cached_property
    def _links_by_type(self) -> dict[str, Links[int]]:
        return {type: self._links([type]) for type in _ANY}

    def _steps(self, file: int, types: Sequence[str]) -> Iterator[tuple[Step, int, int]]:
        """Each edge from `file`, with the file that it leads to and the variants that skip it."""
        for type in types:
            for onward, skipped_by in self._links_by_type[type].get(file, ()):
                yield Step(self._files[file]["path"], self._files[onward]["path"], type), onward, skipped_by

    def _descend(
        self, file: int, variants: int, levels: list[Mapping[int, int]], types: Sequence[str]
    ) -> list[Step]:
        """Takes a step into each level, and keeps the variants that take all the steps so far."""
        chain = []
        for level in levels:
            step, file, variants = min(
                (step, onward, taking)
                for step, onward, skipped_by in self._steps(file, types)
                if (taking := variants & level.get(onward, 0) & ~skipped_by)
            )
            chain.append(step)
        return chain

    def every_step(self, start: str, end: str) -> list[Step]:
        """The edges of all routes that leave `start` once and stop at `end`, nearest to `start` first."""
        if end not in self._ids or start == end:
            return []
        first, last = self._ids[start], self._ids[end]
        links: Links[int] = self._links(_ANY) | {last: []}
        leading = transitive.reached(_reversed(links) | {first: []}, {last: EVERY_VARIANT}) | {first: 0}
        distances: dict[Step, int] = {}
        for distance, level in enumerate(transitive.levels(links, {first: self._variants(first)})):
            for file in level.keys() - {last}:
                for step, onward, skipped_by in self._steps(file, _ANY):
                    if level[file] & leading.get(onward, 0) & ~skipped_by:
                        distances.setdefault(step, distance)
        return sorted(distances, key=lambda step: (distances[step], step))


def within(rows: list[Row], depth: int | None) -> list[Row]:
    """A file whose route is unknown cannot be said to lie within a depth."""
    if depth is None:
        return rows
    return [row for row in rows if row["distance"] is not None and row["distance"] <= depth]


def by_distance(row: Row) -> tuple[bool, int | None, str]:
    """Sorts rows nearest first, and those whose route is unknown last."""
    return row["distance"] is None, row["distance"], row["path"]


def _reversed(links: Links[int]) -> dict[int, list[tuple[int, int]]]:
    back = defaultdict(list)
    for file, steps in links.items():
        for onward, skipped_by in steps:
            back[onward].append((file, skipped_by))
    return back
