"""Builds the project without the plan and with it, in turn, and runs its tests."""

import os
import shutil
import time
from dataclasses import dataclass, field
from pathlib import Path

from lxml import etree

from incgraph.files.disk import is_within
from incgraph.optimise.speedup.cmake.folder import CMakeFolder, links_of_copy
from incgraph.progress import Progress

_LONGEST_SECONDS = 7 * 24 * 3600
_FEWEST_RUNS = 2
_MOST_RUNS = 3
_QUICK_BUILD_SECONDS = 60  # A plain build that takes longer is run only the fewest times.


class NotMeasured(Exception):
    """The message says why, as a clause."""

    def __init__(self, cause: str, blames_plan: bool = False) -> None:
        super().__init__(cause)
        self.blames_plan = blames_plan


@dataclass
class Runs:
    """The clean builds of one version."""

    cpu_seconds: list[float] = field(default_factory=list)
    wall_seconds: list[float] = field(default_factory=list)
    passed_tests: set[str] = field(default_factory=set)


def measure(
    folder: CMakeFolder, script: bytes, scratch: str, cores: int, progress: Progress
) -> tuple[Runs, Runs]:
    """The runs without the plan, and those with it. Each is in a new copy of the build folder."""
    script_file = Path(scratch, "measured.cmake")
    script_file.write_bytes(script)
    copy = f"{scratch}/measured"
    plain, fast = Runs(), Runs()
    for run in range(_MOST_RUNS):
        if run >= _FEWEST_RUNS and plain.wall_seconds[0] > _QUICK_BUILD_SECONDS:
            break
        for runs, name in ((plain, "plain"), (fast, "fast")):
            progress(f"Timing the {name} build, run {run + 1}", 0, None)
            folder.configure_copy(copy, str(script_file) if runs is fast else None)
            _refuse_to_write_outside(copy)
            started = time.monotonic()
            built = folder.run("cmake", ["--build", copy, "--parallel", str(cores)], copy, _LONGEST_SECONDS)
            if built.returncode:
                error = _first_error(os.fsdecode(built.stdout + built.stderr))
                raise NotMeasured(f"the {name} build fails: {error}", blames_plan=runs is fast)
            runs.wall_seconds.append(time.monotonic() - started)
            runs.cpu_seconds.append(built.cpu_seconds)
            if not run:
                progress(f"Running the tests of the {name} build", 0, None)
                runs.passed_tests = _passed_tests(folder, copy)
            shutil.rmtree(copy)
    return plain, fast


def _refuse_to_write_outside(copy: str) -> None:
    """An output may be named by a fixed path, which leads into the checkout or the user's build folder."""
    links = links_of_copy(copy)
    for output in (*links.archives, *(link.output for link in links.programs)):
        if not is_within(output, os.path.realpath(copy)):
            raise NotMeasured(f"a copy of the build would write {output}, outside its own folder")


def _passed_tests(folder: CMakeFolder, copy: str) -> set[str]:
    """They run one at a time, as not every project's tests can run side by side."""
    report = f"{copy}/incgraph-tests.xml"
    folder.run("ctest", ["--output-junit", report], copy, _LONGEST_SECONDS)
    if not os.path.exists(report):
        return set()
    cases = etree.parse(report, etree.XMLParser(recover=True, huge_tree=True)).iter("testcase")
    return {case.get("name", "") for case in cases if case.get("status") == "run"}


def _first_error(printed: str) -> str:
    lines = printed.strip().splitlines() or ["no message"]
    return next((line for line in lines if "error:" in line or "undefined" in line), lines[-1])
