"""Gives each path that a build system names one spelling, so that equal files compare equal."""

import os
import re
from collections.abc import Iterable

from incgraph.build.path_map import PathMap
from incgraph.files.disk import child

# Paths are split off in rounds, and the pieces of each are kept, as a name may hold a space or a comma.
_SEPARATORS = re.compile(r"[=;'\"]"), re.compile(":"), re.compile(r"[\s,]+")
_BEFORE_ABSOLUTE_PATH = re.compile(r"^(-\w|@)(?=/)")  # As in `-I/usr/include` and `@/tmp/arguments`.


class Locator:
    """Makes a path absolute, applies `--map`, and resolves the links among its folders.

    A link in its last name stays, since making the link `libz.so` is a step of its own. The file need not
    exist.
    """

    def __init__(self, path_map: PathMap) -> None:
        self._map = path_map
        self._real_folders = {"": "/", "/": "/"}

    def __call__(self, folder: str, name: str) -> str:
        """The path that `name` means in a build file or a command of `folder`."""
        return self.here(self.joined(folder, name))

    def here(self, path: str) -> str:
        """The same for an absolute path of this machine, which needs no mapping."""
        folder, _, name = os.path.normpath(path).rpartition("/")
        return child(self._real_folders.get(folder) or self._real_folder(folder), name)

    def joined(self, folder: str, name: str) -> str:
        """`name` mapped and absolute, with no link resolved."""
        name = self._map.path(name, folder).replace("\\", "/").replace("\0", "")
        return name if name.startswith("/") else f"{folder}/{name}"

    def named_in(self, folder: str, arguments: Iterable[str]) -> list[str]:
        """Every path that the arguments may hold, even within `--tool=bin/x` or a shell's command line."""
        pieces = set(arguments)
        for separator in _SEPARATORS:
            pieces |= {part for piece in pieces for part in separator.split(piece)}
        pieces = {_BEFORE_ABSOLUTE_PATH.sub("", piece) for piece in pieces}
        return [self(folder, piece) for piece in sorted(pieces) if piece and not piece.startswith("-")]

    def _real_folder(self, folder: str) -> str:
        """Goes down from the nearest folder that is known, which costs one system call for each new one."""
        unknown = []
        while folder not in self._real_folders:
            unknown.append(folder)
            folder = folder.rpartition("/")[0]
        real = self._real_folders[folder]
        for folder in reversed(unknown):
            real = child(real, folder.rpartition("/")[2])
            if os.path.islink(real):
                real = os.path.realpath(real)
            self._real_folders[folder] = real
        return real
