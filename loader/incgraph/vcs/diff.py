"""Lists the files that a range changes, those inside submodules too.

To git, a changed submodule is one entry with an old and a new commit. Its files are found by comparing those
two commits in the submodule's own repository.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from incgraph.vcs.ranges import Range, Uncommitted, parse_range
from incgraph.vcs.repository import ABSENT_MODE, SUBMODULE_MODE, Checkout, Repository

# After `--raw`, each of these overrules a setting that would change the list, or run a program to make it.
_DIFF_OPTIONS = "--raw --no-abbrev --no-ext-diff --no-textconv --no-relative -M --ignore-submodules=untracked"


@dataclass
class RangeChanges:
    """The files that differ between the two ends of a range. Each `Path` lies in the checkout's `home`."""

    checkout: Checkout
    range: Range
    # By the name from the top of the outermost repository. A renamed file is here under both of its names.
    paths: dict[str, Path] = field(default_factory=dict)
    renamed: dict[Path, Path] = field(default_factory=dict)  # The new path by the old.
    # The submodules that changed, and whose commits are not here. Their files are missing from `paths`.
    unfetched_submodules: list[str] = field(default_factory=list)


class _DiffSide(NamedTuple):
    """A changed file or submodule, as it is at one end of the range."""

    name: str
    mode: str
    object_id: str


def diff(checkout: Checkout, revisions: str) -> RangeChanges:
    """The changes of the range `revisions`, which is written as `git diff` takes it."""
    changes = RangeChanges(checkout, parse_range(checkout.repository, revisions))
    _add_changes(changes, checkout, changes.range, prefix="")
    return changes


def untracked_files(changes: RangeChanges) -> list[Path]:
    """If the range ends in the working tree, the new files there that git neither tracks nor ignores."""
    if changes.range.head is not Uncommitted.WORKTREE:
        return []
    names = changes.checkout.repository.fields(
        "ls-files", "--others", "--exclude-standard", "--", *changes.range.paths
    )
    return [changes.checkout.home / name for name in names]


def _add_changes(changes: RangeChanges, checkout: Checkout, span: Range, prefix: str) -> None:
    """Adds what `span` changes in one repository. For a submodule, `prefix` is its path and a slash."""

    def add_file(name: str) -> None:
        changes.paths[prefix + name] = checkout.home / name

    def add_submodule(name: str, base: str | None, head: str) -> None:
        """Without a `base`, all the files of `head` count as changed."""
        commits = [version for version in (base, head) if version and not isinstance(version, Uncommitted)]
        if submodule := checkout.submodule(name, *commits):
            inner_span = Range(base or submodule.repository.empty_tree(), head)
            _add_changes(changes, submodule, inner_span, f"{prefix}{name}/")
        else:
            changes.unfetched_submodules.append(prefix + name)

    for status, old, new in _raw_diff(checkout.repository, span):
        if SUBMODULE_MODE not in (old.mode, new.mode):
            add_file(old.name)
            add_file(new.name)
            if status == "R":
                changes.renamed[checkout.home / old.name] = checkout.home / new.name
        elif old.mode == new.mode and old.name == new.name:
            head = Uncommitted.WORKTREE if span.head is Uncommitted.WORKTREE else new.object_id
            add_submodule(old.name, old.object_id, head)
        else:  # A submodule came, went or moved, or changed places with a file.
            for side in (old, new):
                if side.mode == SUBMODULE_MODE:
                    add_submodule(side.name, None, side.object_id)
                elif side.mode != ABSENT_MODE:
                    add_file(side.name)


def _raw_diff(repository: Repository, span: Range) -> Iterator[tuple[str, _DiffSide, _DiffSide]]:
    """For each changed entry, git's status letter and the old and the new side."""
    fields = iter(repository.fields("diff", *_DIFF_OPTIONS.split(), *span.diff_arguments()))
    for heading in fields:
        old_mode, new_mode, old_id, new_id, status = heading.removeprefix(":").split()
        old_name, new_name = take_names(status, fields)
        yield status[0], _DiffSide(old_name, old_mode, old_id), _DiffSide(new_name, new_mode, new_id)


def take_names(status: str, fields: Iterator[str]) -> tuple[str, str]:
    """Takes the old and the new name that follow `status`. Git prints two only for a rename or a copy."""
    old_name = next(fields)
    new_name = next(fields) if status[0] in "RC" else old_name
    return old_name, new_name
