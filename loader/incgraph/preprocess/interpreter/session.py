"""The interpreter's entrance: takes batches of translation units, in this process or in a worker."""

from functools import lru_cache
from typing import NamedTuple

from incgraph.files.disk import Disk
from incgraph.preprocess.includes import Job, UnitsByIncludes
from incgraph.preprocess.interpreter.replay import CompilerProfiles, Preprocessor
from incgraph.preprocess.syntax import Scan


class BatchOfUnits(NamedTuple):
    """Some units to interpret, in the order of their numbers."""

    load: str  # Identifies the load, so that a worker knows which batches may share what it has read.
    jobs: list[Job]
    overlay: dict[str, bytes | None]  # Contents that stand in for files on disk. None deletes a file.


class Interpreted(NamedTuple):
    """The result of one batch."""

    taken: UnitsByIncludes
    fallback_reasons: dict[int, str]  # By unit number: why a unit is not in `taken`, and needs its compiler.
    scans: dict[str, Scan]  # Of the files that no earlier batch of the session had read.
    folders: set[str]  # All that were searched.
    probed: set[str]  # The names that `__has_include`, `__has_embed` and `#embed` asked for.


class Session:
    """Interprets batch after batch, and keeps files, effects and compiler profiles from one to the next.

    It assumes that the disk does not change meanwhile. The overlay may.
    """

    def __init__(self) -> None:
        self._compilers: CompilerProfiles = {}
        self._preprocessor: Preprocessor | None = None

    def run(self, batch: BatchOfUnits) -> Interpreted:
        if self._preprocessor is None or not self._preprocessor.switch_overlay(batch.overlay):
            self._preprocessor = Preprocessor(Disk({**batch.overlay}), self._compilers)
        taken, fallback_reasons = self._preprocessor.run(batch.jobs)
        headers = self._preprocessor.headers
        scans = {}
        for path, file in headers.files.items():
            if file.scan:
                scans[path] = file.scan
                file.scan = None  # Each is handed over once.
        return Interpreted(taken, fallback_reasons, scans, headers.folders, headers.probed)


def interpret(batch: BatchOfUnits) -> Interpreted:
    """A worker's task. The batches of one load share a session."""
    return _session_of(batch.load).run(batch)


@lru_cache(maxsize=1)
def _session_of(load: str) -> Session:
    return Session()
