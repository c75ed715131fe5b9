"""Recognises page ids that begin in the middle of a folder's name.

When several files have one base name, Doxygen makes their ids from their paths, less the start that those
share and the character after it. It expects that character to be a slash, which is not so if one folder's
name is the start of another's. Beside `net/io/frame.h`, the id of `netlink/io/frame.h` reads
`ink/io/frame.h`, and that of `net2/io/frame.h` reads `/io/frame.h`. Nothing in such an id shows that it was
cut. Only a pair of known sibling folders, such as `net` and `netlink`, can show it.
"""

import posixpath
from collections import defaultdict
from collections.abc import Iterable

from incgraph import limits


class KnownFolders:
    """All folders on the given full paths, and the ways in which siblings among them would cut an id."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._folders: set[str] = set()
        for path in paths:
            if len(path) > limits.MAX_PATH_BYTES:
                continue
            folder = posixpath.dirname(path)
            while folder not in self._folders and folder.strip("/"):
                self._folders.add(folder)
                folder = posixpath.dirname(folder)
        self._base_names = {posixpath.basename(folder) for folder in self._folders}

        # What is left of a folder's name after a cut, with the folder and the sibling that causes the cut.
        # For example, "ink": [("netlink", "net")].
        self._cuts: dict[str, list[tuple[str, str]]] = defaultdict(list)
        for folder in self._folders:
            for end in range(folder.rfind("/") + 2, len(folder)):
                sibling, remainder = folder[:end], folder[end + 1 :]
                if sibling in self._folders:
                    self._cuts[remainder].append((folder, sibling))

    def explains_cut(self, path: str, end: str) -> bool:
        """Whether one of `path`'s folders has a sibling that would cut its id down to `end`."""
        return path[: -len(end) - 1] in self._folders

    def has_longer_sibling(self, folder: str) -> bool:
        """Whether a sibling's name is `folder`'s plus one character, so that its ids begin with a slash."""
        return any(sibling == folder for _, sibling in self._cuts.get("", ()))

    def complete(self, end: str, dropped_start: str | None) -> str | None:
        """The path that `end` was cut from, or None if it may be uncut or several folders fit.

        `dropped_start` is what the ids of other files with this base name lack, if that is known.
        """
        first, slash, rest = end.partition("/")
        if dropped_start is None:
            may_be_uncut = first in self._base_names
        else:
            may_be_uncut = f"{dropped_start}/{first}" in self._folders
        if may_be_uncut or not slash:
            return None
        cuts = self._cuts.get(first, ())
        fitting = [folder for folder, sibling in cuts if dropped_start in (None, sibling)]
        return f"{fitting[0]}/{rest}" if len(fitting) == 1 else None
