"""Finds files by name, as a compiler's header search does, but through cached folder listings.

A search tries one name in many folders, and nearly all tries fail. Listing each folder once costs one system
call for each folder and not one for each try. The helpers at the top work on absolute, normalised paths.
"""

import os
from collections.abc import Iterator, Mapping
from functools import cached_property

from incgraph.errors import FileError
from incgraph.files import input_tracker
from incgraph.files.text import read_bytes


def parent(path: str) -> str:
    """The folder that holds `path`. That of `/` is `/`."""
    return path.rpartition("/")[0] or "/"


def child(folder: str, name: str) -> str:
    """The path of `name` in `folder`. With an empty name it is the prefix of all paths below `folder`."""
    return f"{folder}/{name}" if folder != "/" else "/" + name


def ancestry(folder: str) -> Iterator[str]:
    """`folder` and each folder above it."""
    yield folder
    while folder != "/":
        folder = parent(folder)
        yield folder


def is_within(path: str, folder: str) -> bool:
    """Whether `path` is `folder` or lies below it."""
    return path == folder or path.startswith(child(folder, ""))


class Listing:
    """The names in one folder. A link counts as what it leads to, and a broken one is left out."""

    def __init__(self, folder: str) -> None:
        input_tracker.folder(folder)
        self.files: set[str] = set()
        self.folders: set[str] = set()
        self.links: set[str] = set()  # Those of the files and folders that are symbolic links.
        self.error: str | None = None  # Why the folder could not be listed.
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
        """Each name, by its spelling in lower case."""
        return {name.lower(): name for name in sorted(self.files | self.folders)}


class Disk:
    """A view of the file system that lists each folder once, and so does not see later changes.

    Every folder that goes in or comes out is absolute and real. With `any_case`, a name matches as it would
    on Windows: in any case, and with either slash.
    """

    def __init__(self, overlay: Mapping[str, bytes | None] | None = None) -> None:
        """`overlay` has, by real path, a content to see in place of a file's. None makes the file absent."""
        self.start_afresh(overlay or {})

    def start_afresh(self, overlay: Mapping[str, bytes | None]) -> None:
        """Forgets all listings, and shows this overlay from now on."""
        self.overlay = overlay
        self._listings: dict[str, Listing] = {}
        self._folders: dict[tuple[str, str, bool], str | None] = {}
        for path, content in self.overlay.items():
            self._lay_over(path, exists=content is not None)

    def is_file(self, path: str) -> bool:
        if path in self.overlay:
            return self.overlay[path] is not None
        return os.path.isfile(path)

    def read(self, path: str) -> bytes:
        """Raises a `FileError` if there is no such regular file."""
        if path not in self.overlay:
            return read_bytes(path)
        content = self.overlay[path]
        if content is None:
            raise FileError(path, "No such file or directory")
        return content

    def listing(self, folder: str) -> Listing:
        listing = self._listings.get(folder)
        if listing is None:
            listing = self._listings[folder] = Listing(folder)
        return listing

    def file(self, folder: str, name: str, any_case: bool = False) -> str | None:
        """The file that the path `name` leads to from `folder`, or None.

        If that file is a link, this is the link's own path, since compilers search beside the link.
        """
        input_tracker.name(name)
        if any_case:
            name = name.replace("\\", "/")
        # Most tries of a search fail at the first step.
        first, listing = name.partition("/")[0].lower(), self.listing(folder)
        if first not in listing.by_lower_case and first not in ("", ".", "..") and not listing.error:
            return None
        route, slash, last = name.rpartition("/")
        holder = self.folder(folder, route + slash, any_case) if slash else folder
        if holder is None:
            return None
        entry = self._entry(holder, last, self.listing(holder).files, any_case)
        return child(holder, entry) if entry else entry

    def folder(self, start: str, route: str, any_case: bool = False) -> str | None:
        """The folder that the path `route` leads to from the folder `start`, or None."""
        key = (start, route, any_case)
        if key not in self._folders:
            self._folders[key] = self._follow(start, route, any_case)
        return self._folders[key]

    def real(self, path: str) -> str:
        """The real path of a result of `file`."""
        folder, _, name = path.rpartition("/")
        return os.path.realpath(path) if name in self.listing(folder or "/").links else path

    def locate(self, folder: str, name: str, any_case: bool = False) -> str:
        """The real path that `name` has from `folder`, whether or not there is such a file."""
        if found := self.file(folder, name, any_case):
            return self.real(found)
        if any_case:
            name = name.replace("\\", "/")
        return os.path.realpath(os.path.join(folder, name.replace("\0", "")))

    def _lay_over(self, path: str, exists: bool) -> None:
        """Puts one file of the overlay into the listings, with any folders that it needs, or takes it out."""
        files, name = self.listing(parent(path)).files, os.path.basename(path)
        if not exists:
            files.discard(name)
            return
        files.add(name)
        for folder in ancestry(parent(path)):
            if os.path.isdir(folder):
                return
            self.listing(folder).error = None
            self.listing(parent(folder)).folders.add(os.path.basename(folder))

    def _follow(self, folder: str, route: str, any_case: bool) -> str | None:
        """Resolves each link as it meets it, so that a later `..` leads where it does for the kernel."""
        if any_case:
            route = route.replace("\\", "/")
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
        """How `name` is spelled on disk, if it is `among` the files or the folders in `folder`."""
        if name in among:
            return name
        listing = self.listing(folder)
        if listing.error:  # A folder may be open to those who know a name, and still not be listed.
            return name if os.path.exists(child(folder, name)) else None
        entry = listing.by_lower_case.get(name.lower())
        # The file system itself may ignore case, as those of macOS do.
        if entry in among and (any_case or os.path.exists(child(folder, name))):
            return entry
        return None
