"""Reads a whole stored graph back into memory.

That is for the figures for which Cypher would need a search from every source, and for `review`, which can
take the stored graph as one end of its range. If a load replaces the graph meanwhile, these functions may
raise anything, and `snapshot.consistently` then runs the report again.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from incgraph.facts import Known, Role
from incgraph.graph.model import NO_UNITS, FileTimes, GraphUnit, IncludeGraph, Includes, Mark, Node, Units
from incgraph.graph.sized import SizedGraph
from incgraph.graph.topology import Edges, ReachCounts, Topology
from incgraph.graph.variants import Variants
from incgraph.store.connection import Row
from incgraph.store.snapshot import Snapshot

# By the property `conditional`. They are plain numbers, since enum arithmetic costs 1 µs for each edge.
_CONDITION_MARKS = {None: 0, True: int(Mark.CONDITIONAL), False: int(Mark.UNCONDITIONAL)}
_PROBE = int(Mark.PROBE)


class _StoredEdge(NamedTuple):
    """An item of a marked list in the query `whole-graph`, with the edge's row in the graph in memory."""

    row: int
    skipped_by: list[int] | None
    conditional: bool | None
    probe: bool | None
    line: int | None
    units: list[int] | None


def read_sized_graph(snapshot: Snapshot) -> SizedGraph:
    """As much of the graph as sizes and times are computed from."""
    return SizedGraph.of(_read(snapshot, details=False))


def read_graph(snapshot: Snapshot) -> IncludeGraph:
    """The graph's files, edges and translation units.

    What only describes them to a user is left out: problems, notes and targets, a file's spelling and
    objects, an include's evidence, and all lines but the first on which an include stands.
    """
    return _read(snapshot, details=True)


def _read(snapshot: Snapshot, details: bool) -> IncludeGraph:
    """Without `details`, it leaves out the bulk of the lines and of the sets of units, which sizes ignore."""
    # Time traces name files by their place in Python's order of paths, which is not quite Neo4j's.
    rows = sorted(snapshot.ask("whole-graph", details=details), key=lambda row: row["path"])
    number = {row["path"]: index for index, row in enumerate(rows)}
    includes, marked_includes = _edges(rows, "includes", number, first_row=0)
    reaches, marked_reaches = _edges(rows, "reaches", number, first_row=len(includes))

    marks, lines = [0] * len(includes), [0] * len(includes)
    for edge in marked_includes:
        marks[edge.row] = _CONDITION_MARKS[edge.conditional] | (_PROBE if edge.probe else 0)
        lines[edge.row] = edge.line or 0
    units = _units(snapshot, rows, number, marked_includes + marked_reaches)
    return IncludeGraph(
        files=[*map(_file, rows)],
        includes=Includes(includes, np.array(marks, np.int64), np.array(lines, np.int64), all_lines={}),
        reaches=reaches,
        topology=Topology(len(rows), includes + reaches),
        counts=ReachCounts(*(np.array([row[key] for row in rows], np.int64) for key in ReachCounts._fields)),
        problems=[],
        notes=[],
        root=snapshot.info.root,
        units=units,
        variants=Variants.of([row["variants"] for row in rows], units.skipped_by),
        targets=[],
        number=number,
    )


def _file(row: Row) -> Node:
    role = Role(row["role"]) if row["role"] else None
    return Node(row["path"], row["external"], source=row["kind"] == "source", bytes=row["bytes"], role=role)


def _edges(
    rows: list[Row], kind: str, number: dict[str, int], first_row: int
) -> tuple[Edges, list[_StoredEdge]]:
    """The "includes" or the "reaches" in sorted order, and the marked ones, numbered from `first_row` on."""
    counts = [len(row[kind]) for row in rows]
    as_sent = Edges(
        np.repeat(np.arange(len(rows)), counts),
        np.fromiter((number[path] for row in rows for path in row[kind]), np.int64),
    )
    order = np.argsort(as_sent.codes(len(rows)))
    row_of = (np.argsort(order) + first_row).tolist()

    def marked() -> Iterator[_StoredEdge]:
        sent_before = 0
        for row, count in zip(rows, counts, strict=True):
            for index, *properties in row["marked_" + kind]:
                yield _StoredEdge(row_of[sent_before + index], *properties)
            sent_before += count

    return as_sent[order], [*marked()]


def _units(snapshot: Snapshot, files: list[Row], number: dict[str, int], edges: list[_StoredEdge]) -> Units:
    rows = snapshot.ask("unit-list", traces=True) if snapshot.info.units else []
    units = [_unit(row, number) for row in rows]
    if not snapshot.info.per_unit:
        return Units(units)
    return Units(
        units,
        opened=[np.array(file["units"], np.int32) if file["units"] else NO_UNITS for file in files],
        taken={edge.row: np.array(edge.units, np.int32) for edge in edges if edge.units is not None},
        variants=[file["variants"] for file in files],
        skipped_by={edge.row: edge.skipped_by for edge in edges if edge.skipped_by},
    )


def _unit(row: Row, number: dict[str, int]) -> GraphUnit:
    return GraphUnit(
        number=row["id"],
        source=number[row["source"]],
        object=row["object"],
        known=Known[row["known"].upper()],
        variant=row["variant"],
        seconds=row["seconds"],
        trace=FileTimes(*np.array(row["trace"], np.int64).reshape(2, -1)) if row["trace"] else None,
        precompiled=number.get(row["precompiled"]),
        target=row["target"],
    )
