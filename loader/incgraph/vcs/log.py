"""Reads git's log, to find the commits that have changed each file, and those that have renamed it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from incgraph.errors import InputError
from incgraph.vcs.diff import take_names
from incgraph.vcs.ranges import Uncommitted
from incgraph.vcs.repository import SUBMODULE_MODE, Checkout, Repository
from incgraph.vcs.trees import tracked_entries

# `--topo-order` puts every commit before its parents, which following renames needs. The options after it
# overrule settings that would change the output.
_LOG_OPTIONS = "--format=%H --name-status -M --topo-order --root --no-relative --no-show-signature"
# A field of this length or more is a commit's hash, and a shorter one is a status such as `M` or `R100`.
_HASH_LENGTH = 40


class FileCommit(NamedTuple):
    """A commit that touches a file."""

    hash: str
    adds_it: bool


@dataclass
class FileHistories:
    """The commits of each file, by its present path in the checkout's `home`."""

    by_path: dict[Path, list[FileCommit]] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)  # A sentence for each part of the history not here.


class _LoggedChange(NamedTuple):
    status: str  # Git's letter.
    old_name: str
    new_name: str


def file_histories(checkout: Checkout, since: str | None) -> FileHistories:
    """The commits since a date, or all. A submodule's files get the submodule's own commits."""
    histories = FileHistories()
    _add_repository(checkout, since, histories)
    for name, mode, _ in tracked_entries(checkout.repository, Uncommitted.INDEX):
        if mode != SUBMODULE_MODE:
            continue
        folder = checkout.home / name
        if submodule := checkout.submodule(name, "HEAD"):
            inner = file_histories(submodule, since)
            histories.by_path |= inner.by_path
            histories.warnings += inner.warnings
        elif folder.is_dir() and any(folder.iterdir()):
            histories.warnings.append(
                f"The history of the submodule {name} is not here, so its files have no commits."
            )
    histories.warnings = list(dict.fromkeys(histories.warnings))
    return histories


def parse_date(repository: Repository, text: str) -> datetime:
    """The moment that git understands by `--since=text`. It takes what it cannot read as now."""
    option = repository.text("rev-parse", f"--since={text}")  # Git answers `--max-age=SECONDS`.
    return datetime.fromtimestamp(int(option.partition("=")[2]))


def recent_commit_dates(repository: Repository, limit: int) -> list[str]:
    """The ISO dates of the last `limit` commits that are not merges, newest first."""
    return repository.text("log", "--no-merges", "--no-show-signature", f"-{limit}", "--format=%cI").split()


def renames_since(repository: Repository, base: str | None, tip: str) -> dict[str, dict[str, str]]:
    """By commit, the new name of each file that it renames. Only the first-parent line of `tip` is read."""
    selection = ("--first-parent", "-m", "--diff-filter=R", tip, *([f"^{base}"] if base else []), "--")
    try:
        commits = list(_log(repository, *selection))
    except InputError:  # Telling that a file was both renamed and edited takes blobs, which may be missing.
        commits = list(_log(repository, "-M100%", *selection))
    return {commit: {each.old_name: each.new_name for each in changes} for commit, changes in commits}


def _add_repository(checkout: Checkout, since: str | None, histories: FileHistories) -> None:
    """Walks from the newest commit back, and follows renames so that each counts for today's name."""
    repository = checkout.repository
    boundary = _shallow_boundary(repository)
    reached_boundary = False
    by_name: defaultdict[str, list[FileCommit]] = defaultdict(list)
    todays_name: dict[str, str] = {}  # By a name that the file had at the commit being read.
    period = [f"--since={since}"] if since else []
    for commit, changes in _log(repository, *period):
        renames: dict[str, str] = {}
        for change in changes:
            name = todays_name.get(change.new_name, change.new_name)
            if change.status == "R":
                renames[change.old_name] = name
            # A commit at which a shallow clone is cut off seems to add every file.
            if commit not in boundary:
                by_name[name].append(FileCommit(commit, adds_it=change.status == "A"))
        # Not until the commit is done, since it may swap two names.
        todays_name |= renames
        reached_boundary |= commit in boundary
    histories.by_path.update({checkout.home / name: commits for name, commits in by_name.items()})
    if reached_boundary:
        histories.warnings.append(
            f"{repository.top} is a shallow clone, so older commits are not counted. "
            "`git fetch --unshallow` gets them."
        )


def _log(repository: Repository, *arguments: str) -> Iterator[tuple[str, list[_LoggedChange]]]:
    """The hash of each commit that the `arguments` select, with the files that it changes."""
    fields = iter(repository.fields("log", *_LOG_OPTIONS.split(), *arguments))
    commit: str | None = None
    changes: list[_LoggedChange] = []
    for word in map(str.strip, fields):
        if len(word) < _HASH_LENGTH:
            changes.append(_LoggedChange(word[0], *take_names(word, fields)))
            continue
        if commit:
            yield commit, changes
        commit, changes = word, []
    if commit:
        yield commit, changes


def _shallow_boundary(repository: Repository) -> set[str]:
    """The commits whose parents a shallow clone lacks."""
    listing = repository.top / repository.text("rev-parse", "--git-path", "shallow")
    return set(listing.read_text("ascii").split()) if listing.exists() else set()
