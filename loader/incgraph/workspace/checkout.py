"""Which checkout a folder belongs to, and whether that is a graph's own."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from incgraph.facts import looks_like_source

# A Makefile is not among them: projects in every language have one.
_MARKS = (
    *("incgraph.toml", "compile_commands.json", "build/compile_commands.json", "CMakeLists.txt"),
    *("meson.build", "configure.ac", "MODULE.bazel", "BUILD.gn"),
)
_CODE_FOLDERS = ("src", "source", "include", "lib")
_ENTRIES_TRIED = 200


def git_top(folder: Path) -> Path | None:
    return next((above for above in (folder, *folder.parents) if os.path.lexists(above / ".git")), None)


def foreign(folder: Path, root: Path, inputs: Sequence[Path], sample: Sequence[str]) -> Path | None:
    """The other C or C++ project that `folder` lies in, if any. `sample` are some of the graph's paths."""
    top = git_top(folder)
    if folder.is_relative_to(root):
        nested = top is not None and top != root and top.is_relative_to(root)
        return top if top and nested and (_is_worktree(top) or _is_copy(top, sample)) else None
    if top and root.is_relative_to(top):
        # One repository may hold several projects, or keep its worktrees in a subfolder.
        if git_top(root) != top and _is_copy(top, sample):
            return top
        top = None
    builds = [path if path.is_dir() else path.parent for path in inputs]
    if any(folder.is_relative_to(build) and not root.is_relative_to(build) for build in builds):
        return None
    if top:
        return top if _is_project(top, sample) or _holds_code(folder, *_subfolders(top)) else None
    apart = [above for above in (folder, *folder.parents) if not root.is_relative_to(above)]
    if inside := next((above for above in reversed(apart) if _is_copy(above, sample)), None):
        return inside
    if git_top(folder):
        return next((above for above in apart if os.path.exists(above / "incgraph.toml")), None)
    return next((above for above in reversed(apart) if _is_project(above, sample)), None)


def _is_worktree(top: Path) -> bool:
    """A submodule's `.git` is a file too, but what it names has no `commondir`."""
    with suppress(OSError, ValueError):
        if (top / ".git").is_file():
            named = os.fsdecode((top / ".git").read_bytes()).removeprefix("gitdir:").strip()
            return (top / named / "commondir").exists() and "/modules/" not in named
    return False


def _is_copy(folder: Path, sample: Sequence[str]) -> bool:
    return 2 * sum(os.path.exists(folder / path) for path in sample) > len(sample)


def _is_project(folder: Path, sample: Sequence[str]) -> bool:
    return (
        any(os.path.exists(folder / mark) for mark in _MARKS)
        or _is_copy(folder, sample)
        or _holds_code(folder, *(folder / name for name in _CODE_FOLDERS))
    )


def _holds_code(*folders: Path) -> bool:
    names = (entry.name for folder in folders for entry in _entries(folder))
    return any(looks_like_source(name) or name.endswith((".h", ".hpp")) for name in names)


def _subfolders(folder: Path) -> list[Path]:
    return [Path(entry) for entry in _entries(folder) if os.path.isdir(entry)]


def _entries(folder: Path) -> Iterator[os.DirEntry[str]]:
    with suppress(OSError), os.scandir(folder) as entries:
        yield from islice(entries, _ENTRIES_TRIED)
