"""The includes of a build's units, found without its compiler."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence

from incgraph.build.include_paths import SearchPath, SearchPaths, find
from incgraph.build.units import TranslationUnit
from incgraph.facts import Effect, Include, Problem
from incgraph.files.disk import is_within
from incgraph.files.known_names import C_LIBRARY
from incgraph.limits import MAX_NESTING
from incgraph.preprocess.scan.build_resolver import BuildResolver, only
from incgraph.preprocess.scan.computed import ComputedIncludes
from incgraph.preprocess.scan.headers import ScannedHeaders, UnitBits, Unresolved
from incgraph.preprocess.scan.includers_folders import search_includers_folders
from incgraph.preprocess.scan.modules import Modules
from incgraph.preprocess.scan.walk import UNIT_BITS, Walk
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
        search_paths = SearchPaths(project, given, options.system and not options.exact)
        self._advice = Advice(options)
        sharing: defaultdict[SearchPath, list[TranslationUnit]] = defaultdict(list)
        for unit in units:
            sharing[search_paths.of(unit)].append(unit)
        self._paths: dict[SearchPath, UnitBits] = {}
        self._units: list[tuple[TranslationUnit, UnitBits]] = []
        first = 0
        for path, group in sharing.items():
            count = max(1, min(len(group), len(group) * UNIT_BITS // len(units)))
            bits = [1 << (first + number) for number in range(count)]
            self._units += [(unit, bits[number % count]) for number, unit in enumerate(group)]
            self._paths[path] = sum(bits)
            first += count
        directories = {unit.directory for unit in units}
        unbuilt = any(
            project.holds(folder) or any(is_within(folder, directory) for directory in directories)
            for folder in search_paths.absent
        )
        self._places = ScannedHeaders(project.disk.real)
        self.resolver = BuildResolver(project, self._places, self._paths, unbuilt)

    def includes(self, interfaces: Callable[[], Collection[str]]) -> Iterator[Include]:
        """`interfaces` lists the files beside these units' sources that may provide a module."""
        scans = self._edges.scans
        modules = Modules(self._places, scans, {unit.source for unit, _ in self._units}, interfaces)
        walk = self._walk = Walk(self._places, self.resolver, scans, modules)
        macros: defaultdict[str, UnitBits] = defaultdict(int)
        for unit, bit in self._units:
            place = self._places.at(unit.path)
            walk.starts[place] = walk.starts.get(place, 0) | bit
            for name in filter(None, unit.flags.forced):
                place.forced += only(self.resolver.resolve_from(unit.directory, f'"{name}"'), bit)
                if unit.msvc and (beside := self._edges.project.disk.file(place.folder, name, True)):
                    place.forced = (*place.forced[:-1], (self._places.at(beside, None, name), bit))
            for text in unit.flags.macros:
                macros[text] |= bit
        walk.start(walk.starts)
        computed = ComputedIncludes(walk, macros, commands=len(self._units))
        computed.settle()
        msvc = sum(units for path, units in self._paths.items() if path.includers_folders)
        for _ in range(MAX_NESTING if msvc else 0):
            if not search_includers_folders(walk, self.resolver, self._edges.project.disk, msvc):
                break
            walk.restart()
            computed.settle()
        yield from self._edges.of_walk(walk)
        for problem in self._shadows(walk):
            self._edges.findings.add(problem)

    def scanned(self) -> Scanned:
        """For after `includes`."""
        return Scanned(self.resolver.is_projects, lambda: self._walk.only_conditional(self._walk.starts))

    def _shadows(self, walk: Walk) -> Iterator[Problem]:
        """System headers include each other through the search path, and so may reach the project."""
        project = self._edges.project
        unread: defaultdict[str, UnitBits] = defaultdict(int)
        for place in walk.places.all.values():
            for answer in place.answers:
                for target, units in answer:
                    if isinstance(target, Unresolved) and not target.quoted:
                        unread[target.name] |= units & place.units
        open_ended = {path: units for path, units in self._paths.items() if not path.complete}
        for folder, users in _angled_users(open_ended).items():
            for name in sorted(C_LIBRARY) if project.holds_or_is(folder) else ():
                path = find(project.disk, folder, name, False)
                if path and any(units & users for other, units in unread.items() if other != name):
                    detail = f"system headers, which were not read, get this file if they include <{name}>"
                    fix = self._advice.read_system_headers()
                    if key := self._edges.key(project.disk.real(path)):
                        yield Problem("shadows-system-header", key, detail, fix, Effect.HIDES)


def _angled_users(paths: Mapping[SearchPath, UnitBits]) -> dict[str, UnitBits]:
    users: defaultdict[str, UnitBits] = defaultdict(int)
    for path, units in paths.items():
        for folder in path.folders[path.angled_from :]:
            users[folder] |= units
    return users
