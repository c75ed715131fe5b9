"""Scans the translation units of a build, each on its own include path."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence

from incgraph.build.include_paths import IncludePath, IncludePaths
from incgraph.build.units import TranslationUnit
from incgraph.files.disk import is_within
from incgraph.files.project import Project
from incgraph.limits import MAX_NESTING
from incgraph.preprocess.scan.build_resolver import BuildResolver
from incgraph.preprocess.scan.computed import ComputedIncludes
from incgraph.preprocess.scan.headers import ScannedHeader, ScannedHeaders, only
from incgraph.preprocess.scan.includers_folders import search_includers_folders
from incgraph.preprocess.scan.modules import ModuleProviders
from incgraph.preprocess.scan.walk import UNIT_BITS, Walk
from incgraph.preprocess.search import UnitBits
from incgraph.preprocess.syntax import Scans


class BuildWalker:
    """Gives each translation unit a bit, and follows the includes of all the units in one walk."""

    def __init__(
        self, project: Project, units: Sequence[TranslationUnit], include_paths: IncludePaths
    ) -> None:
        self._disk = project.disk
        self.units_by_path: dict[IncludePath, UnitBits] = {}  # The units that use each include path.
        self._units: list[tuple[TranslationUnit, UnitBits]] = []
        self._assign_bits(units, include_paths)
        directories = {unit.directory for unit in units}
        unbuilt = any(
            project.holds(folder) or any(is_within(folder, directory) for directory in directories)
            for folder in include_paths.absent
        )
        self._headers = ScannedHeaders(project.disk.real)
        self._resolver = BuildResolver(project, self._headers, self.units_by_path, unbuilt)

    def walk(self, scans: Scans, interfaces: Callable[[], Collection[str]]) -> Walk:
        """`interfaces` lists the files, other than the units' sources, that may provide a C++20 module."""
        modules = ModuleProviders(self._headers, scans, {unit.source for unit, _ in self._units}, interfaces)
        walk = Walk(self._headers, self._resolver, scans, modules)
        sources: defaultdict[ScannedHeader, UnitBits] = defaultdict(int)
        command_line_macros: defaultdict[str, UnitBits] = defaultdict(int)
        for unit, bit in self._units:
            source = self._headers.at(unit.path)
            sources[source] |= bit
            self._add_forced_includes(source, unit, bit)
            for definition in unit.flags.macros:
                command_line_macros[definition] |= bit
        walk.start(sources)
        computed = ComputedIncludes(walk, command_line_macros, commands=len(self._units))
        computed.settle()
        # MSVC's search depends on the route to a file, and each correction may open new routes.
        if msvc := sum(units for path, units in self.units_by_path.items() if path.includers_folders):
            for _ in range(MAX_NESTING):
                if not search_includers_folders(walk, self._disk, msvc):
                    break
                walk.restart()
                computed.settle()
        return walk

    def _assign_bits(self, units: Sequence[TranslationUnit], include_paths: IncludePaths) -> None:
        """If there are more units than `UNIT_BITS`, some units with the same include path share a bit."""
        sharing: defaultdict[IncludePath, list[TranslationUnit]] = defaultdict(list)
        for unit in units:
            sharing[include_paths.of(unit)].append(unit)
        first = 0
        for path, group in sharing.items():
            count = max(1, min(len(group), len(group) * UNIT_BITS // len(units)))
            bits = [1 << (first + number) for number in range(count)]
            self._units += [(unit, bits[number % count]) for number, unit in enumerate(group)]
            self.units_by_path[path] = sum(bits)
            first += count

    def _add_forced_includes(self, source: ScannedHeader, unit: TranslationUnit, bit: UnitBits) -> None:
        """`-include` is looked for in the working directory first, and MSVC's `/FI` beside the source."""
        for name in filter(None, unit.flags.forced):
            source.forced += only(self._resolver.resolve_from(unit.directory, f'"{name}"'), bit)
            if unit.msvc and (beside := self._disk.file(source.folder, name, True)):
                source.forced = (*source.forced[:-1], (self._headers.at(beside, None, name), bit))
