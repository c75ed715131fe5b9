"""Follows a change through the build: what is compiled, linked and tested again, and the compile time."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from math import fsum
from typing import NamedTuple

from incgraph.closure import closure
from incgraph.prose import some
from incgraph.reports.impact.changed import ChangedFiles
from incgraph.reports.impact.folders import FoldersOfTests
from incgraph.reports.report import ReportContext, Row

_UNIT_COLUMNS = ("id", "source", "object", "seconds")
_PLUGIN = "module"  # The type of a target that programs open at run time, and do not link.


@dataclass(frozen=True)
class Rebuild:
    """What the build does again after a change.

    If a file of the build system changed, `anything` may rebuild. The counts, the binaries and the tests are
    then those of the whole build.
    """

    anything: list[str]  # The changed files that the build system reads, such as CMakeLists.txt.
    units: list[Row]  # Those known to be compiled again, each with `id`, `source`, `object` and `seconds`.
    sources: int  # A unity file counts as its members, since all of them are compiled again.
    objects: int
    seconds: float | None  # The recorded compile time of the objects. None if the graph has no times.
    untimed: int  # How many of the objects have no recorded time.
    binaries: list[Row]  # Those of the default build that are linked again, each with `target` and `type`.
    optional: list[str]  # The targets that are linked again only when asked for.
    tests: list[str]
    generated: list[str]  # The files that are generated again.
    # Groups of tests that only their program can list, with a pattern of their names.
    unlisted: dict[str, str]
    doubts_about_tests: list[str]  # Why `tests` may lack a known test. Each can follow the word "since".
    tests_may_be_missing: bool  # There are such doubts, or the load could not list all tests.
    members: dict[str, list[str]]  # The sources in each unity file. A precompiled header has none.

    def notes_on_tests(self) -> list[str]:
        return [f"The list of tests may be incomplete, since {doubt}." for doubt in self.doubts_about_tests]

    def own_sources(self, source: str) -> list[str]:
        """The members of a unity file, or else the source itself."""
        return self.members.get(source, [source])


class _AffectedParts(NamedTuple):
    """The parts of the build that a change reaches."""

    units: dict[int, Row]  # By id.
    targets: dict[str, Row]  # By name.
    tests: set[str]
    files: set[str]  # The changed files, and those that are generated again.
    tested_targets: set[str]  # The targets that some test names.
    unfollowed: set[str]  # The sources that are compiled again, and that the caller does not count.


class _ObjectTimes(NamedTuple):
    """How many objects are compiled again, how many of those have a recorded time, and its sum."""

    objects: int
    timed: int
    seconds: float


def find_rebuild(
    context: ReportContext, changed: ChangedFiles, is_counted: Callable[[str], bool] = lambda source: True
) -> Rebuild:
    """Only the units of the sources that `is_counted` accepts are followed."""
    info = context.snapshot.info
    members = {}
    if info.unity_files or info.precompiled:
        members = {row["path"]: row["members"] for row in context.snapshot.ask("members")}

    def is_followed(source: str) -> bool:
        return is_counted(source) or any(map(is_counted, members.get(source, ())))

    affected = _affected_parts(context, changed, is_followed)
    units = sorted(affected.units.values(), key=lambda unit: (unit["source"], unit["object"], unit["id"]))
    sources = {source for unit in units for source in members.get(unit["source"], [unit["source"]])}
    times = _object_times(context, units, everything=bool(changed.build_files))
    targets = sorted(affected.targets.items())
    written = [*changed.paths, *affected.files, *(target["output"] for _, target in targets)]
    folders = FoldersOfTests(info.root, changed.build["folders"])
    tests = with_fixture_users(affected.tests | folders.tests_of(written), changed.build)
    doubts = list(_doubts_about_tests(changed, affected, folders))
    unlisted = {name: pattern for name, pattern in sorted(changed.build["unlisted"]) if name in tests}
    return Rebuild(
        anything=sorted(changed.build_files),
        units=units,
        sources=info.own_sources if changed.build_files else len(sources),
        objects=times.objects,
        seconds=round(times.seconds, 3) if info.timed else None,
        untimed=times.objects - times.timed,
        binaries=[{"target": name, "type": target["type"]} for name, target in targets if target["default"]],
        optional=[name for name, target in targets if not target["default"]],
        tests=sorted(tests - unlisted.keys()),
        generated=sorted(affected.files - changed.files.keys()),
        unlisted=unlisted,
        doubts_about_tests=doubts,
        tests_may_be_missing=changed.load_missed_tests or bool(doubts),
        members=members,
    )


def with_fixture_users(tests: set[str], build: Row) -> set[str]:
    """`tests`, and those that require a CTest fixture which one of them sets up."""
    users = dict(build["fixtures"])
    return closure(tests, lambda test: users.get(test, ()))


def _doubts_about_tests(
    changed: ChangedFiles, affected: _AffectedParts, folders: FoldersOfTests
) -> Iterator[str]:
    build = changed.build
    if not build["runners"] or changed.build_files:  # No test is known, or all of them are listed.
        return
    if changed.unknown:
        yield f"nothing in the graph accounts for {some(sorted(changed.unknown))}"
    if changed.untracked_sources:
        yield f"git does not track {some(changed.untracked_sources)}"
    if changed.paths and not build["knows_folders"]:
        yield "an older incgraph loaded the graph, without the folders that tests read"
    if (changed.files or changed.generated) and build["unread_sources"]:
        yield f"the build compiles {some(build['unread_sources'])}, which the load left out"
    if affected.unfollowed:
        yield f"--only or --exclude leaves out {some(sorted(affected.unfollowed))}"
    unnamed_plugins = [
        name
        for name, target in sorted(affected.targets.items())
        if target["type"] == _PLUGIN
        and name not in affected.tested_targets
        and not folders.is_test_data(target["output"])
    ]
    if unnamed_plugins:
        yield f"any test may load a module that none names: {some(unnamed_plugins)}"


def _affected_parts(
    context: ReportContext, changed: ChangedFiles, is_followed: Callable[[str], bool]
) -> _AffectedParts:
    """Goes from files to the units that open them, and from those to all that the build makes of them.

    A program that is linked again may generate a header, and that header starts another round.
    """
    snapshot = context.snapshot
    affected = _AffectedParts({}, {}, set(), {*changed.files, *changed.generated}, set(), set())
    paths, inputs, everything = sorted(affected.files), sorted(changed.inputs), bool(changed.build_files)
    while snapshot.info.units and (paths or inputs or everything):
        opening = snapshot.ask_in_bulk("units", _UNIT_COLUMNS, paths=paths)
        new_units = {
            unit["id"]: unit
            for unit in opening
            if unit["id"] not in affected.units and is_followed(unit["source"])
        }
        affected.units.update(new_units)
        affected.unfollowed.update(unit["source"] for unit in opening if unit["id"] not in affected.units)
        if not (changed.build["targets"] or changed.build["tests"] or inputs):
            break
        generated = []
        for row in snapshot.ask("build-effects", units=[*new_units], inputs=inputs, everything=everything):
            part = row["part"]
            affected.tests.update(row["tests"])
            match row["label"]:
                case "Target":
                    affected.targets[part["name"]] = part
                    if row["tests"]:
                        affected.tested_targets.add(part["name"])
                case "Test":
                    affected.tests.add(part["name"])
                case "Unit" if is_followed(part["source"]):
                    affected.units[part["id"]] = {key: part[key] for key in _UNIT_COLUMNS}
                case "File" if part["path"] not in affected.files:
                    affected.files.add(part["path"])
                    generated.append(part["path"])
        paths, inputs, everything = generated, [], False
    return affected


def _object_times(context: ReportContext, units: list[Row], everything: bool) -> _ObjectTimes:
    """Of the objects that these units make, or of all the build's objects if `everything` is compiled."""
    info = context.snapshot.info
    if 0 < info.objects < info.units:
        # A universal binary's object has a unit for each architecture, and is always compiled for them all.
        objects = context.snapshot.ask("objects", units=[unit["id"] for unit in units], everything=everything)
    elif everything:
        return _ObjectTimes(info.units, info.timed, info.seconds or 0.0)
    else:
        objects = units
    times = [each["seconds"] for each in objects if each["seconds"] is not None]
    return _ObjectTimes(len(objects), len(times), fsum(times))
