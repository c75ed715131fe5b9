"""The most shared and the most costly headers."""

from enum import StrEnum

from incgraph.errors import InputError
from incgraph.reports.report import RANKING_ROWS, Report, Subject, ranked, warned
from incgraph.reports.seconds import need_times, time_notes, time_totals, with_times
from incgraph.reports.sizes import need_costs, size_notes

_COUNTS = ("dependents", "sources", "direct")


class Ranking(StrEnum):
    DEPENDENTS = "dependents"
    SOURCES = "sources"
    DIRECT = "direct"
    COST = "cost"
    CHURN = "churn"
    SECONDS = "seconds"


def hotspots(
    subject: Subject,
    /,
    *,
    by: Ranking | str = Ranking.DEPENDENTS,
    external: bool = False,
    since: str | None = None,
    limit: int = RANKING_ROWS,
) -> Report:
    """Headers, ranked. `since` is a date for git, and bounds the commits that `churn` counts."""
    by = Ranking(by)
    if since is not None and by is not Ranking.CHURN:
        raise InputError("--since goes with --by churn")
    if by is Ranking.CHURN:
        return _by_churn(subject, external, since, limit)
    if by is Ranking.SECONDS:
        need_times(subject)
    if by in (Ranking.COST, Ranking.SECONDS):
        totals = {"expanded": need_costs(subject), **time_totals(subject)}
        rows = subject.select("costs" if by is Ranking.COST else "seconds", limit, external=external)
        times = with_times(subject, rows, "seconds")
        columns = ("path", *(("cost", *times) if by is Ranking.COST else (*times, "cost")), *_COUNTS)
        return subject.report(columns, rows, limit, size_notes(subject), monotone=False, sizes=True, **totals)
    if subject.snapshot.info.timed:
        need_costs(subject)
    if by is Ranking.DEPENDENTS and not external:
        rows = subject.select("hotspots", limit)
    else:
        rows = subject.select("hotspots-by", limit, by=by.value, external=external)
    times = with_times(subject, rows, "seconds")
    return subject.report(("path", *_COUNTS, *times), rows, limit, time_notes(subject), sizes=bool(times))


def _by_churn(subject: Subject, external: bool, since: str | None, limit: int) -> Report:
    from incgraph.reports.git.history import commits_by_file

    history = commits_by_file(subject, since)
    need_costs(subject)
    rows = subject.select("costs", 0, external=external)
    for row in rows:
        commits = history.commits[row["path"]]
        row |= {"commits": commits, "churn": commits * row["rebuild"]}
    notes = [
        f"Churn is commits {history.period} × the expanded size of the sources that reach the header.",
        *history.notes,
        *size_notes(subject),
    ]
    columns = ("path", "churn", "commits", *_COUNTS, *with_times(subject, rows, "seconds"))
    return warned(subject.report(columns, ranked(rows, "churn"), limit, notes, sizes=True), *history.warnings)
