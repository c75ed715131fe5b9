"""The most shared and the most costly headers."""

from collections import Counter
from enum import StrEnum

from incgraph.errors import InputError
from incgraph.reports.files import FileIndex
from incgraph.reports.report import RANKING_ROWS, Report, Subject, ranked
from incgraph.reports.sizes import need_costs, size_notes

_COUNTS = ("dependents", "sources", "direct")


class Ranking(StrEnum):
    DEPENDENTS = "dependents"
    SOURCES = "sources"
    DIRECT = "direct"
    COST = "cost"
    CHURN = "churn"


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
    if by is Ranking.COST:
        expanded = need_costs(subject)
        rows = subject.select("costs", limit, external=external)
        return subject.report(
            ("path", "cost", *_COUNTS), rows, limit, size_notes(subject), monotone=False, expanded=expanded
        )
    if by is Ranking.DEPENDENTS and not external:
        rows = subject.select("hotspots", limit)
    else:
        rows = subject.select("hotspots-by", limit, by=by.value, external=external)
    return subject.report(("path", *_COUNTS), rows, limit)


def _by_churn(subject: Subject, external: bool, since: str | None, limit: int) -> Report:
    from incgraph.reports.git import Repository

    repository = Repository(subject.snapshot.info.root)
    subject.progress("Reading git's log", 0, None)
    history = repository.commits(since)
    index = FileIndex(subject, map(str, history))
    commits: Counter[str] = Counter()
    for path, times in history.items():
        if file := index.on_disk(path):
            commits[file["path"]] = max(commits[file["path"]], times)
    need_costs(subject)
    rows = subject.select("costs", 0, external=external)
    for row in rows:
        row |= {"commits": commits[row["path"]], "churn": commits[row["path"]] * row["rebuild"]}
    period = f"since {repository.start_of(since):%Y-%m-%d %H:%M}" if since else "in the whole history"
    notes = [f"Churn is commits {period} × the expanded size of the sources that reach the header."]
    if not commits:
        notes.append(f"No commit of {repository.top} in that period changes a file of the graph.")
    columns = ("path", "churn", "commits", *_COUNTS)
    return subject.report(columns, ranked(rows, "churn"), limit, notes + size_notes(subject))
