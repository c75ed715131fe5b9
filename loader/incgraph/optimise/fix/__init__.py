"""`fix`: a patch that makes the build read less, proved by the build's own compiler."""

import time
from pathlib import Path

from incgraph.errors import InputError, readable
from incgraph.optimise.fix import patch as patches
from incgraph.optimise.fix import summary
from incgraph.optimise.fix.build import Build, PatchedTree
from incgraph.optimise.fix.scope import EditScope
from incgraph.optimise.fix.search import CutSearch
from incgraph.optimise.prover.compiler import CompileQueue
from incgraph.optimise.prover.prover import OutOfTime, Prover
from incgraph.readers.builds import OpenBuild
from incgraph.reports.report import RANKING_ROWS, Report, ReportContext
from incgraph.store.schema import GraphInfo
from incgraph.workers import cores
from incgraph.workspace import staleness
from incgraph.workspace.load_options import LoadOptions
from incgraph.workspace.stored_build import NoCodeError, open_stored_build

_HOW_TO_LOAD = "Load the build first, for example: incgraph load build/compile_commands.json"


def fix(
    context: ReportContext,
    *,
    patch: str | Path | None = None,
    apply: bool = False,
    budget: float | None = None,
    jobs: int | None = None,
    limit: int | None = None,
) -> Report:
    """Ctrl-C ends the search as the budget does, but sets `totals["interrupted"]` and applies nothing."""
    if limit is None:
        limit = 0 if budget is not None else RANKING_ROWS
    if limit < 0 or (jobs is not None and jobs < 1) or (budget is not None and not budget >= 0):
        raise InputError("the limit and the budget cannot be negative, and there must be at least one job")
    deadline = None if budget is None else time.monotonic() + min(budget, 1e9)
    info, target = context.snapshot.info, None if patch is None else Path(patch)
    opened = _open(info)
    if target:
        with readable(target):  # Not after an hour's work.
            target.open("ab").close()

    def checkpoint(patched: PatchedTree) -> None:
        if target:
            patches.save(patched, target)

    context.progress("Reading the build", 0, None)
    with opened.tracer() as tracer:
        build = Build(opened.project, opened.units, tracer)
        scope = EditScope(build, context.keeps)
        stopped, interrupted = "", False
        with CompileQueue(opened.project, build.originals, jobs or cores()) as compiler:
            prover = Prover(build, scope, compiler, deadline)
            search = CutSearch(build, scope, prover, limit, context.progress)
            try:
                search.run(checkpoint)
            except OutOfTime:
                stopped = "the budget ended"
            except KeyboardInterrupt:
                stopped, interrupted = "interrupted", True
    checkpoint(search.proved)
    if stopped:
        search.stop(stopped)
    if applied := apply and not interrupted:
        patches.apply(search.proved)
    totals = summary.totals(build, search, compiler) | {"interrupted": interrupted}
    notes = [f"Stopped early: {stopped}. Another run goes on from here."] * bool(stopped)
    notes += summary.notes(build, search, totals, target, applied)
    rows = [summary.row(build, scope, outcome) for outcome in search.outcomes.values()]
    columns = [key for key in summary.COLUMNS if key != "reason" or any(row[key] for row in rows)]
    return Report(info.name, info.complete, columns, rows, notes, totals, truncated=search.has_more())


def _open(info: GraphInfo) -> OpenBuild:
    recipe = LoadOptions.of(info)
    lacking = InputError(f'the graph "{info.name}" has no compile commands, which `fix` runs\n{_HOW_TO_LOAD}')
    if not recipe or not info.root:
        raise lacking
    if changed := staleness.check(info).changed:
        more = f" and {len(changed) - 1:,} more" * (len(changed) > 1)
        raise InputError(
            f'the graph "{info.name}" is stale: {changed[0]}{more} changed since the load\n'
            f"Load it again: incgraph load {' '.join(recipe.paths)}"
        )
    try:
        opened = open_stored_build(info, exact=True)
    except NoCodeError as error:
        raise lacking from error
    if not opened.units:
        raise lacking
    return opened
