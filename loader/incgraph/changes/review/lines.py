"""Finds the include lines that a range adds and removes, and what each costs.

It compares the edges of the two graphs, not the text, so a line that only moved or whose file was renamed is
no change. An edge that only one end has can have three causes:

- Its line was written or deleted. That makes a row.
- The line is the same at both ends, but a macro or a new file of the same name changed where it leads, or
  whether it is reached. That makes a row marked "same line".
- The other end never reads the includer. That makes no row, since the cost already belongs to the line that
  brings the includer in.

Files are named by their paths in the graph.
"""

import posixpath
from collections.abc import Iterator, Mapping
from pathlib import Path

from incgraph.changes.review.ends import RangeEnd, RangeGraphs
from incgraph.changes.versions import content
from incgraph.graph.model import Mark
from incgraph.graph.savings import saved_one_by_one
from incgraph.preprocess.syntax import scan
from incgraph.reports.report import Row
from incgraph.reports.sizes import basis


def changed_lines(graphs: RangeGraphs, changed: Mapping[str, Path], renamed: Mapping[str, str]) -> list[Row]:
    """A row for each added or removed line: the dearest addition first, and the largest saving last.

    `changed` gives where each changed file lies on disk, and `renamed` gives new names by old ones.
    """
    old_names = {new: old for old, new in renamed.items()}
    added = _OneSidedLines(graphs.head, graphs.base, changed, old_names).rows("added")
    removed = _OneSidedLines(graphs.base, graphs.head, changed, renamed).rows("removed")
    added.sort(key=lambda row: (-row["bytes"], row["from"], row["line"], row["to"]))
    removed.sort(key=lambda row: (row["bytes"], row["from"], row["line"], row["to"]))
    return added + removed


class _OneSidedLines:
    """Finds the include lines that the end `ours` has and the end `theirs` lacks."""

    def __init__(
        self, ours: RangeEnd, theirs: RangeEnd, changed: Mapping[str, Path], their_names: Mapping[str, str]
    ) -> None:
        """`their_names` gives the name that each renamed file has at the other end."""
        self._ours = ours
        self._theirs = theirs
        self._changed = changed
        self._their_names = their_names
        # For each changed file looked at so far, our lines whose spelling their version has too.
        self._shared_lines: dict[str, set[int]] = {}

    def rows(self, change: str) -> list[Row]:
        """A line's cost is what all the sources of our end would lose without that line alone."""
        graph = self._ours.graph
        includes = graph.includes
        marks_by_edge = dict(self._edges())
        savings = saved_one_by_one(graph, list(marks_by_edge))
        return [
            {
                "change": change,
                "from": graph.files[includes.edges.includer[edge]].path,
                "to": graph.files[includes.edges.included[edge]].path,
                "line": int(includes.first_line[edge]),
                "bytes": saving.bytes,
                "seconds": saving.microseconds / 1e6 if saving.microseconds else None,
                "basis": basis(saving.microseconds or 0, saving.estimated),
                "marks": marks,
            }
            for (edge, marks), saving in zip(marks_by_edge.items(), savings, strict=True)
        ]

    def _edges(self) -> Iterator[tuple[int, list[str]]]:
        """The number of each of our edges that makes a row, with the row's marks."""
        ours = self._ours
        files, includes = ours.graph.files, ours.graph.includes
        their_edges, their_external_names = _include_edges(self._theirs)
        for edge, pair in enumerate(includes.edges.pairs()):
            includer, included = files[pair[0]], files[pair[1]]
            their_includer = self._their_name(includer.path)
            if (their_includer, self._their_name(included.path)) in their_edges:
                continue
            line = int(includes.first_line[edge])  # It is 0 for a forced include.
            if not line or includer.external or pair in ours.probes:
                continue
            if self._is_new_line(includer.path, line):
                # Only a scan follows a line whose condition may be false.
                is_conditional = includes.marks[edge] & Mark.CONDITIONAL and ours.graph.scanned
                yield edge, ["conditional"] if is_conditional else []
            elif their_includer in self._theirs.files_read:
                # An external file's path gains its folder when another file of its name is read too.
                external_name = (their_includer, posixpath.basename(included.path))
                if not (included.external and external_name in their_external_names):
                    yield edge, ["same line"]

    def _their_name(self, path: str) -> str:
        return self._their_names.get(path, path)

    def _is_new_line(self, includer: str, line: int) -> bool:
        """Whether their version of `includer` has no include that is spelled as ours is at `line`."""
        if includer not in self._changed:
            return False
        if includer not in self._shared_lines:
            our_lines = _spellings_by_line(self._ours, self._changed[includer])
            their_lines = _spellings_by_line(self._theirs, self._changed[self._their_name(includer)])
            their_spellings = set(their_lines.values())
            self._shared_lines[includer] = {
                number for number, spelling in our_lines.items() if spelling in their_spellings
            }
        return line not in self._shared_lines[includer]


def _include_edges(end: RangeEnd) -> tuple[set[tuple[str, str]], set[tuple[str, str]]]:
    """An end's includes as pairs of paths, and those of external files as the includer and the base name."""
    files = end.graph.files
    pairs = set(end.graph.includes.edges.pairs()) - end.probes
    by_path = {(files[includer].path, files[included].path) for includer, included in pairs}
    by_external_name = {
        (files[includer].path, posixpath.basename(files[included].path))
        for includer, included in pairs
        if files[included].external
    }
    return by_path, by_external_name


def _spellings_by_line(end: RangeEnd, path: Path) -> dict[int, str]:
    """The include lines of a file as it is at one end, whatever their conditions."""
    includes = scan(content(end.overlay, str(path)) or b"", str(path)).includes
    return {line: spelling for line, spelling, _, _ in includes}
