"""Reads a whole stored graph back, for the figures that Cypher would need a search per source for."""

import numpy as np

from incgraph.facts import Known, Role
from incgraph.graph.model import FileTimes, GraphUnit
from incgraph.graph.sized import SizedGraph, weigh
from incgraph.graph.topology import Edges, Topology
from incgraph.graph.variants import Variants
from incgraph.store.connection import Row
from incgraph.store.snapshot import Snapshot


def read_sized_graph(snapshot: Snapshot) -> SizedGraph:
    """Raises if a load cuts in, and then the caller starts again."""
    # Traces name files by their place in Python's order of paths, which is not quite Neo4j's.
    rows = sorted(snapshot.ask("shape"), key=lambda row: row["path"])
    number = {row["path"]: index for index, row in enumerate(rows)}
    includes, reaches = (_edges(rows, kind, number) for kind in ("includes", "reaches"))
    edges = includes + reaches
    skipped_by, conditional = {}, []
    for kind, first_row, some in ("includes", 0, includes), ("reaches", len(includes), reaches):
        starts = (np.searchsorted(some.includer, np.arange(len(rows))) + first_row).tolist()
        for row, start in zip(rows, starts, strict=True):
            for at, is_conditional, variants in row["marked_" + kind]:
                if variants:
                    skipped_by[start + at] = variants
                if is_conditional:
                    conditional.append(start + at)
    units = (
        [_unit(row, number) for row in snapshot.ask("unit-list", traces=True)] if snapshot.info.units else []
    )
    is_source = np.array([row["kind"] == "source" for row in rows])
    unknown = {unit.source for unit in units if unit.known is Known.NOTHING and is_source[unit.source]}
    return SizedGraph(
        paths=[*number],
        is_source=is_source,
        weights=weigh([row["bytes"] for row in rows]),
        topology=Topology(len(rows), edges),
        includes=len(includes),
        variants=Variants.of([row["variants"] for row in rows], skipped_by),
        units=units,
        conditional=np.array(conditional, np.int64),
        unknown=unknown.union(
            file for file in np.flatnonzero(is_source).tolist() if not rows[file]["opened"]
        ),
        roles={file: Role(row["role"]) for file, row in enumerate(rows) if row["role"]},
    )


def _edges(rows: list[Row], kind: str, number: dict[str, int]) -> Edges:
    return Edges(
        np.repeat(np.arange(len(rows)), [len(row[kind]) for row in rows]),
        np.fromiter((number[path] for row in rows for path in row[kind]), np.int64),
    )


def _unit(row: Row, number: dict[str, int]) -> GraphUnit:
    trace = row["trace"] and FileTimes(*np.array(row["trace"], np.int64).reshape(2, -1))
    known = Known[row["known"].upper()]
    source, header = number[row["source"]], number.get(row["precompiled"])
    return GraphUnit(row["id"], source, row["object"], known, row["variant"], row["seconds"], trace, header)
