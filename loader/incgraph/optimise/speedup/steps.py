"""The steps of `speedup`: find and write a plan or check one, time it, and make the report."""

import os
import shlex
from pathlib import Path

from incgraph.errors import InputError
from incgraph.files.disk import is_within
from incgraph.files.output import has_signature, write_file
from incgraph.optimise import runs
from incgraph.optimise.speedup import summary
from incgraph.optimise.speedup.build import PlainBuild
from incgraph.optimise.speedup.checking import PlanChecker
from incgraph.optimise.speedup.cmake import script
from incgraph.optimise.speedup.cmake.folder import CMakeFolder
from incgraph.optimise.speedup.cmake.measuring import NotMeasured, measure
from incgraph.optimise.speedup.cmake.result import TrialBuild
from incgraph.optimise.speedup.finding import PlanFinder, Wiring
from incgraph.optimise.speedup.plan import Kind
from incgraph.optimise.speedup.workbench import Workbench
from incgraph.prose import counted, some
from incgraph.reports.report import Report, ReportContext, Row, warned

LOAD_THE_PLAIN_BUILD = "Load the plain build, whose sources are compiled one by one."


class Steps:
    """Call `find` or `check`, then `measure` if it is wanted, and last `report`."""

    def __init__(self, context: ReportContext, bench: Workbench, scratch: str, cores: int) -> None:
        self._context = context
        self._bench = bench
        self._scratch = scratch
        self._cores = cores
        context.progress("Configuring a copy of the build", 0, None)
        self._wiring = _wiring(bench.build, scratch)
        self._script = b""  # The plan as a CMake file.
        self._totals: Row = {}
        self._warnings: list[str] = []
        self._notes: list[str] = []

    def find(self, kinds: list[Kind], path: Path | None) -> None:
        """Finds a plan, and writes it to `path` if there is one."""
        bench = self._bench
        finder = PlanFinder(bench, self._wiring, self._context.keeps)
        self._conclude(finder.run(kinds, self._cores))
        if Kind.UNITY in kinds and len(bench.build.sources) <= self._cores:
            self._notes.append(f"A group would leave one of the {self._cores} cores idle. See --cores.")
        if not self._wiring:
            unwritten = f", so {path} was not written" if path else ""
            self._warnings.append(f"Only CMake is wired{unwritten}. `--format json` has the whole plan.")
            return
        self._script = script.as_script(bench.plan, bench.build, self._wiring.folder)
        if path:
            self._write(path, self._wiring.folder)
        elif bench.plan.parts:
            self._notes.append("Nothing was written. --write FILE gives the plan to CMake.")

    def check(self, path: Path) -> None:
        """Proves the plan in the file again."""
        if not self._wiring:
            raise InputError("--check needs the graph of one CMake build, since only CMake is wired")
        checker = PlanChecker(self._bench, self._wiring, path)
        self._script = path.read_bytes()
        self._conclude(checker.run())
        self._totals["failed"] = bool(self._bench.refusals or self._totals["stop_reason"])
        if checker.gone:
            self._notes.append(f"No longer in the build, and passed over: {some(checker.gone)}.")
        if self._totals["stop_reason"]:
            self._warnings.append(f"{path} is not proved, as the check did not end.")
        elif self._totals["failed"]:
            self._warnings.append(f"{path} no longer holds. `incgraph speedup --write` makes a new plan.")
        else:
            self._notes.append(f"{path} still holds.")

    def measure(self) -> None:
        """Builds and tests with the plan and without. The measured times replace the estimates."""
        if obstacle := self._obstacle_to_measuring():
            self._warnings.append(f"Nothing was measured, since {obstacle}.")
            return
        try:
            if runs.until_stopped(self._measure):
                self._totals["interrupted"] = True
                self._warnings.append("Nothing was measured, since the builds were interrupted.")
        except NotMeasured as failure:
            self._totals["failed"] |= failure.blames_plan
            self._warnings.append(f"Nothing was measured, since {failure}.")

    def report(self) -> Report:
        info, bench = self._context.snapshot.info, self._bench
        notes = [*summary.notes(bench, self._totals), *bench.goal.warnings, *self._notes]
        report = Report(info.name, info.complete, summary.COLUMNS, summary.rows(bench), notes, self._totals)
        return warned(report, *self._warnings)

    def _conclude(self, stop_reason: str | None) -> None:
        """Ends the proof, and takes its totals."""
        build = self._bench.build
        self._bench.prover.cancel_queued()
        # A result that came from the cache says nothing of a file that was saved meanwhile.
        build.originals.refuse_if_changed(build.sizes)
        self._totals = summary.totals(self._bench)
        self._totals |= {
            "failed": False,
            "interrupted": stop_reason == runs.INTERRUPTED,
            "stop_reason": stop_reason,
        }
        if stop_reason:
            self._notes.append(f"Stopped early: {stop_reason}. Another run goes on from here.")

    def _write(self, path: Path, folder: CMakeFolder) -> None:
        has_older_plan = path.is_file() and path.stat().st_size > 0
        if has_older_plan and self._totals["stop_reason"] and not self._bench.plan.parts:
            self._warnings.append(f"{path} was left as it is, since this run has nothing to write.")
            return
        write_file(path, self._script)
        real = str(path.resolve())
        name = os.path.relpath(real, folder.real_sources) if is_within(real, folder.real_sources) else real
        if folder.own_includes:
            use = f"include() it from {folder.own_includes[0]}, in a new build folder"
        else:
            use = f"configure a new build folder with -DCMAKE_PROJECT_INCLUDE={shlex.quote(name)}"
        self._notes.append(f"Wrote {path}: {use}.")

    def _obstacle_to_measuring(self) -> str | None:
        if not self._wiring:
            return "only CMake is wired"
        if self._totals["interrupted"]:
            return "the run was interrupted"
        if not self._bench.plan.parts:
            return "the plan is empty"
        return None

    def _measure(self) -> None:
        assert self._wiring
        folder, progress = self._wiring.folder, self._context.progress
        plain, fast = measure(folder, self._script, self._scratch, self._cores, progress)
        self._totals |= summary.measured_totals(self._totals, plain, fast)
        if lost := self._totals["tests_lost"]:
            self._totals["failed"] = True
            self._warnings.append(
                f"With the plan, {counted(len(lost), 'test')} no longer passed: {some(lost)}."
            )


def _wiring(build: PlainBuild, scratch: str) -> Wiring | None:
    """None if the build is not CMake's."""
    tops = [folder for folder in build.folders if CMakeFolder.is_at(folder)]
    if not tops:
        return None
    if len(build.folders) > 1:
        raise InputError(f"the graph joins several builds: {some(build.folders)}\nLoad one of them.")
    folder = CMakeFolder(tops[0])
    for path in map(Path, folder.own_includes):
        if path.is_file() and has_signature(path, script.SIGNATURE):
            raise InputError(f"the build in {folder.top} uses {path} already\n{LOAD_THE_PLAIN_BUILD}")
    return Wiring(folder, TrialBuild(build, folder, f"{scratch}/trial"))
