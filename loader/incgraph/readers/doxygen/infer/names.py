"""Settles which file each mention means.

While documents are read, a file is a *handle*: a number for a page id within a site, for a path, or for
an outside header's name. Only when all is read is it known which handles are one file, and by what path.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Container
from dataclasses import dataclass, field
from pathlib import Path

from incgraph import limits
from incgraph.facts import external_key, tidy_path
from incgraph.readers.doxygen.infer.siblings import Folders
from incgraph.readers.doxygen.model import pagenames
from incgraph.readers.doxygen.model.pagenames import ends_with

_ABSOLUTE = re.compile(r"/|[A-Za-z]:/")


@dataclass(slots=True)
class NamedFile:
    site: int | None = None
    page: str | None = None
    decoded: str | None = None  # The end of the path, as the page id gives it.
    external: str | None = None
    stated: str | None = None  # The path in the file's own XML or page.
    roots: set[str] = field(default_factory=set)  # What its own graphs call it.
    labels: set[str] = field(default_factory=set)  # What others call it.
    distinct: set[int] = field(default_factory=set)  # Handles known to be other files.
    address: str | None = None  # Of its documentation page.


@dataclass
class Naming:
    keys: list[str | None]  # By handle. None for a file that nothing names.
    root: str | None  # The folder that was taken off absolute paths.
    partial: set[str]  # Keys that may be only the end of a path.


class Names:
    def __init__(self) -> None:
        self.entries: list[NamedFile] = []
        self._handles: dict[tuple[int | str, str], int] = {}

    def _handle(self, key: tuple[int | str, str]) -> tuple[int, NamedFile]:
        handle = self._handles.setdefault(key, len(self.entries))
        if handle == len(self.entries):
            self.entries.append(NamedFile())
        return handle, self.entries[handle]

    def page(self, site: int, page: str) -> int:
        handle, entry = self._handle((site, page))
        if entry.page is None:
            entry.site, entry.page = site, page
            entry.decoded = tidy_path(pagenames.known_end(page) or "") or None
        return handle

    def path(self, path: str) -> int:
        """A file whose page id is unknown."""
        handle, entry = self._handle(("path", normal(path)))
        entry.roots.add(normal(path))
        return handle

    def external(self, name: str) -> int:
        handle, entry = self._handle(("external", tidy_path(name)))
        entry.external = tidy_path(name)
        return handle

    def resolve(self, root: Path | None) -> Naming:
        paths = [None if entry.external is not None else _best_name(entry) for entry in self.entries]
        whole = [_is_whole(entry, path) for entry, path in zip(self.entries, paths, strict=True)]
        self._complete_across_sites(paths, whole)
        folders = Folders(path for path, known in zip(paths, whole, strict=True) if path and known)
        self._adopt_roots(paths, whole, folders)
        self._complete_cut_ids(paths, whole, folders)
        self._keep_apart(paths, whole)

        folder = _project_folder(
            [path for path, known in zip(paths, whole, strict=True) if path and known], root
        )
        keys = [
            _key(path, folder) if path else external_key(entry.external) if entry.external else None
            for entry, path in zip(self.entries, paths, strict=True)
        ]
        certain = {key for key, known in zip(keys, whole, strict=True) if known}
        return Naming(
            keys, folder, {key for key, path in zip(keys, paths, strict=True) if key and path} - certain
        )

    def _complete_across_sites(self, paths: list[str | None], whole: list[bool]) -> None:
        """An id whose own site gives only the end of its path takes the rest from another, if all agree."""
        groups: dict[str, list[int]] = defaultdict(list)
        for handle, entry in enumerate(self.entries):
            if entry.page and pagenames.short_number(entry.page) is None:
                groups[pagenames.decode(entry.page) or entry.page].append(handle)
        for handles in groups.values():
            known = {path for handle in handles if (path := paths[handle])}
            is_whole = {paths[handle] for handle in handles if whole[handle]}
            for handle in handles if len(handles) > 1 else ():
                own, entry = paths[handle], self.entries[handle]
                longer = [
                    path
                    for path in known
                    if own is None
                    or ends_with(path, own)
                    or (own == entry.decoded and pagenames.stands_for(entry.page or "", path))
                ]
                longer = [path for path in longer if path != own] or longer
                longest = max(longer, key=len, default="")
                if not whole[handle] and longer and all(ends_with(longest, path) for path in longer):
                    paths[handle], whole[handle] = longest, longest in is_whole

    def _adopt_roots(self, paths: list[str | None], whole: list[bool], folders: Folders) -> None:
        """Join a root whose page id is unknown to the links whose id is the longest end of its path."""
        linked: dict[str, list[int]] = defaultdict(list)
        by_base_name: dict[str, set[str]] = defaultdict(set)
        placed = set()
        for handle, (entry, path) in enumerate(zip(self.entries, paths, strict=True)):
            if entry.page and path:
                by_base_name[posixpath.basename(path)].add(path)
                if whole[handle]:
                    placed.add(path)
                else:
                    linked[_end(entry) if path == entry.decoded else path].append(handle)
        suitors: dict[str, set[str]] = defaultdict(set)
        for handle, (entry, path) in enumerate(zip(self.entries, paths, strict=True)):
            if entry.page or not path or path in placed:
                continue
            others = {paths[other] for other in entry.distinct}
            if not whole[handle]:
                matches = by_base_name[path] - others
                paths[handle] = min(matches) if len(matches) == 1 else path
            elif end := _longest_end(path, linked, others, folders):
                suitors[end].add(path)
        for end, roots in suitors.items():
            # Short ids are known only by their labels, which two files can share.
            ids = {self.entries[handle].decoded or self.entries[handle].page for handle in linked[end]}
            for handle in linked[end] if len(roots) == len(ids) == 1 else ():
                paths[handle], whole[handle] = min(roots), True

    def _complete_cut_ids(self, paths: list[str | None], whole: list[bool], folders: Folders) -> None:
        """A file known by its id alone gets its first folder back, where known folders show a cut."""
        shared: dict[tuple[int | None, str], str] = {}
        for entry, path, known in zip(self.entries, paths, whole, strict=True):
            if known and path and "/" in (end := _end(entry)) and path.endswith(end):
                shared[entry.site, posixpath.basename(path)] = path[: -len(end) - 1]
        for handle, (entry, path) in enumerate(zip(self.entries, paths, strict=True)):
            if path and path == entry.decoded and not whole[handle]:
                start = shared.get((entry.site, posixpath.basename(path)))
                paths[handle] = folders.complete(_end(entry), start) or path

    def _keep_apart(self, paths: list[str | None], whole: list[bool]) -> None:
        """Two pages of one site are two files, even if all that is known of both is `util.h`."""
        groups: dict[tuple[int | None, str], list[int]] = defaultdict(list)
        for handle, (entry, path) in enumerate(zip(self.entries, paths, strict=True)):
            if entry.page and path:
                groups[entry.site, path].append(handle)
        for (_, path), handles in groups.items():
            for handle in handles if len(handles) > 1 else ():
                entry = self.entries[handle]
                if not whole[handle] and not entry.decoded:
                    paths[handle] = f"<{(entry.page or '')[-8:]}>/{tidy_path(path)}"
                elif not whole[handle] and _end(entry).startswith("/"):
                    paths[handle] = f"<{(entry.page or '')[:8]}>/{tidy_path(path)}"


def normal(path: str) -> str:
    """`path` tidied. It keeps a leading slash."""
    return "/" * path.startswith("/") + tidy_path(path)


def _end(entry: NamedFile) -> str:
    """Like `decoded`, but with the slash that an id may begin with."""
    return pagenames.known_end(entry.page or "") or ""


def _longest_end(
    path: str, ends: Container[str], others: Container[str | None], folders: Folders
) -> str | None:
    """Of `ends`. One that begins inside a folder's name counts only if a sibling folder explains that."""
    for start in range(max(0, len(path) - limits.MAX_PATH_BYTES), path.rfind("/") + 2):
        if (end := path[start:]) in ends and end not in others:
            if start == 0 or path[start - 1] == "/" or folders.explain(path, end):
                return end
            if not (end[0] == "/" and folders.has_longer_sibling(path[:start])):
                return None  # It may be this file's, so no shorter one surely is.
    return None


