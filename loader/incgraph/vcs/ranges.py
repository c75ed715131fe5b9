"""Turns a range, written as `git diff` takes it, into the two versions that it compares.

    main..topic, main topic    from main to topic
    main...topic               from their merge base to topic
    abc123^!                   from that commit's parent to the commit
    main                       from main to the working tree
    --cached [main]            from HEAD, or main, to the index
    -- src/                    from the index to the working tree; paths can follow any of the forms above

The text comes from the user, so each name is resolved to an object id here, and no word of it reaches git as
an option.
"""

import re
from enum import StrEnum
from typing import NamedTuple

from incgraph.errors import InputError
from incgraph.vcs.repository import Repository

# Words are split at spaces, except in `main@{2 days ago}` and `:/fix the log`.
_WORD = re.compile(r":/.*|(?:\{[^}]*\}|\S)+")
_STAGED = ("--cached", "--staged")
_MERGE_BASE = "--merge-base"
_HOW_TO_DEEPEN = "Run `git fetch --unshallow`; in GitHub Actions, give actions/checkout `fetch-depth: 0`."


class Uncommitted(StrEnum):
    """The two versions that have no object id."""

    INDEX = "the index"
    WORKTREE = "the working tree"


class Range(NamedTuple):
    """Two versions to compare. Each is the id of a commit or a tree, or is `Uncommitted`."""

    base: str
    head: str
    paths: tuple[str, ...] = ()  # If there are any, only the files that these pathspecs match are compared.

    def diff_arguments(self) -> list[str]:
        """The arguments that make `git diff` compare these versions."""
        options = ["--cached"] if self.head is Uncommitted.INDEX else []
        ids = [version for version in (self.base, self.head) if not isinstance(version, Uncommitted)]
        return [*options, *ids, "--", *self.paths]


def parse_range(repository: Repository, text: str) -> Range:
    """The range that `text` means in `repository`. Unknown revisions and other options are refused."""
    arguments: list[str] = _WORD.findall(text)
    if not arguments:
        raise InputError("the git range is empty\nGive one, for example: origin/main...HEAD")
    separator = arguments.index("--") if "--" in arguments else len(arguments)
    options = [argument for argument in arguments[:separator] if argument.startswith("-")]
    names = [argument for argument in arguments[:separator] if not argument.startswith("-")]
    if refused := [option for option in options if option not in (*_STAGED, _MERGE_BASE)]:
        raise InputError(
            f"{refused[0]} is no part of a git range\n"
            "Of git's options it takes --cached, --staged and --merge-base."
        )
    staged = any(option in _STAGED for option in options)
    try:
        base, head = _base_and_head(repository, names, staged=staged, from_merge_base=_MERGE_BASE in options)
    except InputError as error:
        if repository.is_shallow():
            raise InputError(
                f"{error}\nThis clone is shallow, so it lacks older commits. {_HOW_TO_DEEPEN}"
            ) from error
        raise
    return Range(base, head, paths=tuple(arguments[separator + 1 :]))


def _base_and_head(
    repository: Repository, names: list[str], *, staged: bool, from_merge_base: bool
) -> tuple[str, str]:
    commits: list[str] = []
    for name in names:
        if "..." in name and not name.startswith(":/"):
            left, _, right = name.partition("...")
            commits += _resolve(repository, left or "HEAD")
            commits += _resolve(repository, right or "HEAD")
            from_merge_base = True
        else:
            commits += _resolve(repository, name)
    written = " ".join(names)
    if len(commits) > (1 if staged else 2):  # With `--cached` the index is one of the ends.
        raise InputError(f'"{written}" names {len(commits)} commits, and a range has two ends')
    if not commits:
        if not staged:
            return Uncommitted.INDEX, Uncommitted.WORKTREE
        has_commits = repository.succeeds("rev-parse", "--verify", "HEAD")
        commits = ["HEAD" if has_commits else repository.empty_tree()]

    base = commits[0]
    if len(commits) == 2:
        head = head_commit = commits[1]
    else:
        head = Uncommitted.INDEX if staged else Uncommitted.WORKTREE
        head_commit = "HEAD"
    if from_merge_base:
        try:
            base = repository.text("merge-base", base, head_commit)
        except InputError as error:
            raise InputError(f'the ends of "{written}" have no merge base in {repository.top}') from error
    return base, head


def _resolve(repository: Repository, name: str) -> list[str]:
    """The object ids that one word stands for, oldest first. `A..B` and `A^!` stand for two."""
    if name.startswith("-") or not repository.succeeds("rev-parse", name, "--"):
        raise InputError(
            f'git knows no revision "{name}" in {repository.top}\nIf it is a remote\'s, fetch it.'
        )
    # For `A..B` git prints B, then ^A, and then the `--` again.
    printed = repository.text("rev-parse", name, "--").split()[:-1]
    older = [each.removeprefix("^") for each in printed if each.startswith("^")]
    newer = [each for each in printed if not each.startswith("^")]
    return older + newer
