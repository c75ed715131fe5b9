"""Writes a build's targets, tests and inputs, and how they connect."""

import posixpath
from collections import defaultdict
from collections.abc import Mapping

from incgraph.facts.targets import Feeds, Input, Part, Target, Test
from incgraph.graph import Graph
from incgraph.progress import Progress
from incgraph.store.elements import Columns, write_edges, write_nodes
from incgraph.store.lease import Lease

_STEP = "Writing targets"
_NODES: dict[Part, type[Target | Test | Input]] = {Part.TARGET: Target, Part.TEST: Test, Part.INPUT: Input}


def write(
    lease: Lease, graph: Graph, file_ids: Mapping[str, int], unit_ids: Mapping[str, int], progress: Progress
) -> dict[str, list[int]]:
    """The new nodes' ids by label. `file_ids` go by the keys of the facts, and `unit_ids` by object."""
    facts = graph.targets
    ids: dict[Part, Mapping[str, int]] = {Part.FILE: file_ids, Part.UNIT: unit_ids}
    shown = {}
    for part, kind in _NODES.items():
        named = {fact[0]: fact for fact in facts if isinstance(fact, kind)}
        columns: Columns = {
            field: [fact[at] for fact in named.values()] for at, field in enumerate(kind._fields)
        }
        if part is Part.INPUT:
            columns["name"] = [*map(posixpath.basename, named)]
        shown[part.value] = write_nodes(lease, columns, _STEP, progress) if named else []
        ids[part] = dict(zip(named, shown[part.value], strict=True))
    pairs: defaultdict[str, set[tuple[int, int]]] = defaultdict(set)
    for fact in facts:
        if isinstance(fact, Feeds):
            origin = ids[fact.origin_part].get(fact.origin)
            affected = ids[fact.affected_part].get(fact.affected)
            if origin is not None and affected is not None:
                relationship = _relationship(fact)
                pairs[relationship].add((affected, origin) if relationship == "RUNS" else (origin, affected))
    for relationship, ends in pairs.items():
        tails, heads = zip(*sorted(ends), strict=True)
        write_edges(lease, relationship, tails, heads, _STEP, progress)
    return shown


def _relationship(fact: Feeds) -> str:
    match fact.origin_part, fact.affected_part:
        case Part.UNIT | Part.TARGET, Part.TARGET:
            return "LINKED_INTO"
        case Part.TARGET, Part.TEST:
            return "RUNS"
        case _:
            return "FEEDS"
