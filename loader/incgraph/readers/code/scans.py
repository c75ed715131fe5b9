"""The scans of one load. Each file is read once, however many names and units lead to it."""

from collections.abc import Iterable

from incgraph.progress import Progress
from incgraph.readers.code.directives import Scan, scan_files
from incgraph.readers.code.workers import Workers, cores

# Starting a worker costs as much as scanning some 300 headers.
PARALLEL_FROM = 500
BATCH = 100


class Scans:
    def __init__(self, workers: Workers, progress: Progress) -> None:
        self.of: dict[str, Scan] = {}
        self.failures: dict[str, str] = {}
        self._workers = workers
        self._progress = progress

    def read(self, paths: Iterable[str]) -> None:
        """Makes sure that each real path is in `of` or in `failures`."""
        new = [path for path in dict.fromkeys(paths) if path not in self.of and path not in self.failures]
        total = len(self.of) + len(new)
        batches = [new[start : start + BATCH] for start in range(0, len(new), BATCH)]
        parallel = len(batches) > 1 and total >= PARALLEL_FROM and cores() > 1
        results = self._workers.map(scan_files, batches) if parallel else map(scan_files, batches)
        for batch, scans in zip(batches, results, strict=True):
            for path, scan in zip(batch, scans, strict=True):
                if isinstance(scan, str):
                    self.failures[path] = scan
                else:
                    self.of[path] = scan
            if parallel:
                self._progress("Reading files", len(self.of), total)
