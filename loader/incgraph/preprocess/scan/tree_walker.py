"""Scans a bare source tree, for which no build says what is compiled or with which include path."""

from collections.abc import Iterator, Sequence
from itertools import cycle

from incgraph.facts import looks_like_source
from incgraph.files.project import Project
from incgraph.preprocess.scan.computed import ComputedIncludes
from incgraph.preprocess.scan.headers import ScannedHeader, ScannedHeaders
from incgraph.preprocess.scan.modules import ModuleProviders
from incgraph.preprocess.scan.tree_resolver import TreeResolver
from incgraph.preprocess.scan.walk import UNIT_BITS, Walk, included
from incgraph.preprocess.search import EVERY_UNIT, UnitBits
from incgraph.preprocess.syntax import Scans


class TreeWalker:
    """Follows the includes of every code file in a tree."""

    def __init__(
        self, project: Project, files: Sequence[str], given: Sequence[str], system: Sequence[str]
    ) -> None:
        """`files` are all that an include may mean. `given` (`-I`) and `system` are folders to search."""
        self._headers = ScannedHeaders(project.disk.real)
        self._resolver = TreeResolver(project, self._headers, files, given, system)
        self.sources: list[ScannedHeader] = []  # After `walk`: the code files that are named like sources.

    def walk(self, scans: Scans, code: Sequence[str]) -> Walk:
        """Reads the files in `code`, and all that they lead to."""
        own = [self._headers.at(path) for path in code]
        self.sources = [file for file in own if looks_like_source(file.real)]
        modules = ModuleProviders(self._headers, scans, [file.real for file in own])
        walk = Walk(self._headers, self._resolver, scans, modules)
        walk.follow()
        if not walk.computed:
            for header in self._headers.all.values():
                header.units = EVERY_UNIT
            return walk
        # A computed include depends on what its unit defines, so units have to be supposed: each source,
        # each header that nothing includes, and then each file that those still do not reach.
        reached = {target for header in self._headers.all.values() for target, _ in included(header)}
        walk.start(_numbered([file for file in own if file not in reached or looks_like_source(file.real)]))
        walk.start(_numbered([file for file in own if not file.units]))
        ComputedIncludes(walk, {}, commands=0).settle()
        return walk

    def matched_by_ending(self) -> Iterator[tuple[str, str]]:
        """After `walk`: the includer and the file of each include that only a path's ending supports."""
        return self._resolver.matched_by_ending()


def _numbered(files: list[ScannedHeader]) -> dict[ScannedHeader, UnitBits]:
    """Gives each file a bit. They are shared if there are more files than `UNIT_BITS`."""
    bits = [1 << number for number in range(min(len(files), UNIT_BITS))]
    return dict(zip(files, cycle(bits)))
