"""The `hotspots` report: the headers that most files include, or that cost the build most."""

from enum import StrEnum

from incgraph.errors import InputError
from incgraph.reports.report import RANKING_ROWS, Report, ReportContext, ranked, warned
from incgraph.reports.sizes.figures import need_costs, size_notes
from incgraph.reports.sizes.times import need_times, time_notes, time_totals, with_times

_COUNTS = ("dependents", "sources", "direct")


class HotspotOrder(StrEnum):
    """What headers are ranked by."""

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
    if by in (HotspotOrder.COST, HotspotOrder.SECONDS):
        return _by_cost(context, by is HotspotOrder.SECONDS, external, limit)
    return _by_count(context, by, external, limit)


def _by_count(context: ReportContext, by: HotspotOrder, external: bool, limit: int) -> Report:
    if context.snapshot.info.timed:  # The rows then show seconds too, which are stored with the costs.
        need_costs(context)
    if by is HotspotOrder.DEPENDENTS and not external:  # An index holds this order.
        rows = context.select("hotspots", limit)
    else:
        rows = context.select("hotspots-by", limit, by=by.value, external=external)
    time_columns = with_times(context, rows, "seconds")
    columns = ("path", *_COUNTS, *time_columns)
    return context.report(columns, rows, limit, time_notes(context), sizes=bool(time_columns))


def _by_cost(context: ReportContext, in_seconds: bool, external: bool, limit: int) -> Report:
    if in_seconds:
        need_times(context)
    totals = {"expanded": need_costs(context), **time_totals(context)}
    rows = context.select("seconds" if in_seconds else "costs", limit, external=external)
    time_columns = with_times(context, rows, "seconds")
    figures = (*time_columns, "cost") if in_seconds else ("cost", *time_columns)
    columns = ("path", *figures, *_COUNTS)
    notes = [*size_notes(context), *time_notes(context)]
    return context.report(columns, rows, limit, notes, monotone=False, sizes=True, **totals)


def _by_churn(context: ReportContext, external: bool, since: str | None, limit: int) -> Report:
    """Ranks by how many bytes the changes to each header have made the build read again."""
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
        *time_notes(context),
    ]
    columns = ("path", "churn", "commits", *_COUNTS, *with_times(context, rows, "seconds"))
    return warned(context.report(columns, ranked(rows, "churn"), limit, notes, sizes=True), *history.warnings)
