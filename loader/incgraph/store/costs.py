"""Turns a graph's costs into properties of its files and includes.

A load stores them along with the graph if they are cheap to compute. Otherwise the first report that needs
them calls `add_costs`.
"""

from collections import defaultdict
from dataclasses import replace
from typing import Any

import numpy as np

from incgraph.graph import costs
from incgraph.graph.costs import Costs
from incgraph.graph.sized import SizedGraph
from incgraph.graph.topology import Flags, Numbers
from incgraph.progress import Progress
from incgraph.store import batches
from incgraph.store.connection import Row
from incgraph.store.elements import Columns, or_null, where
from incgraph.store.read_back import read_sized_graph
from incgraph.store.snapshot import Snapshot

_FILES_PER_BATCH = 5_000

# A row is a file's path, then a map from each included path to that include's figures, then its own figures.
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
    """The cost properties of all files."""
    # The build may grow without a header that is precompiled. Such a negative cost is stored as 0.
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
    """The cost properties of the includes in `rows`. One that cannot be cut, or saves nothing, gets none."""
    removable = found.is_cut[rows] & removable
    saved = found.saved[rows] * removable
    columns: Columns = {"saved_bytes": or_null(saved), "sources": or_null(found.shrunk[rows] * removable)}
    if found.assured is not None:
        # Stored only where part of the saving depends on an include under an `#if`.
        assured = np.maximum(found.assured[rows], 0)
        columns["unconditional_bytes"] = where(assured < saved, assured)
    if times := found.times:
        columns["saved_seconds"] = or_null(times.saved[rows] * removable / 1e6)
        columns["estimated_seconds"] = or_null(times.saved_estimated[rows] * removable / 1e6)
    return columns


def add_costs(snapshot: Snapshot, progress: Progress) -> None:
    """Computes and stores the costs of a stored graph, and updates `snapshot.info`.

    The `:Graph` node is marked last, so a run that is cut short is simply repeated.
    """
    progress("Reading the graph", 0, None)
    graph = read_sized_graph(snapshot)
    found = costs.compute(graph, progress)
    statement, rows = _statement_and_rows(graph, found)
    this_load = {"graph": snapshot.info.name, "load": snapshot.info.incgraph_load}

    def write_batch(batch: slice) -> None:
        snapshot.connection.execute(statement, this_load | {"files": rows[batch]})

    batches.run(write_batch, len(rows), _FILES_PER_BATCH, "Writing costs", progress)
    total = int(found.expanded.sum())
    snapshot.connection.execute(_SET_GRAPH, this_load | {"expanded": total})
    snapshot.info = replace(snapshot.info, costs=True, expanded=total)


def _statement_and_rows(graph: SizedGraph, found: Costs) -> tuple[str, list[Any]]:
    """`_SET_FILES` with its properties filled in, and a row for each file."""
    any_saving = found.saved + found.times.saved if found.times else found.saved
    saving_includes = np.flatnonzero(any_saving[: graph.includes])
    of_file = file_columns(found)
    of_include = include_columns(found, saving_includes)

    by_includer: defaultdict[int, Row] = defaultdict(dict)
    pairs = graph.edges[saving_includes].pairs()
    for (includer, included), *figures in zip(pairs, *of_include.values(), strict=True):
        by_includer[includer][graph.paths[included]] = figures
    includes = [by_includer.get(file) for file in range(len(graph.paths))]
    rows = list(zip(graph.paths, includes, *of_file.values(), strict=True))

    statement = _SET_FILES.format(
        of_file=", ".join(f"file.{key} = row[{at}]" for at, key in enumerate(of_file, start=2)),
        of_include=", ".join(f"include.{key} = figures[{at}]" for at, key in enumerate(of_include)),
    )
    return statement, rows
