"""The project: its root, which files under that belong to it, and the names that they have in the graph."""

import os
from collections.abc import Iterator

from incgraph.facts import external_key, storable
from incgraph.files import gitignore
from incgraph.files.disk import Disk, child, is_within
from incgraph.files.gitignore import IgnoreFiles
from incgraph.files.known_names import CODE_SUFFIXES, HEADER_SUFFIXES
from incgraph.globs import matcher

TEMPLATE_SUFFIXES = (".in", ".cmake", ".cmakein", ".meson")
"""The suffixes of the files from which a build makes a header, as in `config.h.in`."""
NEVER_CODE = frozenset({".git", ".hg", ".svn", "CMakeFiles", "__MACOSX"})
"""Folders that are never searched. CMakeFiles holds the programs with which CMake probes the compiler."""


def suffix(path: str) -> str:
    """The end of `path` from its last dot, in lower case. If it has no dot, that is its last character."""
    return path[path.rfind(".") :].lower()


class Project:
    """The tree under `root`, less the `--exclude` globs. All paths that go in are absolute and real."""

    def __init__(self, root: str, disk: Disk, exclude: tuple[str, ...] = ()) -> None:
        self.root = root
        self.disk = disk
        self.unlisted: dict[str, str] = {}  # The folders that could not be read, and why.
        self._files_under: dict[str, list[str]] = {}
        self._prefix = child(root, "")
        self._excluded = matcher(exclude) if exclude else None

    def holds(self, path: str) -> bool:
        """Whether `path` lies below the root."""
        return path.startswith(self._prefix)

    def holds_or_is(self, folder: str) -> bool:
        """Whether `folder` is the root or lies below it."""
        return is_within(folder, self.root)

    def key(self, path: str) -> str:
        """The file's identity in the graph: its path from the root, or an external key if it lies outside."""
        return storable(path[len(self._prefix) :] if path.startswith(self._prefix) else external_key(path))

    def show(self, path: str) -> str:
        """The path for a message: from the root if it lies below that, and otherwise absolute."""
        return storable(path.removeprefix(self._prefix))

    def excludes(self, path: str) -> bool:
        """Whether an `--exclude` glob matches `path`."""
        return self._excluded is not None and self.holds(path) and self._excluded(path[len(self._prefix) :])

    def files(self, top: str) -> list[str]:
        """The files under `top` that neither git nor `--exclude` ignores, links among them."""
        if top not in self._files_under:
            found = list(self._walk(top, keep_catch_all=True))
            # Debian's packaging ends a .gitignore with `/*`. Whoever names such a folder wants it read.
            if not any(suffix(path) in CODE_SUFFIXES for path in found):
                found = list(self._walk(top, keep_catch_all=False))
            self._files_under[top] = found
        return self._files_under[top]

    def headers(self, top: str) -> list[str]:
        """Those of `files` that have a header's suffix."""
        return [path for path in self.files(top) if suffix(path) in HEADER_SUFFIXES]

    def _walk(self, top: str, keep_catch_all: bool) -> Iterator[str]:
        """Depth first and by name. `keep_catch_all` is about the `.gitignore` of `top` alone.

        A link to a folder is followed only if that lies elsewhere in the project, and only once, so loops
        end.
        """
        pending = [(top, gitignore.inherited_by(top))]
        entered = {top}
        while pending:
            folder, ignore_files = pending.pop()
            listing = self.disk.listing(folder)
            if listing.error:
                self.unlisted[folder] = listing.error
            if ".git" in listing.folders or ".git" in listing.files:
                ignore_files = gitignore.of_repository(folder)
            if ".gitignore" in listing.files:
                ignore_files = gitignore.with_gitignore(ignore_files, folder, keep_catch_all or folder != top)

            prefix = child(folder, "")
            # macOS leaves a file `._a.h` of metadata beside `a.h` on other file systems.
            paths = [prefix + name for name in sorted(listing.files) if not name.startswith("._")]
            if ignore_files or self._excluded:
                paths = [path for path in paths if not self._leaves_out(path, ignore_files)]
            yield from paths

            for name in sorted(listing.folders - NEVER_CODE, reverse=True):
                path, inherited = prefix + name, ignore_files
                if self._leaves_out(path + "/", ignore_files):
                    continue
                if name in listing.links:
                    path, inherited = os.path.realpath(path), ()
                    if is_within(path, top) or is_within(top, path) or not self.holds(path):
                        continue
                if path not in entered:
                    entered.add(path)
                    pending.append((path, inherited))

    def _leaves_out(self, path: str, ignore_files: IgnoreFiles) -> bool:
        return gitignore.is_ignored(path, ignore_files) or self.excludes(path)
