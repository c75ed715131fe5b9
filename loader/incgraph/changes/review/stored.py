"""The stored graph as one end of a range, which saves reading that end again."""

import posixpath
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from incgraph.changes.review.versions import Overlay
from incgraph.facts import (
    EXTERNAL,
    Compilation,
    Fact,
    File,
    Include,
    Known,
    Opened,
    Probe,
    Reach,
    Role,
    Taken,
    Timing,
    UsesPrecompiled,
    storable,
)
from incgraph.reports.report import Row
from incgraph.store.read_back import read_sized_graph
from incgraph.store.schema import COUNTING
from incgraph.store.snapshot import Snapshot
from incgraph.workspace import staleness


class StoredEnd:
    def __init__(self, snapshot: Snapshot, root: Path) -> None:
        self._snapshot = snapshot
        self._ask = snapshot.ask
        self._info = snapshot.info
        self._root = root

    @cached_property
    def _is_fresh(self) -> bool:
        """Whether reading the files on disk would give this graph again."""
        if self._info.counting != COUNTING:
            return False
        return staleness.check(self._info).is_current()

    def touched(self, overlay: Overlay) -> list[str] | None:
        """The graph's files that `overlay` changes. None if more may change, as when a file comes or goes."""
        paths = [*map(Path, overlay)]
        if None in overlay.values() or not all(
            path.is_relative_to(self._root) and path.is_file() for path in paths
        ):
            return None
        if not self._is_fresh:
            return None
        keys = {storable(path.relative_to(self._root).as_posix()) for path in paths}
        found = self._ask("find", names=sorted(map(posixpath.basename, keys))) if keys else []
        return [file["path"] for file in found if file["path"] in keys]

    def sources(self, paths: list[str]) -> set[str]:
        return {unit["source"] for unit in self._ask("units", paths=paths)}

    def size(self) -> int:
        if self._info.unity_files or self._info.precompiled:
            return self._info.expanded or int(read_sized_graph(self._snapshot).expanded().sum())
        return int(self._ask("expanded")[0]["expanded"])

    @cached_property
    def logged(self) -> list[Timing]:
        """Whole objects' times. A trace says nothing of a header that only another version reads."""
        units = self._ask("unit-list", traces=False) if self._info.timed else []
        return [*_timings(units, [])]

    def facts(self) -> Iterator[Fact]:
        # Traces name files by their place in Python's order of paths.
        files = sorted(self._ask("facts"), key=lambda file: file["path"])
        keys = {
            file["path"]: EXTERNAL * file["external"] + file["path"].removeprefix(EXTERNAL) for file in files
        }
        for file in files:
            key, units = keys[file["path"]], _bits(file["units"] or [])
            role = Role(file["role"]) if file["role"] else None
            yield File(key, file["kind"] == "source", file["bytes"], spelling=file["spelling"], role=role)
            yield Opened(key, units)
            for path, is_include, line, conditional, probe, taken in file["hops"]:
                yield Include(key, keys[path], line, conditional) if is_include else Reach(key, keys[path])
                if probe:
                    yield Probe(key, keys[path])
                yield Taken(key, keys[path], units if taken is None else _bits(taken))
        unit_list = self._ask("unit-list", traces=True)
        for unit in unit_list:
            yield Compilation(unit["id"], keys[unit["source"]], unit["object"], Known[unit["known"].upper()])
            if unit["precompiled"]:
                yield UsesPrecompiled(unit["id"], keys[unit["precompiled"]])
        yield from _timings(unit_list, [*keys.values()])


def _timings(units: list[Row], keys_in_order: list[str]) -> Iterator[Timing]:
    """Each object's whole time. A stored unit holds only its share, if several units make one object."""
    makers = Counter(unit["object"] for unit in units)
    for name, unit in {unit["object"]: unit for unit in units if unit["seconds"] is not None}.items():
        trace = unit["trace"] and {
            keys_in_order[at]: own * makers[name] / 1e6 for at, own in zip(*unit["trace"], strict=True)
        }
        yield Timing(name, unit["seconds"] * makers[name], trace)


def _bits(ranges: list[int]) -> int:
    return sum((2 << last) - (1 << first) for first, last in zip(ranges[::2], ranges[1::2], strict=True))
