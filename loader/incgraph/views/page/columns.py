"""The graph as columns, which the page's scripts search as the queries do.

Files are numbered in the order of their paths, and edges in that of their two files. A property that few
have is a map by number.
"""

from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

from incgraph.reports.report import ReportContext, Row
from incgraph.views.text import printable

MARKS = ("", "conditional", "forced", "unknown route")

_PROPERTIES = ("kind", "bytes", "direct", "dependents", "sources", "cost", "seconds", "expanded", "cycle")
_RARE = ("external", "variants", "units", "estimated", "role")


class _EdgeColumns(NamedTuple):
    includer: int
    included: int
    direct: bool
    line: int | None
    lines: list[int] | None
    conditional: bool | None
    forced: bool | None
    by_ending: bool | None
    skipped_by: list[int] | None

    @property
    def mark(self) -> int:
        return 3 if not self.direct else 2 if self.forced else int(bool(self.conditional))


class Columns:
    def __init__(self, context: ReportContext) -> None:
        self.rows = context.snapshot.ask("page-files")
        self.number = {row["path"]: index for index, row in enumerate(self.rows)}
        self.hidden = {index for path, index in self.number.items() if not context.keeps(path)}
        hops = (
            _EdgeColumns(index, self.number[included], *rest)
            for index, row in enumerate(self.rows)
            for included, *rest in row["includes"]
        )
        self._hops = sorted(hops, key=lambda hop: hop[:3])
        self._edge = {hop[:2]: index for index, hop in enumerate(self._hops) if hop.direct}

    def edge(self, includer: str, included: str) -> int | None:
        """The number of that direct include, if the graph has it."""
        return self._edge.get((self.number.get(includer, -1), self.number.get(included, -1)))

    def external_at(self, includer: str, line: int | None) -> int | None:
        """The number of the include on that line, if it leads to just one file, outside the project."""
        row = self.rows[self.number[includer]] if includer in self.number and line else {"includes": []}
        edges = [self.edge(includer, included) for included, *_ in row["includes"]]
        there = [edge for edge in edges if edge is not None and line in self.lines(edge)]
        return there[0] if len(there) == 1 and self.rows[self._hops[there[0]].included]["external"] else None

    def lines(self, edge: int) -> list[int | None]:
        hop = self._hops[edge]
        return [*hop.lines] if hop.lines else [hop.line]

    def files(self, named: Collection[int]) -> Row:
        """Of the files that the filters leave out, only the `named` have a path on the page."""
        nameless = self.hidden.difference(named)
        paths = [None if index in nameless else row["path"] for index, row in enumerate(self.rows)]
        return {
            "path": [path and printable(path) for path in paths],
            "unprintable": _sparse(path if path and not path.isprintable() else None for path in paths),
            "hidden": dict.fromkeys(sorted(self.hidden), 1),
            "url": _sparse(
                path and _web_address(row["url"]) for path, row in zip(paths, self.rows, strict=True)
            ),
            **{key: _sparse(row[key] for row in self.rows) for key in _RARE},
            **{key: [row[key] for row in self.rows] for key in _PROPERTIES},
        }

    def edges(self) -> Row:
        hops = self._hops
        return {
            "from": [hop.includer for hop in hops],
            "to": [hop.included for hop in hops],
            "line": [hop.line or 0 for hop in hops],
            "mark": [hop.mark for hop in hops],
            "lines": _sparse(hop.lines for hop in hops),
            "byEnding": _sparse(hop.by_ending for hop in hops),
            "skippedBy": _sparse(hop.skipped_by for hop in hops),
        }


def _sparse(values: Iterable[Any]) -> dict[int, Any]:
    return {index: value for index, value in enumerate(values) if value not in (None, False)}


def _web_address(url: str | None) -> str | None:
    return url if url and url.startswith(("https://", "http://")) else None
