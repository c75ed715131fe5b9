"""Writes a build's targets, tests and inputs, and how they connect."""

import posixpath
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import product

from incgraph.facts.targets import Feeds, Input, Part, Target, Test
from incgraph.graph.model import IncludeGraph
from incgraph.progress import Progress
from incgraph.store.elements import Columns, write_edges, write_nodes
from incgraph.store.lease import Lease

_STEP = "Writing targets"
_NODES: dict[Part, type[Target | Test | Input]] = {Part.TARGET: Target, Part.TEST: Test, Part.INPUT: Input}


def write(
    lease: Lease,
    graph: IncludeGraph,
    file_ids: Mapping[str, int],
    unit_ids: Mapping[str, Sequence[int]],
    progress: Progress,
) -> dict[str, list[int]]:
    """The new nodes' ids by label. `file_ids` go by the keys of the facts, and `unit_ids` by object."""
    facts = graph.targets
    ids: dict[Part, Mapping[str, int]] = {Part.FILE: file_ids}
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

    def nodes(part: Part, name: str) -> Sequence[int]:
        if part is Part.UNIT:  # An object has a unit for each architecture.
            return unit_ids.get(name, ())
        return [ids[part][name]] if name in ids[part] else []

    pairs: defaultdict[str, set[tuple[int, int]]] = defaultdict(set)
    for fact in facts:
        if isinstance(fact, Feeds):
            origins = nodes(fact.origin_part, fact.origin)
            for origin, affected in product(origins, nodes(fact.affected_part, fact.affected)):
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
