"""Finds the source that provides a C++20 module or partition."""

from collections import defaultdict
from collections.abc import Callable, Collection
from functools import cached_property

from incgraph.preprocess.scan.headers import Answer, ScannedHeaders
from incgraph.preprocess.search import EVERY_UNIT, Unresolved
from incgraph.preprocess.syntax import Scans


class Modules:
    def __init__(
        self,
        places: ScannedHeaders,
        scans: Scans,
        sources: Collection[str],
        others: Callable[[], Collection[str]] = list,
    ) -> None:
        """`sources` are real paths that are followed in their own right. `others` lists further ones."""
        self._places = places
        self._scans = scans
        self._sources = sources
        self._others = others

    def resolve(self, name: str) -> Answer:
        own = self._of_sources.get(name)
        providers = own or self._of_others.get(name, [])
        if len(providers) == 1:
            # An interface is compiled with its own flags, so its includes are not searched for on ours.
            place = self._places.unfollowed if own else self._places.at
            return ((place(providers[0], name=name), EVERY_UNIT),)
        return ((Unresolved(name, False, tuple(sorted(providers)), module=True), EVERY_UNIT),)

    @cached_property
    def _of_sources(self) -> dict[str, list[str]]:
        return self._providers(self._sources)

    @cached_property
    def _of_others(self) -> dict[str, list[str]]:
        return self._providers(self._others())

    def _providers(self, paths: Collection[str]) -> dict[str, list[str]]:
        self._scans.read(paths)
        providers: defaultdict[str, list[str]] = defaultdict(list)
        for path in set(paths):
            if (scan := self._scans.of.get(path)) and scan.module:
                providers[scan.module].append(path)
        return providers
