"""Gives each translation unit the precompiled header that it uses."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from incgraph.graph.model import GraphUnit, Units
from incgraph.graph.topology import Topology


def with_precompiled(units: Units, headers: Mapping[int, int], topology: Topology) -> Units:
    """`units` with their precompiled headers, which `headers` gives by the unit's number in the facts.

    Sizes rely on the unit's source including the header directly, and on the header not including the
    source. Where the graph does not show that, the unit counts as reading everything itself.
    """
    if not headers:
        return units
    rows = np.flatnonzero(np.isin(topology.edges.included, [*headers.values()]))
    row_of = dict(zip(topology.edges[rows].pairs(), rows.tolist(), strict=True))

    def with_header(unit: GraphUnit) -> GraphUnit:
        header = headers.get(unit.number, -1)
        row = row_of.get((unit.source, header))
        if row is None or unit.variant in units.skipped_by.get(row, ()):
            return unit
        in_one_cycle = topology.component[unit.source] == topology.component[header]
        return unit if in_one_cycle else unit._replace(precompiled=header)

    return replace(units, all=[*map(with_header, units.all)])
