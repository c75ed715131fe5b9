"""Guesses, from the folders alone, whether the user stands in another project than a graph's.

Asking a graph from a second clone, a git worktree or an unrelated project gives answers about the wrong code,
and deserves a warning. Asking it from its build folder, from a submodule, or from the home folder does not.
"""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from incgraph.files.known_names import CODE_SUFFIXES
from incgraph.vcs.top_level import git_top_level
from incgraph.workspace import settings

CODE_ENDINGS = tuple(CODE_SUFFIXES)

# Files that mark the top of a C or C++ project. A Makefile does not: projects in every language have one.
_PROJECT_MARKERS = (
    *(settings.NAME, "compile_commands.json", "build/compile_commands.json", "CMakeLists.txt"),
    *("meson.build", "configure.ac", "MODULE.bazel", "BUILD.gn"),
)
_CODE_FOLDERS = ("src", "source", "include", "lib")
# This runs before every answer, so it looks at only so many entries of a folder, and files of the graph.
_ENTRIES_TRIED = 200
_SAMPLE_SIZE = 20


def other_project(folder: Path, root: Path, inputs: Sequence[Path], code_files: Sequence[str]) -> Path | None:
    """The top of the C or C++ project that `folder` lies in, or None if that is the graph's own or none.

    `root` and `inputs` are the graph's, and `code_files` are the absolute paths of the code that it read.
    """
    root_prefix = os.path.join(root, "")
    own_files = [path.removeprefix(root_prefix) for path in code_files if path.startswith(root_prefix)]
    sample = own_files[:: 1 + len(own_files) // _SAMPLE_SIZE]

    def is_copy(candidate: Path) -> bool:
        """Whether it has most of the graph's files, at the same relative paths."""
        return 2 * sum(os.path.exists(candidate / path) for path in sample) > len(sample)

    top = git_top_level(folder)
    if folder.is_relative_to(root):
        # A repository below the root is a submodule or vendored code, unless it is the project once more.
        if top is None or root.is_relative_to(top):
            return None
        return top if _is_linked_worktree(top) or is_copy(top) else None

    if top and root.is_relative_to(top):
        # The root is either a worktree kept inside its main checkout, or one project of a larger repository.
        if git_top_level(root) != top and is_copy(top):
            return top
        return _outermost(folder, root, lambda each: is_copy(each) or os.path.exists(each / settings.NAME))

    if copy := _outermost(folder, root, is_copy):
        return top or copy
    if _is_in_build_folder(folder, root, inputs):
        return None
    if top:
        return top if _is_project(top) or _holds_code(folder, *_subfolders(top)) else None
    other = _outermost(folder, root, _is_project)
    # Without git the root may be only `src`. A folder that holds code of the graph is its own too.
    if other is None or any(path.startswith(f"{other}/") for path in code_files):
        return None
    return other


def _outermost(folder: Path, root: Path, fits: Callable[[Path], bool]) -> Path | None:
    """The highest that fits, among `folder` and those of its parents that do not also hold `root`."""
    candidates = [above for above in (folder, *folder.parents) if not root.is_relative_to(above)]
    return next(filter(fits, reversed(candidates)), None)


def _is_in_build_folder(folder: Path, root: Path, inputs: Sequence[Path]) -> bool:
    """Whether `folder` lies in an out-of-tree build that the graph was loaded from."""
    builds = [path if path.is_dir() else path.parent for path in inputs]
    return any(folder.is_relative_to(build) and not root.is_relative_to(build) for build in builds)


def _is_linked_worktree(top: Path) -> bool:
    """Its `.git` is a file that names a folder with a `commondir`. A submodule's names one without."""
    with suppress(OSError, ValueError):
        if (top / ".git").is_file():
            git_folder = os.fsdecode((top / ".git").read_bytes()).removeprefix("gitdir:").strip()
            return (top / git_folder / "commondir").exists() and "/modules/" not in git_folder
    return False


def _is_project(folder: Path) -> bool:
    if any(os.path.exists(folder / marker) for marker in _PROJECT_MARKERS):
        return True
    return _holds_code(folder, *(folder / name for name in _CODE_FOLDERS))


def _holds_code(*folders: Path) -> bool:
    names = (entry.name for folder in folders for entry in _first_entries(folder))
    return any(name.endswith(CODE_ENDINGS) for name in names)


def _subfolders(folder: Path) -> list[Path]:
    return [Path(entry) for entry in _first_entries(folder) if os.path.isdir(entry)]


def _first_entries(folder: Path) -> Iterator[os.DirEntry[str]]:
    with suppress(OSError), os.scandir(folder) as entries:
        yield from islice(entries, _ENTRIES_TRIED)
