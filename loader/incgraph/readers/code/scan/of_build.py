"""The includes of a build's units, found without its compiler."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence

from incgraph.build.include_paths import IncludePath, IncludePaths, find
from incgraph.build.units import TranslationUnit
from incgraph.facts import Effect, Include, Problem
from incgraph.files.known_names import C_LIBRARY
from incgraph.preprocess.scan import BuildWalker, Walk
from incgraph.preprocess.search import UnitBits, Unresolved
from incgraph.readers.code.collect.advice import Advice
from incgraph.readers.code.collect.edges import IncludeCollector
from incgraph.readers.code.collect.unresolved import Scanned
from incgraph.readers.options import ReadOptions


class BuildScan:
    def __init__(
        self,
        units: Sequence[TranslationUnit],
        given: Sequence[str],
        edges: IncludeCollector,
        options: ReadOptions,
    ) -> None:
        self._edges = edges
        project = edges.project
        search_paths = IncludePaths(project, given, options.system and not options.exact)
        self._advice = Advice(options)
        self._walker = BuildWalker(project, units, search_paths)

    def includes(self, interfaces: Callable[[], Collection[str]]) -> Iterator[Include]:
        """`interfaces` lists the files beside these units' sources that may provide a module."""
        walk = self._walk = self._walker.walk(self._edges.scans, interfaces)
        yield from self._edges.of_walk(walk)
        for problem in self._shadows(walk):
            self._edges.findings.add(problem)

    def scanned(self) -> Scanned:
        """For after `includes`."""
        walk = self._walk
        return Scanned(walk.resolver.is_projects, lambda: walk.only_conditional(walk.starts))

    def _shadows(self, walk: Walk) -> Iterator[Problem]:
        """System headers include each other through the search path, and so may reach the project."""
        project = self._edges.project
        unread: defaultdict[str, UnitBits] = defaultdict(int)
        for place in walk.headers.all.values():
            for answer in place.answers:
                for target, units in answer:
                    if isinstance(target, Unresolved) and not target.quoted:
                        unread[target.name] |= units & place.units
        open_ended = {path: units for path, units in self._walker.units_by_path.items() if not path.complete}
        for folder, users in _angled_users(open_ended).items():
            for name in sorted(C_LIBRARY) if project.holds_or_is(folder) else ():
                path = find(project.disk, folder, name, False)
                if path and any(units & users for other, units in unread.items() if other != name):
                    detail = f"system headers, which were not read, get this file if they include <{name}>"
                    fix = self._advice.read_system_headers()
                    if key := self._edges.key(project.disk.real(path)):
                        yield Problem("shadows-system-header", key, detail, fix, Effect.HIDES)


def _angled_users(paths: Mapping[IncludePath, UnitBits]) -> dict[str, UnitBits]:
    users: defaultdict[str, UnitBits] = defaultdict(int)
    for path, units in paths.items():
        for folder in path.folders[path.angled_from :]:
            users[folder] |= units
    return users
