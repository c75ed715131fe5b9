"""Finds the build folders of a load's units, and reads what each holds. Nothing is run or written."""

import os
from collections import defaultdict
from collections.abc import Generator, Iterator, Mapping, Sequence

from incgraph.build.path_map import PathMap
from incgraph.build.records import LOG
from incgraph.build.system import BuildPlan, CompiledObject, Locator, read_build_folder
from incgraph.errors import FileError
from incgraph.facts import Fact, Note, Problem, storable
from incgraph.facts.targets import UNLISTED_TESTS, UNREAD_BUILD_FILE, Target, Test
from incgraph.files import input_tracker
from incgraph.files.disk import ancestry, child
from incgraph.files.project import Project
from incgraph.prose import counted
from incgraph.readers.code.collect.collector import IncludeCollector
from incgraph.readers.code.targets.flow import BuildFlow
from incgraph.readers.code.targets.graph_files import GraphFiles
from incgraph.readers.code.targets.times import CompileTimes
from incgraph.readers.options import ReadOptions
from incgraph.workers import Workers

_UNREAD_SHOWN = 3


def build_facts(
    units: Sequence[CompiledObject],
    given_times: Sequence[str],
    collector: IncludeCollector,
    options: ReadOptions,
    workers: Workers,
) -> Generator[Fact, None, dict[str, BuildPlan]]:
    """The targets, tests and compile times of the builds that `units` belong to.

    `given_times` are the logs and traces that the user named. `collector` must know all the graph's files.
    The include graph is whole without any of these facts, so a file that cannot be read is only reported.
    Returns the plan of each build folder.
    """
    project = collector.project
    locate = Locator(PathMap(options.path_map))
    files = GraphFiles(collector)
    by_folder = _units_by_build_folder(units, locate)
    by_object = {path: unit for its_units in by_folder.values() for path, unit in its_units.items()}
    times = CompileTimes(by_object, project, files, locate)
    reader = _BuildFolderReader(project, locate, files, times)

    targets, tests = set(), set()
    for folder, its_units in by_folder.items():
        for fact in reader.facts(folder, its_units):
            if isinstance(fact, Target):
                targets.add(fact.name)
            elif isinstance(fact, Test) and not fact.pattern:
                tests.add(fact.name)
            yield fact
    if targets:
        yield Note(f"Read {counted(len(targets), 'target')} and {counted(len(tests), 'test')}.")

    times.add_given(given_times)
    yield from times.facts(workers, options.progress)
    yield from _report_unread([*reader.unread, *times.unread], project)
    return reader.plans


def _units_by_build_folder(
    units: Sequence[CompiledObject], locate: Locator
) -> dict[str, dict[str, CompiledObject]]:
    """For each build folder, its units by the paths of their objects."""
    build_folders = {folder: _build_folder_of(folder) for folder in {unit.directory for unit in units}}
    by_folder: defaultdict[str, dict[str, CompiledObject]] = defaultdict(dict)
    for unit in units:
        by_folder[build_folders[unit.directory]][locate.here(unit.output)] = unit
    return by_folder


def _report_unread(errors: list[FileError], project: Project) -> Iterator[Fact]:
    for error in errors[:_UNREAD_SHOWN]:
        yield Note(f"Did not use {project.show(error.path)}: {error.cause}.")
    for error in errors:
        fix = "Configure and build the project again, then load again."
        yield Problem(UNREAD_BUILD_FILE, project.show(error.path), error.cause, fix)


def _build_folder_of(folder: str) -> str:
    """The top of the build in which a compiler ran in `folder`.

    Ninja runs every command at the top, but CMake's makefiles run some further down.
    """
    if os.path.isfile(child(folder, "build.ninja")):
        return folder
    return next((at for at in ancestry(folder) if os.path.isfile(child(at, "CMakeCache.txt"))), folder)


class _BuildFolderReader:
    """Reads one build folder after another. It adds their logs to `times`, and bad files to `unread`."""

    def __init__(self, project: Project, locate: Locator, files: GraphFiles, times: CompileTimes) -> None:
        self.unread: list[FileError] = []
        self.plans: dict[str, BuildPlan] = {}
        self._project = project
        self._locate = locate
        self._files = files
        self._times = times

    def facts(self, folder: str, units: Mapping[str, CompiledObject]) -> Iterator[Fact]:
        """The targets and tests of the build in `folder`, and rows for the tests that cannot be listed."""
        plan, tests, gaps, unread = read_build_folder(folder, self._project.disk, self._locate, units)
        self.unread += unread
        self.plans[folder] = plan
        self._add_times(plan.log or child(folder, LOG), folder)
        yield from BuildFlow(plan, units, self._project, self._files).facts(folder, tests)
        for path, cause, remedy in gaps:
            yield Problem(UNLISTED_TESTS, self._project.show(path), storable(cause), storable(remedy))
        for gap in gaps[:_UNREAD_SHOWN]:
            yield Note(f"Tests are missing in {self._project.show(gap.path)}: {storable(gap.cause)}.")

    def _add_times(self, log: str, folder: str) -> None:
        input_tracker.file(log)
        if os.path.isfile(log):
            try:
                self._times.add_log(log, [folder])
            except FileError as error:
                self.unread.append(error)
