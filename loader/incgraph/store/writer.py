"""Streams a graph into Neo4j in batches.

Three things make this faster than MERGE: new nodes are in no index until the swap, edges find their
ends by node id, and values travel as columns.
"""

import posixpath
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from incgraph.facts import Effect
from incgraph.graph import Graph
from incgraph.graph.costs import Costs
from incgraph.graph.model import Includes, Mark, Node
from incgraph.graph.topology import Edges, Numbers
from incgraph.progress import Progress
from incgraph.store import batches, schema
from incgraph.store.connection import Connection, Row
from incgraph.store.lease import Lease

Columns = dict[str, Sequence[Any]]

_EVIDENCE = np.array(["derived", "stated"], object)
_NODES_PER_BATCH = 10_000
# From 2,000 to 20,000 the speed is the same, as it is in either order of the edges.
_EDGES_PER_BATCH = 20_000


def write(
    connection: Connection,
    name: str,
    graph: Graph,
    costs: Costs | None,
    inputs: list[str],
    progress: Progress,
    *,
    recipe: str | None = None,
    stamp: str | None = None,
) -> schema.GraphInfo:
    lease = Lease(connection, name)
    lease.clear_remains(progress)
    ids = _write_nodes(lease, _file_columns(graph, costs), "Writing files", progress)
    id_of = np.array(ids)
    includes = partial(_write_includes, lease, graph.includes, costs, id_of)
    batches.run(includes, len(graph.includes.edges), _EDGES_PER_BATCH, "Writing includes", progress)

    def reaches(rows: slice) -> None:
        _write_edges(lease, "REACHES", graph.reaches[rows], id_of, {})

    batches.run(reaches, len(graph.reaches), _EDGES_PER_BATCH, "Writing reaches", progress)
    problems: Columns = {
        key: [getattr(problem, key) for problem in graph.problems]
        for key in ("problem", "path", "line", "detail", "fix")
    }
    problems["effect"] = [problem.effect.value for problem in graph.problems]
    shown = defaultdict(list, Problem=_write_nodes(lease, problems, "Writing problems", progress))
    for file, node_id in zip(graph.files, ids, strict=True):
        shown["File:External" if file.external else "File:Source" if file.source else "File:Header"].append(
            node_id
        )
    info = replace(_describe(lease, graph, costs, inputs), recipe=recipe, stamp=stamp)
    progress("Switching to the new graph", 0, None)
    lease.swap(asdict(info), shown)
    lease.finish(progress)
    return info


def _describe(lease: Lease, graph: Graph, costs: Costs | None, inputs: list[str]) -> schema.GraphInfo:
    external, edges = np.array([file.external for file in graph.files]), graph.topology.edges
    return schema.GraphInfo(
        name=lease.graph,
        schema_version=schema.VERSION,
        incgraph_load=lease.load,
        inputs=inputs,
        complete=graph.complete,
        overstated=graph.has(Effect.OVERSTATES),
        files=len(graph.files),
        externals=int(external.sum()),
        sources=sum(bool(file.source) for file in graph.files),
        objects=sum(len(file.objects) for file in graph.files),
        includes=len(graph.includes.edges),
        derived=graph.derived,
        reaches=len(graph.reaches),
        inbound=int((external[edges.includer] & ~external[edges.included]).sum()),
        problems=len(graph.problems),
        unsized=sum(file.bytes is None for file in graph.files),
        costs=costs is not None,
        expanded=int(costs.expanded.sum()) if costs else None,
        root=graph.root,
        recipe=None,
        stamp=None,
    )


