"""How many commits have changed each file of the graph, for the reports that weigh a header by its churn.

A generated file is in no commit. It changes with the files that it is made from, and so gets their commits.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

from incgraph.closure import closure
from incgraph.reports.files import FileIndex
from incgraph.reports.report import ReportContext
from incgraph.vcs.log import FileCommit, file_histories, parse_date, recent_commit_dates
from incgraph.workspace.graph_repository import choose_checkout


@dataclass(frozen=True)
class Churn:
    """The commits of a period, and what a report must say of them."""

    commits: Counter[str]  # By the file's path in the graph.
    changed_by: dict[str, set[str]]  # The hashes of those commits, without the one that adds the file.
    period: str  # Completes "commits …", as in "since 2024-01-31 12:00".
    notes: list[str]
    warnings: list[str]  # Why the counts are too low.


def commits_by_file(context: ReportContext, since: str | None) -> Churn:
    """Counts the commits since a date that git understands, or all of them. Renames are followed."""
    checkout, notes = choose_checkout(context.snapshot.info.root)
    repository = checkout.repository
    context.progress("Reading git's log", 0, None)
    histories = file_histories(checkout, since)
    index = FileIndex(context, map(str, histories.by_path))
    of_file: defaultdict[str, set[FileCommit]] = defaultdict(set)
    for path, history in histories.by_path.items():
        # Through links, several paths can lead to one file of the graph.
        if file := index.on_disk(path):
            of_file[file["path"]].update(history)
    root = index.root or checkout.home
    for generated, origins in _generated_files(context):
        its_commits = {commit for path in origins for commit in histories.by_path.get(root / path, ())}
        for name in generated:
            of_file[name] |= its_commits
    commits: Counter[str] = Counter()
    changed_by = {}
    for name, its_commits in of_file.items():
        commits[name] = len({commit.hash for commit in its_commits})
        changed_by[name] = {commit.hash for commit in its_commits if not commit.adds_it}
    if since:
        # Git refuses no date, so the user is shown how it was understood.
        period = f"since {parse_date(repository, since):%Y-%m-%d %H:%M}"
    elif histories.warnings:
        period = "in the part of the history that is here"
    else:
        period = "in the whole history"
    if not commits.total():
        notes.append(f"No commit of {repository.top} in that period changes a file of the graph.")
    return Churn(commits, changed_by, period, notes, histories.warnings)


def recent_churn(context: ReportContext, limit: int) -> tuple[Churn, int]:
    """The churn of the last `limit` commits that are not merges, and how many of them there are."""
    repository = choose_checkout(context.snapshot.info.root).checkout.repository
    dates = recent_commit_dates(repository, limit)
    return commits_by_file(context, dates[-1] if len(dates) == limit else None), len(dates)


def _generated_files(context: ReportContext) -> Iterator[tuple[list[str], set[str]]]:
    """Groups of generated files, each with the paths of all that they are made from.

    A generator's own code may be generated too, and then what that is made from counts as well.
    """
    groups = context.snapshot.ask("generators")
    made_from: defaultdict[str, list[list[str]]] = defaultdict(list)
    for group in groups:
        for path in group["generated"]:
            made_from[path].append(group["made_from"])
    for group in groups:
        origins = closure(group["made_from"], lambda path: chain.from_iterable(made_from.get(path, ())))
        yield group["generated"], origins
