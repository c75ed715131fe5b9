"""Writes an in-memory graph to Neo4j, and then swaps it for the stored graph of the same name.

This module decides which properties each node and edge gets. `elements` sends them, and `lease` keeps the new
nodes hidden until all are written.
"""

import math
import posixpath
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from functools import partial
from typing import Any

import numpy as np

from incgraph.facts import Effect, Role, storable
from incgraph.graph.costs import Costs
from incgraph.graph.model import GraphUnit, IncludeGraph, Mark, Node, Units
from incgraph.progress import Progress
from incgraph.store import history, schema, targets
from incgraph.store.captions import captions
from incgraph.store.connection import Connection
from incgraph.store.costs import file_columns, include_columns
from incgraph.store.elements import Columns, or_null, where, write_edges, write_nodes
from incgraph.store.lease import Lease

_EVIDENCE = np.array(["derived", "stated"], object)  # Indexed by the bit `Mark.STATED`.


def write(
    connection: Connection,
    name: str,
    graph: IncludeGraph,
    costs: Costs | None,
    inputs: list[str],
    progress: Progress,
    *,
    load_options: str | None = None,
    fingerprint: Callable[[], str] | None = None,
) -> schema.GraphInfo:
    """Replaces the graph `name`, and returns the properties of its new `:Graph` node.

    `fingerprint` is called only when all else is written, so that another thread can compute it meanwhile.
    """
    lease = Lease(connection, name)
    lease.clear_remains(progress)
    file_ids = write_nodes(lease, _file_columns(graph, costs), "Writing files", progress)
    with ThreadPoolExecutor(1) as pool:  # The other nodes take many small statements, which fit beside these.
        other_nodes = pool.submit(_write_other_nodes, lease, graph, file_ids)
        _write_includes(lease, graph, costs, file_ids, progress)
        ids_by_labels = other_nodes.result()
    # Not on that thread, where these edges would fight the includes for the lock on every source.
    source_ids = [file_ids[unit.source] for unit in graph.units.all]
    write_edges(lease, "COMPILES", ids_by_labels["Unit"], source_ids, "Writing units", progress)
    own_file_ids = {}
    for file, node_id in zip(graph.files, file_ids, strict=True):
        ids_by_labels.setdefault(_labels_of(file), []).append(node_id)
        if not file.external:
            own_file_ids[file.path] = node_id
    history.link_to_new_files(lease, history.read_commits(connection, name, graph.root), own_file_ids)

    info = _describe(lease, graph, costs, inputs, load_options, fingerprint() if fingerprint else None)
    progress("Switching to the new graph", 0, None)
    lease.swap(asdict(info), {labels: ids for labels, ids in ids_by_labels.items() if ids})
    lease.finish(progress)
    return info


def _labels_of(file: Node) -> str:
    if file.external:
        return "File:External"
    return "File:Source" if file.source else "File:Header"


def _write_includes(
    lease: Lease, graph: IncludeGraph, costs: Costs | None, file_ids: list[int], progress: Progress
) -> None:
    """Writes the `INCLUDES` edges, and the `REACHES` edges of an incomplete graph."""
    id_of = np.array(file_ids)
    for kind, edges, columns in [
        ("INCLUDES", graph.includes.edges, partial(_include_columns, graph, costs)),
        ("REACHES", graph.reaches, partial(_taken_columns, graph.units, len(graph.includes.edges))),
    ]:
        tails, heads = id_of[edges.includer].tolist(), id_of[edges.included].tolist()
        write_edges(lease, kind, tails, heads, f"Writing {kind.lower()}", progress, columns)


def _write_other_nodes(lease: Lease, graph: IncludeGraph, file_ids: list[int]) -> dict[str, list[int]]:
    """Writes the units, problems and targets, and returns their ids by label."""
    units = graph.units.all
    unit_ids = write_nodes(lease, _unit_columns(units, graph.files))
    ids_by_label = {"Unit": unit_ids, "Problem": write_nodes(lease, _problem_columns(graph))}
    if graph.targets:
        files_by_key = {key: file_ids[file] for key, file in graph.number.items()}
        units_by_object = defaultdict(list)
        for unit, node_id in zip(units, unit_ids, strict=True):
            units_by_object[unit.object].append(node_id)
        ids_by_label |= targets.write(lease, graph, files_by_key, units_by_object)
    return ids_by_label


def _describe(
    lease: Lease,
    graph: IncludeGraph,
    costs: Costs | None,
    inputs: list[str],
    load_options: str | None,
    fingerprint: str | None,
) -> schema.GraphInfo:
    external, edges = np.array([file.external for file in graph.files]), graph.topology.edges
    units = graph.units.all
    times = [unit.seconds for unit in units if unit.seconds is not None]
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
        objects=graph.objects,
        includes=len(graph.includes.edges),
        derived=graph.derived,
        reaches=len(graph.reaches),
        inbound=int((external[edges.includer] & ~external[edges.included]).sum()),
        problems=len(graph.problems),
        unsized=sum(file.bytes is None for file in graph.files),
        costs=costs is not None,
        expanded=int(costs.expanded.sum()) if costs else None,
        root=graph.root,
        recipe=load_options,
        stamp=fingerprint,
        units=len(units),
        per_unit=bool(graph.units.opened),
        variants=len(graph.variants),
        scanned=graph.scanned,
        timed=len(times),
        traced=sum(unit.trace is not None for unit in units),
        unity_files=sum(file.role is Role.UNITY_FILE for file in graph.files),
        precompiled=sum(unit.precompiled is not None for unit in units),
        counting=schema.COUNTING,
        seconds=round(math.fsum(times), 6) if times else None,
    )


