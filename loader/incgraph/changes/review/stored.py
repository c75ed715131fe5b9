"""The stored graph as one end of a range, which saves reading that end again."""

import posixpath
from collections import Counter
from functools import cached_property
from pathlib import Path

from incgraph.changes.review.versions import Overlay
from incgraph.facts import Timing, storable
from incgraph.graph.model import IncludeGraph
from incgraph.store.read_back import read_graph, read_sized_graph
from incgraph.store.schema import COUNTING
from incgraph.store.snapshot import Snapshot
from incgraph.workspace import staleness


class StoredEnd:
    def __init__(self, snapshot: Snapshot, root: Path) -> None:
        self._snapshot = snapshot
        self._ask = snapshot.ask
        self._info = snapshot.info
        self._root = root

    @cached_property
    def _is_fresh(self) -> bool:
        """Whether reading the files on disk would give this graph again."""
        if self._info.counting != COUNTING:
            return False
        return staleness.check(self._info).is_current()

    def touched(self, overlay: Overlay) -> list[str] | None:
        """The graph's files that `overlay` changes. None if more may change, as when a file comes or goes."""
        paths = [*map(Path, overlay)]
        if None in overlay.values() or not all(
            path.is_relative_to(self._root) and path.is_file() for path in paths
        ):
            return None
        if not self._is_fresh:
            return None
        keys = {storable(path.relative_to(self._root).as_posix()) for path in paths}
        found = self._ask("find", names=sorted(map(posixpath.basename, keys))) if keys else []
        return [file["path"] for file in found if file["path"] in keys]

    def sources(self, paths: list[str]) -> set[str]:
        return {unit["source"] for unit in self._ask("units", paths=paths)}

    def size(self) -> int:
        if self._info.unity_files or self._info.precompiled:
            return self._info.expanded or int(read_sized_graph(self._snapshot).expanded().sum())
        return int(self._ask("expanded")[0]["expanded"])

    @cached_property
    def logged(self) -> list[Timing]:
        """Whole objects' times. A trace says nothing of a header that only another version reads."""
        units = self._ask("unit-list", traces=False) if self._info.timed else []
        # A stored unit holds only its share of the time, if several units make one object.
        makers = Counter(unit["object"] for unit in units)
        shares = {unit["object"]: unit["seconds"] for unit in units if unit["seconds"] is not None}
        return [Timing(name, seconds * makers[name]) for name, seconds in shares.items()]

    def graph(self) -> IncludeGraph:
        return read_graph(self._snapshot)
