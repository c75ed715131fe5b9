"""Scans the translation units of a build, each with its own include path, without running its compiler."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence

from incgraph.build.include_paths import IncludePath, IncludePaths, find
from incgraph.build.units import TranslationUnit
from incgraph.facts import Effect, Include, Problem
from incgraph.files.known_names import C_LIBRARY
from incgraph.preprocess.scan import BuildWalker, Walk
from incgraph.preprocess.search import UnitBits, Unresolved
from incgraph.readers.code.collect.advice import Advice
from incgraph.readers.code.collect.collector import IncludeCollector
from incgraph.readers.code.collect.unresolved import ScanOutcome
from incgraph.readers.options import ReadOptions


class BuildScan:
    """One scan of a build. Call `includes` first, and then `scanned`."""

    def __init__(
        self,
        units: Sequence[TranslationUnit],
        given: Sequence[str],
        collector: IncludeCollector,
        options: ReadOptions,
    ) -> None:
        """`given` are the folders of `load -I`, which are added to every unit's include path."""
        self._collector = collector
        project = collector.project
        search_paths = IncludePaths(project, given, options.system and not options.exact)
        self._advice = Advice(options)
        self._walker = BuildWalker(project, units, search_paths)

    def includes(self, interfaces: Callable[[], Collection[str]]) -> Iterator[Include]:
        """The includes of all files that the units reach.

        `interfaces` lists the other files that may provide a C++20 module. It is called only if one is
        imported.
        """
        walk = self._walk = self._walker.walk(self._collector.scans, interfaces)
        yield from self._collector.of_walk(walk)
        for problem in self._shadowing_headers(walk):
            self._collector.findings.add(problem)

    def scanned(self) -> ScanOutcome:
        """What the finished scan can tell about the names that it did not resolve."""
        walk = self._walk
        return ScanOutcome(walk.resolver.is_projects, lambda: walk.only_conditional(walk.starts))

    def _shadowing_headers(self, walk: Walk) -> Iterator[Problem]:
        """A row for each file of the project that a system header may include without the scan's seeing it.

        System headers include each other through the unit's include path. With `-Icompat`, <cstring> gets
        `compat/string.h` in place of the C library's. A scan does not read <cstring>, so it misses that edge.
        """
        project = self._collector.project
        unread = _unread_system_headers(walk)
        incomplete = {path: units for path, units in self._walker.units_by_path.items() if not path.complete}
        for folder, searchers in _units_by_angled_folder(incomplete).items():
            if not project.holds_or_is(folder):
                continue
            for name in sorted(C_LIBRARY):
                path = find(project.disk, folder, name, False)
                if not path:
                    continue
                if not any(units & searchers for other, units in unread.items() if other != name):
                    continue
                if key := self._collector.key(project.disk.real(path)):
                    detail = f"system headers, which were not read, get this file if they include <{name}>"
                    fix = self._advice.read_system_headers()
                    yield Problem("shadows-system-header", key, detail, fix, Effect.HIDES)


def _unread_system_headers(walk: Walk) -> dict[str, UnitBits]:
    """For each `<name>` that led to no file, the units that include it."""
    unread: defaultdict[str, UnitBits] = defaultdict(int)
    for header in walk.headers.all.values():
        for answer in header.answers:
            for target, units in answer:
                if isinstance(target, Unresolved) and not target.quoted:
                    unread[target.name] |= units & header.units
    return unread


def _units_by_angled_folder(paths: Mapping[IncludePath, UnitBits]) -> dict[str, UnitBits]:
    """For each folder, the units that search it for a `<name>`."""
    searchers: defaultdict[str, UnitBits] = defaultdict(int)
    for path, units in paths.items():
        for folder in path.folders[path.angled_from :]:
            searchers[folder] |= units
    return searchers
