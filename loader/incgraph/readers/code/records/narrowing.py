"""Narrows a scanned unit to the files that its record names.

A record may leave files out: `-MMD` omits the system's headers and all that they include, GCC omits what a
precompiled header holds, and none names a module's source. The first and the last are made up for from the
scan. Any other include that the scan is sure of, and the record lacks, discredits the record.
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
from incgraph.preprocess.search import Endings
from incgraph.readers.code.collect.edges import IncludeCollector
from incgraph.readers.code.collect.problems import unresolved_key
from incgraph.readers.code.records.facts import listed_by
from incgraph.readers.code.records.records import Record

_SYSTEMS_OWN = STANDARD | {"stdc-predef.h"}


def records_of(units: Sequence[TranslationUnit], records: Sequence[Record]) -> dict[int, Record]:
    """By a unit's number: the record of its object, or else the only record of a source with one unit."""
    own: defaultdict[str, list[Record]] = defaultdict(list)
    for record in records:
        own[record.source].append(record)
    alike: defaultdict[str, list[TranslationUnit]] = defaultdict(list)
    for unit in units:
        alike[unit.source].append(unit)
    found = {}
    for source, group in alike.items():
        by_output = {record.output: record for record in own[source]}
        for unit in group:
            # Commands that write one object overwrite each other's record.
            if unit.output in by_output and sum(other.output == unit.output for other in group) == 1:
                found[unit.number] = by_output[unit.output]
            elif len(group) == 1 == len(own[source]) and _name(unit.output) == _name(own[source][0].output):
                found[unit.number] = own[source][0]
    return found


def _name(path: str) -> str:
    return path.replace("\\", "/").rpartition("/")[2]


def _union(sets: Iterable[int]) -> int:
    return reduce(or_, sets, 0)


class Narrowing:
    def __init__(
        self,
        units: Sequence[TranslationUnit],
        records: dict[int, Record],
        paths: IncludePaths,
        edges: IncludeCollector,
    ) -> None:
        """`records` are fresh, and by the number of their unit."""
        self._units = [unit for unit in units if unit.number in records]
        self._edges = edges
        self._listed = listed_by(records)
        self._paths = {key: path for path, key in edges.keys.items() if key}
        self._system_for: defaultdict[str, int] = defaultdict(int)  # By folder: the units to which it is one.
        self._plain_for: defaultdict[str, int] = defaultdict(int)
        sharing = defaultdict[tuple[tuple[str, ...], int], int](int)
        for unit in self._units:
            path = paths.of(unit)
            sharing[path.folders, path.system_from] |= 1 << unit.number
        for (folders, system_from), these in sharing.items():
            for position, folder in enumerate(folders):
                kind = self._system_for if position >= system_from else self._plain_for
                kind[folder.removeprefix(FRAMEWORKS)] |= these
        self._every = _union(sharing.values())
        self._omitting = self._every & ~self._naming_system_headers()

    def facts(self, includes: Sequence[Include]) -> Iterator[Fact]:
        """`includes` are all that the scan found."""
        project = self._edges.project
        opened = defaultdict(int, {key: self._listed.get(path, 0) for key, path in self._paths.items()})
        unlisted, discredited = self._compare(includes, opened)
        for key, units in _spread(unlisted, includes).items():
            opened[key] |= units
        sound = self._every & ~(discredited | self._precompiling())
        for unit in self._units:
            if sound >> unit.number & 1:
                yield Compilation(
                    unit.number, project.key(unit.source), project.show(unit.output), Known.FILES
                )
        yield from (Opened(key, both) for key, units in opened.items() if (both := units & sound))

    def _compare(self, includes: Sequence[Include], listed: Mapping[str, int]) -> tuple[dict[str, int], int]:
        """The units that may open each file unrecorded, and those whose record lacks a sure include."""
        lines: defaultdict[tuple[str, int | None], list[Include]] = defaultdict(list)
        for include in includes:
            if not include.forced:
                lines[include.includer, include.line].append(include)
        unfound = self._unfound()
        targets = {include.included for include in includes}
        omitted = {key: self._omitted_by(self._paths[key]) for key in targets if key in self._paths}
        unlisted: defaultdict[str, int] = defaultdict(int)
        discredited = 0
        for (includer, _), answers in lines.items():
            units = listed.get(includer, 0)
            unexplained = units & ~_union(listed.get(answer.included, 0) for answer in answers)
            sure = not any(answer.conditional for answer in answers)
            rest = unexplained
            for _, included, *_ in answers:
                possible = omitted[included] if included in omitted else -1 if sure else unfound[included]
                unlisted[included] |= unexplained & possible
                rest &= ~possible
            discredited |= rest if sure else 0
        return unlisted, discredited

    def _unfound(self) -> defaultdict[str, int]:
        """For each name that the scan left to the system, the units that may have opened a file by it."""
        endings = Endings(path for path in self._listed if not self._edges.project.holds(path))
        found = defaultdict[str, int](int)
        for target in self._edges.findings.uses:
            naming = _union(self._listed[path] for path in endings.of(tidy_path(target.name)))
            found[unresolved_key(target.name)] |= -1 if target.module else naming | self._omitting
        return found

    def _omitted_by(self, path: str) -> int:
        """The units whose records would not name `path` if they opened it."""
        scan = self._edges.scans.of.get(path)
        return self._every if scan and scan.module else self._omitting & self._is_system_to(path)

    def _is_system_to(self, path: str) -> int:
        folders = list(ancestry(parent(path)))
        units = _union(self._system_for.get(folder, 0) for folder in folders)
        if not self._edges.project.holds(path):
            units |= self._every & ~_union(self._plain_for.get(folder, 0) for folder in folders)
        return units

    def _naming_system_headers(self) -> int:
        """A database often leaves `-MD` out, so a record that names such a header is the evidence."""
        naming = _union(1 << unit.number for unit in self._units if "-MD" in unit.arguments)
        for path, units in self._listed.items():
            if _name(path) in _SYSTEMS_OWN and not self._edges.project.holds(path):
                naming |= units & self._is_system_to(path)
        return naming & ~_union(1 << unit.number for unit in self._units if "-MMD" in unit.arguments)

    def _precompiling(self) -> int:
        """The units that may have had a header precompiled, or whose records lack a forced include."""
        disk, units = self._edges.project.disk, 0
        by_name: defaultdict[str, int] = defaultdict(int)
        for path, these in self._listed.items():
            by_name[_name(path)] |= these
        for path in self._paths.values():
            if (_name(path) + ".gch").lower() in disk.listing(parent(path)).by_lower_case:
                units |= self._listed.get(path, 0)
        for unit in self._units:
            if not all(by_name[_name(name)] >> unit.number & 1 for name in unit.flags.forced):
                units |= 1 << unit.number
        return units


def _spread(seeds: dict[str, int], includes: Sequence[Include]) -> dict[str, int]:
    """What an unrecorded file includes is unrecorded too, so there every include counts."""
    onward: defaultdict[str, set[str]] = defaultdict(set)
    for include in includes:
        onward[include.includer].add(include.included)
    reached = defaultdict(int, seeds)
    pending = dict.fromkeys(key for key, units in seeds.items() if units)
    while pending:
        wave, pending = pending, {}
        for key in wave:
            for included in onward[key]:
                if reached[key] & ~reached[included]:
                    reached[included] |= reached[key]
                    pending[included] = None
    return reached
