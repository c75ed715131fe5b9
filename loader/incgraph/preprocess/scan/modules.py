"""Finds the source that provides a C++20 module or partition."""

from collections import defaultdict
from collections.abc import Callable, Collection
from functools import cached_property

from incgraph.preprocess.scan.headers import Answer, ScannedHeaders
from incgraph.preprocess.search import EVERY_UNIT, Unresolved
from incgraph.preprocess.syntax import Scans


class ModuleProviders:
    """Resolves `import name;` to the one file that declares it. The files are read at the first import."""

    def __init__(
        self,
        headers: ScannedHeaders,
        scans: Scans,
        sources: Collection[str],
        others: Callable[[], Collection[str]] = list,
    ) -> None:
        """`sources` are the real paths that the walk follows in their own right.

        `others` lists further files, which are tried only for a module that no source provides.
        """
        self._headers = headers
        self._scans = scans
        self._sources = sources
        self._others = others

    def resolve(self, name: str) -> Answer:
        providers = self._among_sources.get(name) or self._among_others.get(name, [])
        if len(providers) != 1:
            return ((Unresolved(name, False, tuple(sorted(providers)), module=True), EVERY_UNIT),)
        if name in self._among_sources:
            # A source is compiled with its own flags, so its includes are not looked for with the importer's.
            return ((self._headers.unfollowed(providers[0], name), EVERY_UNIT),)
        return ((self._headers.at(providers[0], name=name), EVERY_UNIT),)

    @cached_property
    def _among_sources(self) -> dict[str, list[str]]:
        return self._by_module(self._sources)

    @cached_property
    def _among_others(self) -> dict[str, list[str]]:
        return self._by_module(self._others())

    def _by_module(self, paths: Collection[str]) -> dict[str, list[str]]:
        self._scans.read(paths)
        providers: defaultdict[str, list[str]] = defaultdict(list)
        for path in set(paths):
            if (scan := self._scans.of.get(path)) and scan.module:
                providers[scan.module].append(path)
        return providers