def _file_columns(graph: IncludeGraph, costs: Costs | None) -> Columns:
    files: list[Node] = graph.files
    nothing = [None] * len(files)
    columns: Columns = {
        "path": [file.path for file in files],
        "name": [posixpath.basename(file.path) for file in files],
        "caption": captions([file.path for file in files]),
        "dir": [posixpath.dirname(file.path) for file in files],
        "kind": ["source" if file.source else "header" for file in files],
        "role": [file.role and file.role.value for file in files],
        "external": [file.external for file in files],
        "direct": graph.direct.tolist(),
        "dependents": graph.counts.dependents.tolist(),
        "sources": graph.counts.sources.tolist(),
        "unity_files": _reaching_unity_files(graph) or nothing,
        "cycle": or_null(graph.topology.cycle_numbers()),
        "bytes": [file.bytes for file in files],
        "lines": [file.lines for file in files],
        "spelling": [file.spelling if file.spelling != file.path else None for file in files],
        "url": [file.url for file in files],
        "objects": [list(file.objects) or None for file in files],
        "targets": [list(file.targets) or None for file in files],
        "units": [each.tolist() for each in graph.units.opened] or nothing,
        "variants": graph.units.variants or nothing,
        "own_seconds": _own_seconds(graph) or nothing,
    }
    return columns | (file_columns(costs) if costs else {})


def _reaching_unity_files(graph: IncludeGraph) -> list[Any]:
    """By file, how many unity files reach it. The list is empty if the build has none."""
    is_unity_file = np.array([file.role is Role.UNITY_FILE for file in graph.files])
    if not is_unity_file.any():
        return []
    is_source = np.array([bool(file.source) for file in graph.files])
    return or_null(graph.variants.count_reach(graph.topology, is_source, is_unity_file).sources)


def _own_seconds(graph: IncludeGraph) -> list[Any]:
    """By file, the time that the traced units spent in the file itself. It is empty if none was traced."""
    traces = [unit.trace for unit in graph.units.all if unit.trace]
    microseconds = np.zeros(len(graph.files), np.int64)
    for trace in traces:
        microseconds[trace.files] += trace.microseconds
    return or_null(microseconds / 1e6) if traces else []


def _problem_columns(graph: IncludeGraph) -> Columns:
    columns: Columns = {
        key: [getattr(problem, key) for problem in graph.problems]
        for key in ("problem", "path", "line", "detail", "fix")
    }
    columns["effect"] = [problem.effect.value for problem in graph.problems]
    return columns


def _unit_columns(units: list[GraphUnit], files: list[Node]) -> Columns:
    return {
        "id": [*range(len(units))],
        "source": [files[unit.source].path for unit in units],
        "object": [storable(unit.object) for unit in units],
        "target": [unit.target for unit in units],
        "known": [unit.known.name.lower() for unit in units],
        "variant": [unit.variant for unit in units],
        "seconds": [unit.seconds for unit in units],
        "precompiled": [None if unit.precompiled is None else files[unit.precompiled].path for unit in units],
        "traced_files": [unit.trace and unit.trace.files.tolist() for unit in units],
        "traced_microseconds": [unit.trace and unit.trace.microseconds.tolist() for unit in units],
    }


def _include_columns(graph: IncludeGraph, costs: Costs | None, rows: slice) -> Columns:
    includes = graph.includes
    marks = includes.marks[rows]

    def has(mark: Mark) -> np.ndarray:
        return np.asarray((marks & mark) != 0)

    columns: Columns = {
        "evidence": _EVIDENCE[marks & Mark.STATED].tolist(),
        "line": or_null(includes.first_line[rows]),
        # A pair that is included on several lines is conditional only if all of them are.
        "conditional": where(has(Mark.CONDITIONAL | Mark.UNCONDITIONAL), ~has(Mark.UNCONDITIONAL)),
        "forced": or_null(has(Mark.FORCED)),
        "by_ending": or_null(has(Mark.BY_ENDING)),
        "probe": or_null(has(Mark.PROBE)),
        "lines": [*map(includes.all_lines.get, range(rows.start, rows.stop))],
    }
    if costs:
        columns |= include_columns(costs, rows, removable=~has(Mark.PROBE))
    return columns | _taken_columns(graph.units, 0, rows)


def _taken_columns(units: Units, first_row: int, rows: slice) -> Columns:
    """Which units take these edges, and which variants skip them.

    `units` numbers the `REACHES` edges after the includes, so for those `first_row` is the count of includes.
    """
    if not units.taken:
        return {}
    edges = range(first_row + rows.start, first_row + rows.stop)
    return {
        "units": [None if each is None else each.tolist() for each in map(units.taken.get, edges)],
        "skipped_by": [*map(units.skipped_by.get, edges)],
    }