def _best_name(entry: NamedFile) -> str | None:
    decoded = entry.decoded
    if entry.stated:
        return (
            decoded
            if decoded and "/" not in entry.stated and ends_with(decoded, entry.stated)
            else entry.stated
        )
    best = decoded or ""
    for candidates in (entry.roots, entry.labels):
        # A name that comes with the id is evidence, where the id is cut or has holes.
        mended = [name for name in candidates if best == decoded and _mends(entry, name)]
        longer = mended or [name for name in candidates if not best or ends_with(name.lower(), best.lower())]
        longest = max(sorted(longer), key=len, default=best)
        # A label is an include's spelling, which on Windows may be in the wrong case.
        same_case = candidates is entry.roots or not best or bool(mended) or ends_with(longest, best)
        if same_case and all(ends_with(longest, name) for name in longer):
            best = longest
        elif not best:
            best = posixpath.basename(longest)
        if "/" in best and best in entry.roots:
            break
    return best or None


def _mends(entry: NamedFile, name: str) -> bool:
    fits_plainly = ends_with(name.lower(), (entry.decoded or "").lower())
    return not fits_plainly and pagenames.stands_for(entry.page or "", name)


def _is_whole(entry: NamedFile, path: str | None) -> bool:
    """A root without a folder may be a base name, from `FULL_PATH_NAMES = NO`."""
    if path is None:
        return False
    return path == entry.stated or ("/" in path and path in entry.roots) or bool(_ABSOLUTE.match(path))


def _project_folder(paths: list[str], root: Path | None) -> str | None:
    absolute = [path for path in paths if _ABSOLUTE.match(path)]
    if root is not None:
        for folder in (posixpath.normpath(root.absolute().as_posix()), root.resolve().as_posix()):
            if any(path.startswith(folder.rstrip("/") + "/") for path in absolute):
                return folder
    if not absolute or len(absolute) < len(paths) or len({path[0] for path in absolute}) > 1:
        return None
    return posixpath.commonpath([posixpath.dirname(path) for path in absolute])


def _key(path: str, folder: str | None) -> str:
    if folder is None or not _ABSOLUTE.match(path):
        return tidy_path(path)
    prefix = folder.rstrip("/") + "/"
    return path.removeprefix(prefix) if path.startswith(prefix) else external_key(path)
