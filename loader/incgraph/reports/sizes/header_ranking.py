"""The most shared and the most costly headers."""

from enum import StrEnum

from incgraph.errors import InputError
from incgraph.reports.report import RANKING_ROWS, Report, ReportContext, ranked, warned
from incgraph.reports.sizes.removals import need_costs, size_notes
from incgraph.reports.sizes.times import need_times, time_notes, time_totals, with_times

_COUNTS = ("dependents", "sources", "direct")


class HotspotOrder(StrEnum):
    DEPENDENTS = "dependents"
    SOURCES = "sources"
    DIRECT = "direct"
    COST = "cost"
    CHURN = "churn"
    SECONDS = "seconds"


def hotspots(
    context: ReportContext,
    /,
    *,
    by: HotspotOrder | str = HotspotOrder.DEPENDENTS,
    external: bool = False,
    since: str | None = None,
    limit: int = RANKING_ROWS,
) -> Report:
    """Headers, ranked. `since` is a date for git, and bounds the commits that `churn` counts."""
    by = HotspotOrder(by)
    if since is not None and by is not HotspotOrder.CHURN:
        raise InputError("--since goes with --by churn")
    if by is HotspotOrder.CHURN:
        return _by_churn(context, external, since, limit)
    if by is HotspotOrder.SECONDS:
        need_times(context)
    if by in (HotspotOrder.COST, HotspotOrder.SECONDS):
        totals = {"expanded": need_costs(context), **time_totals(context)}
        rows = context.select("costs" if by is HotspotOrder.COST else "seconds", limit, external=external)
        times = with_times(context, rows, "seconds")
        columns = ("path", *(("cost", *times) if by is HotspotOrder.COST else (*times, "cost")), *_COUNTS)
        return context.report(columns, rows, limit, size_notes(context), monotone=False, sizes=True, **totals)
    if context.snapshot.info.timed:
        need_costs(context)
    if by is HotspotOrder.DEPENDENTS and not external:
        rows = context.select("hotspots", limit)
    else:
        rows = context.select("hotspots-by", limit, by=by.value, external=external)
    times = with_times(context, rows, "seconds")
    return context.report(("path", *_COUNTS, *times), rows, limit, time_notes(context), sizes=bool(times))


def _by_churn(context: ReportContext, external: bool, since: str | None, limit: int) -> Report:
    from incgraph.reports.churn import commits_by_file

    history = commits_by_file(context, since)
    need_costs(context)
    rows = context.select("costs", 0, external=external)
    for row in rows:
        commits = history.commits[row["path"]]
        row |= {"commits": commits, "churn": commits * row["rebuild"]}
    notes = [
        f"Churn is commits {history.period} × the expanded size of the sources that reach the header.",
        *history.notes,
        *size_notes(context),
    ]
    columns = ("path", "churn", "commits", *_COUNTS, *with_times(context, rows, "seconds"))
    return warned(context.report(columns, ranked(rows, "churn"), limit, notes, sizes=True), *history.warnings)
