"""Turns a workbench into the rows, totals and notes of the `speedup` report."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from statistics import median

from incgraph.bitsets import members
from incgraph.optimise.prover import Group, Source
from incgraph.optimise.speedup.cmake.measuring import Runs
from incgraph.optimise.speedup.plan import Kind, Part, Plan, Precompiled, Refusal, Verdict, sources_of
from incgraph.optimise.speedup.workbench import Workbench
from incgraph.prose import counted, some
from incgraph.reports.report import Row

COLUMNS = ("target", "kind", "verdict", "saved_seconds", "sources", "reason")
_LINKS_UNKNOWN = "the code is the same, but the build does not say how it is linked"
_LONGEST_REASON = 400
_MOST_REASONS = 2
_NOTICEABLY_SLOWER = 1.05


def rows(bench: Workbench) -> list[Row]:
    """The plan's parts, the best first, and then what was refused."""
    parts = [_part_row(bench, part) for part in bench.plan.parts]
    parts.sort(key=lambda row: -row["saved_seconds"])
    refused = [_refusal_row(bench, refusal) for refusal in _joined(bench.refusals)]
    return [*parts, *refused]


def _part_row(bench: Workbench, part: Part) -> Row:
    sources = sources_of(part)
    target = bench.build.target(sources[0])
    if isinstance(part, Precompiled):
        subject = _subject(bench, target, Kind.PCH, sources, part.header.includes)
        return subject | _outcome(Verdict.PROVED, saved=_saved_by_header(bench, part))
    subject = _subject(bench, target, Kind.UNITY, sources)
    saved = bench.times.apart(part) - bench.times.of(part)
    if bench.are_links_known(sources):
        return subject | _outcome(Verdict.PROVED, saved=saved)
    return subject | _outcome(Verdict.UNPROVED, _LINKS_UNKNOWN, saved)


def _refusal_row(bench: Workbench, refusal: Refusal) -> Row:
    reason = refusal.reason
    if len(refusal.sources) > 2:
        reason = reason.replace(" in both", " in each")
    if len(reason) > _LONGEST_REASON:
        reason = reason[:_LONGEST_REASON] + "…"
    subject = _subject(bench, refusal.target, refusal.kind, refusal.sources, refusal.headers)
    return subject | _outcome(refusal.verdict, reason)


def _subject(
    bench: Workbench, target: str, kind: Kind, sources: Iterable[Source], includes: Iterable[str] = ()
) -> Row:
    """The fields that say what a row is about."""
    return {
        "target": target,
        "kind": kind.value,
        "sources": [*map(bench.build.name, sources)],
        "headers": [bench.build.project.show(include.strip('"')) for include in includes],
    }


def _outcome(verdict: Verdict, reason: str = "", saved: float = 0.0) -> Row:
    return {"verdict": verdict.value, "reason": reason, "saved_seconds": round(saved, 2)}


def _saved_by_header(bench: Workbench, part: Precompiled) -> float:
    """The targets that share a header pay for it in proportion to what it saves them."""

    def gross(each: Precompiled) -> float:
        return sum(bench.times.of(Group(job.sources)) - bench.times.of(job) for job in each.jobs())

    of_all = sum(gross(each) for each in bench.plan.precompiled if each.owner == part.owner)
    return gross(part) * (1 - bench.times.of_header(part.jobs()[0]) / of_all) if of_all else 0.0


def _joined(refusals: Iterable[Refusal]) -> list[Refusal]:
    """Joins the refusals that differ only in their sources, and then those that differ only in reason."""
    sources_for: defaultdict[Refusal, dict[Source, None]] = defaultdict(dict)
    for refusal in refusals:
        sources_for[refusal._replace(sources=())] |= dict.fromkeys(refusal.sources)
    reasons_for: defaultdict[Refusal, list[str]] = defaultdict(list)
    for refusal, sources in sources_for.items():
        reasons_for[refusal._replace(sources=tuple(sources), reason="")].append(refusal.reason)
    joined = []
    for refusal, reasons in reasons_for.items():
        more = [f"and {len(reasons) - _MOST_REASONS:,} more"] if len(reasons) > _MOST_REASONS else []
        joined.append(refusal._replace(reason="; ".join([*reasons[:_MOST_REASONS], *more])))
    return sorted(joined, key=lambda refusal: (refusal.kind is Kind.PCH, refusal.target))


def totals(bench: Workbench) -> Row:
    """The estimates. They are None if the run ended before it had timed every source."""
    plan, counts = bench.plan, bench.prover.counts
    before = sum(work.seconds for work in bench.times.work(Plan()))
    after = sum(work.seconds for work in bench.times.work(plan))
    is_timed = bench.has_compiled_sources or all(map(bench.times.is_known, bench.build.sources))
    figures = {"seconds_before": round(before, 2), "seconds_after": round(after, 2), **_rebuilds(bench)}
    return {
        **(figures if is_timed else dict.fromkeys(figures)),
        "basis": "estimated",
        "groups": len(plan.groups),
        "precompiled_headers": sum(part.owner == part.target for part in plan.precompiled),
        "jobs_before": len(bench.build.sources),
        "jobs_after": len(plan.jobs(bench.build.sources)),
        "compiles": counts.compiled,
        "reused": counts.reused,
        "compile_seconds": round(counts.seconds, 2),
    }


