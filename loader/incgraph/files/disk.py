"""Looks names up in cached folder listings: one system call a folder, not one for each try of a search.

Paths are strings throughout this package, which is why it turns off the lint that asks for `pathlib`: making
a `Path` costs more than the lookup itself.
"""

import os
from collections.abc import Iterator, Mapping
from functools import cached_property

from incgraph.errors import FileError
from incgraph.files import input_tracker
from incgraph.files.text import read_bytes


def parent(path: str) -> str:
    return path.rpartition("/")[0] or "/"


def child(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder != "/" else "/" + name


def ancestry(folder: str) -> Iterator[str]:
    """`folder` and each folder above it."""
    yield folder
    while folder != "/":
        yield (folder := parent(folder))


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(child(folder, ""))


class Listing:
    """A folder's entries. A link counts as what it leads to; a dangling or looping one as nothing."""

    def __init__(self, folder: str) -> None:
        input_tracker.folder(folder)
        self.files: set[str] = set()
        self.folders: set[str] = set()
        self.links: set[str] = set()
        self.error: str | None = None
        try:
            with os.scandir(folder) as entries:
                for entry in entries:
                    if entry.is_symlink():
                        if not os.path.exists(entry.path):
                            continue
                        self.links.add(entry.name)
                    if entry.is_file():
                        self.files.add(entry.name)
                    elif entry.is_dir():
                        self.folders.add(entry.name)
        except (OSError, ValueError) as error:
            self.error = getattr(error, "strerror", None) or str(error)

    @cached_property
    def by_lower_case(self) -> dict[str, str]:
        return {name.lower(): name for name in sorted(self.files | self.folders)}


class Disk:
    """Every folder that goes in or comes out is absolute and real. `any_case` also accepts backslashes."""

    def __init__(self, overlay: Mapping[str, bytes | None] | None = None) -> None:
        """`overlay` is as in `ReadOptions`."""
        self.overlay = overlay or {}
        self._listings: dict[str, Listing] = {}
        self._folders: dict[tuple[str, str, bool], str | None] = {}
        for path, content in self.overlay.items():
            self._lay_over(path, content is not None)

    def _lay_over(self, path: str, exists: bool) -> None:
        files, name = self.listing(parent(path)).files, path.rpartition("/")[2]
        if not exists:
            files.discard(name)
            return
        files.add(name)
        for folder in ancestry(parent(path)):
            if os.path.isdir(folder):
                return
            self.listing(folder).error = None
            self.listing(parent(folder)).folders.add(folder.rpartition("/")[2])

    def is_file(self, path: str) -> bool:
        return self.overlay[path] is not None if path in self.overlay else os.path.isfile(path)

    def read(self, path: str) -> bytes:
        if path not in self.overlay:
            return read_bytes(path)
        if (content := self.overlay[path]) is None:
            raise FileError(path, "No such file or directory")
        return content

    def listing(self, folder: str) -> Listing:
        if (listing := self._listings.get(folder)) is None:
            listing = self._listings[folder] = Listing(folder)
        return listing

    def file(self, folder: str, name: str, any_case: bool = False) -> str | None:
        """Where `name` leads from `folder`. It may be a link, since compilers search beside the link."""
        input_tracker.name(name)
        if any_case:
            name = name.replace("\\", "/")
        # Most tries of a search fail at the first step.
        first, listing = name.partition("/")[0].lower(), self.listing(folder)
        if first not in listing.by_lower_case and first not in ("", ".", "..") and not listing.error:
            return None
        route, slash, last = name.rpartition("/")
        home = self.folder(folder, route + slash, any_case) if slash else folder
        if home is None:
            return None
        entry = self._entry(home, last, self.listing(home).files, any_case)
        return entry and child(home, entry)

    def folder(self, start: str, route: str, any_case: bool = False) -> str | None:
        key = (start, route, any_case)
        if key not in self._folders:
            self._folders[key] = self._follow(
                start, route.replace("\\", "/") if any_case else route, any_case
            )
        return self._folders[key]

    def real(self, path: str) -> str:
        """The real path of a result of `file`."""
        folder, _, name = path.rpartition("/")
        return os.path.realpath(path) if name in self.listing(folder or "/").links else path

    def locate(self, folder: str, name: str, any_case: bool = False) -> str:
        """The real path of a file that may not exist."""
        if found := self.file(folder, name, any_case):
            return self.real(found)
        name = name.replace("\\", "/") if any_case else name
        return os.path.realpath(os.path.join(folder, name.replace("\0", "")))

    def _follow(self, folder: str, route: str, any_case: bool) -> str | None:
        if route.startswith("/"):
            folder = "/"
        for step in route.split("/"):
            if step == "..":
                folder = parent(folder)
            elif step not in ("", "."):
                listing = self.listing(folder)
                entry = self._entry(folder, step, listing.folders, any_case)
                if entry is None:
                    if route.startswith("/"):
                        input_tracker.folder(os.path.normpath(route))
                    return None
                folder = child(folder, entry)
                if entry in listing.links or listing.error:
                    folder = os.path.realpath(folder)
        return folder

    def _entry(self, folder: str, name: str, among: set[str], any_case: bool) -> str | None:
        if name in among:
            return name
        listing = self.listing(folder)
        if listing.error:  # A folder may be open to those who know a name, and still not be listed.
            return name if os.path.exists(child(folder, name)) else None
        entry = listing.by_lower_case.get(name.lower())
        # macOS's file systems ignore case for every compiler.
        return entry if entry in among and (any_case or os.path.exists(child(folder, name))) else None
