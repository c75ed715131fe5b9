"""Turns the results of a search into the rows, totals and notes of the `fix` report."""

from collections import Counter
from collections.abc import Iterator

from incgraph.optimise.editing import patch as patches
from incgraph.optimise.editing.build import EditableBuild, PatchedTree
from incgraph.optimise.editing.edits import AddedInclude, ForwardDeclaration
from incgraph.optimise.editing.scope import EditScope
from incgraph.optimise.fix.search import CutOutcome, CutSearch, Verdict
from incgraph.optimise.prover import CompileCounts
from incgraph.prose import counted, some
from incgraph.reports.report import Row

_COLUMNS = ("from", "line", "to", "action", "verdict", "saved_bytes")
_LONGEST_REASON = 400
_MOST_NAMED_UNITS = 10
# Each version is timed once, beside other compiles. The same work then varies by a fifth, and a very short
# compile by more.
_NOISE_SHARE = 0.2
_NOISE_SECONDS = 0.2


def columns(rows: list[Row]) -> list[str]:
    """Returns the keys that a table shows. `reason` is left out if no row has one."""
    if any(row["reason"] for row in rows):
        return [*_COLUMNS, "reason"]
    return list(_COLUMNS)


def row(build: EditableBuild, scope: EditScope, outcome: CutOutcome) -> Row:
    plan, verdict, reason = outcome
    cut, show = plan.cut, build.project.show
    saved_bytes = 0
    repairs = []
    not_compiled = []
    if verdict is Verdict.PROVED:
        saved_bytes = plan.saved_bytes
        repairs = [{"path": show(edit.path), "adds": _added_line(edit)} for edit in plan.repairs]
        not_compiled = [show(path) for path in scope.uncompiled_includers(plan.paths)]
    if not_compiled:
        more = f" and {len(not_compiled) - 1} more" if len(not_compiled) > 1 else ""
        unseen = f"also included by {not_compiled[0]}{more}, which this build does not compile"
        reason = f"{reason}; {unseen}" if reason else unseen
    if len(reason) > _LONGEST_REASON:
        reason = reason[:_LONGEST_REASON] + "…"
    return {
        "from": show(cut.includer),
        "line": cut.line,
        "to": show(cut.included) if build.project.holds(cut.included) else cut.spelling[1:-1],
        "action": plan.action,
        "verdict": verdict.value,
        "saved_bytes": saved_bytes,
        "reason": reason,
        "repairs": repairs,
        "not_compiled": not_compiled,
    }


def _added_line(edit: ForwardDeclaration | AddedInclude) -> str:
    return edit.text if isinstance(edit, ForwardDeclaration) else f"#include {edit.spelling}"


def totals(build: EditableBuild, search: CutSearch, counts: CompileCounts) -> Row:
    verdicts = [outcome.verdict for outcome in search.outcomes.values()]
    before, after = build.unpatched.expanded_size(), search.proved.expanded_size()
    return {
        **{verdict.value: verdicts.count(verdict) for verdict in Verdict},
        "bytes_before": before,
        "bytes_after": after,
        "saved_bytes": before - after,
        "files": len(search.proved.contents),
        "units": len(search.seconds),
        "seconds_before": round(sum(seconds.before for seconds in search.seconds.values()), 2),
        "seconds_after": round(sum(seconds.after for seconds in search.seconds.values()), 2),
        "rebuilds": _spared_rebuilds(build, search.proved),
        "compiles": counts.compiled,
        "reused": counts.reused,
        "compile_seconds": round(counts.seconds, 2),
    }


def _spared_rebuilds(build: EditableBuild, patched: PatchedTree) -> list[Row]:
    """Returns the project's headers that fewer units read after the edits, the largest drop first."""
    before = Counter(path for trace in build.unpatched.traces for path in trace.files)
    after = Counter(path for trace in patched.traces for path in trace.files)
    spared = before - after
    return [
        {"path": build.project.show(path), "units_before": before[path], "units_after": after[path]}
        for path in sorted(spared, key=lambda path: (-spared[path], path))
        if build.project.holds(path)
    ]


def early_stop(untried: int, reason: str) -> str:
    """Returns the note on a run that ended before its limit."""
    return f"Stopped early, with {counted(untried, 'cut')} untried: {reason}. Another run goes on from here."


def notes(
    build: EditableBuild,
    scope: EditScope,
    search: CutSearch,
    figures: Row,
    patch_file: patches.PatchFile | None,
    applied: bool,
) -> Iterator[str]:
    """Yields what blocked cuts, what was written, and what was gained. `figures` comes from `totals`."""
    blockers = sorted(set(search.blocking_units.values()))
    for reason in blockers[:_MOST_NAMED_UNITS]:
        yield f"{reason}. It blocks the cuts that affect it."
    if len(blockers) > _MOST_NAMED_UNITS:
        yield f"So do {len(blockers) - _MOST_NAMED_UNITS:,} more."
    if installed_cuts := search.installed_cuts():
        yield _installed_note(len({cut.location for cut in installed_cuts}), scope.installed_is_guessed)
    before, after = figures["bytes_before"], figures["bytes_after"]
    if not figures["proved"]:
        yield f"No cut was proved. The sources expand to {before:,} bytes, system headers included."
        return
    if reasons := sorted(set(search.not_proved_flipped.values())):
        more = f" That is so for {counted(len(reasons) - 1, 'more unit')}." if len(reasons) > 1 else ""
        yield f"Not proved {reasons[0]}.{more}"
    yield "Not compiled: other configurations but for NDEBUG, and users of these headers outside this build."
    yield from patches.notes(search.proved, patch_file, applied)
    yield (
        f"Proved {counted(figures['proved'], 'cut')}: {before:,} bytes before and {after:,} after, "
        f"system headers included ({1 - after / before:.1%} fewer)."
    )
    yield _time_note(figures["units"], figures["seconds_before"], figures["seconds_after"])
    yield _rebuild_note(figures["rebuilds"])


def _installed_note(lines: int, is_guessed: bool) -> str:
    headers = "headers under include/, which may be installed" if is_guessed else "installed headers"
    return f"Left alone: {counted(lines, 'line')} of {headers}. --edit-installed tries them too."


def _time_note(units: int, before: float, after: float) -> str:
    times = f"in {before:.1f} s of CPU before and {after:.1f} s after"
    if abs(before - after) <= max(_NOISE_SHARE * before, _NOISE_SECONDS):
        times += ", which is within the noise of single runs"
    elif after > before:
        times += ". Each was timed once, and the machine may have been busy"
    return f"The same code from {counted(units, 'affected unit')}, {times}."


def _rebuild_note(rebuilds: list[Row]) -> str:
    if not rebuilds:
        return "An edit of a project header rebuilds as many units as before: only system headers were shed."
    headers = [f"{each['path']} ({each['units_before']:,} -> {each['units_after']:,})" for each in rebuilds]
    return f"Fewer units rebuild after an edit of {some(headers)}."
