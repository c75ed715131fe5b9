"""Finds exactly which includes each translation unit takes, as `load --exact` needs.

The work has two stages, and both are shared out among worker processes:

1. The interpreter follows each unit's directives with the compiler's own macros and include path. That is
   quick, since it reads a header once for all the units of a batch.
2. Where the interpreter cannot be sure what the compiler would do, it gives a *fallback reason*, and the
   unit is preprocessed by its real compiler. With `ask_compiler`, every unit goes straight to this stage.

A unit on which the compiler fails too is reported as a failure, and has no includes in the result.
"""

import math
import os
import uuid
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial

from incgraph import limits
from incgraph.build.compiler import Overlay, program_of
from incgraph.build.include_paths import IncludePaths
from incgraph.build.units import TranslationUnit
from incgraph.files import input_tracker
from incgraph.preprocess.fallback.run import run_jobs
from incgraph.preprocess.includes import Job, UnitsByIncludes
from incgraph.preprocess.interpreter import BatchOfUnits, Session, interpret
from incgraph.preprocess.modules import link_modules
from incgraph.preprocess.syntax import Scan
from incgraph.progress import Progress, silent
from incgraph.workers import Workers, cores

# Each process reads the shared headers for itself, which takes about as long as interpreting this many units.
_UNITS_PER_PROCESS = 100
# The bitset of a batch's units then takes at most 1 KB, so adding a unit to one stays cheap.
_LONGEST_BATCH = 8_192
# The units of a compiler's batch share folder listings, and report their common includes only once.
_LONGEST_COMPILER_BATCH = 8
# With several batches for each core, one slow batch does not leave the other cores idle.
_COMPILER_BATCHES_PER_CORE = 4
# The usual size of an entry in a compile database.
_BYTES_PER_ENTRY = 1_000


@dataclass
class TracedBuild:
    """The includes that a build's units take. Units are known by their numbers."""

    taken: UnitsByIncludes = field(default_factory=lambda: defaultdict(int))
    fallback_reasons: dict[int, str] = field(default_factory=dict)  # Why a unit went to its compiler.
    failures: dict[int, str] = field(default_factory=dict)  # Why its compiler failed too.
    scans: dict[str, Scan] = field(default_factory=dict)  # By real path, so that no file is lexed twice.
    probed: set[str] = field(default_factory=set)  # The names that `__has_include` and the like asked for.
    has_modules: bool = False  # Then a unit's includes are whole only if its modules' units were traced too.

    def add_batch(self, taken: UnitsByIncludes, first_unit: int) -> None:
        """Adds the includes of a batch, in whose bitsets bit 0 stands for the unit `first_unit`."""
        for includes, units in taken.items():
            self.taken[includes] |= units << first_unit


