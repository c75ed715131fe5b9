"""How often each file of the graph has changed."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from incgraph.reports.files import FileIndex
from incgraph.reports.report import ReportContext
from incgraph.vcs.repository import SUBMODULE, Checkout, Repository

_LOG = "--format=%H --name-status -M --topo-order --root --no-relative --no-show-signature"


@dataclass(frozen=True)
class History:
    commits: Counter[str]  # By path in the graph.
    period: str  # Completes "commits …".
    notes: list[str]
    warnings: list[str]  # Why the counts are too low.


def commits_by_file(context: ReportContext, since: str | None) -> History:
    """A file's commits count under today's name, and a submodule's files have the submodule's commits."""
    checkout, warnings = Checkout.of(context.snapshot.info.root), list[str]()
    context.progress("Reading git's log", 0, None)
    by_path = _commits(checkout, since, warnings)
    index = FileIndex(context, map(str, by_path))
    commits: Counter[str] = Counter()
    for path, times in by_path.items():
        if file := index.on_disk(path):
            commits[file["path"]] = max(commits[file["path"]], times)
    repository, notes = checkout.repository, [*checkout.notes]
    if since:
        # Git refuses no date, and takes what it cannot read as now.
        start = int(repository.text("rev-parse", f"--since={since}").partition("=")[2])
        period = f"since {datetime.fromtimestamp(start):%Y-%m-%d %H:%M}"
    else:
        period = "in the part of the history that is here" if warnings else "in the whole history"
    if not commits:
        notes.append(f"No commit of {repository.top} in that period changes a file of the graph.")
    return History(commits, period, notes, warnings)


def _commits(checkout: Checkout, since: str | None, warnings: list[str]) -> Counter[Path]:
    repository = checkout.repository
    cut = _cut_off(repository)
    fields = iter(repository.fields("log", *_LOG.split(), *[f"--since={since}"] * bool(since)))
    counts: Counter[str] = Counter()
    today: dict[str, str] = {}  # By an earlier name.
    renames: dict[str, str] = {}
    commit = ""
    for status in map(str.strip, fields):
        if len(status) >= 40:  # A commit's renames hold from its parents on, since two names may be swapped.
            commit = status
            today |= renames
            renames = {}
            if commit in cut:
                warnings.append(_shallow(repository))
            continue
        names = [next(fields) for _ in range(2 if status[0] in "RC" else 1)]
        name = today.get(names[-1], names[-1])
        if status[0] == "R":
            renames[names[0]] = name
        # Where a shallow clone is cut off, a commit seems to add every file.
        counts[name] += commit not in cut
    warnings[:] = dict.fromkeys(warnings)
    found = Counter({checkout.home / name: times for name, times in counts.items() if times})
    for entry in repository.fields("ls-files", "--stage"):
        if entry.startswith(SUBMODULE):
            name = entry.partition("\t")[2]
            if inner := checkout.inside(name, "HEAD"):
                found |= _commits(inner, since, warnings)
            elif (checkout.home / name).is_dir() and any((checkout.home / name).iterdir()):
                warnings.append(
                    f"The history of the submodule {name} is not here, so its files have no commits."
                )
    return found


def _cut_off(repository: Repository) -> set[str]:
    """The commits whose parents a shallow clone lacks."""
    listing = repository.top / repository.text("rev-parse", "--git-path", "shallow")
    return set(listing.read_text("ascii").split()) if listing.exists() else set()


def _shallow(repository: Repository) -> str:
    return (
        f"{repository.top} is a shallow clone, so older commits are not counted. "
        "`git fetch --unshallow` gets them."
    )
