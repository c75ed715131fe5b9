"""Turns a range, written as `git diff` takes it, into the two versions that it compares.

    main..topic, main topic    from main to topic
    main...topic               from their merge base to topic
    abc123^!, abc123^-         from that commit's first parent to the commit; ^-2 is from its second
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
_FROM_PARENT = re.compile(r"(?P<commit>.+)\^(?:!|-(?P<parent>[1-9]\d*)?)")
_STAGED = ("--cached", "--staged")
_MERGE_BASE = "--merge-base"
HOW_TO_DEEPEN = "Run `git fetch --unshallow`; in GitHub Actions, give actions/checkout `fetch-depth: 0`."


class Uncommitted(StrEnum):
    """The two versions that have no object id."""

    INDEX = "the index"
    WORKTREE = "the working tree"


class Range(NamedTuple):
    """Two versions to compare. Each is the id of a commit or a tree, or is `Uncommitted`."""

    base: str
    head: str
    paths: tuple[str, ...] = ()  # If there are any, only the files that these pathspecs match are compared.
    # Git tells that a file was both renamed and edited from its content, which a partial clone may lack.
    exact_renames_only: bool = False

    def diff_arguments(self) -> list[str]:
        """The arguments that make `git diff` compare these versions."""
        options = ["--cached"] if self.head is Uncommitted.INDEX else []
        if self.exact_renames_only:
            options.append("-M100%")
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
                f"{error}\nThis clone is shallow, so it lacks older commits. {HOW_TO_DEEPEN}"
            ) from error
        raise
    span = Range(base, head, paths=tuple(arguments[separator + 1 :]))
    if repository.is_partial() and not repository.succeeds("diff", "--raw", "-M", *span.diff_arguments()):
        return span._replace(exact_renames_only=True)
    return span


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
        base = _merge_base(repository, base, head_commit, written)
    return base, head


def _merge_base(repository: Repository, one: str, other: str, written: str) -> str:
    try:
        base = repository.text("merge-base", one, other)
    except InputError as error:
        raise InputError(f'the ends of "{written}" have no merge base in {repository.top}') from error
    if repository.is_shallow() and base not in repository.text("rev-parse", one, other).split():
        # If history is cut off between the ends and that base, a nearer base may lie behind the cut.
        oldest = repository.text("rev-list", "--max-parents=0", one, other, f"^{base}").split()
        if any(map(repository.parents, oldest)):
            raise InputError(f'the merge base of "{written}" is uncertain in {repository.top}')
    return base


def _resolve(repository: Repository, name: str) -> list[str]:
    """The object ids that one word stands for, oldest first. `A..B` and `A^!` stand for two."""
    if from_parent := _FROM_PARENT.fullmatch(name):
        return _parent_and_commit(repository, from_parent["commit"], int(from_parent["parent"] or 1))
    if name.startswith("-") or not repository.succeeds("rev-parse", name, "--"):
        raise InputError(
            f'git knows no revision "{name}" in {repository.top}\nIf it is a remote\'s, fetch it.'
        )
    # For `A..B` git prints B, then ^A, and then the `--` again.
    printed = repository.text("rev-parse", name, "--").split()[:-1]
    if not printed:
        raise InputError(f'"{name}" names no commit in {repository.top}')
    older = [each.removeprefix("^") for each in printed if each.startswith("^")]
    newer = [each for each in printed if not each.startswith("^")]
    return older + newer


def _parent_and_commit(repository: Repository, name: str, parent_number: int) -> list[str]:
    """The two ends of `name^!` or `name^-N`. A root commit is compared with the version that has no files.

    Git's own reading will not do. It gives all the parents of a merge, and at the boundary of a shallow clone
    it gives none, which would compare the commit with the working tree.
    """
    commit, *others = _resolve(repository, name)
    if others:
        raise InputError(f'"{name}" is a range, and only a commit has parents')
    parents = repository.parents(commit) or [repository.empty_tree()]
    if parent_number > len(parents):
        raise InputError(f'"{name}" has no parent number {parent_number}')
    parent = parents[parent_number - 1]
    if not repository.succeeds("cat-file", "-e", parent):
        raise InputError(f'{repository.top} lacks the parent of "{name}"')
    return [parent, commit]