def _rebuilds(bench: Workbench) -> Row:
    """The totals for the rebuilds after the recent commits. They are None if there is no history."""

    def seconds_by_commit(plan: Plan) -> defaultdict[int, float]:
        seconds: defaultdict[int, float] = defaultdict(float)
        for work in bench.times.work(plan):
            for commit in members(bench.goal.commits_that_edit(work.files)).tolist():
                seconds[commit] += work.seconds
        return seconds

    before, after = seconds_by_commit(Plan()), seconds_by_commit(bench.plan)
    figures = {
        "commits": len(after),
        "rebuild_seconds_before": round(sum(before.values()), 2),
        "rebuild_seconds_after": round(sum(after.values()), 2),
        "slower_commits": sum(after[commit] > _NOTICEABLY_SLOWER * before[commit] for commit in after),
    }
    return figures if bench.goal.commits else dict.fromkeys(figures)


def measured_totals(estimates: Row, plain: Runs, fast: Runs) -> Row:
    """The totals that `--measure` replaces or adds."""
    figures: Row = {"basis": "measured"}
    for when, runs in (("before", plain), ("after", fast)):
        figures |= {
            f"estimated_seconds_{when}": estimates[f"seconds_{when}"],
            f"seconds_{when}": round(median(runs.cpu_seconds), 2),
            f"wall_seconds_{when}": round(median(runs.wall_seconds), 2),
            f"runs_{when}": [
                {"seconds": round(cpu, 2), "wall_seconds": round(wall, 2)}
                for cpu, wall in zip(runs.cpu_seconds, runs.wall_seconds, strict=True)
            ],
            f"tests_passed_{when}": len(runs.passed_tests),
        }
    return figures | {"tests_lost": sorted(plain.passed_tests - fast.passed_tests)}


def notes(bench: Workbench, figures: Row) -> Iterator[str]:
    """What the plan is, and what it gains. `figures` are the report's totals."""
    if figures["seconds_before"] is None:
        return
    if bench.unprovable:
        names = some([*map(bench.build.name, bench.unprovable)])
        yield f"The code of {names} cannot be compared. If generated files are missing, build once."
    if not bench.plan.parts:
        yield f"The plan is empty. A clean build takes an estimated {figures['seconds_before']:,.1f} s."
        return
    groups = counted(figures["groups"], "unity group")
    headers = counted(figures["precompiled_headers"], "precompiled header")
    jobs = counted(figures["jobs_after"], "job")
    yield f"{groups} and {headers}: {jobs} in place of {figures['jobs_before']:,}."
    if figures["basis"] == "measured":
        yield from _measured_notes(figures)
    else:
        change = _change(figures["seconds_before"], figures["seconds_after"])
        yield f"A clean build, estimated: {change} of CPU, without links. --measure times it."
    yield _rebuild_note(bench, figures)


def _measured_notes(figures: Row) -> Iterator[str]:
    for what, key in (("CPU", "seconds"), ("wall time", "wall_seconds")):
        before = [run[key] for run in figures["runs_before"]]
        after = [run[key] for run in figures["runs_after"]]
        spreads = f"{_spread(before)} and {_spread(after)}"
        change = _change(figures[f"{key}_before"], figures[f"{key}_after"])
        yield f"A clean build, measured: {change} of {what}. The {len(before)} runs of each took {spreads}."
    if passed := figures["tests_passed_before"]:
        kept = passed - len(figures["tests_lost"])
        yield f"Tests that pass with the plan: {kept:,} of the {passed:,} that pass without."
    else:
        yield "CTest has no test that passes in the plain build."


def _rebuild_note(bench: Workbench, figures: Row) -> str:
    if figures["commits"] is None:
        return "With no git history, the rebuilds after edits are not known."
    if not figures["commits"]:
        return f"None of the last {counted(bench.goal.commits, 'commit')} edits a file of this build."
    change = _change(figures["rebuild_seconds_before"], figures["rebuild_seconds_after"])
    advice = " --for edits weighs that." if figures["slower_commits"] and not bench.goal.for_edits else ""
    return (
        f"Rebuilds after {counted(figures['commits'], 'recent commit')}, estimated: {change} in all; "
        f"{figures['slower_commits']:,} would get slower.{advice}"
    )


def _spread(seconds: list[float]) -> str:
    return f"{min(seconds):,.1f} to {max(seconds):,.1f} s"


def _change(before: float, after: float) -> str:
    return f"{before:,.1f} s -> {after:,.1f} s ({after / before if before else 1:.2f})"
