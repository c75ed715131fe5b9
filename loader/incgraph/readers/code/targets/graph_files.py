"""Finds the file of the graph that a path in a build system's files stands for."""

import os

from incgraph.readers.code.collect.edges import IncludeCollector
from incgraph.readers.code.collect.problems import unresolved_key


class GraphFiles:
    def __init__(self, edges: IncludeCollector) -> None:
        self.keys = edges.keys
        self._unread = {use.name for use in edges.findings.uses}

    def unread(self, path: str) -> str | None:
        """The key of a system's or a missing header, which the graph knows only as it was written."""
        while path:
            if path in self._unread:
                return unresolved_key(path)
            path = path.partition("/")[2]
        return None

    def generated(self, path: str) -> str | None:
        if path in self.keys:
            return self.keys[path]
        key = self.unread(path)
        return key if key and not os.path.exists(path) else None
