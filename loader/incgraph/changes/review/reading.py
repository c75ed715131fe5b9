"""Reads both ends of a range, with today's compile commands, into graphs that are never stored.

Reading a large build twice is slow. But mostly the disk holds one end of the range, and the stored graph is
that end's graph already. There are then two short cuts:

- If the range can affect few sources, only those are read, at both ends. The stored graph gives the size of
  the others.
- Otherwise that end is fetched from the database, and only the other one is read.

A file's *key* is its path in the graph, relative to the root. All other paths here are absolute and real.
"""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

from incgraph.build.compiler import Overlay
from incgraph.changes.review.ends import RangeEnd, RangeGraphs
from incgraph.changes.review.stored import StoredEnd
from incgraph.changes.review.versions import RangeOverlays
from incgraph.errors import InputError
from incgraph.facts import File, looks_like_source, storable
from incgraph.graph.builder import build
from incgraph.prose import some
from incgraph.reports.report import ReportContext
from incgraph.workspace.stored_build import NoCodeError, open_stored_build

# Up to this share of the sources, reading them twice costs less than reading all of them once.
_SMALL_SHARE = 0.34


class RangeReader:
    """Reads other versions of the code that a stored graph was loaded from."""

    def __init__(self, context: ReportContext) -> None:
        self._info = context.snapshot.info
        try:
            self._build = open_stored_build(self._info, progress=context.progress)
        except NoCodeError as error:
            raise InputError(
                f"review reads the code, and {error}\nLoad the build folder or the source tree first."
            ) from error
        options, units = self._build.options, self._build.units
        assert options.root
        self._root = options.root
        self._stored = StoredEnd(context.snapshot, self._root)
        self._sources = {unit.source for unit in units}
        # The sources that an exact load preprocesses, by key. CUDA and plain assembly are always scanned.
        self._preprocessed = {
            self.key(unit.source): unit.source
            for unit in units
            if options.exact and unit.can_be_asked and not unit.path.endswith(".s")
        }

    def key(self, path: str | Path) -> str:
        return storable(os.path.relpath(path, self._root))

    def read(self, overlays: RangeOverlays, renamed: Mapping[str, str], *, whole: bool) -> RangeGraphs:
        """Reads both ends. `renamed` gives the head's path of a file by the base's.

        Unless `whole` is set, the graphs may hold only the sources that the range can affect.
        """
        old_names = {new: old for old, new in renamed.items()}
        base_edits = self._edits_to_stored(overlays.base)
        head_edits = self._edits_to_stored(overlays.head)
        base_is_stored, head_is_stored = base_edits == [], head_edits == []

        def read_ends(subset: set[str] | None) -> tuple[RangeEnd, RangeEnd]:
            with _errors_naming("base"):
                base = self._read_end(overlays.base, subset, old_names, is_stored=base_is_stored)
            with _errors_naming("head"):
                head = self._read_end(overlays.head, subset, renamed, is_stored=head_is_stored)
            return base, head

        affected = None if whole else self._few_affected_sources(base_edits, head_edits)
        base, head = read_ends(affected)
        unaffected_size = 0
        if affected is not None:
            stored_end = base if base_is_stored else head
            unaffected_size = self._stored.size() - stored_end.size

        left_out = self._scanned_at_one_end(base, head)
        if left_out:
            comparable = (affected or self._sources) - {self._preprocessed[key] for key in left_out}
            if not comparable:
                raise unknown_growth(left_out)
            base, head = read_ends(comparable)
        return RangeGraphs(base, head, unaffected_size, self._uncompiled(overlays, renamed), left_out)

    def _edits_to_stored(self, overlay: Overlay) -> list[str] | None:
        """The keys of the files in which an end differs from the stored graph, or None if that is unknown."""
        opened = self._build
        # The stored graph then is not just what the units read: it has more, or lacks the excluded files.
        if opened.has_source_inputs or opened.has_ignored_inputs or opened.options.exclude:
            return None
        return self._stored.edited_files(overlay)

    def _few_affected_sources(
        self, base_edits: list[str] | None, head_edits: list[str] | None
    ) -> set[str] | None:
        """The sources that the range can affect. None unless the stored graph shows them to be few."""
        if base_edits is None or head_edits is None:
            return None
        if base_edits and head_edits:  # Neither end is the stored graph.
            return None
        # In a scan, units share the edges that any of them finds, so no source can be read on its own.
        if not self._info.complete or self._info.overstated:
            return None
        source_by_key = {self.key(source): source for source in self._sources}
        keys = self._stored.sources_reading(base_edits + head_edits)
        if not keys <= source_by_key.keys() or len(keys) > len(source_by_key) * _SMALL_SHARE:
            return None
        if not keys:  # The reader needs at least one source, and any will do.
            return {min(self._sources)}
        return {source_by_key[key] for key in keys}

    def _read_end(
        self, overlay: Overlay, subset: set[str] | None, names_at_end: Mapping[str, str], *, is_stored: bool
    ) -> RangeEnd:
        """Reads the sources in `subset`, or all, at one end. `names_at_end` gives renamed files' paths.

        Today's build may compile a source under the name that it has at the other end. Its command is then
        given a stand-in of that name, whose only line includes the real source.
        """
        sources = self._sources if subset is None else subset
        absent = {source for source in sources if not _exists(overlay, source)}
        stand_ins = {
            source: names_at_end[source]
            for source in absent
            if source in names_at_end and names_at_end[source] not in self._sources
        }
        # A scanned build is read more quickly than it is fetched.
        if is_stored and subset is None and self._build.options.exact and not stand_ins:
            return RangeEnd(self._stored.graph(), overlay, {})
        stand_in_files = {source: os.fsencode(f'#include "{real}"\n') for source, real in stand_ins.items()}
        facts = self._build.facts({**overlay, **stand_in_files}, (sources - absent) | stand_ins.keys())
        stand_in_keys = {self.key(source): self.key(real) for source, real in stand_ins.items()}
        weightless = (File(key, bytes=0) for key in stand_in_keys)
        return RangeEnd(build(chain(facts, weightless, self._stored.timings)), overlay, stand_in_keys)

    def _scanned_at_one_end(self, base: RangeEnd, head: RangeEnd) -> dict[str, str]:
        """The keys of the sources whose compiler fails at one end only, each with a sentence that says why.

        A load scans such a source. A scan takes every branch, so its size can be thousands of times the
        exact one, and the two must not be compared.
        """
        found = {}
        for name, end, other in (("base", base, head), ("head", head, base)):
            causes = {gap.path: gap.detail for gap in end.gaps}
            for source, _ in sorted(end.scanned_units - other.scanned_units):
                if source in self._preprocessed:
                    cause = causes.get(source, "see `incgraph doctor`").partition("; scanned")[0]
                    found[source] = f"{source} cannot be preprocessed in the {name}: {cause}"
        return found

    def _uncompiled(self, overlays: RangeOverlays, renamed: Mapping[str, str]) -> list[str]:
        """The keys of the sources that only one end has, and that no compile command covers."""
        if self._build.has_source_inputs:  # A source tree is read without commands.
            return []
        covered = set(self._sources)
        for old, new in renamed.items():
            if old in self._sources or new in self._sources:
                covered.update((old, new))
        keys = []
        for path in sorted((overlays.base.keys() | overlays.head.keys()) - covered):
            if looks_like_source(path) and _exists(overlays.base, path) != _exists(overlays.head, path):
                keys.append(self.key(path))
        return keys


def unknown_growth(left_out: Mapping[str, str]) -> InputError:
    """The error for a range whose growth is needed, but cannot be told without the sources in `left_out`."""
    return InputError(
        f"the growth is unknown, since {some(list(left_out.values()))}\n"
        "Both ends must preprocess with today's compile commands. Mend the error, or load with --exclude."
    )


def _exists(overlay: Overlay, path: str) -> bool:
    return overlay[path] is not None if path in overlay else Path(path).is_file()


@contextmanager
def _errors_naming(end: str) -> Iterator[None]:
    """Names the end in an error, since the reader speaks of files as if they were those on disk."""
    try:
        yield
    except InputError as error:
        raise InputError(f"in the {end} of the range: {error}") from error
