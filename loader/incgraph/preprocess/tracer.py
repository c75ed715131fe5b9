"""Finds what units include: from their directives, and where those leave doubt from their compiler."""

import os
import shutil
import uuid
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple, Self

from incgraph.build.compiler.overlay import Overlay
from incgraph.build.include_paths import SearchPaths
from incgraph.build.units import TranslationUnit
from incgraph.files import input_tracker
from incgraph.files.project import Project
from incgraph.preprocess.fallback.run import run_jobs
from incgraph.preprocess.includes import Job, TakenInclude, UnitsByIncludes
from incgraph.preprocess.interpreter.session import BatchOfUnits, Session, interpret
from incgraph.preprocess.modules import link_modules
from incgraph.preprocess.search import UnitBits
from incgraph.preprocess.syntax import Scan
from incgraph.progress import silent
from incgraph.readers.options import ReadOptions
from incgraph.workers import Workers, cores

# Each process reads the shared headers for itself, which takes as long as this many units then do.
_UNITS_PER_PROCESS = 100
# A set of units is then at most 1 KB, and noting a unit in one stays cheap.
_LONGEST_BATCH = 8_192
# The units of a batch share folder listings, and report the includes that they have in common once.
_COMPILER_BATCH = 8


@dataclass
class Traced:
    taken: UnitsByIncludes = field(default_factory=lambda: defaultdict(int))  # A bit for each unit's number.
    doubts: dict[int, str] = field(default_factory=dict)  # By number: why a unit went to its compiler.
    failures: dict[int, str] = field(default_factory=dict)  # And why that did not help.
    scans: dict[str, Scan] = field(default_factory=dict)

    def add(self, taken: UnitsByIncludes, first: int) -> None:
        for steps, units in taken.items():
            self.taken[steps] |= units << first


def get_ready(workers: Workers, databases: Iterable[str]) -> None:
    """Lets the workers start while the databases are read. An entry takes some 1,000 bytes."""
    size = sum(os.path.getsize(path) for path in databases if os.path.isfile(path))
    workers.expect(interpret.__module__, size // (1_000 * _UNITS_PER_PROCESS))


def trace_units(
    units: Sequence[TranslationUnit],
    paths: SearchPaths,
    options: ReadOptions,
    workers: Workers,
    session: Session | None = None,
) -> Traced:
    """`units` are in the order of their numbers. With a `session`, all is interpreted in this process."""
    given = tuple(paths.given)
    jobs = [Job(unit, paths.of(unit), given) for unit in units]
    traced = Traced()
    if not options.ask_compiler:
        _interpret(jobs, traced, options, workers, session)
        jobs = [job for job in jobs if job.unit.number in traced.doubts]
    size = max(1, min(_COMPILER_BATCH, len(jobs) // (4 * cores())))
    batches = [jobs[start : start + size] for start in range(0, len(jobs), size)]
    results = workers.map(partial(run_jobs, overlay=dict(options.overlay)), batches)
    for done, (batch, compiled) in enumerate(zip(batches, results, strict=True)):
        traced.add(compiled.taken, batch[0].unit.number)
        traced.failures |= compiled.failures
        for folder in compiled.folders:
            input_tracker.folder(folder)
        options.progress("Preprocessing", min((done + 1) * size, len(jobs)), len(jobs))
    link_modules(traced.taken)
    _testify(units, traced.taken)
    return traced


def _interpret(
    jobs: list[Job], traced: Traced, options: ReadOptions, workers: Workers, session: Session | None
) -> None:
    processes = 1 if session else max(1, min(cores(), len(jobs) // _UNITS_PER_PROCESS))
    rounds = -(-len(jobs) // (processes * _LONGEST_BATCH)) or 1
    size = -(-len(jobs) // (processes * rounds)) or 1
    load = uuid.uuid4().hex
    if rounds == 1:  # A source that is compiled twice, and the headers of its folder, then go to one process.
        jobs = sorted(jobs, key=lambda job: job.unit.source)
    batches = (
        sorted(jobs[start : start + size], key=lambda job: job.unit.number)
        for start in range(0, len(jobs), size)
    )
    orders = [BatchOfUnits(load, batch, dict(options.overlay)) for batch in batches]
    # Even one batch goes to a worker, since the compilers that a worker starts end with the loader.
    results = workers.map(interpret, orders) if not session else map(session.run, orders)
    options.progress("Following includes", 0, len(jobs))
    for done, (order, result) in enumerate(zip(orders, results, strict=True), start=1):
        traced.add(result.taken, order.jobs[0].unit.number)
        traced.doubts |= result.doubts
        traced.scans |= result.scans
        for folder in result.folders:
            input_tracker.folder(folder)
        for name in result.probed:
            input_tracker.name(name)
        options.progress("Following includes", min(done * size, len(jobs)), len(jobs))


def _testify(units: Sequence[TranslationUnit], taken: UnitsByIncludes) -> None:
    """Other processes did the reading, so the witness of this one has seen none of it."""
    steps = [step for group in taken for step in group]
    input_tracker.files(
        {
            *(unit.source for unit in units),
            *(step.included for step in steps if isinstance(step.included, str)),
        }
    )
    for spelling in {step.spelling for step in steps}:
        input_tracker.name(spelling[1:-1])
    for program, directory in {(unit.arguments[0], unit.directory) for unit in units}:
        if path := shutil.which(os.path.join(directory, program) if "/" in program else program):
            input_tracker.program(os.path.abspath(path))


def members(units: UnitBits) -> Iterator[int]:
    digits, at = bin(units)[:1:-1], -1
    while (at := digits.find("1", at + 1)) >= 0:
        yield at


class UnitIncludes(NamedTuple):
    """One unit's includes, the system's too."""

    steps: list[TakenInclude]
    files: set[str]  # The real paths that it reads, its source among them.
    failure: str | None


class Tracer:
    """Traces units again and again while files are changed in an overlay. What is unchanged is read once."""

    def __init__(self, project: Project, options: ReadOptions) -> None:
        self._options = options
        self._paths = SearchPaths(
            project, [os.path.realpath(folder) for folder in options.include_dirs], system=False
        )
        self._workers = Workers()
        self._session = Session()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._workers.__exit__(*exception)

    def trace(self, units: Sequence[TranslationUnit], overlay: Overlay | None = None) -> list[UnitIncludes]:
        options = replace(self._options, overlay=overlay or {}, ask_compiler=False, progress=silent)
        numbered = [unit._replace(number=number) for number, unit in enumerate(units)]
        traced = trace_units(numbered, self._paths, options, self._workers, self._session)
        traces = [UnitIncludes([], {unit.source}, traced.failures.get(unit.number)) for unit in numbered]
        for group, these in traced.taken.items():
            steps = [step for step in group if not step.probes]
            files = [step.included for step in steps if isinstance(step.included, str)]
            for number in members(these):
                traces[number].steps.extend(steps)
                traces[number].files.update(files)
        return traces
