"""The stored graph as one end of a range, which saves reading that end again.

That is sound only while the stored graph is what reading the disk would give. `edited_files` checks this,
and its answer decides whether the rest may be used. Files are named by their paths in the graph.
"""

import posixpath
from collections import Counter
from functools import cached_property
from pathlib import Path

from incgraph.build.compiler import Overlay
from incgraph.facts import Timing, storable
from incgraph.graph.model import IncludeGraph
from incgraph.store.read_back import read_graph, read_sized_graph
from incgraph.store.schema import COUNTING
from incgraph.store.snapshot import Snapshot
from incgraph.workspace import staleness


class StoredEnd:
    """Answers what a review can learn from the stored graph, whose files lie under `root`."""

    def __init__(self, snapshot: Snapshot, root: Path) -> None:
        self._snapshot = snapshot
        self._info = snapshot.info
        self._root = root

    def edited_files(self, overlay: Overlay) -> list[str] | None:
        """The graph's files that `overlay` edits. With none, the stored graph is the overlay's graph too.

        None if the graph cannot tell what the overlay affects. It may be stale, or the overlay may add or
        delete a file, which can change where any include leads.
        """
        edited = set()
        for name, content in overlay.items():
            path = Path(name)
            if content is None or not path.is_relative_to(self._root) or not path.is_file():
                return None
            edited.add(storable(path.relative_to(self._root).as_posix()))
        if not self._is_current:
            return None
        if not edited:
            return []
        namesakes = self._snapshot.ask("find", names=sorted(map(posixpath.basename, edited)))
        return [file["path"] for file in namesakes if file["path"] in edited]

    def sources_reading(self, paths: list[str]) -> set[str]:
        """The sources of the units that open any of these files."""
        return {unit["source"] for unit in self._snapshot.ask("units", paths=paths)}

    def size(self) -> int:
        """The expanded size of all sources, in bytes."""
        if self._info.unity_files or self._info.precompiled:
            # Sources then share what they read, which the query cannot count.
            return self._info.expanded or int(read_sized_graph(self._snapshot).expanded().sum())
        return int(self._snapshot.ask("expanded")[0]["expanded"])

    def graph(self) -> IncludeGraph:
        """The whole graph, fetched into memory."""
        return read_graph(self._snapshot)

    @cached_property
    def timings(self) -> list[Timing]:
        """How long each object took to compile, from which the lines of any version can be priced.

        The times of single headers are left out: they lack the headers that only another version reads.
        """
        if not self._info.timed:
            return []
        units = self._snapshot.ask("unit-list", traces=False)
        # A stored unit holds only its share of the time, if several units make one object.
        makers = Counter(unit["object"] for unit in units)
        shares = {unit["object"]: unit["seconds"] for unit in units if unit["seconds"] is not None}
        return [Timing(name, seconds * makers[name]) for name, seconds in shares.items()]

    @cached_property
    def _is_current(self) -> bool:
        """Whether a load would give this graph again: same files, compilers and way of counting."""
        return self._info.counting == COUNTING and staleness.check(self._info).is_current()
