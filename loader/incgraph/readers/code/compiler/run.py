"""Runs the compiler for a batch of units. This is the part of `--exact` that goes on in the workers."""

import os
import re
import shutil
import subprocess
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from incgraph.errors import InputError
from incgraph.limits import MAX_NESTING
from incgraph.readers.code.commands.compiler_folders import environment, listed_folders
from incgraph.readers.code.commands.search_paths import SearchPath
from incgraph.readers.code.compiler.output import Output, Taken
from incgraph.readers.code.files.disk import Disk, is_within
from incgraph.readers.code.resolve.places import Unresolved

TIMEOUT_SECONDS = 600
_NOT_FOUND = re.compile(r"fatal error: (?:'(.+)' file not found|(.+): No such file or directory)")


class Job(NamedTuple):
    command: list[str]
    directory: str
    path: str
    forced: tuple[str, ...]
    search: SearchPath  # The folders that the command names.
    root: str
    system: bool


class Step(NamedTuple):
    """An include that a compiler took, between real paths."""

    includer: str | Unresolved  # Unresolved: a system header that leads, by any route, back into the project.
    line: int | None  # None if forced.
    spelling: str
    included: str | Unresolved


def run_jobs(jobs: list[Job]) -> tuple[list[Step], list[tuple[int, str]]]:
    """All that the compilers took, and for each job that failed its number and the cause."""
    disk = Disk()
    steps: dict[Step, None] = {}
    failures = []
    for number, job in enumerate(jobs):
        try:
            steps |= dict.fromkeys(_steps(job, disk))
        except InputError as error:
            failures.append((number, str(error)))
    return list(steps), failures


def _preprocess(job: Job, scratch: str) -> tuple[bytes, str]:
    """A missing header stops the compiler, so each gets an empty stand-in and the unit is run again."""
    command = job.command
    stand_ins = scratch + "/up" * 8  # Room for names that begin with `../`.
    for _ in range(MAX_NESTING):
        try:
            done = subprocess.run(
                command,
                cwd=job.directory,
                env=environment(),
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=TIMEOUT_SECONDS,
            )
        except OSError as error:
            raise InputError(f"cannot run {command[0]}: {error.strerror}: {error.filename}") from error
        except subprocess.TimeoutExpired as error:
            raise InputError(f"{command[0]} was stopped after {TIMEOUT_SECONDS} seconds") from error
        report = os.fsdecode(done.stderr)
        if not done.returncode:
            if "End of search list." not in report or not done.stdout.startswith(b"#"):
                raise InputError(f"{command[0]} does not answer -E -dI -v as GCC and Clang do")
            return done.stdout, report
        missing = _NOT_FOUND.search(report)
        if not missing or not _make_stand_in(os.path.join(stand_ins, missing[1] or missing[2]), scratch):
            break
        os.makedirs(stand_ins, exist_ok=True)
        flag = "-imsvc" if job.search.includers_folders else "-idirafter"
        end = job.command.index("--") if "--" in job.command else len(job.command)
        command = [*job.command[:end], flag, stand_ins, *job.command[end:]]
    errors = [
        line for line in report.splitlines() if "error" in line and not line.startswith((" ", "Configured"))
    ]
    raise InputError(
        f"{command[0]} failed: {errors[0][:300] if errors else f'exit status {done.returncode}'}"
    )


def _make_stand_in(name: str, scratch: str) -> bool:
    path = Path(os.path.normpath(name))
    with suppress(OSError):
        if path.is_relative_to(scratch):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch(exist_ok=False)
            return True
    return False


def _steps(job: Job, disk: Disk) -> Iterator[Step]:
    # Made only if a stand-in is needed, so that an interrupted load leaves nothing behind.
    scratch = f"{os.path.realpath(tempfile.gettempdir())}/incgraph-{uuid.uuid4().hex}"
    try:
        text, report = _preprocess(job, scratch)
        quoted, angled = listed_folders(report, job.directory)
        search = job.search._replace(folders=(*quoted, *angled), angled_from=len(quoted))
        own = [folder not in job.search.folders for folder in search.folders]
        disk = (
            Disk() if os.path.exists(scratch) else disk
        )  # The batch's listings are older than the stand-ins.
        for taken in Output(disk, job.directory, job.path, search).includes(text, job.forced):
            if step := _step(job, disk, taken, scratch, own):
                yield step
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _step(job: Job, disk: Disk, taken: Taken, scratch: str, own: list[bool]) -> Step | None:
    includer, line, spelling, included = taken
    if included.path is None:
        return None
    real = disk.real(included.path)
    if spelling is None:
        if not job.system and not is_within(real, job.root):
            included.system = ""
            return None
        spelling, found_in_own = f"<{real.rpartition('/')[2]}>", True
    elif included.via is None:
        found_in_own = includer.system is not None
    else:
        found_in_own = own[included.via]
    name = spelling[1:-1]
    target: str | Unresolved = real
    if is_within(real, scratch):
        target = Unresolved(name, spelling[0] == '"', exists=False)
    elif found_in_own and not job.system and not is_within(real, job.root):
        included.system = name if includer.system is None else includer.system
        target = Unresolved(name, False, exists=True)
    if includer.system is not None:
        if included.system is not None:
            return None
        if includer.system:
            return Step(Unresolved(includer.system, False, exists=True), None, spelling, target)
    if includer.path is None or includer.system is not None:
        return Step(disk.real(job.path), None, spelling, target)
    return Step(disk.real(includer.path), line, spelling, target)
