"""Finds the build folders of a load's units, and reads what each holds. Nothing is run or written."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from incgraph.build.path_map import PathMap
from incgraph.build.records import LOG
from incgraph.build.system import CompiledObject, Locator, read_build_folder
from incgraph.errors import FileError
from incgraph.facts import Fact, Note, Problem, storable
from incgraph.facts.targets import UNLISTED_TESTS, UNREAD_BUILD_FILE, Target, Test
from incgraph.files import input_tracker
from incgraph.files.disk import ancestry, child
from incgraph.prose import counted
from incgraph.readers.code.collect.edges import IncludeCollector
from incgraph.readers.code.targets.flow import Flow
from incgraph.readers.code.targets.graph_files import GraphFiles
from incgraph.readers.code.targets.times import CompileTimes
from incgraph.readers.options import ReadOptions
from incgraph.workers import Workers

_UNREAD_SHOWN = 3


def build_facts(
    units: Sequence[CompiledObject],
    given: Sequence[str],
    edges: IncludeCollector,
    options: ReadOptions,
    workers: Workers,
) -> Iterator[Fact]:
    """`given` are the logs and traces that the user named. `edges` must know all the graph's files."""
    project, locate, files = edges.project, Locator(PathMap(options.path_map)), GraphFiles(edges)
    by_folder: defaultdict[str, dict[str, CompiledObject]] = defaultdict(dict)
    tops = {folder: _top(folder) for folder in {unit.directory for unit in units}}
    for unit in units:
        by_folder[tops[unit.directory]][locate.here(unit.output)] = unit
    times = CompileTimes(
        {path: unit for each in by_folder.values() for path, unit in each.items()}, project, files, locate
    )
    reader = _BuildFolderReader(edges, locate, files, times)
    named: dict[type, set[str]] = {Target: set(), Test: set()}
    for folder, compiled in by_folder.items():
        for fact in reader.facts(folder, compiled):
            if isinstance(fact, Target) or (isinstance(fact, Test) and not fact.pattern):
                named[type(fact)].add(fact.name)
            yield fact
    if named[Target]:
        yield Note(f"Read {counted(len(named[Target]), 'target')} and {counted(len(named[Test]), 'test')}.")
    times.add_given(given)
    yield from times.facts(workers, options.progress)
    unread = [*reader.unread, *times.unread]
    for error in unread[:_UNREAD_SHOWN]:
        yield Note(f"Did not use {project.show(error.path)}: {error.cause}.")
    for error in unread:
        fix = "Configure and build the project again, then load again."
        yield Problem(UNREAD_BUILD_FILE, project.show(error.path), error.cause, fix)


def _top(folder: str) -> str:
    """Ninja runs every command in the build folder, and CMake's makefiles run some further down."""
    if os.path.isfile(child(folder, "build.ninja")):
        return folder
    return next((at for at in ancestry(folder) if os.path.isfile(child(at, "CMakeCache.txt"))), folder)


class _BuildFolderReader:
    def __init__(
        self, edges: IncludeCollector, locate: Locator, files: GraphFiles, times: CompileTimes
    ) -> None:
        self.unread: list[FileError] = []
        self._project, self._locate, self._files, self._times = edges.project, locate, files, times

    def facts(self, folder: str, units: Mapping[str, CompiledObject]) -> Iterator[Fact]:
        plan, tests, gaps, unread = read_build_folder(folder, self._project.disk, self._locate, units)
        self.unread += unread
        with self._optional():
            input_tracker.file(log := plan.log or child(folder, LOG))
            if os.path.isfile(log):
                self._times.add_log(log, [folder])
        yield from Flow(plan, units, self._project, self._files).facts(folder, tests)
        for path, cause, remedy in gaps:
            yield Problem(UNLISTED_TESTS, self._project.show(path), storable(cause), storable(remedy))
        for gap in gaps[:_UNREAD_SHOWN]:
            yield Note(f"Tests are missing in {self._project.show(gap.path)}: {storable(gap.cause)}.")

    @contextmanager
    def _optional(self) -> Iterator[None]:
        """The include graph is whole without any of these files, so a bad one does not end the load."""
        try:
            yield
        except FileError as error:
            self.unread.append(error)
