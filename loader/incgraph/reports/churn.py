"""How many commits have changed each file of the graph, for the reports that weigh a header by its churn."""

from collections import Counter
from dataclasses import dataclass

from incgraph.reports.files import FileIndex
from incgraph.reports.report import ReportContext
from incgraph.vcs.log import count_commits, parse_date
from incgraph.workspace.graph_repository import choose_checkout


@dataclass(frozen=True)
class Churn:
    """The commits of a period, and what a report must say of them."""

    commits: Counter[str]  # By the file's path in the graph.
    period: str  # Completes "commits …", as in "since 2024-01-31 12:00".
    notes: list[str]
    warnings: list[str]  # Why the counts are too low.


def commits_by_file(context: ReportContext, since: str | None) -> Churn:
    """Counts the commits since a date that git understands, or all of them. Renames are followed."""
    checkout, notes = choose_checkout(context.snapshot.info.root)
    repository = checkout.repository
    context.progress("Reading git's log", 0, None)
    counts = count_commits(checkout, since)
    index = FileIndex(context, map(str, counts.by_path))
    commits: Counter[str] = Counter()
    for path, count in counts.by_path.items():
        # Through links, several paths can lead to one file of the graph.
        if file := index.on_disk(path):
            commits[file["path"]] = max(commits[file["path"]], count)
    if since:
        # Git refuses no date, so the user is shown how it was understood.
        period = f"since {parse_date(repository, since):%Y-%m-%d %H:%M}"
    elif counts.warnings:
        period = "in the part of the history that is here"
    else:
        period = "in the whole history"
    if not commits:
        notes.append(f"No commit of {repository.top} in that period changes a file of the graph.")
    return Churn(commits, period, notes, counts.warnings)
