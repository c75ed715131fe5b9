"""Traces a batch of translation units by running their compilers. This is a worker process's task.

Each unit is preprocessed with `-E -dI -v`. The output shows the includes, and the report of `-v` gives the
include path on which they were found.

A header that is missing, as when the build has not generated it yet, would stop the compiler and hide the
rest of the unit. So an empty stand-in is made for it at the end of the include path, and the unit is run
again. An include that leads to a stand-in is reported as unresolved.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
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
from incgraph.build.include_paths import IncludePath
from incgraph.errors import InputError
from incgraph.files.disk import Disk, is_within
from incgraph.files.scratch import scratch_folder
from incgraph.limits import MAX_NESTING
from incgraph.preprocess.fallback.depfile import unentered_includes
from incgraph.preprocess.fallback.output import OutputParser, PrintedInclude
from incgraph.preprocess.fallback.overlay_run import OverlayRunner
from incgraph.preprocess.includes import FoundIn, Job, Module, TakenInclude, UnitsByIncludes
from incgraph.preprocess.search import Unresolved

# Clang's wording, and GCC's.
_NOT_FOUND = re.compile(r"fatal error: (?:'(.+)' file not found|(.+): No such file or directory)")
# Without such a flag, `import x;` is ordinary code.
_MODULES_FLAG = re.compile(r"[-/]+(?:std[=:](?:c|gnu)\+\+(?:2|latest)|fmodules)")

# These lie in a unit's scratch folder. The stand-ins lie deep, so that a name may begin with `../`.
_DEPFILE = "/read.d"
_STAND_INS = "/up" * 8


class CompilerResults(NamedTuple):
    """What the compilers of one batch found."""

    taken: UnitsByIncludes  # Bit 0 stands for the batch's first unit.
    failures: dict[int, str]  # Why a unit could not be preprocessed, by its number.
    folders: set[str]  # All that were searched, for the input tracker.


def run_jobs(jobs: list[Job], overlay: Overlay) -> CompilerResults:
    """Traces `jobs`, which are sorted by unit number. A unit that fails does not stop the others."""
    disk = Disk(overlay)
    results = CompilerResults(defaultdict(int), {}, set())
    with scratch_folder() as scratch:
        overlay_runner = OverlayRunner(overlay, scratch) if overlay else None
        for job in jobs:
            try:
                includes = _trace(job, disk, overlay_runner, results.folders)
            except (InputError, CompilerAbortedError) as error:
                results.failures[job.unit.number] = str(error)
                continue
            unit_bit = 1 << (job.unit.number - jobs[0].unit.number)
            for group in _grouped_by_includer(includes):
                results.taken[group] |= unit_bit
    return results


def _grouped_by_includer(includes: list[TakenInclude]) -> list[tuple[TakenInclude, ...]]:
    """The distinct includes of each file. Most units have the same group for a header, and so share it."""
    groups: defaultdict[str, list[TakenInclude]] = defaultdict(list)
    for include in dict.fromkeys(includes):
        groups[include.includer].append(include)
    return [tuple(group) for group in groups.values()]


def _trace(
    job: Job, disk: Disk, overlay_runner: OverlayRunner | None, searched: set[str]
) -> list[TakenInclude]:
    """The includes of one unit. Adds the folders of its include path to `searched`."""
    unit = job.unit
    with scratch_folder() as scratch:
        text, report = _preprocess(job, overlay_runner, scratch)
        quoted, angled = listed_folders(report, unit.directory)
        include_path = job.named._replace(folders=(*quoted, *angled), angled_from=len(quoted))
        searched.update(folder for folder in include_path.folders if not is_within(folder, scratch))
        if os.path.exists(scratch + _STAND_INS):
            disk = Disk(disk.overlay)  # The batch's folder listings are older than the stand-ins.
        printed = OutputParser(disk, unit, include_path, clang="clang version" in report).includes(text)
        includes = list(_taken_includes(printed, job, include_path, disk, scratch))
        entered = {unit.source} | {each.included for each in includes if isinstance(each.included, str)}
        includes += unentered_includes(scratch + _DEPFILE, report, unit, entered, disk)
    return includes


def _taken_includes(
    printed: Iterable[PrintedInclude], job: Job, include_path: IncludePath, disk: Disk, scratch: str
) -> Iterator[TakenInclude]:
    """Gives each printed include real paths and its origin, and turns stand-ins into unresolved names."""
    unit = job.unit
    has_modules = any(map(_MODULES_FLAG.match, unit.arguments))
    origins = [FoundIn.NAMED if each in job.named.folders else FoundIn.OWN for each in include_path.folders]
    for printed_includer, printed_line, spelling, included in printed:
        if printed_includer.path:
            includer, line = disk.real(printed_includer.path), printed_line
        else:  # A forced include counts as the source's.
            includer, line = unit.source, None
        if isinstance(included, Module):
            if has_modules:
                yield TakenInclude(includer, line, included.name, included)
            continue
        if included.path is None:
            continue
        real = disk.real(included.path)
        if is_within(real, scratch):
            if spelling:
                missing = Unresolved(spelling[1:-1], quoted=spelling[0] == '"', exists=False)
                yield TakenInclude(includer, line, spelling, missing)
        elif spelling is None:  # The compiler included it unasked.
            yield TakenInclude(includer, line, f"<{os.path.basename(real)}>", real, FoundIn.OWN)
        else:
            origin = FoundIn.BESIDE if included.position is None else origins[included.position]
            yield TakenInclude(includer, line, spelling, real, origin)


def _preprocess(job: Job, overlay_runner: OverlayRunner | None, scratch: str) -> tuple[bytes, str]:
    """The unit's preprocessed text and the report of `-v`. It is run once more for each missing header."""
    unit = job.unit
    if not unit.can_be_asked:
        raise InputError(f"{unit.arguments[0]} cannot be asked as GCC and Clang can")
    stand_ins, depfile = scratch + _STAND_INS, scratch + _DEPFILE
    extra = [] if unit.msvc else ["-MD", "-MF", depfile]
    for attempt in range(MAX_NESTING):
        if attempt == 1:
            os.makedirs(stand_ins, exist_ok=True)
            extra += ["-imsvc" if unit.msvc else "-idirafter", stand_ins]
        if overlay_runner:
            run = overlay_runner.preprocess(job, extra, depfile)
        else:
            command = preprocessing_command(unit, job.given, extra)
            run = run_compiler(command, unit.directory, unit.environment)
        report = os.fsdecode(run.stderr)
        if run.returncode == 0:
            if "End of search list." not in report or not run.stdout.startswith(b"#"):
                raise InputError(f"{unit.arguments[0]} does not answer -E -dI -v as GCC and Clang do")
            return run.stdout, report
        missing = _NOT_FOUND.search(report)
        if not missing or not _make_stand_in(os.path.join(stand_ins, missing[1] or missing[2]), scratch):
            break
    raise InputError(first_diagnostic(run))


def _make_stand_in(name: str, scratch: str) -> bool:
    """Creates an empty file. False if it would lie outside `scratch`, or was made before to no avail."""
    path = Path(os.path.normpath(name))
    with suppress(OSError):
        if path.is_relative_to(scratch):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch(exist_ok=False)
            return True
    return False
