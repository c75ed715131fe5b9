"""Whether the files have changed since a graph was loaded.

The usual case costs one `stat` for each file and folder. Only what has a new signature is read.
"""

import math
import os
import time
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING

from incgraph.workspace.staleness.fingerprint import Fingerprint, digest_of, status_of
from incgraph.workspace.staleness.result import Staleness
from incgraph.workspace.staleness.stat_cache import UNKNOWN, StatCache, settled, signature

if TYPE_CHECKING:
    from incgraph.store.schema import GraphInfo
    from incgraph.workspace.staleness.watched import WatchedEntries


def compare(
    info: "GraphInfo", build_logs: bool, max_changes: int | None, seconds: float = math.inf
) -> Staleness:
    """Does the work of `staleness.check`, which describes the arguments."""
    fingerprint = Fingerprint.of(info.stamp)
    if fingerprint is None or not _is_here(fingerprint):
        return Staleness(info, fingerprint=None, changed=[], finished=True)
    comparison = _Comparison(info, fingerprint, build_logs, time.monotonic() + seconds)
    found: list[str] = []
    try:
        for path in islice(comparison.differences(), max_changes):
            found.append(path)
        finished = len(found) != max_changes
    except TimeoutError:
        finished = False
    comparison.remember()
    root_prefix = os.path.join(info.root or "", "")
    changed = sorted({path.removeprefix(root_prefix) for path in found})
    return Staleness(info, fingerprint, changed, finished)


def _is_here(stamp: Fingerprint) -> bool:
    """On another machine the system's headers exist too, and perhaps an empty folder of the root's name."""
    tops = [stamp.scope["root"]] if stamp.scope["root"] else stamp.scope["inputs"]
    prefixes = tuple(top.rstrip("/") + "/" for top in tops if os.path.exists(top))
    if not prefixes:
        return False
    if any((path + "/").startswith(prefixes) and os.path.exists(path) for path in stamp.files):
        return True
    return any(os.path.lexists(prefix + ".git") for prefix in prefixes)


class _Comparison:
    def __init__(self, info: "GraphInfo", stamp: Fingerprint, logs: bool, deadline: float) -> None:
        self._stamp = stamp
        self._text = info.stamp or ""
        self._logs = logs
        self._deadline = deadline
        self._memo = StatCache(info.name, info.inputs)
        self._known = self._memo.read(self._text, len(stamp.files) + len(stamp.folders))
        self._learned = False
        self._now = time.time_ns()

    def differences(self) -> Iterator[str]:
        """The cheapest to find come first, in case time runs out."""
        stamp = self._stamp
        touched = []
        for at, path, status in self._moved(stamp.files[: None if self._logs else stamp.binding], 0):
            if stamp.sizes[at] not in (-1, status and status.st_size):
                yield path
            else:
                touched.append((at, path, status))
        if folders := [*self._moved([*stamp.folders], len(stamp.files))]:
            from incgraph.workspace.staleness.watched import WatchedEntries

            scope, watched = WatchedEntries(**stamp.scope), set(stamp.files)
            for at, folder, status in folders:
                self._mind_the_time()
                yield from self._of_folder(scope, watched, at, folder, status)
        for at, path, status in touched:
            self._mind_the_time()
            if digest_of(path, status) == stamp.digests[at]:
                self._learn(at, status)
            else:
                yield path

    def remember(self) -> None:
        if self._learned:
            self._memo.write(self._text, self._known)

    def _moved(self, paths: list[str], first: int) -> Iterator[tuple[int, str, os.stat_result | None]]:
        known = self._known
        for at, path in enumerate(paths, first):
            if not at & 255:
                self._mind_the_time()
            if signature(status := status_of(path)) != known[at]:
                yield at, path, status

    def _of_folder(
        self, scope: "WatchedEntries", watched: set[str], at: int, folder: str, status: os.stat_result | None
    ) -> Iterator[str]:
        from incgraph.files.disk import Listing, child
        from incgraph.workspace.staleness.watched import name_of

        was, now = set(self._stamp.folders[folder]), scope.entries(folder, Listing(folder), watched)
        lost = [entry for entry in sorted(was - now) if scope.is_sought(entry)]
        yield from (child(folder, name_of(entry)) for entry in lost)
        new = {
            entry
            for entry in now - was
            if not (entry.endswith("/") and child(folder, entry[:-1]) in self._stamp.folders)
        }
        if new:
            yield from scope.arrivals(folder, new, self._logs, self._deadline)
        elif not lost:  # A new subfolder can fill later, and leave this one's signature as it is.
            self._learn(at, status)

    def _learn(self, at: int, status: os.stat_result | None) -> None:
        self._known[at] = settled(status, self._now)
        self._learned |= self._known[at] != UNKNOWN

    def _mind_the_time(self) -> None:
        if time.monotonic() > self._deadline:
            raise TimeoutError
