"""Reads both versions with today's compile commands, into graphs that are never stored."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path

from incgraph.changes.review.stored import StoredEnd
from incgraph.changes.review.versions import Overlay, RangeOverlays, content
from incgraph.errors import InputError
from incgraph.facts import Effect, File, Known, looks_like_source, storable
from incgraph.graph.builder import build
from incgraph.graph.model import IncludeGraph, Mark
from incgraph.graph.sized import expanded_size
from incgraph.prose import some
from incgraph.reports.report import ReportContext
from incgraph.workspace.stored_build import NoCodeError, open_stored_build

# Up to this share of the sources, reading them twice costs less than reading all once.
_FEW = 0.34
_NO_CODE = "review reads the code, and {}\nLoad the build folder or the source tree first."


@dataclass(frozen=True)
class RangeEnd:
    """One end of the range."""

    graph: IncludeGraph
    overlay: Overlay
    stand_ins: dict[str, str]  # For each, the source that it includes. Both are paths of the graph.

    @cached_property
    def probes(self) -> set[tuple[int, int]]:
        """The edges that stand for a `__has_include`, and for no include line."""
        includes = self.graph.includes
        return {*includes.edges[includes.marks & Mark.PROBE != 0].pairs()}

    @cached_property
    def scanned(self) -> set[tuple[str, str]]:
        """The source and the object of each unit whose includes were not followed exactly."""
        inexact = (unit for unit in self.graph.units.all if unit.known is not Known.INCLUDES)
        return {(self.graph.files[unit.source].path, unit.object) for unit in inexact}

    @cached_property
    def size(self) -> int:
        """The expanded size of its sources."""
        return expanded_size(self.graph)


@dataclass(frozen=True)
class RangeGraphs:
    base: RangeEnd
    head: RangeEnd
    elsewhere: int  # The expanded size of the sources that neither side had to read.
    uncompiled: list[str]  # Sources that come or go, and that today's build has no command for.
    left_out: dict[str, str]  # The sources that can be preprocessed at only one end, each with the cause.


class RangeReader:
    def __init__(self, context: ReportContext) -> None:
        try:
            self._build = open_stored_build(context.snapshot.info, progress=context.progress)
        except NoCodeError as error:
            raise InputError(_NO_CODE.format(error)) from error
        options, units = self._build.options, self._build.units
        assert options.root
        self._context, self.root = context, options.root
        self._only_units = not self._build.has_source_inputs
        # Whether the stored graph is all that reading gives. An excluded file is no node of it.
        self._is_plain = self._only_units and not (self._build.has_ignored_inputs or options.exclude)
        self._stored = StoredEnd(context.snapshot, self.root)
        self._compiled = {unit.source for unit in units}
        # The others, such as CUDA and plain assembly, are scanned in every version.
        self._preprocessed = {
            self.key(unit.source): unit.source
            for unit in units
            if options.exact and unit.can_be_asked and not unit.path.endswith(".s")
        }

    def key(self, path: str | Path) -> str:
        return storable(os.path.relpath(path, self.root))

    def read(self, versions: RangeOverlays, renamed: Mapping[str, str], *, whole: bool) -> RangeGraphs:
        """Unless `whole`, only the units that the range can affect, if the stored graph tells which."""
        base, head = versions.base, versions.head
        earlier = {new: old for old, new in renamed.items()}
        in_base, in_head = (self._stored.touched(end) if self._is_plain else None for end in (base, head))
        part = None if whole else self._affected(in_base, in_head)

        def read_ends(part: set[str] | None) -> tuple[RangeEnd, RangeEnd]:
            with _naming("base"):
                before = self._side(base, part, earlier, as_stored=in_base == [])
            with _naming("head"):
                return before, self._side(head, part, renamed, as_stored=in_head == [])

        before, after = read_ends(part)
        elsewhere = 0 if part is None else self._stored.size() - (after if in_base else before).size
        if left_out := self._scanned_at_one_end(before, after):
            rest = (part or self._compiled) - {self._preprocessed[key] for key in left_out}
            if not rest:
                raise incomparable(left_out)
            before, after = read_ends(rest)
        moved = {path for pair in renamed.items() if self._compiled.intersection(pair) for path in pair}
        uncompiled = [
            self.key(path)
            for path in sorted({*base, *head} - self._compiled - moved)
            if self._only_units
            and looks_like_source(path)
            and (content(base, path) is None) != (content(head, path) is None)
        ]
        return RangeGraphs(before, after, elsewhere, uncompiled, left_out)

    def _scanned_at_one_end(self, base: RangeEnd, head: RangeEnd) -> dict[str, str]:
        """The sources whose compiler fails in one version only, each with the cause.

        A load scans such a source. A scan takes every branch, so its size can be thousands of times the
        exact one, and the two must not be compared.
        """
        found = {}
        for end, side, other in (("base", base, head), ("head", head, base)):
            causes = {each.path: each.detail for each in side.graph.problems if each.effect is Effect.HIDES}
            for source, _ in sorted(side.scanned - other.scanned):
                if source in self._preprocessed:
                    cause = causes.get(source, "see `incgraph doctor`").partition("; scanned")[0]
                    found[source] = f"{source} cannot be preprocessed in the {end}: {cause}"
        return found

    def _affected(self, in_base: list[str] | None, in_head: list[str] | None) -> set[str] | None:
        """The sources that the range can affect, if they are few and one end is the stored graph's."""
        info = self._context.snapshot.info
        if in_base is None or in_head is None or (in_base and in_head):
            return None
        # In a scan, units share the edges that any of them finds.
        if not info.complete or info.overstated:
            return None
        by_key = {self.key(source): source for source in self._compiled}
        keys = self._stored.sources(in_base + in_head)
        if not keys <= by_key.keys() or len(keys) > len(by_key) * _FEW:
            return None
        return {by_key[key] for key in keys} or {min(self._compiled)}

    def _side(
        self, overlay: Overlay, part: set[str] | None, other_name: Mapping[str, str], *, as_stored: bool
    ) -> RangeEnd:
        """A source that has another name in this version is compiled through a line that includes it."""
        sources = self._compiled if part is None else part
        absent = {
            source
            for source in sources
            if (overlay[source] is None if source in overlay else not Path(source).is_file())
        }
        stand_ins = {source: other_name[source] for source in absent & other_name.keys()}
        stand_ins = {source: real for source, real in stand_ins.items() if real not in self._compiled}
        # A scan is read sooner than it is fetched.
        if as_stored and part is None and self._build.options.exact and not stand_ins:
            return RangeEnd(self._stored.graph(), overlay, {})
        lines = {source: os.fsencode(f'#include "{real}"\n') for source, real in stand_ins.items()}
        wanted = frozenset(sources - absent | stand_ins.keys())
        keys = {self.key(source): self.key(real) for source, real in stand_ins.items()}
        facts = self._build.facts(overlay | lines, wanted)
        weightless = (File(key, bytes=0) for key in keys)
        return RangeEnd(build(chain(facts, weightless, self._stored.logged)), overlay, keys)


def incomparable(left_out: Mapping[str, str]) -> InputError:
    return InputError(
        f"the growth is unknown, since {some(list(left_out.values()))}\n"
        "Both ends must preprocess with today's compile commands. Mend the error, or load with --exclude."
    )


@contextmanager
def _naming(end: str) -> Iterator[None]:
    """The reader speaks of files as if they were those on disk."""
    try:
        yield
    except InputError as error:
        raise InputError(f"in the {end} of the range: {error}") from error
