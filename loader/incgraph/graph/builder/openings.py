"""Which units open each file and take each edge, from what the input shows of each unit."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from incgraph.bitsets import members
from incgraph.graph.topology import Topology


@dataclass(frozen=True)
class Openings:
    """Sets of units, as bitsets."""

    opened: list[int]  # By file.
    taken: dict[int, int]  # By edge's row, only where not all that open its includer take it.
    hidden: dict[tuple[int, int], int]  # By source and file: who opens it by no route of the graph.


def follow(
    topology: Topology, sources: Mapping[int, int], claimed: Sequence[int], allowed: Callable[[int, int], int]
) -> Openings:
    """Leads each unit from its source along the edges `allowed` to it, and to the files `claimed` for it."""
    edges = topology.edges
    order = np.argsort(edges.includer, kind="stable")
    bounds = np.searchsorted(edges.includer[order], np.arange(topology.size + 1)).tolist()
    rows, included, component = order.tolist(), edges.included.tolist(), topology.component.tolist()
    found = Openings([0] * topology.size, {}, {})
    opened, taken = found.opened, found.taken
    for unit, source in sources.items():
        opened[source] |= 1 << unit

    def spread(pending: list[int]) -> None:
        while pending:
            file = pending.pop()
            units = opened[file]
            for row in rows[bounds[file] : bounds[file + 1]]:
                onward = included[row]
                taking = units & allowed(file, onward)
                if taking != units:
                    taken[row] = taking
                if component[onward] == component[file] and taking & ~opened[onward]:
                    pending.append(onward)
                opened[onward] |= taking

    for files in _components(topology):
        spread([file for file in files if opened[file]])
        for file in files:
            if missing := claimed[file] & ~opened[file]:
                for unit in members(missing).tolist():
                    pair = sources[unit], file
                    found.hidden[pair] = found.hidden.get(pair, 0) | 1 << unit
                opened[file] |= missing
                spread([file])
    return found


def _components(topology: Topology) -> Iterator[list[int]]:
    files = topology.in_order.tolist()
    return (files[start:end] for start, end in pairwise([0, *np.cumsum(topology.component_size).tolist()]))
