"""Runs the compiler for a batch of units: `--ask-compiler`, and what the interpreter leaves undecided."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from incgraph.build.compiler import (
    CompilerAbortedError,
    Overlay,
    first_diagnostic,
    listed_folders,
    preprocessing_command,
    run_compiler,
)
from incgraph.errors import InputError
from incgraph.files.disk import Disk, is_within
from incgraph.files.scratch import scratch_folder
from incgraph.limits import MAX_NESTING
from incgraph.preprocess.fallback.depfile import unentered_steps
from incgraph.preprocess.fallback.output import Output
from incgraph.preprocess.fallback.overlaid import Overlaid
from incgraph.preprocess.includes import FoundIn, Job, Module, TakenInclude, UnitsByIncludes
from incgraph.preprocess.search import Unresolved

_NOT_FOUND = re.compile(r"fatal error: (?:'(.+)' file not found|(.+): No such file or directory)")

_MODULES_ON = re.compile(r"[-/]+(?:std[=:](?:c|gnu)\+\+(?:2|latest)|fmodules)")


class CompilerResults(NamedTuple):
    taken: UnitsByIncludes
    failures: dict[int, str]  # By the unit's number.
    folders: set[str]  # All that were searched.


def run_jobs(jobs: list[Job], overlay: Overlay) -> CompilerResults:
    disk, result = Disk(overlay), CompilerResults(defaultdict(int), {}, set())
    with scratch_folder() as scratch:
        overlaid = Overlaid(overlay, scratch) if overlay else None
        for job in jobs:
            by_includer: defaultdict[str, dict[TakenInclude, None]] = defaultdict(dict)
            try:
                for step in _steps(job, disk, overlaid, result.folders):
                    by_includer[step.includer][step] = None
            except (InputError, CompilerAbortedError) as error:
                result.failures[job.unit.number] = str(error)
                continue
            for steps in by_includer.values():
                result.taken[tuple(steps)] |= 1 << job.unit.number - jobs[0].unit.number
    return result


def _preprocess(job: Job, overlaid: Overlaid | None, scratch: str) -> tuple[bytes, str]:
    """A missing header stops the compiler, so each gets an empty stand-in and the unit is run again."""
    unit = job.unit
    if not unit.can_be_asked:
        raise InputError(f"{unit.arguments[0]} cannot be asked as GCC and Clang can")
    stand_ins = scratch + "/up" * 8  # Room for names that begin with `../`.
    depfile = f"{scratch}/read.d"
    extra = [] if unit.msvc else ["-MD", "-MF", depfile]
    for attempt in range(MAX_NESTING):
        if attempt == 1:
            os.makedirs(stand_ins, exist_ok=True)
            extra += ["-imsvc" if unit.msvc else "-idirafter", stand_ins]
        if overlaid:
            done = overlaid.preprocess(job, extra, depfile)
        else:
            done = run_compiler(
                preprocessing_command(unit, job.given, extra), unit.directory, unit.environment
            )
        report = os.fsdecode(done.stderr)
        if not done.returncode:
            if "End of search list." not in report or not done.stdout.startswith(b"#"):
                raise InputError(f"{unit.arguments[0]} does not answer -E -dI -v as GCC and Clang do")
            return done.stdout, report
        missing = _NOT_FOUND.search(report)
        if not missing or not _make_stand_in(os.path.join(stand_ins, missing[1] or missing[2]), scratch):
            break
    raise InputError(first_diagnostic(done))


def _make_stand_in(name: str, scratch: str) -> bool:
    path = Path(os.path.normpath(name))
    with suppress(OSError):
        if path.is_relative_to(scratch):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch(exist_ok=False)
            return True
    return False


def _steps(job: Job, disk: Disk, overlaid: Overlaid | None, searched: set[str]) -> Iterator[TakenInclude]:
    unit = job.unit
    with scratch_folder() as scratch:
        text, report = _preprocess(job, overlaid, scratch)
        quoted, angled = listed_folders(report, unit.directory)
        search = job.named._replace(folders=(*quoted, *angled), angled_from=len(quoted))
        searched.update(folder for folder in search.folders if not is_within(folder, scratch))
        origins = [FoundIn.NAMED if folder in job.named.folders else FoundIn.OWN for folder in search.folders]
        if os.path.exists(f"{scratch}/up"):
            disk = Disk(disk.overlay)  # The batch's listings are older than the stand-ins.
        opened = {unit.source}
        output = Output(disk, unit.directory, unit.path, search, clang="clang version" in report)
        for includer, line, spelling, included in output.includes(text, unit.flags.forced):
            real, number = (disk.real(includer.path), line) if includer.path else (unit.source, None)
            if isinstance(included, Module):
                if any(map(_MODULES_ON.match, unit.arguments)):
                    yield TakenInclude(real, number, included.name, included)
            elif included.path and not is_within(target := disk.real(included.path), scratch):
                opened.add(target)
                origin = (
                    FoundIn.OWN
                    if spelling is None
                    else FoundIn.BESIDE
                    if included.via is None
                    else origins[included.via]
                )
                yield TakenInclude(real, number, spelling or f"<{os.path.basename(target)}>", target, origin)
            elif included.path and spelling:
                yield TakenInclude(
                    real, number, spelling, Unresolved(spelling[1:-1], spelling[0] == '"', exists=False)
                )
        yield from unentered_steps(f"{scratch}/read.d", report, unit, opened, disk)
