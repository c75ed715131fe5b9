"""Brings the stored commits up to date with a line, and measures only those that are missing.

A stored figure rests on the flags, generated files and system headers of the day on which it was measured. So
after a reload, a commit is measured again if the flags were others then, or if it had a gap. The rest shows
only in the sizes: the newest commit is measured again, and if it comes out at another size, so are all of the
range.
"""

import hashlib
import time
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from incgraph.build.compiler import without_outputs
from incgraph.build.units import with_source
from incgraph.changes.history.header import HEADER_KEYS
from incgraph.changes.history.measuring import Measurer
from incgraph.changes.reading import open_code
from incgraph.facts import storable
from incgraph.files.project import suffix
from incgraph.readers.builds import OpenBuild
from incgraph.reports.report import ReportContext, Row
from incgraph.store import schema
from incgraph.store.history import StoredCommits
from incgraph.vcs.first_parents import Commit, CommitLine, is_on_a_branch, whole_line
from incgraph.vcs.repository import Checkout

# So much work is lost at most if the process is killed.
_SECONDS_BETWEEN_WRITES = 2.0


class Updated(NamedTuple):
    """The result of bringing a line up to date."""

    commits: list[Row]  # The line's, oldest first.
    added: int  # How many of them were not stored yet.
    removed: int  # The stored commits that belonged to another line.
    outdated: bool  # The stored figures no longer held.


class Updater:
    """One run of `history`."""

    def __init__(
        self, context: ReportContext, checkout: Checkout, line: CommitLine, header: str | None
    ) -> None:
        """With a `header`, every commit is measured, since the figures of single files are not stored."""
        self._context = context
        self._checkout = checkout
        self._line = line
        self._header = header
        self._store = StoredCommits(context.snapshot)
        self._commits = {commit["hash"]: commit for commit in self._store.read()}
        self._positions = self._line_positions()

    def run(self) -> Updated:
        line = self._line.commits
        added = sum(commit.hash not in self._commits for commit in line)
        foreign = self._of_other_lines() if line else set()
        due = self._due()
        sizes_before = {each: commit["bytes"] for each, commit in self._commits.items()}
        if not (due or foreign):
            return Updated(self._rows(), added, removed=0, outdated=False)
        schema.create_indexes(self._context.snapshot.connection)
        self._store.delete(foreign)
        self._measure(due)
        outdated = self._is_outdated(sizes_before)
        if outdated:
            measured = set(due)
            self._measure([commit for commit in line if commit not in measured])
        self._store.confirm([commit.hash for commit in line])
        self._store.follow_renames()
        return Updated(self._rows(), added, len(foreign), outdated)

    @cached_property
    def _build(self) -> OpenBuild:
        return open_code(self._context, "history")

    @cached_property
    def _flags_digest(self) -> str:
        """It changes with the build's sets of flags, but not with a new source that has one of those."""
        options = self._build.options
        commands = {
            (
                unit.arguments[0],
                *without_outputs(with_source(unit, suffix(unit.source)).arguments[1:], unit.msvc),
            )
            for unit in self._build.units
        }
        settings = (schema.COUNTING, options.exact, options.system, options.exclude, options.include_dirs)
        return hashlib.sha256(ascii((settings, sorted(commands))).encode()).hexdigest()[:16]

    def _line_positions(self) -> dict[str, int]:
        """Numbers the commits up to the tip as the stored ones are, which a shallow clone may lack."""
        hashes = whole_line(self._checkout.repository, self._line.tip)
        stored = {each: commit["position"] for each, commit in self._commits.items()}
        offsets = (stored[each] - index for index, each in enumerate(hashes) if each in stored)
        start = next(offsets, max(stored.values(), default=-1) + 1)
        return {each: position for position, each in enumerate(hashes, start)}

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
        if self._header:
            return self._line.commits
        load = self._context.snapshot.info.incgraph_load
        stored = [self._commits[commit.hash] for commit in self._line.commits if commit.hash in self._commits]
        unconfirmed = [commit for commit in stored if commit["incgraph_load"] != load]
        doubtful = [*filter(self._may_be_outdated, unconfirmed), *unconfirmed[-1:]]
        usable = self._commits.keys() - {commit["hash"] for commit in doubtful}
        return [commit for commit in self._line.commits if commit.hash not in usable]

    def _may_be_outdated(self, commit: Row) -> bool:
        lacks_times = self._context.snapshot.info.timed > 0 and "seconds" not in commit
        return lacks_times or "gap" in commit or commit["flags"] != self._flags_digest

    def _is_outdated(self, sizes_before: dict[str, int]) -> bool:
        """Whether a commit has come out at another size than before, or than its child started from."""
        rows = self._rows()
        if any(row["bytes"] != sizes_before.get(row["hash"], row["bytes"]) for row in rows):
            return True
        return any(child["bytes"] - child["growth"] != parent["bytes"] for parent, child in pairwise(rows))

    def _measure(self, commits: list[Commit]) -> None:
        """Stores each commit soon after it is measured, and whatever it has if it is interrupted."""
        if not commits:
            return
        progress = self._context.progress
        progress("Reading commits", 0, len(commits))
        unwritten: list[Row] = []
        written_at = time.monotonic()
        with Measurer(self._context, self._build, self._checkout, self._line, self._header) as measurer:
            try:
                measured = zip(commits, measurer.measure(commits), strict=True)
                for done, (commit, figures) in enumerate(measured, start=1):
                    row = self._commits[commit.hash] = self._described(commit) | figures
                    unwritten.append({key: value for key, value in row.items() if key not in HEADER_KEYS})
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
            "flags": self._flags_digest,
            "position": self._positions[commit.hash],
            "date": f"{commit.date:%Y-%m-%dT%H:%M:%SZ}",
            "author": storable(commit.author),
            "subject": storable(commit.subject),
        }
