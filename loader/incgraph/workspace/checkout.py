"""Which checkout a folder belongs to, and whether that is a graph's own."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from incgraph.files.known_names import CODE_SUFFIXES
from incgraph.vcs.top_level import git_top_level

CODE_ENDINGS = tuple(CODE_SUFFIXES)
# A Makefile is not among them: projects in every language have one.
_MARKS = (
    *("incgraph.toml", "compile_commands.json", "build/compile_commands.json", "CMakeLists.txt"),
    *("meson.build", "configure.ac", "MODULE.bazel", "BUILD.gn"),
)
_CODE_FOLDERS = ("src", "source", "include", "lib")
_ENTRIES_TRIED = 200
_SAMPLE = 20


def foreign(folder: Path, root: Path, inputs: Sequence[Path], code: Sequence[str]) -> Path | None:
    """The other C or C++ project that `folder` lies in, if any. `code` are the files that the graph read."""
    prefix = os.path.join(root, "")
    own = [path[len(prefix) :] for path in code if path.startswith(prefix)]
    sample = own[:: 1 + len(own) // _SAMPLE]
    top = git_top_level(folder)
    if folder.is_relative_to(root):
        if top is None or root.is_relative_to(top):
            return None
        return top if _is_worktree(top) or _is_copy(top, sample) else None
    if top and root.is_relative_to(top):
        # The root may be a worktree in a subfolder, or one of several projects in one repository.
        is_main = git_top_level(root) != top and _is_copy(top, sample)
        return (
            top
            if is_main
            else _outermost(folder, root, lambda each: _is_copy(each, sample) or _is_set_up(each))
        )
    if copy := _outermost(folder, root, lambda each: _is_copy(each, sample)):
        return top or copy
    builds = [path if path.is_dir() else path.parent for path in inputs]
    if any(folder.is_relative_to(build) and not root.is_relative_to(build) for build in builds):
        return None
    if top:
        return top if _is_project(top) or _holds_code(folder, *_subfolders(top)) else None
    # Without git the root may be `src`, and its `include` lie outside.
    other = _outermost(folder, root, _is_project)
    return None if other is None or any(path.startswith(f"{other}/") for path in code) else other


def _outermost(folder: Path, root: Path, fits: Callable[[Path], bool]) -> Path | None:
    """Of `folder` and those above it, as far as they do not hold `root`."""
    apart = [above for above in (folder, *folder.parents) if not root.is_relative_to(above)]
    return next(filter(fits, reversed(apart)), None)


def _is_set_up(folder: Path) -> bool:
    return os.path.exists(folder / "incgraph.toml")


def _is_worktree(top: Path) -> bool:
    """A submodule's `.git` is a file too, but what it names has no `commondir`."""
    with suppress(OSError, ValueError):
        if (top / ".git").is_file():
            named = os.fsdecode((top / ".git").read_bytes()).removeprefix("gitdir:").strip()
            return (top / named / "commondir").exists() and "/modules/" not in named
    return False


def _is_copy(folder: Path, sample: Sequence[str]) -> bool:
    return 2 * sum(os.path.exists(folder / path) for path in sample) > len(sample)


def _is_project(folder: Path) -> bool:
    return any(os.path.exists(folder / mark) for mark in _MARKS) or _holds_code(
        folder, *(folder / name for name in _CODE_FOLDERS)
    )


def _holds_code(*folders: Path) -> bool:
    names = (entry.name for folder in folders for entry in _entries(folder))
    return any(name.endswith(CODE_ENDINGS) for name in names)


def _subfolders(folder: Path) -> list[Path]:
    return [Path(entry) for entry in _entries(folder) if os.path.isdir(entry)]


def _entries(folder: Path) -> Iterator[os.DirEntry[str]]:
    with suppress(OSError), os.scandir(folder) as entries:
        yield from islice(entries, _ENTRIES_TRIED)
