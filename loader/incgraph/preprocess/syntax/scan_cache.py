"""Keeps the scans of one load, so that each file is read once however many names and units lead to it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain

from incgraph.errors import FileError
from incgraph.files import input_tracker
from incgraph.files.text import count_lines, plain, read_bytes
from incgraph.preprocess.syntax.directives import Scan, scan, scan_files
from incgraph.progress import Progress
from incgraph.workers import Workers, cores

# Starting a worker costs as much as scanning some 300 headers.
PARALLEL_FROM = 500
PARALLEL_SIZES_FROM = 3000
FILES_PER_BATCH = 100


class Scans:
    """Scans files on demand, in worker processes if there are many.

    `of` has each file's scan and `failures` has why a file cannot be read, both by real path. The `overlay`
    gives contents that stand in for those on disk, with None for a file that is taken as deleted.
    """

    def __init__(self, workers: Workers, progress: Progress, overlay: Mapping[str, bytes | None]) -> None:
        self.of = {path: scan(data, path) for path, data in overlay.items() if data is not None}
        self.failures = {path: "No such file or directory" for path, data in overlay.items() if data is None}
        self._workers = workers
        self._coming: Iterator[tuple[list[str], list[Scan | str]]] = iter(())  # Batches being scanned.
        self._progress = progress

    def read(self, paths: Iterable[str]) -> None:
        """Makes sure that each real path is in `of` or in `failures`."""
        for _ in self.each(list(paths)):
            pass

    def each(self, paths: Sequence[str]) -> Iterator[Scan | None]:
        """Yields each path's scan as soon as it is there, or None if the file cannot be read.

        The caller can so use the first scans while the workers make the later ones.
        """
        # A caller may ask for more files while it iterates an earlier call, whose batches then come first.
        for batch in self._coming:
            self._keep(*batch)
        new = self._unread(paths)
        total = len(self.of) + len(new)
        batches = _batches(new)
        parallel = len(batches) > 1 and total >= PARALLEL_FROM and cores() > 1
        results = self._workers.map(scan_files, batches) if parallel else map(scan_files, batches)
        self._coming = zip(batches, results, strict=True)
        for path in paths:
            if path not in self.of and path not in self.failures:
                self._keep(*next(self._coming))
                if parallel:
                    self._progress("Reading files", len(self.of), total)
            yield self.of.get(path)

    def sizes(self, paths: Iterable[str]) -> dict[str, tuple[int, int]]:
        """The bytes and lines of each file that has no scan. Counting costs a fraction of scanning."""
        new = self._unread(paths)
        if len(new) >= PARALLEL_SIZES_FROM and cores() > 1:
            results = self._workers.map(measure_files, _batches(new))
        else:
            results = map(measure_files, [new])
        sizes = {}
        for path, found in zip(new, chain.from_iterable(results), strict=True):
            if isinstance(found, str):
                self.failures[path] = found
            else:
                sizes[path] = found
        return sizes

    def _keep(self, paths: list[str], results: list[Scan | str]) -> None:
        for path, found in zip(paths, results, strict=True):
            if isinstance(found, str):
                self.failures[path] = found
            else:
                self.of[path] = found

    def _unread(self, paths: Iterable[str]) -> list[str]:
        """The paths that are new to the cache. They are about to be read, so the input tracker is told."""
        new = [path for path in dict.fromkeys(paths) if path not in self.of and path not in self.failures]
        input_tracker.files(new)
        return new


def _batches(paths: list[str]) -> list[list[str]]:
    return [paths[start : start + FILES_PER_BATCH] for start in range(0, len(paths), FILES_PER_BATCH)]


def measure_files(paths: list[str]) -> list[tuple[int, int] | str]:
    """A worker's task: for each path its bytes and lines, or why it cannot be read."""
    results: list[tuple[int, int] | str] = []
    for path in paths:
        try:
            data = read_bytes(path)
            results.append((len(data), count_lines(plain(data))))
        except FileError as error:
            results.append(error.cause)
    return results
