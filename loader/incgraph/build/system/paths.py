"""One spelling for each path that a build names, and the file of the graph that it means."""

import os
import re
from collections.abc import Iterable

from incgraph.build.path_map import PathMap
from incgraph.files.disk import child

# A space or a comma may also be part of a name.
_BETWEEN_PATHS = re.compile(r"[=;'\"]"), re.compile(r"[\s,:]+")


class Locator:
    """Resolves the links among a path's folders, but not its last name: `libz.so` is a step of its own."""

    def __init__(self, path_map: PathMap) -> None:
        self._map = path_map
        self._folders = {"": "/", "/": "/"}

    def __call__(self, folder: str, name: str) -> str:
        return self.here(self.joined(folder, name))

    def here(self, path: str) -> str:
        """For an absolute path that is mapped already."""
        above, _, last = os.path.normpath(path).rpartition("/")
        return child(self._folders.get(above) or self._real(above), last)

    def joined(self, folder: str, name: str) -> str:
        name = self._map.path(name, folder).replace("\\", "/").replace("\0", "")
        return name if name.startswith("/") else f"{folder}/{name}"

    def named_in(self, folder: str, words: Iterable[str]) -> list[str]:
        """Each path that the words may hold, as `--tool=bin/x` and a shell's command line do."""
        pieces = {*words}
        for between in _BETWEEN_PATHS:
            pieces.update(*map(between.split, [*pieces]))
        return [self(folder, piece) for piece in sorted(pieces) if piece and not piece.startswith("-")]

    def _real(self, folder: str) -> str:
        missing = []
        while folder not in self._folders:
            missing.append(folder)
            folder = folder.rpartition("/")[0]
        real = self._folders[folder]
        for folder in reversed(missing):
            real = child(real, folder.rpartition("/")[2])
            real = self._folders[folder] = os.path.realpath(real) if os.path.islink(real) else real
        return real
