"""Narrows each scanned translation unit to the files that its record names.

A scan follows every branch of every `#if`, so it finds too much. A record says which files the compiler
really opened, but it may say too little:

- `-MMD` leaves out system headers, and all that they include.
- No record names the source of an imported module.
- GCC leaves out whatever a precompiled header holds.

So each include line in a recorded file is compared with the record. If the record names none of the files
that the line can lead to, there are three cases:

1. The record would not name that file anyway. Then the unit may have opened it, and with it all that it
   includes, so those are added from the scan.
2. The line is conditional. Then the unit did not take it.
3. Neither holds. Then the record is incomplete, and the unit is not narrowed at all.

The invariant is that narrowing never drops a file that the unit opened. For example, if `a.c` includes `b.h`
under `#ifdef X` and its record lacks `b.h`, the unit loses `b.h`. Without the `#ifdef`, it keeps all that the
scan found.

All units are handled at once. A set of units is an integer with the bit of each unit's number set.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import reduce
from operator import or_

from incgraph.build.compiler import FRAMEWORKS
from incgraph.build.include_paths import IncludePaths
from incgraph.build.units import TranslationUnit
from incgraph.facts import Compilation, Fact, Include, Known, Opened, tidy_path
from incgraph.files.disk import ancestry, parent
from incgraph.files.known_names import STANDARD
from incgraph.files.project import Project
from incgraph.preprocess.search import Endings, UnitBits
from incgraph.readers.code.collect.collector import IncludeCollector
from incgraph.readers.code.collect.findings import unresolved_key
from incgraph.readers.code.records.facts import listed_by
from incgraph.readers.code.records.reader import BuildRecord

_SYSTEM_HEADER_NAMES = STANDARD | {"stdc-predef.h"}


def records_of(units: Sequence[TranslationUnit], records: Sequence[BuildRecord]) -> dict[int, BuildRecord]:
    """The record that surely belongs to each unit, by the unit's number. Units without one are left out.

    That is the record of the unit's object. If a source has just one unit and one record, it is enough that
    their objects have the same base name, since the build may have been moved.
    """
    records_by_source: defaultdict[str, list[BuildRecord]] = defaultdict(list)
    for record in records:
        records_by_source[record.source].append(record)
    units_by_source: defaultdict[str, list[TranslationUnit]] = defaultdict(list)
    for unit in units:
        units_by_source[unit.source].append(unit)

    found = {}
    for source, its_units in units_by_source.items():
        its_records = records_by_source[source]
        by_output = {record.output: record for record in its_records}
        is_only_pair = len(its_units) == 1 and len(its_records) == 1
        for unit in its_units:
            # Commands that write the same object overwrite each other's record.
            if unit.output in by_output and sum(other.output == unit.output for other in its_units) == 1:
                found[unit.number] = by_output[unit.output]
            elif is_only_pair and _base_name(unit.output) == _base_name(its_records[0].output):
                found[unit.number] = its_records[0]
    return found


def _base_name(path: str) -> str:
    return path.replace("\\", "/").rpartition("/")[2]


def _union(sets: Iterable[UnitBits]) -> UnitBits:
    return reduce(or_, sets, 0)


class _SystemHeaders:
    """Tells for which units a file is a system header, which depends on each unit's include path."""

    def __init__(self, units: Sequence[TranslationUnit], paths: IncludePaths, project: Project) -> None:
        self._project = project
        # Most units share their include path, so its folders are gone through once for all of them.
        units_by_path: defaultdict[tuple[tuple[str, ...], int], UnitBits] = defaultdict(int)
        for unit in units:
            path = paths.of(unit)
            units_by_path[path.folders, path.system_from] |= 1 << unit.number
        self._all_units = _union(units_by_path.values())

        # By folder, the units that search it as a system folder, and those that search it as a plain one.
        self._as_system: defaultdict[str, UnitBits] = defaultdict(int)
        self._as_plain: defaultdict[str, UnitBits] = defaultdict(int)
        for (folders, system_from), its_units in units_by_path.items():
            for position, folder in enumerate(folders):
                searchers = self._as_system if position >= system_from else self._as_plain
                searchers[folder.removeprefix(FRAMEWORKS)] |= its_units

    def units_for(self, path: str) -> UnitBits:
        """The units for which the file at `path` may be a system header."""
        folders = list(ancestry(parent(path)))
        units = _union(self._as_system.get(folder, 0) for folder in folders)
        if not self._project.holds(path):
            # Unless a plain `-I` leads to it, it lies in one of the compiler's own folders.
            units |= self._all_units & ~_union(self._as_plain.get(folder, 0) for folder in folders)
        return units


