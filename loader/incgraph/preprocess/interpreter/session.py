"""One process's share of a load. What it has read and remembered serves its later batches."""

from functools import lru_cache
from typing import NamedTuple

from incgraph.files.disk import Disk
from incgraph.preprocess.includes import Job, UnitsByIncludes
from incgraph.preprocess.interpreter.compilers import CompilerProfile, Invocation
from incgraph.preprocess.interpreter.replay import Preprocessor
from incgraph.preprocess.syntax import Scan


class BatchOfUnits(NamedTuple):
    load: str  # Tells a worker which batches belong together.
    jobs: list[Job]
    overlay: dict[str, bytes | None]


class Interpreted(NamedTuple):
    taken: UnitsByIncludes
    doubts: dict[int, str]  # By the unit's number: why it cannot be interpreted.
    scans: dict[str, Scan]  # Of the files first read for this batch.
    folders: set[str]  # All that were searched.
    probed: set[str]  # The names that `__has_include` and `__has_embed` asked for.


class Session:
    def __init__(self) -> None:
        self._compilers: dict[Invocation, CompilerProfile | str] = {}
        self._preprocessor: Preprocessor | None = None

    def run(self, order: BatchOfUnits) -> Interpreted:
        if not (self._preprocessor and self._preprocessor.lay_over(order.overlay)):
            self._preprocessor = Preprocessor(Disk({**order.overlay}), self._compilers)
        taken, doubts = self._preprocessor.run(order.jobs)
        places, scans = self._preprocessor.places, {}
        for path, file in places.files.items():
            if file.scan:
                scans[path], file.scan = file.scan, None
        return Interpreted(taken, doubts, scans, places.folders, places.probed)


@lru_cache(maxsize=1)
def _session(load: str) -> Session:
    return Session()


def interpret(order: BatchOfUnits) -> Interpreted:
    """A worker's task."""
    return _session(order.load).run(order)
