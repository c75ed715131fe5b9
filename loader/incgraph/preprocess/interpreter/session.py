"""The interpreter's entrance: takes batches of translation units, in this process or in a worker."""

import gc
from functools import lru_cache
from typing import NamedTuple

from incgraph.files.disk import Disk
from incgraph.preprocess.includes import Job, UnitsByIncludes
from incgraph.preprocess.interpreter.lexed_file import LexedFile
from incgraph.preprocess.interpreter.replay import CompilerProfiles, Preprocessor
from incgraph.preprocess.syntax import Scan

# A preprocessor keeps the effects of every version of a file, so after this many overlays a new one starts.
_OVERLAYS_PER_PREPROCESSOR = 100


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
        self._preprocessor = Preprocessor(Disk(), self._compilers)
        self._overlays_seen = 0
        self._pragma_macros: frozenset[bytes] = frozenset()  # Those that any preprocessor has found.

    def run(self, batch: BatchOfUnits) -> Interpreted:
        if batch.overlay != self._preprocessor.headers.disk.overlay:
            self._switch_overlay(batch.overlay)
        taken, fallback_reasons = self._preprocessor.run(batch.jobs)
        headers = self._preprocessor.headers
        self._pragma_macros |= headers.pragma_macros
        scans = {}
        for path, file in headers.files.items():
            if file.scan:
                scans[path] = file.scan
                file.scan = None  # Each is handed over once.
        return Interpreted(taken, fallback_reasons, scans, headers.folders, headers.probed)

    def reads_alike(self, path: str, old: bytes, new: bytes) -> bool:
        """Whether the units interpreted so far take the same includes with either content of this file."""
        before, after = (LexedFile(path, Disk({path: text}), self._pragma_macros) for text in (old, new))
        # `__has_embed` tells an empty file from any other.
        return bool(old) == bool(new) and before.outline() == after.outline()

    def _switch_overlay(self, overlay: dict[str, bytes | None]) -> None:
        self._overlays_seen += 1
        if self._overlays_seen % _OVERLAYS_PER_PREPROCESSOR == 0:
            self._preprocessor = Preprocessor(Disk(), self._compilers)
            gc.collect()  # Headers and their segments refer to each other.
        self._preprocessor.switch_overlay(overlay)


def interpret(batch: BatchOfUnits) -> Interpreted:
    """A worker's task. The batches of one load share a session."""
    return _session_of(batch.load).run(batch)


@lru_cache(maxsize=1)
def _session_of(load: str) -> Session:
    return Session()
