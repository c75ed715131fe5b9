"""The `fix` command: a patch that makes the build read less, proved by the build's own compiler.

A *cut* is the removal of one include line. Its *repairs* are the includes and forward declarations that other
files then need. The function `fix` is the package's whole interface, and these are its parts:

- `build` holds the files and what each unit includes, before and after edits; `edits` and `source` read and
  change the text of one file.
- `ranking` says what each cut could save, and `scope` which cuts and edits are allowed. `generated`
  recognises the files that the build writes.
- `planning` chooses the repairs, and `checks` asks the prover whether they leave the program the same.
  `flipped` and `conditions` protect the configurations that were not loaded.
- `search` drives all that, `patch` writes the result, and `summary` reports it. `budget` says how long a
  run that ended early would have needed.
"""

import time
from pathlib import Path

from incgraph.errors import InputError
from incgraph.optimise.fix import budget as budgets
from incgraph.optimise.fix import patch as patches
from incgraph.optimise.fix import summary
from incgraph.optimise.fix.build import EditableBuild, PatchedTree
from incgraph.optimise.fix.scope import EditScope
from incgraph.optimise.fix.search import CutSearch
from incgraph.optimise.prover import OutOfTime, Prover
from incgraph.readers.builds import OpenBuild
from incgraph.reports.report import RANKING_ROWS, Report, ReportContext, warned
from incgraph.store.schema import GraphInfo
from incgraph.workers import cores
from incgraph.workspace import staleness
from incgraph.workspace.load_options import LoadOptions, PathLike
from incgraph.workspace.stored_build import NoCodeError, open_stored_build

_HOW_TO_LOAD = "Load the build first, for example: incgraph load build/compile_commands.json"
_LONGEST_BUDGET = 1e9  # A thread cannot be told to wait for an infinite time.
# The values of `totals["stop_reason"]`.
_BUDGET_ENDED = "the budget ended"
_INTERRUPTED = "interrupted"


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
    is_bad_budget = budget is not None and not budget >= 0  # This catches NaN too.
    if limit < 0 or is_bad_budget or (jobs is not None and jobs < 1):
        raise InputError("the limit and the budget cannot be negative, and there must be at least one job")
    started = time.monotonic()
    deadline = None if budget is None else started + min(budget, _LONGEST_BUDGET)
    jobs = jobs or cores()
    info = context.snapshot.info
    opened = _open_fresh_build(info)
    patch_file = None if patch is None else patches.PatchFile(context, Path(patch))

    def checkpoint(tree: PatchedTree) -> None:
        if patch_file:
            patch_file.checkpoint(tree)

    context.progress("Reading the build", 0, None)
    stop_reason = None
    with opened.tracer() as tracer:
        build = EditableBuild(opened.project, opened.units, tracer)
        scope = EditScope(
            build, context.keeps, edit_installed=edit_installed, path_map=opened.options.path_map
        )
        setup_seconds = time.monotonic() - started
        with Prover(build.project, build.originals, jobs=jobs, deadline=deadline) as prover:
            search = CutSearch(build, scope, prover, limit, context.progress)
            try:
                search.run(checkpoint)
            except OutOfTime:
                stop_reason = _BUDGET_ENDED
            except KeyboardInterrupt:
                stop_reason = _INTERRUPTED
    if patch_file:
        patch_file.finish(search.proved)
    interrupted = stop_reason == _INTERRUPTED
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
    if patch_file and not totals["proved"] and patch_file.has_content():
        return warned(report, f"{patch_file.path} was left as it is, since this run has nothing to write.")
    return report


def _open_fresh_build(info: GraphInfo) -> OpenBuild:
    """Opens the build from which a graph was loaded. A graph that is stale or has no commands is refused."""
    load_options = LoadOptions.of(info)
    no_commands = InputError(
        f'the graph "{info.name}" has no compile commands, which `fix` runs\n{_HOW_TO_LOAD}'
    )
    if not load_options or not info.root:
        raise no_commands
    staleness.require_fresh(info)
    try:
        opened = open_stored_build(info, exact=True)
    except NoCodeError as error:
        raise no_commands from error
    if not opened.units:
        raise no_commands
    return opened
