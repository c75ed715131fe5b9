"""The rows, totals and notes of a run."""

from collections.abc import Iterator
from pathlib import Path

from incgraph.optimise.fix import patch
from incgraph.optimise.fix.build import Build
from incgraph.optimise.fix.edits import Declaration
from incgraph.optimise.fix.scope import EditScope
from incgraph.optimise.fix.search import CutSearch, Outcome, Verdict
from incgraph.optimise.prover.compiler import CompileQueue
from incgraph.prose import counted
from incgraph.reports.report import Row

COLUMNS = ("from", "line", "to", "action", "verdict", "saved_bytes", "reason")
_LONGEST_REASON = 400
_NAMED_UNITS = 10


def row(build: Build, scope: EditScope, outcome: Outcome) -> Row:
    plan, verdict, reason = outcome
    show, cut, proved = build.project.show, plan.cut, verdict is Verdict.PROVED
    outsiders = [*map(show, scope.outsiders(plan.paths))] if proved else []
    if outsiders:
        more = f" and {len(outsiders) - 1} more" * (len(outsiders) > 1)
        reason = f"also included by {outsiders[0]}{more}, which this build does not compile"
    edits = [
        {
            "path": show(edit.path),
            "adds": edit.text if isinstance(edit, Declaration) else f"#include {edit.spelling}",
        }
        for edit in plan.repairs
    ]
    return {
        "from": show(cut.includer),
        "line": cut.line,
        "to": show(cut.included) if build.project.holds(cut.included) else cut.spelling[1:-1],
        "action": plan.action,
        "verdict": verdict.value,
        "saved_bytes": plan.saved if proved else 0,
        "reason": reason if len(reason) <= _LONGEST_REASON else reason[:_LONGEST_REASON] + "…",
        "repairs": edits if proved else [],
        "not_compiled": outsiders,
    }


def totals(build: Build, search: CutSearch, compiler: CompileQueue) -> Row:
    verdicts = [outcome.verdict for outcome in search.outcomes.values()]
    before, after = build.base.size(), search.proved.size()
    return {
        **{verdict.value: verdicts.count(verdict) for verdict in Verdict},
        "bytes_before": before,
        "bytes_after": after,
        "saved_bytes": before - after,
        "files": len(search.proved.contents),
        "units": len(search.seconds),
        "seconds_before": round(sum(old for old, _ in search.seconds.values()), 2),
        "seconds_after": round(sum(new for _, new in search.seconds.values()), 2),
        "compiles": compiler.compiles,
        "reused": compiler.reused,
        "compile_seconds": round(compiler.seconds, 2),
    }


def notes(build: Build, search: CutSearch, figures: Row, target: Path | None, applied: bool) -> Iterator[str]:
    broken = sorted(set(search.broken.values()))
    yield from (f"{reason}. It blocks the cuts that affect it." for reason in broken[:_NAMED_UNITS])
    if len(broken) > _NAMED_UNITS:
        yield f"So do {len(broken) - _NAMED_UNITS:,} more."
    before, after = figures["bytes_before"], figures["bytes_after"]
    if not figures["proved"]:
        yield f"No cut was proved. The sources expand to {before:,} bytes, system headers included."
        return
    yield "Not seen: other configurations, and users of these headers outside this build."
    files = counted(figures["files"], "file")
    if applied:
        yield f"Edited {files}. Load again before the next question."
    if target:
        base = patch.base_folder(build.project.root)
        place = "" if Path.cwd() == Path(base) else f" in {base}"
        yield f"Wrote {target}, which edits {files}" + ("." if applied else f": `git apply` it{place}.")
    elif not applied:
        yield f"Nothing was written. --patch FILE or --apply gives the edits to {files}."
    yield (
        f"Proved {counted(figures['proved'], 'cut')}: {before:,} bytes before and {after:,} after, "
        f"system headers included ({1 - after / before:.1%} fewer)."
    )
    yield (
        f"The same code from {counted(figures['units'], 'affected unit')}, "
        f"in {figures['seconds_before']:.1f} s of CPU before and {figures['seconds_after']:.1f} s after."
    )
