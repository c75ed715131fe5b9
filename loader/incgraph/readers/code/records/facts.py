"""What records say by themselves: each source reaches the files that its objects were made from."""

import os
from collections.abc import Collection, Iterator, Sequence
from functools import cache

from incgraph.build.units import compiled
from incgraph.facts import Compilation, Fact, Known, Opened, Problem, Reach
from incgraph.files import input_tracker
from incgraph.files.disk import ancestry
from incgraph.files.project import Project
from incgraph.prose import counted
from incgraph.readers.code.collect.edges import IncludeCollector
from incgraph.readers.code.records.records import Record

_NEVER = 1 << 64


def reach_facts(
    records: Sequence[Record], edges: IncludeCollector, searched: Collection[str] | None
) -> Iterator[Fact]:
    """Outside the project, only files under the `searched` folders count; None stands for all."""
    project = edges.project

    @cache
    def key(path: str) -> str | None:
        known = searched is None or project.holds(path) or path in edges.keys
        return (
            edges.key(path) if known or any(folder in (searched or ()) for folder in ancestry(path)) else None
        )

    scanned = set(edges.scans.failures)
    for record in records:
        if includer := edges.key(record.source):
            yield from compiled(project, record.source, [record.output], [record.directory])
            yield from (Reach(includer, included) for header in record.headers if (included := key(header)))
    edges.dispensable.update(path for record in records for path in (record.source, *record.headers))
    edges.dispensable -= scanned


def listed_by(records: dict[int, Record]) -> dict[str, int]:
    """For each real path, the units whose records name it. `records` are by the unit's number."""
    # Or-ing a bit into an integer copies it, which would take quadratic time.
    size = max(records, default=0) // 8 + 1
    bits: dict[str, bytearray] = {}
    for number, record in records.items():
        at, bit = number >> 3, 1 << (number & 7)
        for path in record.headers:
            if (row := bits.get(path)) is None:
                row = bits[path] = bytearray(size)
            row[at] |= bit
    listed = {path: int.from_bytes(bits.pop(path), "little") for path in list(bits)}
    for number, record in records.items():
        listed[record.source] = listed.get(record.source, 0) | 1 << number
    return listed


def unit_facts(records: dict[int, Record], edges: IncludeCollector) -> Iterator[Fact]:
    """Each record is a unit that opens just the files that it names."""
    project = edges.project
    for number, record in records.items():
        yield Compilation(number, project.key(record.source), project.show(record.output), Known.FILES)
    for path, units in listed_by(records).items():
        if key := edges.keys.get(path):
            yield Opened(key, units)


def out_of_date(records: Sequence[Record], project: Project, elsewhere: bool) -> list[Record]:
    """Those that name a file since changed or removed. A build made `elsewhere` had another system."""

    @cache
    def changed(path: str) -> int:
        if elsewhere and not project.holds(path):
            return 0
        input_tracker.file(path)
        try:
            return _NEVER if path in project.disk.overlay else os.stat(path).st_mtime_ns
        except (OSError, ValueError):
            return _NEVER

    return [each for each in records if max(map(changed, [each.source, *each.headers])) > each.mtime]


def stale_row(stale: Sequence[Record], project: Project) -> Problem:
    detail = (
        f"{counted(len(stale), 'record')} of the build, such as this, name files since changed or removed"
    )
    return Problem("stale-record", project.show(stale[0].origin), detail, "Build again, then load again.")
