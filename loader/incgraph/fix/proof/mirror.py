"""A view of the file system in which some files have other contents, since GCC has no overlay of its own.

`/a/b.h` is `TOP/a/b.h` there. A folder starts as one link, and is *opened* into a folder of links when
something in it must differ, or when `..` must lead back into the mirror.
"""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress

from incgraph.readers.code.files.disk import ancestry, child, parent

# A compiler would take these in place of the header, edited or not.
_PRECOMPILED = (".gch", ".pch")


class Mirror:
    def __init__(self, top: str) -> None:
        self.top = top
        self._opened: set[str] = set()
        self._written: dict[str, bytes] = {}
        self._open("/")

    def enter(self, folders: Iterable[str]) -> bool:
        """Opens every folder on the way to each of `folders`. False if all were open."""
        before = len(self._opened)
        for folder in set(folders) - self._opened:
            for above in ancestry(folder):
                if os.path.isdir(above):
                    self._open(os.path.realpath(above))
        return len(self._opened) > before

    def show(self, contents: Mapping[str, bytes]) -> None:
        """Makes these real paths, and no others, differ from the disk."""
        for path in self._written.keys() - contents.keys():
            os.unlink(self.top + path)
            os.symlink(path, self.top + path)
            del self._written[path]
        for path, content in contents.items():
            if self._written.get(path) != content:
                self._open(parent(path))
                os.unlink(self.top + path)
                with open(self.top + path, "xb") as file:  # "x" never follows a link into the checkout.
                    file.write(content)
                self._written[path] = content

    def _open(self, folder: str) -> None:
        if folder in self._opened:
            return
        if folder != "/":
            self._open(parent(folder))
            with suppress(FileNotFoundError):
                os.unlink(self.top + folder)
        os.mkdir(self.top + folder)
        self._opened.add(folder)
        with suppress(PermissionError):  # One may pass through a folder that one cannot list.
            for entry in list(os.scandir(folder)):
                if not entry.name.endswith(_PRECOMPILED):
                    path = child(folder, entry.name)
                    target = self.top + os.path.realpath(path) if entry.is_symlink() else path
                    os.symlink(target, self.top + path)
