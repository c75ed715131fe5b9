"""States what records say by themselves: each source reaches the files that its objects were made from.

It also finds the records that are out of date, because a file that they name has changed since.
"""

import os
from collections.abc import Collection, Iterator, Sequence
from functools import cache

from incgraph.build.objects import compiled
from incgraph.facts import Compilation, Fact, Known, Opened, Problem, Reach
from incgraph.files import input_tracker
from incgraph.files.disk import ancestry
from incgraph.files.project import Project
from incgraph.prose import counted
from incgraph.readers.code.collect.collector import IncludeCollector
from incgraph.readers.code.records.reader import BuildRecord

_LATER_THAN_ANY_BUILD = 1 << 64  # The modification time for a file that is gone, or replaced by an overlay.


def reach_facts(
    records: Sequence[BuildRecord], collector: IncludeCollector, searched: Collection[str] | None
) -> Iterator[Fact]:
    """The sources of `records`, and a `Reach` from each to the headers that it was compiled with.

    A header outside the project counts only if it is a node already, or lies under one of the `searched`
    folders. That keeps the system's headers out. If `searched` is None, all count.
    """
    project = collector.project

    @cache
    def key_if_wanted(path: str) -> str | None:
        if searched is None or project.holds(path) or path in collector.keys:
            return collector.key(path)
        if any(folder in searched for folder in ancestry(path)):
            return collector.key(path)
        return None

    failed_in_scan = set(collector.scans.failures)
    for record in records:
        if includer := collector.key(record.source):
            yield from compiled(project, record.source, [record.output], [record.directory])
            for header in record.headers:
                if included := key_if_wanted(header):
                    yield Reach(includer, included)
    # These files are opened only for their size, so it is no loss if one is gone, unless a scan needed it.
    for record in records:
        collector.dispensable.update((record.source, *record.headers))
    collector.dispensable -= failed_in_scan


def listed_by(records: dict[int, BuildRecord]) -> dict[str, int]:
    """For each real path, the units whose records name it, as bits. `records` go by their unit's number."""
    # Or-ing a bit into an integer copies it, which would take quadratic time. So bytes are filled first.
    size = max(records, default=0) // 8 + 1
    rows: dict[str, bytearray] = {}
    for number, record in records.items():
        byte, bit = number >> 3, 1 << (number & 7)
        for path in record.headers:
            row = rows.get(path)
            if row is None:
                row = rows[path] = bytearray(size)
            row[byte] |= bit
    # Each row is freed as it is converted, to halve the peak of memory.
    listed = {path: int.from_bytes(rows.pop(path), "little") for path in list(rows)}
    for number, record in records.items():
        listed[record.source] = listed.get(record.source, 0) | 1 << number
    return listed


def unit_facts(records: dict[int, BuildRecord], collector: IncludeCollector) -> Iterator[Fact]:
    """For a load of records alone: each record is a unit that opens just the files that it names."""
    project = collector.project
    for number, record in records.items():
        yield Compilation(number, project.key(record.source), project.show(record.output), Known.FILES)
    for path, units in listed_by(records).items():
        if key := collector.keys.get(path):
            yield Opened(key, units)


def out_of_date(
    records: Sequence[BuildRecord], project: Project, *, built_elsewhere: bool
) -> list[BuildRecord]:
    """The records that name a file which has since been changed or removed.

    For a build that was made on another machine, only the project's own files are compared.
    """

    @cache
    def modified_at(path: str) -> int:
        if built_elsewhere and not project.holds(path):
            return 0
        input_tracker.file(path)
        if path in project.disk.overlay:
            return _LATER_THAN_ANY_BUILD
        try:
            return os.stat(path).st_mtime_ns
        except (OSError, ValueError):
            return _LATER_THAN_ANY_BUILD

    return [
        record for record in records if max(map(modified_at, [record.source, *record.headers])) > record.mtime
    ]


def stale_row(stale: Sequence[BuildRecord], project: Project) -> Problem:
    """The row of `doctor` for records that are out of date."""
    detail = (
        f"{counted(len(stale), 'record')} of the build, such as this, name files since changed or removed"
    )
    return Problem("stale-record", project.show(stale[0].origin), detail, "Build again, then load again.")
