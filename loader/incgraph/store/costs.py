"""Figures that need the whole stored graph in memory: costs on first use, and what a removal would save."""

from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np

from incgraph.graph import costs
from incgraph.graph.topology import Edges, Numbers, Topology
from incgraph.progress import Progress
from incgraph.store import batches
from incgraph.store.connection import Row
from incgraph.store.snapshot import Snapshot
from incgraph.store.writer import expanded_column

_FILES_PER_BATCH = 5_000

_SET_FILES = """
    UNWIND $files AS row
    MATCH (file:File {graph: $graph, path: row.path}) WHERE file.incgraph_load = $load
    SET file.cost = row.cost, file.rebuild = row.rebuild, file.expanded = row.expanded
    WITH file, row.saved AS saved WHERE saved IS NOT NULL
    MATCH (file)-[include:INCLUDES]->(included)
    WITH include, saved[included.path] AS figures WHERE figures IS NOT NULL
    SET include.saved_bytes = figures[0], include.sources = figures[1]"""
_SET_GRAPH = "MATCH (g:Graph {name: $graph, incgraph_load: $load}) SET g.costs = true, g.expanded = $expanded"


@dataclass(frozen=True)
class Shape:
    paths: list[str]
    is_source: list[bool]
    weights: Numbers
    edges: Edges

    @property
    def sources(self) -> Numbers:
        return np.flatnonzero(self.is_source)


def read_shape(snapshot: Snapshot) -> Shape:
    rows = snapshot.ask("adjacency")
    number = {row["path"]: index for index, row in enumerate(rows)}
    # A path is missing only if a load cuts in, and then the caller starts again.
    onward = [[number[path] for path in row["includes"] + row["reaches"] if path in number] for row in rows]
    edges = Edges(
        np.repeat(np.arange(len(rows)), [len(each) for each in onward]),
        np.fromiter((file for each in onward for file in each), np.int64),
    )
    is_source = [row["kind"] == "source" for row in rows]
    return Shape([*number], is_source, costs.weigh([row["bytes"] for row in rows]), edges)


def add_costs(snapshot: Snapshot, progress: Progress) -> None:
    """Computes and stores them. The graph is marked last, so a run that is cut short is simply repeated."""
    progress("Reading the graph", 0, None)
    shape = read_shape(snapshot)
    paths = shape.paths
    found = costs.compute(Topology(len(paths), shape.edges), shape.weights, shape.sources, progress)
    saved: defaultdict[int, Row] = defaultdict(dict)
    useful = np.flatnonzero(found.saved)
    figures = np.column_stack([found.saved, found.shrunk])[useful].tolist()
    for (includer, included), pair in zip(shape.edges[useful].pairs(), figures, strict=True):
        saved[includer][paths[included]] = pair
    columns = paths, found.cost.tolist(), found.rebuild.tolist(), expanded_column(found, shape.is_source)
    files = [
        {"path": path, "cost": cost, "rebuild": rebuild, "expanded": expanded, "saved": saved.get(number)}
        for number, (path, cost, rebuild, expanded) in enumerate(zip(*columns, strict=True))
    ]

    def write(text: str, params: Row) -> None:
        params |= {"graph": snapshot.info.name, "load": snapshot.info.incgraph_load}
        snapshot.connection.execute(text, params)

    def batch(rows: slice) -> None:
        write(_SET_FILES, {"files": files[rows]})

    batches.run(batch, len(files), _FILES_PER_BATCH, "Writing costs", progress)
    total = int(found.expanded.sum())
    write(_SET_GRAPH, {"expanded": total})
    snapshot.info = replace(snapshot.info, costs=True, expanded=total)


def savings(snapshot: Snapshot, removed: set[tuple[str, str]]) -> dict[str, int]:
    """What each source that shrinks would lose without the `removed` includes."""
    shape = read_shape(snapshot)
    paths = shape.paths
    gone = np.array(
        [(paths[includer], paths[included]) in removed for includer, included in shape.edges.pairs()]
    )
    lost = costs.savings(len(paths), shape.edges, gone, shape.weights, shape.sources)
    return {paths[source]: int(lost[source]) for source in np.flatnonzero(lost).tolist()}
