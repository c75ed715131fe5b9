"""Works out which translation units open each file, and which take each edge.

The input shows units in different detail: the includes that one takes, only the files that it opens, or
nothing but its source. To treat them alike, each unit is led from its source along the edges that it may
take. The units travel together as a bitset, through the files in topological order, so that a file is
visited again only inside a cycle.

The searches in `graph.transitive` cannot do this. It must also record who took each edge, and restart at a
file that a unit is said to open though no route leads there.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from incgraph.bitsets import members
from incgraph.graph.topology import Topology


@dataclass(frozen=True)
class Openings:
    """The result. Every set of units is a bitset."""

    opened: list[int]  # By file.
    taken: dict[int, int]  # By an edge's row, only where not all the units that open its includer take it.
    hidden: dict[tuple[int, int], int]  # By source and file: the units that open it by no route of the graph.


def follow_units(
    topology: Topology, sources: Mapping[int, int], claimed: Sequence[int], allowed: Callable[[int, int], int]
) -> Openings:
    """Leads each unit through the graph.

    `sources` gives the source of each unit. `claimed` gives, by file, the units that the input says open it.
    `allowed(includer, included)` gives the units that may take that edge.
    """
    edges = topology.edges
    by_includer = np.argsort(edges.includer, kind="stable")
    # The edges of a file are `rows[bounds[file] : bounds[file + 1]]`.
    rows = by_includer.tolist()
    bounds = np.searchsorted(edges.includer[by_includer], np.arange(topology.size + 1)).tolist()
    included_by_row, component = edges.included.tolist(), topology.component.tolist()
    opened = [0] * topology.size
    taken: dict[int, int] = {}
    hidden: dict[tuple[int, int], int] = {}
    for unit, source in sources.items():
        opened[source] |= 1 << unit

    def pass_on(pending: list[int]) -> None:
        """Hands the units of these files to their includes, and repeats that within their cycle."""
        while pending:
            file = pending.pop()
            units = opened[file]
            for row in rows[bounds[file] : bounds[file + 1]]:
                included = included_by_row[row]
                taking = units & allowed(file, included)
                if taking != units:
                    taken[row] = taking
                if component[included] == component[file] and taking & ~opened[included]:
                    pending.append(included)
                opened[included] |= taking

    for files in _components(topology):
        pass_on([file for file in files if opened[file]])
        for file in files:
            if missing := claimed[file] & ~opened[file]:
                for unit in members(missing).tolist():
                    pair = sources[unit], file
                    hidden[pair] = hidden.get(pair, 0) | (1 << unit)
                opened[file] |= missing
                pass_on([file])
    return Openings(opened, taken, hidden)


def _components(topology: Topology) -> Iterator[list[int]]:
    """The files of each strongly connected component (an include cycle, or one file), includers first."""
    files = topology.in_order.tolist()
    bounds = [0, *np.cumsum(topology.component_size).tolist()]
    return (files[start:end] for start, end in pairwise(bounds))
