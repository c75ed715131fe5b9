"""Reads both ends of a range, with today's compile commands, into graphs that are never stored.

Reading a large build twice is slow. But mostly the disk holds one end of the range, and the stored graph is
that end's graph already. There are then two short cuts:

- If the range can affect few sources, only those are read, at both ends. The stored graph gives the size of
  the others.
- Otherwise that end is fetched from the database, and only the other one is read.

A file's *key* is its path in the graph, relative to the root. All other paths here are absolute and real.
"""

import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from incgraph.build.compiler import Overlay
from incgraph.changes.reading import lacking_content, open_code, read_version
from incgraph.changes.review.ends import RangeEnd, RangeGraphs
from incgraph.changes.review.failures import failed_sources, may_have_changed, unknown_growth
from incgraph.changes.review.sources import EndSources, RangeSources
from incgraph.changes.review.stored import StoredEnd
from incgraph.changes.versions import RangeOverlays, leads_to_any
from incgraph.errors import InputError
from incgraph.facts import storable
from incgraph.reports.report import ReportContext
from incgraph.vcs.diff import RangeChanges

# Up to this share of the sources, reading them twice costs less than reading all of them once.
_SMALL_SHARE = 0.34


class RangeReader:
    """Reads other versions of the code that a stored graph was loaded from."""

    def __init__(self, context: ReportContext) -> None:
        self._context = context
        self._info = context.snapshot.info
        self._build = open_code(context, "review")
        options, units = self._build.options, self._build.units
        assert options.root
        self._root = options.root
        self._stored = StoredEnd(context.snapshot, self._root)
        self._sources = {unit.source for unit in units}
        # The sources that an exact load preprocesses, by key. CUDA and plain assembly are always scanned.
        self._preprocessed = {
            self.key(unit.source): unit.source
            for unit in units
            if options.exact and unit.can_be_asked and unit.is_preprocessed
        }

    def key(self, path: str | Path) -> str:
        return storable(os.path.relpath(path, self._root))

    def read(
        self, changes: RangeChanges, overlays: RangeOverlays, build_files: Collection[str], *, whole: bool
    ) -> RangeGraphs:
        """Reads both ends. `build_files` are the changed files that the build system reads.

        Unless `whole` is set, the graphs may hold only the sources that the range can affect.
        """
        renamed = {str(old): str(new) for old, new in changes.renamed.items()}
        sources = RangeSources(self._sources, overlays, renamed, build_files)
        base_edits = None if sources.added_to_build else self._edits_to_stored(overlays.base)
        head_edits = None if sources.added_to_build else self._edits_to_stored(overlays.head)
        base_is_stored, head_is_stored = base_edits == [], head_edits == []

        def read_ends(subset: set[str] | None) -> tuple[RangeEnd, RangeEnd]:
            with _errors_naming("base"):
                base = self._read_end(overlays.base, sources.base, subset, is_stored=base_is_stored)
                self._need_content(base, overlays.lacking_in_base)
            with _errors_naming("head"):
                head = self._read_end(overlays.head, sources.head, subset, is_stored=head_is_stored)
                self._need_content(head, overlays.lacking_in_head)
            return base, head

        needs_all = whole or self._context.filtered or overlays.not_overlaid
        affected = None if needs_all else self._few_affected_sources(base_edits, head_edits)
        base, head = read_ends(affected)
        unaffected_size = 0
        if affected is not None:
            stored_end = base if base_is_stored else head
            unaffected_size = self._stored.size() - stored_end.size
        filtered_out = self._filtered_out(base, head)

        left_out = failed_sources(base, head, self._preprocessed)
        changed = set(map(self.key, changes.paths.values()))
        unknown = [
            cause
            for source, cause in left_out.items()
            if source not in filtered_out and may_have_changed(source, base, head, changed)
        ]
        if left_out:
            comparable = (affected or self._sources) - {self._preprocessed[key] for key in left_out}
            if not comparable:
                raise unknown_growth(list(left_out.values()))
            base, head = read_ends(comparable)
        return RangeGraphs(
            base,
            head,
            unaffected_size,
            filtered_out,
            uncompiled=self._uncompiled(sources),
            added_to_build=sorted(map(self.key, sources.added_to_build)),
            left_out=left_out,
            unknown_growth=unknown,
            read_from_disk=self._read_from_disk(changes, overlays, base, head),
        )

    def _edits_to_stored(self, overlay: Overlay) -> list[str] | None:
        """The keys of the files in which an end differs from the stored graph, or None if that is unknown."""
        opened = self._build
        # The stored graph then is not just what the units read: it has more, or lacks the excluded files.
        if opened.has_source_inputs or opened.has_ignored_inputs or opened.options.exclude:
            return None
        if not self._info.complete:  # It is fetched without its gaps, and may have sources that do not exist.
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
        if self._info.overstated:
            return None
        source_by_key = {self.key(source): source for source in self._sources}
        keys = self._stored.sources_reading(base_edits + head_edits)
        if not keys <= source_by_key.keys() or len(keys) > len(source_by_key) * _SMALL_SHARE:
            return None
        if not keys:  # The reader needs at least one source, and any will do.
            return {min(self._sources)}
        return {source_by_key[key] for key in keys}

    def _read_end(
        self, overlay: Overlay, sources: EndSources, subset: set[str] | None, *, is_stored: bool
    ) -> RangeEnd:
        """Reads the sources in `subset`, or all, at one end."""
        is_todays_build = sources.keys() == self._sources
        # A scanned build is read more quickly than it is fetched.
        if is_stored and subset is None and self._build.options.exact and is_todays_build:
            return RangeEnd(self._stored.graph(), overlay, {})
        wanted = {name: today for name, today in sources.items() if subset is None or today in subset}
        todays_names = {self.key(name): self.key(today) for name, today in wanted.items() if name != today}
        return RangeEnd(
            read_version(self._build, overlay, wanted, self._stored.timings), overlay, todays_names
        )

    def _need_content(self, end: RangeEnd, lacking: set[str]) -> None:
        """Refuses an end in which some source reads a file whose content git lacks."""
        if needed := sorted(end.files_read & set(map(self.key, lacking))):
            raise lacking_content(needed)

    def _read_from_disk(self, changes: RangeChanges, overlays: RangeOverlays, *ends: RangeEnd) -> list[str]:
        """The links and submodules that the range changes, that no overlay holds, and that lead to code."""
        if not overlays.not_overlaid:
            return []
        home = changes.checkout.home
        changed = {*changes.paths.values(), *(home / name for name in changes.unfetched_submodules)}
        files_read = [str(self._root / key) for end in ends for key in end.files_read]
        differing = (name for name in overlays.not_overlaid if home / name in changed)
        return [name for name in differing if leads_to_any(str(home / name), files_read)]

    def _filtered_out(self, base: RangeEnd, head: RangeEnd) -> set[str]:
        """The keys of the sources that the filters drop.

        Filters that keep no source, as `--only include/` does, are meant for the rows alone. They drop
        nothing here, since every bound would then hold.
        """
        if not self._context.filtered:
            return set()
        kept = base.compiled(self._context.keeps) | head.compiled(self._context.keeps)
        return (base.compiled() | head.compiled()) - kept if kept else set()

    def _uncompiled(self, sources: RangeSources) -> list[str]:
        """The keys of the sources that would count, if today's build had a command for them."""
        if self._build.has_source_inputs:  # A source tree is read without commands.
            return []
        keys = [self.key(path) for path in sources.uncompiled() if not self._build.project.excludes(path)]
        return [*filter(self._context.keeps, keys)]


@contextmanager
def _errors_naming(end: str) -> Iterator[None]:
    """Names the end in an error, since the reader speaks of files as if they were those on disk."""
    try:
        yield
    except InputError as error:
        raise InputError(f"in the {end} of the range: {error}") from error
