"""Finds the file of the graph that a path in a build system's files stands for."""

import os

from incgraph.readers.code.collect.collector import IncludeCollector
from incgraph.readers.code.collect.findings import unresolved_key


class GraphFiles:
    """Looks paths up among the graph's files, including those that it knows only by an unresolved name."""

    def __init__(self, collector: IncludeCollector) -> None:
        self.keys = collector.keys
        self._unresolved_names = {use.name for use in collector.findings.unresolved}

    def unresolved(self, path: str) -> str | None:
        """The key of the unresolved name that `path` ends in: `vector` for `/usr/include/c++/vector`."""
        ending = path
        while ending:
            if ending in self._unresolved_names:
                return unresolved_key(ending)
            ending = ending.partition("/")[2]
        return None

    def generated(self, path: str) -> str | None:
        """The key for a file that the build generates, or None if the graph lacks it.

        If it has not been generated yet, the graph knows it only as the name of a missing include.
        """
        if path in self.keys:
            return self.keys[path]
        key = self.unresolved(path)
        return key if key and not os.path.exists(path) else None
