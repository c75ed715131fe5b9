"""Streams a graph into Neo4j, and swaps it in."""

import math
import posixpath
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace
from functools import partial
from typing import Any

import numpy as np

from incgraph.facts import Effect, Role, storable
from incgraph.graph.costs import Costs
from incgraph.graph.model import GraphUnit, IncludeGraph, Mark, Node, Units
from incgraph.progress import Progress, silent
from incgraph.store import schema, targets
from incgraph.store.captions import captions
from incgraph.store.connection import Connection
from incgraph.store.costs import file_columns, include_columns
from incgraph.store.elements import Columns, or_null, where, write_edges, write_nodes
from incgraph.store.lease import Lease

_EVIDENCE = np.array(["derived", "stated"], object)


def write(
    connection: Connection,
    name: str,
    graph: IncludeGraph,
    costs: Costs | None,
    inputs: list[str],
    progress: Progress,
    *,
    recipe: str | None = None,
    stamp: Callable[[], str] | None = None,
) -> schema.GraphInfo:
    """`stamp` is called last, so that it can be made meanwhile."""
    lease = Lease(connection, name)
    lease.clear_remains(progress)
    ids = write_nodes(lease, _file_columns(graph, costs), "Writing files", progress)
    with ThreadPoolExecutor(1) as pool:  # These are many small statements, which fit beside a large one.
        others = pool.submit(_write_others, lease, graph, ids)
        _write_routes(lease, graph, costs, ids, progress)
        shown = others.result()
    # Not among the others, where it would fight the includes for the lock on every source.
    sources = [ids[unit.source] for unit in graph.units.all]
    write_edges(lease, "COMPILES", shown["Unit"], sources, "Writing units", progress)
    for file, node_id in zip(graph.files, ids, strict=True):
        shown["File:External" if file.external else "File:Source" if file.source else "File:Header"].append(
            node_id
        )
    info = replace(_describe(lease, graph, costs, inputs), recipe=recipe, stamp=stamp() if stamp else None)
    progress("Switching to the new graph", 0, None)
    lease.swap(asdict(info), {labels: nodes for labels, nodes in shown.items() if nodes})
    lease.finish(progress)
    return info


def _write_routes(
    lease: Lease, graph: IncludeGraph, costs: Costs | None, ids: list[int], progress: Progress
) -> None:
    id_of = np.array(ids)
    for kind, edges, columns in [
        ("INCLUDES", graph.includes.edges, partial(_include_columns, graph, costs)),
        ("REACHES", graph.reaches, partial(_taken_columns, graph.units, len(graph.includes.edges))),
    ]:
        ends = id_of[edges.includer].tolist(), id_of[edges.included].tolist()
        write_edges(lease, kind, *ends, f"Writing {kind.lower()}", progress, columns)


def _write_others(lease: Lease, graph: IncludeGraph, ids: list[int]) -> defaultdict[str, list[int]]:
    """Units, problems and targets. Returns their ids by label."""
    units, progress = graph.units.all, silent
    unit_ids = write_nodes(lease, _unit_columns(units, graph.files), "Writing units", progress)
    problems: Columns = {
        key: [getattr(problem, key) for problem in graph.problems]
        for key in ("problem", "path", "line", "detail", "fix")
    }
    problems["effect"] = [problem.effect.value for problem in graph.problems]
    shown = defaultdict(
        list, Unit=unit_ids, Problem=write_nodes(lease, problems, "Writing problems", progress)
    )
    if graph.targets:
        by_key = {key: ids[file] for key, file in graph.number.items()}
        by_object: dict[str, list[int]] = {}
        for unit, node_id in zip(units, unit_ids, strict=True):
            by_object.setdefault(unit.object, []).append(node_id)
        shown.update(targets.write(lease, graph, by_key, by_object, progress))
    return shown


def _describe(lease: Lease, graph: IncludeGraph, costs: Costs | None, inputs: list[str]) -> schema.GraphInfo:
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
        recipe=None,
        stamp=None,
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
    is_unity_file = np.array([file.role is Role.UNITY_FILE for file in graph.files])
    if not is_unity_file.any():
        return []
    is_source = np.array([bool(file.source) for file in graph.files])
    return or_null(graph.variants.count_reach(graph.topology, is_source, is_unity_file).sources)


def _own_seconds(graph: IncludeGraph) -> list[Any]:
    traces = [unit.trace for unit in graph.units.all if unit.trace]
    microseconds = np.zeros(len(graph.files), np.int64)
    for trace in traces:
        microseconds[trace.files] += trace.microseconds
    return or_null(microseconds / 1e6) if traces else []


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
    known = marks & (Mark.CONDITIONAL | Mark.UNCONDITIONAL) != 0
    columns: Columns = {
        "evidence": _EVIDENCE[marks & Mark.STATED].tolist(),
        "line": or_null(includes.first_line[rows]),
        "conditional": where(known, marks & Mark.UNCONDITIONAL == 0),
        "forced": or_null(marks & Mark.FORCED != 0),
        "by_ending": or_null(marks & Mark.BY_ENDING != 0),
        "probe": or_null(marks & Mark.PROBE != 0),
        "lines": [*map(includes.all_lines.get, range(rows.start, rows.stop))],
    }
    if costs:
        columns |= include_columns(costs, rows, marks & Mark.PROBE == 0)
    return columns | _taken_columns(graph.units, 0, rows)


def _taken_columns(units: Units, first_row: int, rows: slice) -> Columns:
    if not units.taken:
        return {}
    edges = range(first_row + rows.start, first_row + rows.stop)
    return {
        "units": [None if each is None else each.tolist() for each in map(units.taken.get, edges)],
        "skipped_by": [*map(units.skipped_by.get, edges)],
    }
