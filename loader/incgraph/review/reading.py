"""Reads both versions with today's compile commands, into graphs that are never stored."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from incgraph import readers
from incgraph.errors import InputError
from incgraph.facts import Fact, File, Timing, looks_like_source, storable
from incgraph.graph import Graph, build
from incgraph.readers import doxygen
from incgraph.readers.code.files.disk import Disk
from incgraph.readers.code.inputs import sort_inputs
from incgraph.readers.code.load import open_build
from incgraph.readers.options import DOXYGEN_KINDS, InputKind
from incgraph.reports.report import Subject
from incgraph.review.versions import Overlay, Versions, content
from incgraph.workspace import freshness
from incgraph.workspace.recipe import Recipe

_NO_CODE = "review reads the code, and {}\nLoad the build folder or the source tree first."


@dataclass(frozen=True)
class Side:
    """One end of the range."""

    graph: Graph
    overlay: Overlay
    stand_ins: dict[str, str]  # For each, the source that it includes. Both are paths of the graph.

    @cached_property
    def size(self) -> int:
        """The expanded size of its sources."""
        reaching = self.graph.counts.sources.tolist()
        files = zip(self.graph.files, reaching, strict=True)
        return sum((file.bytes or 0) * (sources + bool(file.source)) for file, sources in files)


@dataclass(frozen=True)
class Reading:
    base: Side
    head: Side
    elsewhere: int  # The expanded size of the sources that neither side had to read.
    uncompiled: list[str]  # Sources that come or go, and that today's build has no command for.


class Reader:
    def __init__(self, subject: Subject) -> None:
        info = subject.snapshot.info
        recipe = Recipe.of(info)
        if recipe is None:
            raise InputError(_NO_CODE.format(f'graph "{info.name}" does not say how it was loaded'))
        if recipe.kind in DOXYGEN_KINDS or not info.root or not Path(info.root).is_dir():
            raise InputError(_NO_CODE.format(f'graph "{info.name}" is of no folder on this machine'))
        self._subject, self.root = subject, Path(info.root)
        # The compiler itself could only read what is on disk.
        options = replace(recipe.options(subject.progress), root=self.root, ask_compiler=False)
        code = [path for path in map(Path, recipe.paths) if options.kind or not doxygen.claims(path)]
        inputs = sort_inputs(Disk(), code, options.kind)
        # Depfiles and logs are left out: they tell of the version that was built, whichever is read.
        self._paths = [*map(Path, [*inputs.databases, *inputs.folders, *inputs.files])]
        if not self._paths:
            raise InputError(_NO_CODE.format(f'graph "{info.name}" holds only what a build recorded'))
        self._options = options if inputs.databases else replace(options, kind=InputKind.SOURCES)
        self._only_units = not (inputs.folders or inputs.files)
        self._compiled = {unit.source for unit in open_build(self._paths, self._options)[1]}

    def key(self, path: str | Path) -> str:
        return storable(os.path.relpath(path, self.root))

    def read(self, versions: Versions, renamed: Mapping[str, str], *, whole: bool) -> Reading:
        """Unless `whole`, only the units that the range can affect, if the stored graph tells which."""
        base, head = versions.base, versions.head
        part = None if whole else self._affected(base, head)
        sources = self._compiled if part is None else part
        before = self._side(base, sources, {new: old for old, new in renamed.items()})
        after = self._side(head, sources, renamed)
        elsewhere = 0
        if part is not None:
            [stored] = self._subject.snapshot.ask("expanded")
            elsewhere = stored["expanded"] - (after if base else before).size
        moved = {path for pair in renamed.items() if self._compiled.intersection(pair) for path in pair}
        uncompiled = [
            self.key(path)
            for path in sorted({*base, *head} - self._compiled - moved)
            if self._only_units
            and looks_like_source(path)
            and (content(base, path) is None) != (content(head, path) is None)
        ]
        return Reading(before, after, elsewhere, uncompiled)

    def _affected(self, base: Overlay, head: Overlay) -> set[str] | None:
        """A file that comes or goes may change what any unit finds, so then all are read."""
        info, differing = self._subject.snapshot.info, base | head
        if (base and head) or not (self._only_units and info.complete and info.units) or info.reaches:
            return None
        if not all(data is not None and Path(path).is_file() for path, data in differing.items()):
            return None
        # An excluded file is no node, and a scan's units share the edges that any of them finds.
        if self._options.exclude or info.overstated or freshness.changed(info):
            return None
        units = self._subject.snapshot.ask("units", paths=[*map(self.key, differing)])
        by_key = {self.key(source): source for source in self._compiled}
        if not all(unit["source"] in by_key for unit in units):
            return None
        return {by_key[unit["source"]] for unit in units} or {min(self._compiled)}

    def _side(self, overlay: Overlay, sources: set[str], other_name: Mapping[str, str]) -> Side:
        """A source that has another name in this version is compiled through a line that includes it."""
        absent = {
            source
            for source in sources
            if (overlay[source] is None if source in overlay else not Path(source).is_file())
        }
        stand_ins = {source: other_name[source] for source in absent & other_name.keys()}
        stand_ins = {source: real for source, real in stand_ins.items() if real not in self._compiled}
        lines = {source: os.fsencode(f'#include "{real}"\n') for source, real in stand_ins.items()}
        wanted = frozenset(sources - absent | stand_ins.keys())
        keys = {self.key(source): self.key(real) for source, real in stand_ins.items()}
        facts = readers.read(self._paths, replace(self._options, overlay=overlay | lines, sources=wanted))
        return Side(build(self._completed(facts, keys), progress=self._subject.progress), overlay, keys)

    def _completed(self, facts: Iterable[Fact], stand_ins: Mapping[str, str]) -> Iterator[Fact]:
        yield from (fact for fact in facts if not isinstance(fact, Timing))
        yield from (File(key, bytes=0) for key in stand_ins)
        yield from self._timings

    @cached_property
    def _timings(self) -> list[Timing]:
        units = self._subject.snapshot.ask("unit-list") if self._subject.snapshot.info.timed else []
        return [Timing(unit["object"], unit["seconds"]) for unit in units if unit["seconds"] is not None]
