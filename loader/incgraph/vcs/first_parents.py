"""Lists the commits of a *first-parent line*: a branch's own commits, in which each merge is one step."""

from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import takewhile
from typing import NamedTuple

from incgraph.errors import InputError
from incgraph.vcs.log import parse_date
from incgraph.vcs.ranges import Uncommitted, parse_range
from incgraph.vcs.repository import Repository

# No subject or name holds a line break. The other options overrule settings that would change the output.
_LOG_OPTIONS = "--first-parent --format=%H%n%P%n%ct%n%aN%n%s --encoding=UTF-8 --no-show-signature"


class Commit(NamedTuple):
    """One step of a line."""

    hash: str
    parent: str | None  # None for a root commit, and where a shallow clone is cut off.
    date: datetime  # When it was committed, which is when it reached the line.
    author: str
    subject: str


@dataclass(frozen=True)
class CommitLine:
    """The commits that a user has asked for, oldest first."""

    commits: list[Commit]
    tip: str  # The commit at which the range ends.
    since: datetime | None  # The user's date, as git understood it.
    cut_off_at: str | None  # The commit whose parent a shallow clone lacks. It is not among `commits`.


def select_line(
    repository: Repository, revisions: str | None, since: str | None, usual_length: int
) -> CommitLine:
    """The commits of a range that are no older than `since`.

    A single revision, or HEAD if none is given, stands for the commits that end there. Without `since`, only
    `usual_length` of those are taken.
    """
    base, tip = _base_and_tip(repository, revisions or "HEAD")
    bounds = [f"^{base}"] if base else []
    if not (base or since):
        bounds.append(f"--max-count={usual_length}")
    commits = [*map(_commit, repository.fields("log", *_LOG_OPTIONS.split(), tip, *bounds, "--"))]
    start = parse_date(repository, since) if since else None
    if start:  # Git's own `--since` may leave holes in the line, where dates are out of order.
        commits = list(takewhile(lambda commit: commit.date >= start.astimezone(), commits))
    is_cut_off = commits and commits[-1].parent is None and repository.parents(commits[-1].hash)
    cut_off_at = commits.pop().hash if is_cut_off else None
    return CommitLine(commits[::-1], tip, start, cut_off_at)


def abbreviated(commit: str) -> str:
    """A hash, short enough for a message."""
    return commit[:12]


def whole_line(repository: Repository, tip: str) -> list[str]:
    """The hashes of all commits that lead to `tip`, oldest first."""
    return repository.text("rev-list", "--first-parent", "--reverse", tip, "--").split()


def is_on_a_branch(repository: Repository, commit: str) -> bool:
    """False for a commit that is not here, or that neither HEAD nor any branch or tag leads to any more."""
    if not repository.succeeds("cat-file", "-e", commit):
        return False
    if repository.succeeds("merge-base", "--is-ancestor", commit, "HEAD"):
        return True
    return bool(repository.text("for-each-ref", "--count=1", f"--contains={commit}"))


def _base_and_tip(repository: Repository, revisions: str) -> tuple[str | None, str]:
    span = parse_range(repository, revisions)
    if span.paths or span.head is Uncommitted.INDEX or span.base is Uncommitted.INDEX:
        raise InputError(
            f'"{revisions}" is no range of commits\nGive one like v1.0..main. --only takes paths.'
        )
    base, tip = (None, span.base) if span.head is Uncommitted.WORKTREE else (span.base, span.head)
    return base, repository.text("rev-parse", "--verify", f"{tip}^{{commit}}")


def _commit(logged: str) -> Commit:
    commit, parents, seconds, author, subject = logged.split("\n", 4)
    first_parent = parents.partition(" ")[0] or None
    return Commit(commit, first_parent, datetime.fromtimestamp(int(seconds), UTC), author, subject)
