"""A RANGE, as `git diff` takes it, turned into two versions. None of its words reaches git as an option."""

import re
from enum import StrEnum
from typing import NamedTuple

from incgraph.errors import InputError
from incgraph.vcs.repository import Repository

# `main@{2 days ago}` and `:/fix the log` hold spaces.
_WORD = re.compile(r":/.*|(?:\{[^}]*\}|\S)+")
_STAGED = ("--cached", "--staged")
_MERGE_BASE = "--merge-base"
_DEEPEN = "Run `git fetch --unshallow`; in GitHub Actions, give actions/checkout `fetch-depth: 0`."


class Uncommitted(StrEnum):
    INDEX = "the index"
    WORKTREE = "the working tree"


class Range(NamedTuple):
    """A version is an object's id, or is `Uncommitted`."""

    base: str
    head: str
    paths: tuple[str, ...] = ()

    @property
    def arguments(self) -> list[str]:
        """For `git diff`."""
        committed = [version for version in (self.base, self.head) if not isinstance(version, Uncommitted)]
        return [*["--cached"] * (self.head is Uncommitted.INDEX), *committed, "--", *self.paths]


def parse(repository: Repository, text: str) -> Range:
    words: list[str] = _WORD.findall(text)
    if not words:
        raise InputError("the git range is empty\nGive one, for example: origin/main...HEAD")
    at = words.index("--") if "--" in words else len(words)
    options = [word for word in words[:at] if word.startswith("-")]
    names = [word for word in words[:at] if not word.startswith("-")]
    if refused := [option for option in options if option not in (*_STAGED, _MERGE_BASE)]:
        raise InputError(
            f"{refused[0]} is no part of a git range\n"
            "Of git's options it takes --cached, --staged and --merge-base."
        )
    try:
        base, head = _versions(repository, names, bool({*options} & {*_STAGED}), _MERGE_BASE in options)
    except InputError as error:
        if repository.shallow:
            raise InputError(
                f"{error}\nThis clone is shallow, so it lacks older commits. {_DEEPEN}"
            ) from error
        raise
    return Range(base, head, tuple(words[at + 1 :]))


def _versions(repository: Repository, names: list[str], staged: bool, forked: bool) -> tuple[str, str]:
    found: list[str] = []
    for name in names:
        if "..." in name and not name.startswith(":/"):
            left, _, right = name.partition("...")
            found += [*_resolved(repository, left or "HEAD"), *_resolved(repository, right or "HEAD")]
            forked = True
        else:
            found += _resolved(repository, name)
    if len(found) > 2 - staged:
        raise InputError(f'"{" ".join(names)}" names {len(found)} commits, and a range has two ends')
    if not found:
        if not staged:
            return Uncommitted.INDEX, Uncommitted.WORKTREE
        born = repository.succeeds("rev-parse", "--verify", "HEAD")
        found = ["HEAD" if born else repository.text("hash-object", "-t", "tree", "--stdin")]
    if forked:
        try:
            found[0] = repository.text("merge-base", *[*found, "HEAD"][:2])
        except InputError as error:
            raise InputError(
                f'the ends of "{" ".join(names)}" have no merge base in {repository.top}'
            ) from error
    if len(found) == 2:
        return found[0], found[1]
    return found[0], Uncommitted.INDEX if staged else Uncommitted.WORKTREE


def _resolved(repository: Repository, name: str) -> list[str]:
    """The ids that one word stands for, oldest first: two for `A..B` and for `A^!`."""
    if not name.startswith("-") and repository.succeeds("rev-parse", name, "--"):
        lines = repository.text("rev-parse", name, "--").split()[:-1]
        return [line.removeprefix("^") for line in sorted(lines, key=lambda line: line[0] != "^")]
    raise InputError(f'git knows no revision "{name}" in {repository.top}\nIf it is a remote\'s, fetch it.')
