"""Lays the whole graph out for the page, whose scripts search it offline as the queries do in Neo4j.

Files are numbered in the order of their paths, and edges in the order of their two files. Each property is a
column: a list with a value for each number. To keep the page small, a property that few files or edges have
is a map from number to value instead.
"""

from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

from incgraph.reports.report import ReportContext, Row
from incgraph.views.text import printable

# How the page labels an edge. The column `mark` holds positions in this tuple.
MARKS = ("", "conditional", "forced", "unknown route")

_DENSE = ("kind", "bytes", "direct", "dependents", "sources", "cost", "seconds", "expanded", "cycle")
_SPARSE = ("external", "variants", "units", "estimated", "role")


class _PageEdge(NamedTuple):
    """An edge between two files' numbers. The other fields are in the order of the query `page-files`."""

    includer: int
    included: int
    direct: bool  # False for a `REACHES` edge.
    line: int | None
    lines: list[int] | None
    conditional: bool | None
    forced: bool | None
    by_ending: bool | None
    skipped_by: list[int] | None

    @property
    def mark(self) -> int:
        if not self.direct:
            return MARKS.index("unknown route")
        if self.forced:
            return MARKS.index("forced")
        return MARKS.index("conditional" if self.conditional else "")


class GraphColumns:
    """The files and edges of one graph, numbered.

    `rows` has each file's properties, `number` each path's number, and `hidden` the numbers of the files
    that the filters leave out. Those stay in the data, since routes pass through them.
    """

    def __init__(self, context: ReportContext) -> None:
        self.rows = context.snapshot.ask("page-files")
        self.number = {row["path"]: index for index, row in enumerate(self.rows)}
        self.hidden = {index for path, index in self.number.items() if not context.keeps(path)}
        edges = (
            _PageEdge(index, self.number[included], *rest)
            for index, row in enumerate(self.rows)
            for included, *rest in row["includes"]
        )
        self._edges = sorted(edges, key=lambda edge: (edge.includer, edge.included, edge.direct))
        self._include_numbers = {
            (edge.includer, edge.included): index for index, edge in enumerate(self._edges) if edge.direct
        }

    def edge(self, includer: str, included: str) -> int | None:
        """The number of that direct include, if the graph has it."""
        return self._include_numbers.get((self.number.get(includer, -1), self.number.get(included, -1)))

    def external_at(self, includer: str, line: int | None) -> int | None:
        """The number of the include on that line, if it leads to just one file, outside the project."""
        if includer not in self.number or not line:
            return None
        row = self.rows[self.number[includer]]
        edges = [self.edge(includer, included) for included, *_ in row["includes"]]
        on_line = [edge for edge in edges if edge is not None and line in self.lines(edge)]
        if len(on_line) != 1:
            return None
        included = self._edges[on_line[0]].included
        return on_line[0] if self.rows[included]["external"] else None

    def lines(self, edge: int) -> list[int | None]:
        """The lines on which that include stands."""
        found = self._edges[edge]
        return list(found.lines) if found.lines else [found.line]

    def files(self, named: Collection[int]) -> Row:
        """The files' columns. Of the files that the filters leave out, only the `named` get a path."""
        nameless = self.hidden.difference(named)
        paths = [None if index in nameless else row["path"] for index, row in enumerate(self.rows)]
        return {
            "path": [path and printable(path) for path in paths],
            "unprintable": _sparse(path if path and not path.isprintable() else None for path in paths),
            "hidden": dict.fromkeys(sorted(self.hidden), 1),
            "url": _sparse(
                path and _web_address(row["url"]) for path, row in zip(paths, self.rows, strict=True)
            ),
            **{key: _sparse(row[key] for row in self.rows) for key in _SPARSE},
            **{key: [row[key] for row in self.rows] for key in _DENSE},
        }

    def edges(self) -> Row:
        """The edges' columns."""
        edges = self._edges
        return {
            "from": [edge.includer for edge in edges],
            "to": [edge.included for edge in edges],
            "line": [edge.line or 0 for edge in edges],
            "mark": [edge.mark for edge in edges],
            "lines": _sparse(edge.lines for edge in edges),
            "byEnding": _sparse(edge.by_ending for edge in edges),
            "skippedBy": _sparse(edge.skipped_by for edge in edges),
        }


def _sparse(values: Iterable[Any]) -> dict[int, Any]:
    return {index: value for index, value in enumerate(values) if value not in (None, False)}


def _web_address(url: str | None) -> str | None:
    """Any other kind of address could run a script when it is clicked."""
    return url if url and url.startswith(("https://", "http://")) else None