class UnitNarrower:
    """Compares the records of a build's units with its scan, and states which files each unit opens."""

    def __init__(
        self,
        units: Sequence[TranslationUnit],
        records: dict[int, BuildRecord],
        paths: IncludePaths,
        collector: IncludeCollector,
    ) -> None:
        """`records` go by the number of their unit, and must be up to date. Other units are left alone."""
        self._units = [unit for unit in units if unit.number in records]
        self._all_units = _union(1 << unit.number for unit in self._units)
        self._collector = collector
        self._project = collector.project
        self._listed_by = listed_by(records)  # For each real path, the units whose records name it.
        self._path_of = {key: path for path, key in collector.keys.items() if key}
        self._system_headers = _SystemHeaders(self._units, paths, self._project)
        self._omit_system_headers = self._all_units & ~self._units_that_list_system_headers()

    def facts(self, includes: Sequence[Include]) -> Iterator[Fact]:
        """A `Compilation` for each unit that can be narrowed, and an `Opened` for each file that those open.

        `includes` are all that the scan found.
        """
        opened: defaultdict[str, UnitBits] = defaultdict(int)
        for key, path in self._path_of.items():
            opened[key] = self._listed_by.get(path, 0)
        unrecorded, incomplete = self._compare(includes, opened)
        for key, units in _with_transitive_includes(unrecorded, includes).items():
            opened[key] |= units

        incomplete |= self._units_that_may_use_precompiled_headers()
        narrowed = self._all_units & ~incomplete
        for unit in self._units:
            if narrowed >> unit.number & 1:
                source, output = self._project.key(unit.source), self._project.show(unit.output)
                yield Compilation(unit.number, source, output, Known.FILES)
        for key, units in opened.items():
            if narrowed_units := units & narrowed:
                yield Opened(key, narrowed_units)

    def _compare(
        self, includes: Sequence[Include], recorded: Mapping[str, UnitBits]
    ) -> tuple[dict[str, UnitBits], UnitBits]:
        """Check each include line against `recorded`, which has the units whose records name each key.

        Returns the units that may have opened each file without recording it, and then the units whose
        records are incomplete.
        """
        # One line can lead to different files in different units, and then has several includes.
        lines: defaultdict[tuple[str, int | None], list[Include]] = defaultdict(list)
        for include in includes:
            if not include.forced:
                lines[include.includer, include.line].append(include)
        found_files = {include.included for include in includes} & self._path_of.keys()
        would_omit = {key: self._units_that_would_omit(self._path_of[key]) for key in found_files}
        may_open_unresolved = self._units_that_may_open_unresolved()

        unrecorded: defaultdict[str, UnitBits] = defaultdict(int)
        incomplete = 0
        for (includer, _), alternatives in lines.items():
            recorded_a_target = _union(recorded.get(include.included, 0) for include in alternatives)
            without_target = recorded.get(includer, 0) & ~recorded_a_target
            always_taken = not any(include.conditional for include in alternatives)
            unexplained = without_target
            for include in alternatives:
                if include.included in would_omit:  # A file that the scan found.
                    excused = would_omit[include.included]
                elif always_taken:  # Only a name, which no record could confirm, and every unit includes it.
                    excused = self._all_units
                else:  # Only a name, under a condition.
                    excused = may_open_unresolved[include.included]
                unrecorded[include.included] |= without_target & excused
                unexplained &= ~excused
            if always_taken:
                incomplete |= unexplained
        return unrecorded, incomplete

    def _units_that_would_omit(self, path: str) -> UnitBits:
        """The units whose records would not name `path` even if they had opened it."""
        scan = self._collector.scans.of.get(path)
        if scan and scan.module:
            return self._all_units
        return self._omit_system_headers & self._system_headers.units_for(path)

    def _units_that_may_open_unresolved(self) -> defaultdict[str, UnitBits]:
        """By the key of each name that the scan did not resolve, the units that may have opened a file by it.

        Those are the units whose records name a file outside the project whose path ends in that name, and
        those whose records leave system headers out.
        """
        outside = Endings(path for path in self._listed_by if not self._project.holds(path))
        units: defaultdict[str, UnitBits] = defaultdict(int)
        for target in self._collector.findings.unresolved:
            key = unresolved_key(target.name)
            if target.module:
                units[key] = self._all_units
            else:
                listing = _union(self._listed_by[path] for path in outside.of(tidy_path(target.name)))
                units[key] |= listing | self._omit_system_headers
        return units

    def _units_that_list_system_headers(self) -> UnitBits:
        """The units whose records were made with `-MD`, not `-MMD`.

        A compile database often leaves that flag out, so a record that names a standard header counts too.
        """
        units = self._units_with_argument("-MD")
        for path, listing in self._listed_by.items():
            if _base_name(path) in _SYSTEM_HEADER_NAMES and not self._project.holds(path):
                units |= listing & self._system_headers.units_for(path)
        return units & ~self._units_with_argument("-MMD")

    def _units_with_argument(self, argument: str) -> UnitBits:
        return _union(1 << unit.number for unit in self._units if argument in unit.arguments)

    def _units_that_may_use_precompiled_headers(self) -> UnitBits:
        """The units whose records name a header that has a `.gch` beside it, or lack a forced include."""
        units = 0
        for path in self._path_of.values():
            neighbours = self._project.disk.listing(parent(path)).by_lower_case
            if (_base_name(path) + ".gch").lower() in neighbours:
                units |= self._listed_by.get(path, 0)

        listed_by_base_name: defaultdict[str, UnitBits] = defaultdict(int)
        for path, listing in self._listed_by.items():
            listed_by_base_name[_base_name(path)] |= listing
        for unit in self._units:
            if not all(
                listed_by_base_name[_base_name(name)] >> unit.number & 1 for name in unit.flags.forced
            ):
                units |= 1 << unit.number
        return units


def _with_transitive_includes(
    unrecorded: dict[str, UnitBits], includes: Sequence[Include]
) -> dict[str, UnitBits]:
    """Pass the units of each unrecorded file on to all that it includes, directly or transitively.

    What an unrecorded file includes is unrecorded too, so there every include of the scan has to count.
    """
    included_by_file: defaultdict[str, set[str]] = defaultdict(set)
    for include in includes:
        included_by_file[include.includer].add(include.included)
    units = defaultdict(int, unrecorded)
    grown = [key for key, its_units in unrecorded.items() if its_units]
    while grown:
        grown_now: dict[str, None] = {}  # An ordered set.
        for includer in grown:
            for included in included_by_file[includer]:
                if units[includer] & ~units[included]:
                    units[included] |= units[includer]
                    grown_now[included] = None
        grown = list(grown_now)
    return units