def start_workers(workers: Workers, databases: Iterable[str]) -> None:
    """Starts the processes that `trace_units` is likely to need, while the databases are still being read."""
    size = sum(os.path.getsize(path) for path in databases if os.path.isfile(path))
    units = size // _BYTES_PER_ENTRY
    workers.expect(interpret.__module__, units // _UNITS_PER_PROCESS)


def trace_units(
    units: Sequence[TranslationUnit],
    paths: IncludePaths,
    workers: Workers,
    *,
    overlay: Overlay,
    ask_compiler: bool = False,
    progress: Progress = silent,
    session: Session | None = None,
) -> TracedBuild:
    """Finds the includes of `units`, which must be sorted by number, with `overlay` laid over the disk.

    With a `session`, the interpreter runs in this process, and remembers what it read for the next call.
    """
    given_folders = tuple(paths.given)
    jobs = [Job(unit, paths.of(unit), given_folders) for unit in units]
    traced = TracedBuild()
    if not ask_compiler:
        _run_interpreter(jobs, overlay, traced, workers, progress, session)
        for number, reason in list(traced.fallback_reasons.items()):
            if reason.endswith(limits.TOO_LARGE):  # The compiler would fill the memory in our place.
                traced.failures[number] = traced.fallback_reasons.pop(number)
        jobs = [job for job in jobs if job.unit.number in traced.fallback_reasons]
    _run_compilers(jobs, overlay, traced, workers, progress)
    traced.has_modules = link_modules(traced.taken)
    _track_inputs(units, traced.taken)
    return traced


def _run_interpreter(
    jobs: list[Job],
    overlay: Overlay,
    traced: TracedBuild,
    workers: Workers,
    progress: Progress,
    session: Session | None,
) -> None:
    """The first stage. Adds to `traced` either the includes of each unit or its fallback reason."""
    processes = 1 if session else max(1, min(cores(), len(jobs) // _UNITS_PER_PROCESS))
    load_id = uuid.uuid4().hex
    batches = [BatchOfUnits(load_id, each, dict(overlay)) for each in _interpreter_batches(jobs, processes)]
    # Even a single batch goes to a worker, since the compilers that a worker starts end with this process.
    results = map(session.run, batches) if session else workers.map(interpret, batches)
    done = 0
    progress("Following includes", done, len(jobs))
    for batch, result in zip(batches, results, strict=True):
        traced.add_batch(result.taken, batch.jobs[0].unit.number)
        traced.fallback_reasons |= result.fallback_reasons
        traced.scans |= result.scans
        for folder in result.folders:
            input_tracker.folder(folder)
        traced.probed |= result.probed
        for name in result.probed:
            input_tracker.name(name)
        done += len(batch.jobs)
        progress("Following includes", done, len(jobs))


def _interpreter_batches(jobs: list[Job], processes: int) -> list[list[Job]]:
    """Cuts `jobs` into as few equal batches as keep `processes` busy. Each is sorted by unit number."""
    if not jobs:
        return []
    batches_per_process = math.ceil(len(jobs) / (processes * _LONGEST_BATCH))
    size = math.ceil(len(jobs) / (processes * batches_per_process))
    if batches_per_process == 1:
        # A source that is compiled twice, and the headers of its folder, are then read by one process.
        # A larger build stays in the order of its numbers, which keeps the bitsets of each batch short.
        jobs = sorted(jobs, key=lambda job: job.unit.source)
    return [sorted(batch, key=lambda job: job.unit.number) for batch in _chunks(jobs, size)]


def _run_compilers(
    jobs: list[Job], overlay: Overlay, traced: TracedBuild, workers: Workers, progress: Progress
) -> None:
    """The second stage. Adds to `traced` either the includes of each unit or its compiler's failure."""
    even_share = len(jobs) // (_COMPILER_BATCHES_PER_CORE * cores())
    batches = _chunks(jobs, max(1, min(_LONGEST_COMPILER_BATCH, even_share)))
    results = workers.map(partial(run_jobs, overlay=dict(overlay)), batches)
    done = 0
    for batch, result in zip(batches, results, strict=True):
        traced.add_batch(result.taken, batch[0].unit.number)
        traced.failures |= result.failures
        for folder in result.folders:
            input_tracker.folder(folder)
        done += len(batch)
        progress("Preprocessing", done, len(jobs))


def _chunks(jobs: list[Job], size: int) -> list[list[Job]]:
    return [jobs[start : start + size] for start in range(0, len(jobs), size)]


def _track_inputs(units: Sequence[TranslationUnit], taken: UnitsByIncludes) -> None:
    """Tells the input tracker which files, names and compilers the result depends on.

    The tracker hears only this process, and the workers did the reading.
    """
    includes = [include for group in taken for include in group]
    sources = {unit.source for unit in units}
    headers = {include.included for include in includes if isinstance(include.included, str)}
    input_tracker.files(sources | headers)
    for spelling in {include.spelling for include in includes}:
        input_tracker.name(spelling[1:-1])
    for unit in {(unit.arguments[0], unit.directory, unit.environment): unit for unit in units}.values():
        is_on_our_path = "/" not in unit.arguments[0] and "PATH" not in dict(unit.environment)
        input_tracker.program(unit.arguments[0] if is_on_our_path else os.path.abspath(program_of(unit)))
