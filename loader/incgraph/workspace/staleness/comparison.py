"""Compares a stored fingerprint with the disk.

The usual case costs one `stat` for each file and folder. Only one whose signature differs from the stat
cache's is hashed or listed. If it turns out to be the same after all, the cache gets its new signature.
"""

import math
import os
import time
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from incgraph.vcs.top_level import is_top_level
from incgraph.workspace.staleness import compilers
from incgraph.workspace.staleness.build_files import outdated_build
from incgraph.workspace.staleness.fingerprint import UNKNOWN_SIZE, Fingerprint, digest_of, status_of
from incgraph.workspace.staleness.result import Staleness
from incgraph.workspace.staleness.stat_cache import UNKNOWN, StatCache, signature, trusted_signature

if TYPE_CHECKING:
    from incgraph.store.schema import GraphInfo

_STATS_PER_CLOCK_READ = 256


def compare(
    info: "GraphInfo", build_logs: bool, max_changes: int | None, seconds: float = math.inf
) -> Staleness:
    """Does the work of `staleness.check`, which describes the arguments."""
    fingerprint = Fingerprint.of(info.stamp)
    if fingerprint is None or not _is_on_this_machine(fingerprint):
        return Staleness(info, fingerprint=None, files=[], finished=True)
    comparison = _DiskComparison(info, fingerprint, build_logs, time.monotonic() + seconds)
    found: list[str] = []
    try:
        for path in islice(comparison.changed_paths(), max_changes):
            found.append(path)
        finished = len(found) != max_changes
    except TimeoutError:
        finished = False
    comparison.save_stat_cache()
    swapped = compilers.swapped(fingerprint.programs)
    return Staleness(info, fingerprint, found, finished, swapped, outdated_build(fingerprint))


def _is_on_this_machine(fingerprint: Fingerprint) -> bool:
    """Whether the project that was loaded is here, since otherwise all its files would count as deleted.

    It is not enough that some file exists: another machine has the system's headers too. Nor is it enough
    that the root does, which may be an empty folder of the same name.
    """
    root = fingerprint.scope["root"]
    tops = [root] if root else fingerprint.scope["inputs"]
    prefixes = tuple(top.rstrip("/") + "/" for top in tops if os.path.exists(top))
    if not prefixes:
        return False
    if any((path + "/").startswith(prefixes) and os.path.exists(path) for path in fingerprint.files):
        return True
    return any(is_top_level(top) for top in tops)


class _Suspect(NamedTuple):
    """A file or a folder whose signature is not the cached one, so that it may have changed."""

    position: int  # In the stat cache. For a file, also in the fingerprint's lists.
    path: str
    status: os.stat_result | None


class _DiskComparison:
    """One pass over a fingerprint's files and folders. It raises TimeoutError at its deadline."""

    def __init__(
        self, info: "GraphInfo", fingerprint: Fingerprint, build_logs: bool, deadline: float
    ) -> None:
        self._fingerprint = fingerprint
        self._fingerprint_text = info.stamp or ""
        self._build_logs = build_logs
        self._deadline = deadline
        self._stat_cache = StatCache(info.name, info.inputs)
        count = len(fingerprint.files) + len(fingerprint.folders)
        self._signatures = self._stat_cache.read(self._fingerprint_text, count)
        self._has_new_signatures = False
        self._started_ns = time.time_ns()

    def changed_paths(self) -> Iterator[str]:
        """The changes that are cheapest to find come first, in case time runs out.

        Those are files of another size, then new and lost entries of folders, and last other contents.
        """
        fingerprint = self._fingerprint
        files = fingerprint.files if self._build_logs else fingerprint.files[: fingerprint.binding]
        to_hash = []
        for file in self._suspects(files, first_position=0):
            size_then = fingerprint.sizes[file.position]
            size_now = file.status.st_size if file.status else None
            if size_then in (UNKNOWN_SIZE, size_now):
                to_hash.append(file)
            else:
                yield file.path

        yield from self._changed_entries()

        for file in to_hash:
            self._check_deadline()
            if digest_of(file.path, file.status) == fingerprint.digests[file.position]:
                self._cache_as_unchanged(file)
            else:
                yield file.path

    def save_stat_cache(self) -> None:
        if self._has_new_signatures:
            self._stat_cache.write(self._fingerprint_text, self._signatures)

    def _suspects(self, paths: list[str], first_position: int) -> Iterator[_Suspect]:
        signatures = self._signatures
        for position, path in enumerate(paths, first_position):
            if position % _STATS_PER_CLOCK_READ == 0:
                self._check_deadline()
            status = status_of(path)
            if signature(status) != signatures[position]:
                yield _Suspect(position, path, status)

    def _changed_entries(self) -> Iterator[str]:
        """The files that have appeared in the watched folders, or gone from them, and that matter."""
        fingerprint = self._fingerprint
        folders = list(self._suspects(list(fingerprint.folders), first_position=len(fingerprint.files)))
        if not folders:
            return
        # Imported late, because most queries find no folder changed, and need not wait for the readers.
        from incgraph.files.disk import Listing, child
        from incgraph.workspace.staleness.watched import WatchedEntries, name_of

        watched = WatchedEntries(**fingerprint.scope)
        hashed_files = set(fingerprint.files)

        def is_watched_subfolder(folder: str, entry: str) -> bool:
            return entry.endswith("/") and child(folder, name_of(entry)) in fingerprint.folders

        for folder in folders:
            self._check_deadline()
            then = set(fingerprint.folders[folder.path])
            now = watched.entries(folder.path, Listing(folder.path), hashed_files)
            lost = [entry for entry in sorted(then - now) if watched.loss_matters(entry)]
            for entry in lost:
                yield child(folder.path, name_of(entry))
            new = {entry for entry in now - then if not is_watched_subfolder(folder.path, entry)}
            if new:
                # The folder stays a suspect even if none of these matters yet. A new subfolder can be
                # filled later, and that would not change this folder's signature.
                yield from watched.new_files(folder.path, new, self._build_logs, self._deadline)
            elif not lost:
                self._cache_as_unchanged(folder)

    def _cache_as_unchanged(self, suspect: _Suspect) -> None:
        new_signature = trusted_signature(suspect.status, self._started_ns)
        self._signatures[suspect.position] = new_signature
        if new_signature != UNKNOWN:
            self._has_new_signatures = True

    def _check_deadline(self) -> None:
        if time.monotonic() > self._deadline:
            raise TimeoutError
