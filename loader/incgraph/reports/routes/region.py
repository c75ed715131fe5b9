"""Transitive includers and includes in a graph of several variants.

There a route counts only if one variant of the build takes all of it. Cypher has no operations on bits, so a
search that carries a set of variants is many times quicker in Python. The database therefore only cuts out
the *region* that any route could touch, ignoring variants, and `graph.transitive` searches that.

A graph of one variant needs none of this, and the canned queries answer for it.
"""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import islice
from typing import TYPE_CHECKING

from incgraph.graph import transitive
from incgraph.graph.routes import RouteEdge, RouteGraph
from incgraph.graph.transitive import EVERY_VARIANT, own_variants, variant_bits
from incgraph.reports.report import Row

if TYPE_CHECKING:
    from incgraph.store.snapshot import Snapshot


class _Region(ABC):
    """The files around some *origins*, as the query `above` or `below` gives them.

    A file is known by the server's id for it. An edge leads from its `near` end, which is towards the
    origins, to its `far` end.
    """

    def __init__(self, snapshot: "Snapshot", query: str, paths: Sequence[str], depth: int | None) -> None:
        self._depth = depth
        [answer] = snapshot.ask(query, max_hops=depth, paths=paths)
        self._files: dict[int, Row] = {row["id"]: row for row in answer["files"]}
        self._edge_groups: list[Row] = answer["edges"]  # The edges of a group agree in type and `skipped_by`.
        wanted = set(paths)
        self._origins = {file for file, row in self._files.items() if row["path"] in wanted}
        self._variants_of = cache(lambda file: own_variants(self._files[file]["variants"]))

    def nearest_first(self, *columns: str) -> list[Row]:
        """A row for each file on a real route. Its distance is None if direct includes do not lead there."""
        direct = self._distances(direct_only=True)
        has_reaches = any(group["type"] != "INCLUDES" for group in self._edge_groups)
        found = self._distances(direct_only=False) if has_reaches else direct
        rows = [
            {column: self._files[file][column] for column in columns} | {"distance": direct.get(file)}
            for file in found
        ]
        return sorted(rows, key=by_distance)

    def hops(self) -> dict[str, int]:
        """Each file's distance by path, where a route that the input does not show counts as one hop."""
        distances = self._distances(direct_only=False)
        return {self._files[file]["path"]: distance for file, distance in distances.items()}

    @abstractmethod
    def _setting_out(self) -> Mapping[int, int]:
        """The origins, each with the variants that the search starts with."""

    @abstractmethod
    def _is_real_route(self, file: int, variants: int) -> bool:
        """Whether a route between the origins and `file` counts, if these variants take all of it."""

    def _distances(self, direct_only: bool) -> dict[int, int]:
        """The length of the shortest real route to each file but the origins."""
        links = defaultdict(list)
        for group in self._groups(direct_only):
            skipped_by = variant_bits(group["skipped_by"])
            for near, far in zip(group["near"], group["far"], strict=True):
                links[near].append((far, skipped_by))
        level_count = None if self._depth is None else self._depth + 1
        found: dict[int, int] = {}
        for distance, level in enumerate(islice(transitive.levels(links, self._setting_out()), level_count)):
            for file, variants in level.items():
                if file not in found and file not in self._origins and self._is_real_route(file, variants):
                    found[file] = distance
        return found

    def _groups(self, direct_only: bool) -> Iterator[Row]:
        return (group for group in self._edge_groups if group["type"] == "INCLUDES" or not direct_only)


class IncludersRegion(_Region):
    """The files that include some of `paths` transitively, within `depth` hops.

    A route belongs to the file that it starts at, which this search meets last. So it sets out with every
    variant, and asks at each includer whether one of that file's own is left.
    """

    def __init__(self, snapshot: "Snapshot", paths: Sequence[str], depth: int | None = None) -> None:
        super().__init__(snapshot, "above", paths, depth)

    def _setting_out(self) -> Mapping[int, int]:
        return dict.fromkeys(self._origins, EVERY_VARIANT)

    def _is_real_route(self, file: int, variants: int) -> bool:
        return variants == EVERY_VARIANT or bool(variants & self._variants_of(file))


class IncludesRegion(_Region):
    """The files that `paths` include transitively, within `depth` hops."""

    def __init__(self, snapshot: "Snapshot", paths: Sequence[str], depth: int | None = None) -> None:
        super().__init__(snapshot, "below", paths, depth)

    def _setting_out(self) -> Mapping[int, int]:
        return {file: self._variants_of(file) for file in self._origins}

    def _is_real_route(self, file: int, variants: int) -> bool:
        return True  # The search carries only the origins' own variants.

    def route_graph(self, direct_only: bool) -> RouteGraph:
        """The region in the form in which chains are searched. It must have been fetched with no depth."""
        path_of = {file: row["path"] for file, row in self._files.items()}
        edges = []
        for group in self._groups(direct_only):
            is_direct, skipped_by = group["type"] == "INCLUDES", variant_bits(group["skipped_by"])
            for near, far in zip(group["near"], group["far"], strict=True):
                edges.append(RouteEdge(path_of[near], path_of[far], is_direct, skipped_by))
        return RouteGraph(edges, {path_of[file]: self._files[file]["variants"] for file in self._origins})


def within(rows: list[Row], depth: int | None) -> list[Row]:
    """The rows at no more than that distance. A file whose route is unknown is within no depth."""
    if depth is None:
        return rows
    return [row for row in rows if row["distance"] is not None and row["distance"] <= depth]


def by_distance(row: Row) -> tuple[bool, int | None, str]:
    """Sorts rows nearest first, and those whose route is unknown last."""
    return row["distance"] is None, row["distance"], row["path"]
