"""Finds the top of the git checkout that a folder lies in, as `git rev-parse --show-toplevel` would.

It only looks for `.git`, which is a folder in a clone and a file in a submodule or a linked worktree. So it
needs no git, and is cheap enough for every command and every worker process to import.
"""

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from pathlib import Path

Folder = TypeVar("Folder", str, "Path")


def git_top_level(folder: Folder) -> Folder | None:
    """The top of the innermost checkout that holds `folder`, of the same type. None outside any checkout."""
    top = next(enclosing_checkouts(os.fspath(folder)), None)
    return None if top is None else type(folder)(top)


def enclosing_checkouts(folder: str) -> Iterator[str]:
    """The top of each checkout that holds `folder`, innermost first: a submodule's, then its parent's."""
    while True:
        if is_top_level(folder):
            yield folder
        above = os.path.dirname(folder)
        if above == folder:
            return
        folder = above


def is_top_level(folder: "str | Path") -> bool:
    """Whether `folder` is itself the top of a checkout. Like git, this ignores a dangling link."""
    return os.path.exists(os.path.join(folder, ".git"))