def _file_columns(graph: Graph, costs: Costs | None) -> Columns:
    files: list[Node] = graph.files
    nothing = [None] * len(files)
    return {
        "path": [file.path for file in files],
        "name": [posixpath.basename(file.path) for file in files],
        "dir": [posixpath.dirname(file.path) for file in files],
        "kind": ["source" if file.source else "header" for file in files],
        "external": [file.external for file in files],
        "direct": np.bincount(graph.includes.edges.included, minlength=len(files)).tolist(),
        "dependents": graph.counts.dependents.tolist(),
        "sources": graph.counts.sources.tolist(),
        "cycle": _or_null(graph.topology.cycle_numbers()),
        "bytes": [file.bytes for file in files],
        "lines": [file.lines for file in files],
        "spelling": [file.spelling if file.spelling != file.path else None for file in files],
        "url": [file.url for file in files],
        "objects": [list(file.objects) or None for file in files],
        "targets": [list(file.targets) or None for file in files],
        "cost": costs.cost.tolist() if costs else nothing,
        "rebuild": costs.rebuild.tolist() if costs else nothing,
        "expanded": expanded_column(costs, [bool(file.source) for file in files]) if costs else nothing,
    }


def expanded_column(costs: Costs, is_source: Sequence[bool]) -> list[int | None]:
    return [size if source else None for size, source in zip(costs.expanded.tolist(), is_source, strict=True)]


def _write_nodes(lease: Lease, columns: Columns, step: str, progress: Progress) -> list[int]:
    def batch(rows: slice) -> list[int]:
        properties, params = _properties({key: column[rows] for key, column in columns.items()})
        text = f"""
            UNWIND range(0, $count - 1) AS row
            CREATE (node:IncgraphHidden {{graph: $graph, incgraph_load: $load, {properties}}})
            WITH row, id(node) AS id ORDER BY row
            RETURN collect(id)"""
        [ids] = lease.write(text, params | {"count": rows.stop - rows.start})
        return list(ids)

    return [*chain.from_iterable(batches.run(batch, len(columns["path"]), _NODES_PER_BATCH, step, progress))]


def _write_includes(lease: Lease, includes: Includes, costs: Costs | None, ids: Numbers, rows: slice) -> None:
    marks = includes.marks[rows]
    known = marks & (Mark.CONDITIONAL | Mark.UNCONDITIONAL) != 0
    columns: Columns = {
        "evidence": _EVIDENCE[marks & Mark.STATED].tolist(),
        "line": _or_null(includes.first_line[rows]),
        "conditional": _where(known, marks & Mark.UNCONDITIONAL == 0),
        "forced": _or_null(marks & Mark.FORCED != 0),
        "lines": [*map(includes.all_lines.get, range(rows.start, rows.stop))],
    }
    if costs:
        columns |= {"saved_bytes": _or_null(costs.saved[rows]), "sources": _or_null(costs.shrunk[rows])}
    _write_edges(lease, "INCLUDES", includes.edges[rows], ids, columns)


def _write_edges(lease: Lease, kind: str, edges: Edges, ids: Numbers, columns: Columns) -> None:
    properties, params = _properties(columns)
    lease.write(
        f"""
        UNWIND range(0, size($includer) - 1) AS row
        MATCH (includer) WHERE id(includer) = $includer[row]
        MATCH (included) WHERE id(included) = $included[row]
        CREATE (includer)-[:{kind} {{{properties}}}]->(included)""",
        params | {"includer": ids[edges.includer].tolist(), "included": ids[edges.included].tolist()},
    )


def _properties(columns: Columns) -> tuple[str, Row]:
    """A Cypher map's entries for `row`, and their parameters. A constant column is sent as one value."""
    entries, params = [], {}
    for key, column in columns.items():
        same = column.count(column[0]) == len(column)
        if not same or column[0] is not None:
            entries.append(f"{key}: ${key}" if same else f"{key}: ${key}[row]")
            params[key] = column[0] if same else column
    return ", ".join(entries), params


def _where(known: np.ndarray, values: np.ndarray) -> list[Any]:
    column = values.astype(object)
    column[~known] = None
    return list(column.tolist())


def _or_null(values: np.ndarray) -> list[Any]:
    return _where(values != 0, values)
