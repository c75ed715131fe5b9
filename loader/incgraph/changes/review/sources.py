"""Decides which of today's compile commands each end of a range is read with.

A command applies to an end that has its source, under today's name or another. All paths here are absolute.
"""

from collections.abc import Collection, Mapping

from incgraph.build.compiler import Overlay
from incgraph.changes.review.build_files import added_to_the_build
from incgraph.changes.versions import RangeOverlays, exists, is_named_like_a_source

EndSources = dict[str, str]
"""The sources that one end compiles, each with the name that it has in today's commands."""


class RangeSources:
    """Matches today's sources with both ends."""

    def __init__(
        self,
        today: set[str],
        overlays: RangeOverlays,
        renamed: Mapping[str, str],
        build_files: Collection[str],
    ) -> None:
        """`renamed` gives the head's path of a file by the base's. `build_files` are the changed ones."""
        self._today = today
        self._overlays = overlays
        # If a header becomes a source or the reverse, only one end compiles the file.
        self._new_names = {
            old: new
            for old, new in renamed.items()
            if is_named_like_a_source(old) == is_named_like_a_source(new)
        }
        old_names = {new: old for old, new in self._new_names.items()}
        self.added_to_build = added_to_the_build(today, build_files, overlays, old_names)
        self.base = self._at_end(today - self.added_to_build, overlays.base, old_names)
        self.head = self._at_end(today, overlays.head, self._new_names)

    def uncompiled(self) -> list[str]:
        """The sources that only one end has, and that no compile command covers."""
        base, head = self._overlays.base, self._overlays.head
        covered = set(self._today)
        for names in self._new_names.items():
            if not self._today.isdisjoint(names):
                covered.update(names)
        return [
            path
            for path in sorted((base.keys() | head.keys()) - covered)
            if is_named_like_a_source(path) and exists(base, path) != exists(head, path)
        ]

    def _at_end(self, sources: set[str], overlay: Overlay, names_at_end: Mapping[str, str]) -> EndSources:
        compiled = {}
        for source in sources:
            if exists(overlay, source):
                compiled[source] = source
            elif source in names_at_end and names_at_end[source] not in self._today:
                compiled[names_at_end[source]] = source
        return compiled
