"""The includes of a bare source tree."""

from collections.abc import Container, Generator, Sequence
from itertools import cycle

from incgraph.build.compiler.system_folders import own_folders
from incgraph.facts import ByEnding, Fact, looks_like_source
from incgraph.files.known_names import CODE_SUFFIXES
from incgraph.files.project import suffix
from incgraph.preprocess.scan.computed import ComputedIncludes
from incgraph.preprocess.scan.headers import EVERY_UNIT, ScannedHeader, ScannedHeaders, UnitBits
from incgraph.preprocess.scan.modules import Modules
from incgraph.preprocess.scan.tree_resolver import TreeResolver
from incgraph.preprocess.scan.walk import UNIT_BITS, Walk, included
from incgraph.readers.code.collect.edges import IncludeCollector
from incgraph.readers.code.collect.unresolved import Scanned


class TreeScan:
    def __init__(
        self,
        folders: Sequence[str],
        named: Sequence[str],
        given: Sequence[str],
        edges: IncludeCollector,
        system: bool,
    ) -> None:
        """`named` are the files given one by one, which are read whatever their suffix."""
        self._edges = edges
        project = edges.project
        files = list(dict.fromkeys(path for folder in folders for path in project.files(folder)))
        self.code = [*named, *(path for path in files if suffix(path) in CODE_SUFFIXES)]
        self._places = ScannedHeaders(project.disk.real)
        own = own_folders(cpp=True) if system else []
        self.resolver = TreeResolver(project, self._places, list(dict.fromkeys([*files, *named])), given, own)

    def facts(self, settled: Container[str]) -> Generator[Fact, None, Scanned]:
        """`settled` are the files whose includes a compile database gave."""
        edges = self._edges
        own = [self._places.at(path) for path in self.code]
        modules = Modules(self._places, edges.scans, [place.real for place in own])
        walk = Walk(self._places, self.resolver, edges.scans, modules)
        walk.follow()
        if walk.computed:
            # No build says what is compiled, so take each source, and each header that nothing includes.
            reached = {target for place in self._places.all.values() for target, _ in included(place)}
            walk.start(
                _numbered([place for place in own if place not in reached or looks_like_source(place.real)])
            )
            walk.start(_numbered([place for place in own if not place.units]))
            ComputedIncludes(walk, {}, commands=0).settle()
        else:
            for place in self._places.all.values():
                place.units = EVERY_UNIT
        yield from edges.of_walk(walk, settled)
        for includer, target in self.resolver.matched_by_ending():
            if includer not in settled and (key := edges.keys[includer]) and (other := edges.keys[target]):
                yield ByEnding(key, other)
        sources = (place for place in own if looks_like_source(place.real))
        return Scanned(self.resolver.is_projects, lambda: walk.only_conditional(sources))


def _numbered(places: list[ScannedHeader]) -> dict[ScannedHeader, UnitBits]:
    bits = [1 << number for number in range(min(len(places), UNIT_BITS))]
    return dict(zip(places, cycle(bits)))
