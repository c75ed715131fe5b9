"""Brings the stored commits up to date with a line, and measures only those that are missing.

A stored figure rests on the flags, generated files and system headers of the day on which it was measured. So
after a reload, the newest stored commit is measured again. If the sizes then no longer add up from commit to
commit, something of that has changed, and the other stored commits are measured again too.
"""

import time
from typing import NamedTuple

from incgraph.changes.history.measuring import Measurer
from incgraph.facts import storable
from incgraph.reports.report import ReportContext, Row
from incgraph.store import schema
from incgraph.store.history import StoredCommits
from incgraph.vcs.first_parents import Commit, Line, is_on_a_branch, whole_line
from incgraph.vcs.repository import Checkout

# So much work is lost at most if the process is killed.
_SECONDS_BETWEEN_WRITES = 2.0
_HEADER_KEYS = ("cost", "cost_growth", "dependents", "sources")


class Updated(NamedTuple):
    """The result of bringing a line up to date."""

    commits: list[Row]  # The line's, oldest first.
    added: int  # How many of them were not stored yet.
    removed: int  # The stored commits that belonged to another line.
    outdated: bool  # The stored figures no longer held.


class Updater:
    """One run of `history`."""

    def __init__(self, context: ReportContext, checkout: Checkout, line: Line, header: str | None) -> None:
        """With a `header`, every commit is measured, since the figures of single files are not stored."""
        self._context = context
        self._checkout = checkout
        self._line = line
        self._header = header
        self._store = StoredCommits(context.snapshot)
        self._commits = {commit["hash"]: commit for commit in self._store.read()}
        self._positions = {each: at for at, each in enumerate(whole_line(checkout.repository, line.tip))}

    def run(self) -> Updated:
        foreign = self._of_other_lines()
        self._forget(foreign)
        line = self._line.commits
        added = sum(commit.hash not in self._commits for commit in line)
        due = self._due()
        if not (due or foreign):
            return Updated(self._rows(), added, removed=0, outdated=False)
        schema.create_indexes(self._context.snapshot.connection)
        sizes_before = {each: commit["bytes"] for each, commit in self._commits.items()}
        self._measure(due)
        outdated = self._is_outdated(sizes_before)
        if outdated:
            self._forget(self._commits.keys() - {commit.hash for commit in due})
            self._measure([commit for commit in line if commit.hash not in self._commits])
        self._store.confirm([commit.hash for commit in line])
        self._store.follow_renames()
        return Updated(self._rows(), added, len(foreign), outdated)

    def _rows(self) -> list[Row]:
        return [self._commits[commit.hash] for commit in self._line.commits]

    def _of_other_lines(self) -> set[str]:
        """The stored commits of another branch, or of one that has been rewritten."""
        repository = self._checkout.repository
        others = self._commits.keys() - self._positions.keys()
        newest = next(reversed(self._commits), "")
        if newest in others and is_on_a_branch(repository, newest):
            longer_line = whole_line(repository, newest)
            if self._line.tip in longer_line:  # The range merely ends before the stored commits do.
                others -= set(longer_line)
        if others and repository.is_shallow():  # What it lacks may lie behind its boundary.
            others = {commit for commit in others if repository.succeeds("cat-file", "-e", commit)}
        return others

    def _due(self) -> list[Commit]:
        """The commits of the line that have to be measured."""
        info = self._context.snapshot.info
        usable = {
            each
            for each, commit in self._commits.items()
            if not self._header and ("seconds" in commit or not info.timed)
        }
        stored = [commit.hash for commit in self._line.commits if commit.hash in usable]
        if unconfirmed := [
            each for each in stored if self._commits[each]["incgraph_load"] != info.incgraph_load
        ]:
            usable.remove(unconfirmed[-1])
        return [commit for commit in self._line.commits if commit.hash not in usable]

    def _is_outdated(self, sizes_before: dict[str, int]) -> bool:
        """Whether a commit has come out at another size than before, or than its child started from."""
        sizes = {each: commit["bytes"] for each, commit in self._commits.items()}
        if any(sizes[each] != size for each, size in sizes_before.items()):
            return True
        with_parent = (commit for commit in self._commits.values() if commit.get("parent") in sizes)
        return any(commit["bytes"] - commit["growth"] != sizes[commit["parent"]] for commit in with_parent)

    def _forget(self, hashes: set[str]) -> None:
        self._store.delete(hashes)
        self._commits = {each: commit for each, commit in self._commits.items() if each not in hashes}

    def _measure(self, commits: list[Commit]) -> None:
        """Stores each commit soon after it is measured, and whatever it has if it is interrupted."""
        if not commits:
            return
        progress = self._context.progress
        progress("Reading commits", 0, len(commits))
        unwritten: list[Row] = []
        written_at = time.monotonic()
        with Measurer(self._context, self._checkout, self._line, self._header) as measurer:
            try:
                measured = zip(commits, measurer.measure(commits), strict=True)
                for done, (commit, figures) in enumerate(measured, start=1):
                    row = self._commits[commit.hash] = self._described(commit) | figures
                    unwritten.append({key: value for key, value in row.items() if key not in _HEADER_KEYS})
                    if time.monotonic() - written_at > _SECONDS_BETWEEN_WRITES:
                        self._store.add(unwritten)
                        unwritten, written_at = [], time.monotonic()
                    progress("Reading commits", done, len(commits))
            finally:
                self._store.add(unwritten)

    def _described(self, commit: Commit) -> Row:
        return {
            "hash": commit.hash,
            "parent": commit.parent,
            "position": self._positions[commit.hash],
            "date": f"{commit.date:%Y-%m-%dT%H:%M:%SZ}",
            "author": storable(commit.author),
            "subject": storable(commit.subject),
        }
