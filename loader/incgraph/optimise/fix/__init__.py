"""The `fix` command: a patch that makes the build read less, proved by the build's own compiler.

A *cut* is the removal of one include line. Its *repairs* are the includes and forward declarations that other
files then need. The function `fix` is the package's whole interface, and these are its parts:

- `ranking` says what each cut could save, and `cuttable` which cuts are allowed.
- `planning` chooses the repairs.
- `search` drives all that, with the checks of `optimise.editing`, and `summary` reports it. `budget` says how
  long a run that ended early would have needed.
"""

import time
from pathlib import Path

from incgraph.optimise import runs
from incgraph.optimise.editing import patch as patches
from incgraph.optimise.editing.build import EditableBuild, PatchedTree
from incgraph.optimise.fix import budget as budgets
from incgraph.optimise.fix import summary
from incgraph.optimise.fix.cuttable import CutScope
from incgraph.optimise.fix.search import CutSearch
from incgraph.optimise.prover import Prover
from incgraph.reports.report import RANKING_ROWS, Report, ReportContext, warned
from incgraph.workers import cores
from incgraph.workspace.load_options import PathLike
from incgraph.workspace.stored_build import open_fresh_build


def fix(
    context: ReportContext,
    *,
    patch: PathLike | None = None,
    apply: bool = False,
    budget: float | None = None,
    jobs: int | None = None,
    limit: int | None = None,
    edit_installed: bool = False,
) -> Report:
    """Tries up to `limit` cuts within `budget` seconds, and reports a verdict on each.

    The proved edits are written to the file `patch` after each batch, and with `apply` into the project's
    files at the end. Ctrl-C ends the search as the budget does, but sets `totals["interrupted"]` and applies
    nothing. Installed headers are left alone, unless `edit_installed`.
    """
    if limit is None:
        limit = 0 if budget is not None else RANKING_ROWS
    runs.check_limits(limit, budget, jobs)
    started = time.monotonic()
    deadline = runs.deadline_after(budget)
    jobs = jobs or cores()
    info = context.snapshot.info
    opened = open_fresh_build(info, "fix")
    patch_file = None if patch is None else patches.PatchFile(context, Path(patch))

    def checkpoint(tree: PatchedTree) -> None:
        if patch_file:
            patch_file.checkpoint(tree)

    context.progress("Reading the build", 0, None)
    with opened.tracer() as tracer:
        build = EditableBuild(opened.project, opened.units, tracer, "fix")
        scope = CutScope(
            build, context.keeps, edit_installed=edit_installed, path_map=opened.options.path_map
        )
        setup_seconds = time.monotonic() - started
        with Prover(build.project, build.originals, jobs=jobs, deadline=deadline) as prover:
            search = CutSearch(build, scope, prover, limit, context.progress)
            stop_reason = runs.until_stopped(lambda: search.run(checkpoint))
    if patch_file:
        patch_file.finish(search.proved)
    interrupted = stop_reason == runs.INTERRUPTED
    applied = apply and not interrupted
    if applied:
        patches.apply(search.proved)

    notes = []
    if stop_reason:
        untried = search.stop(stop_reason)
        notes.append(summary.early_stop(len(untried), stop_reason))
        if untried and not interrupted:
            notes.append(budgets.advice(search, untried[0], info.seconds, setup_seconds, jobs))
    totals = summary.totals(build, search, prover.counts)
    totals |= {"interrupted": interrupted, "stop_reason": stop_reason}
    notes += summary.notes(build, scope, search, totals, patch_file, applied)
    rows = [summary.row(build, scope, outcome) for outcome in search.outcomes.values()]
    report = Report(
        info.name, info.complete, summary.columns(rows), rows, notes, totals, truncated=search.has_more()
    )
    return warned(report, *(patch_file.warnings(search.proved) if patch_file else ()))
