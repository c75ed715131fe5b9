"""Costs as properties, written with a load or on first use."""

from collections import defaultdict
from dataclasses import replace
from typing import Any

import numpy as np

from incgraph.graph import costs
from incgraph.graph.costs import Costs
from incgraph.graph.topology import Flags, Numbers
from incgraph.progress import Progress
from incgraph.store import batches
from incgraph.store.connection import Row
from incgraph.store.elements import Columns, or_null, where
from incgraph.store.read_back import read_sized_graph
from incgraph.store.snapshot import Snapshot

_FILES_PER_BATCH = 5_000

_SET_FILES = """
    UNWIND $files AS row
    MATCH (file:File {{graph: $graph, path: row[0]}}) WHERE file.incgraph_load = $load
    SET {of_file}
    WITH file, row[1] AS saved WHERE saved IS NOT NULL
    MATCH (file)-[include:INCLUDES]->(included)
    WITH include, saved[included.path] AS figures WHERE figures IS NOT NULL AND include.probe IS NULL
    SET {of_include}"""
_SET_GRAPH = "MATCH (g:Graph {name: $graph, incgraph_load: $load}) SET g.costs = true, g.expanded = $expanded"


def file_columns(found: Costs) -> Columns:
    """A header costs nothing if the build would grow without it, as it may without a precompiled one."""
    is_cost = found.cost >= 0
    columns: Columns = {
        "cost": (found.cost * is_cost).tolist(),
        "rebuild": found.rebuild.tolist(),
        "expanded": where(found.is_root, found.expanded),
    }
    if times := found.times:
        columns["seconds"] = (times.cost * is_cost / 1e6).tolist()
        columns["estimated_seconds"] = (times.cost_estimated * is_cost / 1e6).tolist()
    return columns


def include_columns(found: Costs, rows: slice | Numbers, removable: Flags | bool = True) -> Columns:
    removable = found.is_cut[rows] & removable
    saved = found.saved[rows] * removable
    columns: Columns = {"saved_bytes": or_null(saved), "sources": or_null(found.shrunk[rows] * removable)}
    if found.assured is not None:
        assured = np.maximum(found.assured[rows], 0)
        columns["unconditional_bytes"] = where(assured < saved, assured)
    if times := found.times:
        columns["saved_seconds"] = or_null(times.saved[rows] * removable / 1e6)
        columns["estimated_seconds"] = or_null(times.saved_estimated[rows] * removable / 1e6)
    return columns


def add_costs(snapshot: Snapshot, progress: Progress) -> None:
    """Computes and stores them. The graph is marked last, so a run that is cut short is simply repeated."""
    progress("Reading the graph", 0, None)
    shape = read_sized_graph(snapshot)
    found = costs.compute(shape, progress)
    useful = np.flatnonzero((found.saved + (found.times.saved if found.times else 0))[: shape.includes])
    of_file, of_include = file_columns(found), include_columns(found, useful)
    saved: defaultdict[int, Row] = defaultdict(dict)
    for (includer, included), *figures in zip(shape.edges[useful].pairs(), *of_include.values(), strict=True):
        saved[includer][shape.paths[included]] = figures
    files: list[Any] = [
        *zip(shape.paths, map(saved.get, range(len(shape.paths))), *of_file.values(), strict=True)
    ]
    text = _SET_FILES.format(
        of_file=", ".join(f"file.{key} = row[{at}]" for at, key in enumerate(of_file, start=2)),
        of_include=", ".join(f"include.{key} = figures[{at}]" for at, key in enumerate(of_include)),
    )

    def write(text: str, params: Row) -> None:
        params |= {"graph": snapshot.info.name, "load": snapshot.info.incgraph_load}
        snapshot.connection.execute(text, params)

    def batch(rows: slice) -> None:
        write(text, {"files": files[rows]})

    batches.run(batch, len(files), _FILES_PER_BATCH, "Writing costs", progress)
    total = int(found.expanded.sum())
    write(_SET_GRAPH, {"expanded": total})
    snapshot.info = replace(snapshot.info, costs=True, expanded=total)
