"""Writes what a build makes of its units: the `:Target`, `:Test` and `:Input` nodes, and their edges."""

import posixpath
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import product

from incgraph.facts.targets import Feeds, Input, Part, Target, Test
from incgraph.graph.model import IncludeGraph
from incgraph.store.elements import Columns, write_edges, write_nodes
from incgraph.store.lease import Lease

_NODE_FACTS: dict[Part, type[Target | Test | Input]] = {
    Part.TARGET: Target,
    Part.TEST: Test,
    Part.INPUT: Input,
}


def write(
    lease: Lease, graph: IncludeGraph, file_ids: Mapping[str, int], unit_ids: Mapping[str, Sequence[int]]
) -> dict[str, list[int]]:
    """Writes the nodes and their edges, and returns the new nodes' ids by label.

    `file_ids` has each file's node id, by the key that the facts gave the file. `unit_ids` has those of the
    units that make each object file. There are several if it is compiled for several architectures.
    """
    ids: dict[Part, Mapping[str, int]] = {Part.FILE: file_ids}
    for part, fact_type in _NODE_FACTS.items():
        # A fact's first field is its name or path, and each of its fields becomes a property.
        by_name = {fact[0]: fact for fact in graph.targets if isinstance(fact, fact_type)}
        columns: Columns = {
            field: [getattr(fact, field) for fact in by_name.values()] for field in fact_type._fields
        }
        if part is Part.INPUT:
            columns["name"] = [posixpath.basename(path) for path in by_name]
        elif part is Part.TEST:
            folders = _folders_by_test(graph)
            columns["folders"] = [sorted(folders[name]) for name in by_name]
        ids[part] = dict(zip(by_name, write_nodes(lease, columns), strict=True))

    def node_ids(part: Part, name: str) -> Sequence[int]:
        if part is Part.UNIT:
            return unit_ids.get(name, ())
        return [ids[part][name]] if name in ids[part] else []

    edges: defaultdict[str, set[tuple[int, int]]] = defaultdict(set)
    for fact in graph.targets:
        if not isinstance(fact, Feeds):
            continue
        kind = _edge_kind(fact)
        origins = node_ids(fact.origin_part, fact.origin)
        for origin, affected in product(origins, node_ids(fact.affected_part, fact.affected)):
            # A test RUNS its program, so this one kind points against the flow of the build.
            edges[kind].add((affected, origin) if kind == "RUNS" else (origin, affected))
    for kind, pairs in edges.items():
        tails, heads = zip(*sorted(pairs), strict=True)
        write_edges(lease, kind, tails, heads)
    return {part.value: list(ids[part].values()) for part in _NODE_FACTS}


def _folders_by_test(graph: IncludeGraph) -> dict[str, set[str]]:
    """Tests of one name share a node, which has the folders of them all."""
    folders: defaultdict[str, set[str]] = defaultdict(set)
    for fact in graph.targets:
        if isinstance(fact, Test):
            folders[fact.name].update(fact.folders)
    return folders


def _edge_kind(fact: Feeds) -> str:
    match fact.origin_part, fact.affected_part:
        case Part.UNIT | Part.TARGET, Part.TARGET:
            return "LINKED_INTO"
        case Part.TARGET, Part.TEST:
            return "RUNS"
        case _:
            return "FEEDS"
