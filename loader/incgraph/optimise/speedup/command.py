"""The entry to `speedup`: checks the options, opens the build, and takes the steps that were asked for."""

from pathlib import Path

from incgraph.errors import InputError
from incgraph.files.scratch import scratch_folder
from incgraph.optimise import runs
from incgraph.optimise.prover import GroupProver, Source
from incgraph.optimise.speedup.build import PlainBuild
from incgraph.optimise.speedup.cmake import script
from incgraph.optimise.speedup.goal import Goal
from incgraph.optimise.speedup.plan import Kind
from incgraph.optimise.speedup.steps import LOAD_THE_PLAIN_BUILD, Steps
from incgraph.optimise.speedup.times import BuildTimes
from incgraph.optimise.speedup.workbench import Workbench
from incgraph.reports.outputs import check_own_output
from incgraph.reports.report import Report, ReportContext, limited
from incgraph.store.read_back import read_sized_graph
from incgraph.workers import cores as own_cores
from incgraph.workspace.load_options import PathLike
from incgraph.workspace.stored_build import open_fresh_build

_GOALS = ("clean", "edits")


def speedup(
    context: ReportContext,
    *,
    write: PathLike | None = None,
    check: PathLike | None = None,
    goal: str = "clean",
    use: str | None = None,
    cores: int | None = None,
    budget: float | None = None,
    jobs: int | None = None,
    measure: bool = False,
    limit: int = 0,
) -> Report:
    """Finds a plan and writes it to the file `write`, or proves the plan in the file `check` again.

    The plan is for a machine with `cores` cores, and `jobs` compilers run at once to prove it. Ctrl-C ends
    the work as the `budget` does, and sets `totals["interrupted"]`. `totals["failed"]` says that a check has
    not passed, or that the plan broke a build or a test in `measure`.
    """
    runs.check_limits(limit, budget, jobs)
    _check_options(goal, use, cores, writes_and_checks=write is not None and check is not None)
    deadline = runs.deadline_after(budget)
    info = context.snapshot.info
    opened = open_fresh_build(info, "speedup")
    if info.unity_files:
        raise InputError(f'the graph "{info.name}" is of a unity build already\n{LOAD_THE_PLAIN_BUILD}')
    if write is not None:
        check_own_output(context, Path(write), script.SIGNATURE)
    context.progress("Reading the build", 0, None)
    build = PlainBuild(opened, command="speedup")
    wanted = Goal(context, build.project, for_edits=goal == "edits")
    prover = GroupProver(build.project, build.originals, jobs=jobs or own_cores(), deadline=deadline)
    with scratch_folder() as scratch, prover:
        times = BuildTimes(build, prover, _recorded_seconds(context, build))
        bench = Workbench(build, prover, times, wanted, context.progress)
        steps = Steps(context, bench, scratch, cores or own_cores())
        if check is not None:
            steps.check(Path(check))
        else:
            kinds = [Kind(use)] if use else [*Kind]
            steps.find(kinds, None if write is None else Path(write))
        if measure:
            steps.measure()
        return limited(steps.report(), limit)


def _check_options(goal: str, use: str | None, cores: int | None, writes_and_checks: bool) -> None:
    if goal not in _GOALS:
        raise InputError(f'cannot plan for "{goal}"\nThe choices are: {", ".join(_GOALS)}')
    if use is not None and use not in [*Kind]:
        raise InputError(f'cannot use "{use}"\nThe choices are: {", ".join(Kind)}')
    if cores is not None and cores < 1:
        raise InputError("there must be at least one core")
    if writes_and_checks:
        raise InputError("--check proves a file as it is, so it cannot go with --write")


def _recorded_seconds(context: ReportContext, build: PlainBuild) -> dict[Source, float]:
    """The times that the graph has from the log of a real build."""
    if not context.snapshot.info.timed:
        return {}
    by_object = {unit.object: unit.seconds for unit in read_sized_graph(context.snapshot).units}
    recorded = {source: by_object.get(build.project.show(source.unit.output)) for source in build.sources}
    return {source: seconds for source, seconds in recorded.items() if seconds is not None}
