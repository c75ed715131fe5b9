"""The `split` command: divides a header into parts, so that an edit rebuilds only the users of its part.

`lines` and `blocks` cut the header into what can move, and `partition` groups that. `parts`, `naming` and
`writing` make the new headers, and `includers` edits their users. `proposal` joins all this, `proving` has
the build's compiler check it, and `summary` reports it.
"""

from dataclasses import replace
from pathlib import Path
from statistics import mean

from incgraph.declarations import storing
from incgraph.declarations.analysis import HeaderUses, analyse
from incgraph.declarations.reports import unparsed_warnings
from incgraph.errors import InputError
from incgraph.optimise import runs
from incgraph.optimise.editing import patch as patches
from incgraph.optimise.editing.build import EditableBuild
from incgraph.optimise.editing.scope import EditScope
from incgraph.optimise.prover import Prover
from incgraph.optimise.split import summary
from incgraph.optimise.split.blocks import CannotSplit
from incgraph.optimise.split.proposal import WORTH_SPLITTING, Proposal
from incgraph.optimise.split.proving import SplitProof
from incgraph.reports.report import Report, ReportContext, Row, limited, warned
from incgraph.workers import cores
from incgraph.workspace.load_options import PathLike
from incgraph.workspace.stored_build import open_fresh_build


def split(
    context: ReportContext,
    header: str,
    *,
    parts: int | None = None,
    patch: PathLike | None = None,
    apply: bool = False,
    budget: float | None = None,
    jobs: int | None = None,
    limit: int = 0,
) -> Report:
    """Proposes the parts and proves them. Only a proved split is written to `patch`, or with `apply` made.

    If `budget` seconds or Ctrl-C end the proof, the parts are reported as untried. The next run goes on from
    there.
    """
    runs.check_limits(limit, budget, jobs)
    if parts is not None and parts < 2:
        raise InputError("a split has at least two parts")
    deadline = runs.deadline_after(budget)
    name = storing.own_header(context, header)
    opened = open_fresh_build(context.snapshot.info, "split")
    patch_file = None if patch is None else patches.PatchFile(context, Path(patch))
    context.progress("Reading the build", 0, None)
    with opened.tracer() as tracer:
        build = EditableBuild(opened.project, opened.units, tracer, "split")
        scope = EditScope(build, context.keeps, path_map=opened.options.path_map)
        path = storing.real_path(build.project, name)
        uses = analyse(opened, build.unpatched.traces, path, context.progress, jobs)
        warnings = unparsed_warnings(storing.store(context, build.project, uses).unparsed)
        proved = build.unpatched
        try:
            proposal = Proposal(build, scope, uses, _unit_seconds(context, build), parts)
        except CannotSplit as refusal:
            report = _refusal(context, build, uses, str(refusal))
        else:
            proof = SplitProof(build, scope, proposal, context.progress)
            with Prover(build.project, build.originals, jobs=jobs or cores(), deadline=deadline) as prover:
                stop_reason = runs.until_stopped(lambda: proof.run(prover))
            report = _outcome(context, scope, proposal, proof, stop_reason)
            report.totals["compiles"] = prover.counts.compiled
            if report.rows[0]["verdict"] == "proved":
                proved = proof.tree
    if patch_file:
        patch_file.finish(proved)
        warnings += patch_file.warnings(proved)
    if proved.contents:
        if apply:
            patches.apply(proved)
        report = replace(report, notes=[*report.notes, *patches.notes(proved, patch_file, apply)])
    return warned(limited(report, limit), *warnings)


def _unit_seconds(context: ReportContext, build: EditableBuild) -> list[float]:
    """Each unit's time in the graph. One that has none gets the mean, and without any all count alike."""
    stored = context.snapshot.ask("unit-list", traces=False)
    seconds = {unit["object"]: unit["seconds"] for unit in stored if unit["seconds"]}
    usual = mean(seconds.values()) if seconds else 1.0
    return [seconds.get(build.project.show(unit.output), usual) for unit in build.units]


def _outcome(
    context: ReportContext, scope: EditScope, proposal: Proposal, proof: SplitProof, stop_reason: str | None
) -> Report:
    totals = summary.rebuilds(proposal, proof.tree)
    notes = [summary.gain(proof.tree.build.project.show(proposal.header), totals)]
    if stop_reason:
        verdict, reason = "untried", stop_reason
        notes.append("The proof did not end, so nothing is written. Another run goes on from here.")
    elif proof.failure:
        verdict = "untried" if proof.failure.inconclusive else "rejected"
        reason = proof.failure.reason
    elif totals["rebuilt_after"] > (1 - WORTH_SPLITTING) * totals["rebuilt_before"]:
        verdict, reason = "rejected", "it would not pay"
    else:
        verdict, reason = "proved", ""
    if verdict == "proved":
        notes += summary.caveats(proposal, proof, scope)
    elif not stop_reason:
        notes.append("This split is not proved to be safe and to pay, so nothing is written.")
    totals |= {"files": len(proof.tree.contents), "interrupted": stop_reason == runs.INTERRUPTED}
    return _report(context, summary.rows(proposal, proof.tree, verdict, reason), notes, totals)


def _refusal(context: ReportContext, build: EditableBuild, uses: HeaderUses, reason: str) -> Report:
    """One row, for the header as it is."""
    name, units = build.project.show(uses.header), len(build.unpatched.units_reading([uses.header]))
    names = list(dict.fromkeys(key.name for key in sorted(uses.found.declarations)))
    row = {"part": name, "names": names, "sources": len(uses.files_of_source), "units": units, "users": []}
    row |= {"edits": None, "verdict": "rejected", "reason": reason}
    totals = {
        "units": units,
        "edits": 1,
        "basis": "one edit",
        "rebuilt_before": units,
        "rebuilt_after": units,
    }
    notes = [
        f"{name} is left as it is: {reason}. `incgraph uses` names the includers that need nothing of it."
    ]
    return _report(context, [row], notes, totals | {"files": 0, "compiles": 0, "interrupted": False})


def _report(context: ReportContext, rows: list[Row], notes: list[str], totals: Row) -> Report:
    info = context.snapshot.info
    return Report(info.name, info.complete, summary.COLUMNS, rows, notes, totals)
