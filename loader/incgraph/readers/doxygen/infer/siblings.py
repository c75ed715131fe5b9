"""Page ids that begin inside a folder's name.

The id of a file with namesakes leaves out the start that their paths share, and one more character if
that start is a folder of one of them. So beside `net/io/frame.h`, `netlink/io/frame.h` is `ink/io/frame.h`
and `net2/io/frame.h` is `/io/frame.h`. An id cannot show that it was cut: only known folders can.
"""

import posixpath
from collections import defaultdict
from collections.abc import Iterable

from incgraph import limits


class Folders:
    """Those of the paths that are known whole."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._all: set[str] = set()
        for path in (path for path in paths if len(path) <= limits.MAX_PATH_BYTES):
            while (path := posixpath.dirname(path)) not in self._all and path.strip("/"):
                self._all.add(path)
        # By what is left of it when it is cut at a sibling's length, each such folder with that sibling.
        self._cuts: dict[str, list[tuple[str, str]]] = defaultdict(list)
        for folder in self._all:
            for end in range(folder.rfind("/") + 2, len(folder)):
                if folder[:end] in self._all:
                    self._cuts[folder[end + 1 :]].append((folder, folder[:end]))
        self._names = {posixpath.basename(folder) for folder in self._all}

    def explain(self, path: str, end: str) -> bool:
        """Whether a sibling of one of `path`'s folders would have its id cut to `end`."""
        return path[: -len(end) - 1] in self._all

    def has_longer_sibling(self, folder: str) -> bool:
        """By one character, which gives the ids of that sibling a leading slash."""
        return any(sibling == folder for _, sibling in self._cuts.get("", ()))

    def complete(self, end: str, shared: str | None) -> str | None:
        """The one path that `end` was cut from, if it was. `shared` is the start that its namesakes lost."""
        first, slash, rest = end.partition("/")
        uncut = first in self._names if shared is None else f"{shared}/{first}" in self._all
        fitting = [folder for folder, sibling in self._cuts.get(first, ()) if shared in (None, sibling)]
        return f"{fitting[0]}/{rest}" if slash and len(fitting) == 1 and not uncut else None
