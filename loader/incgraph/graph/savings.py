"""What the build would save without some chosen includes.

`savings` removes several includes together, as `whatif` does. That has to be a second algorithm beside the
dominator trees of `costs`, which price only one removal at a time. If `a.h` and `b.h` both include `big.h`,
neither line saves anything alone, but the two together save `big.h`. So it takes the edges out and compares
which sources read each file before and after. The sources are bits of a bitset, so one pass serves them all.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from incgraph.graph import costs
from incgraph.graph.model import IncludeGraph
from incgraph.graph.sized import Reading, SizedGraph, untraced_microseconds
from incgraph.graph.topology import Flags, Numbers, chunks

# From this many includes on, dominator trees for the whole graph cost less than a pass for each include.
_MANY_INCLUDES = 30


class Savings(NamedTuple):
    """What each root would save, by file. Its bytes count once, and its time once for each of its units."""

    bytes: Numbers  # Negative if it would have to read files that it now gets from a precompiled header.
    microseconds: Numbers  # Only of files that it reads now. The time of files that it would gain is unknown.
    estimated: Numbers  # The part of the time that is not measured, but shared out by size.


class IncludeSaving(NamedTuple):
    """What all sources together would save without one include."""

    bytes: int
    microseconds: int | None  # None if no unit has a recorded time.
    estimated: int  # The part of the time that is not measured, but shared out by size.


def saved_one_by_one(graph: IncludeGraph, rows: Sequence[int]) -> list[IncludeSaving]:
    """For each of these rows of the graph's includes, what would be saved without that include alone.

    The dominator trees answer, unless the graph is large and the includes are few.
    """
    if not rows:
        return []
    all_costs = costs.at_load(graph, wanted=len(rows) >= _MANY_INCLUDES)
    sized = SizedGraph.of(graph)

    def saving(row: int) -> IncludeSaving:
        if all_costs is None:
            by_root = savings(sized, np.arange(len(sized.edges)) == row)
            size, time, estimated = (int(column.sum()) for column in by_root)
            return IncludeSaving(size, time if sized.timed else None, estimated)
        size, times = int(all_costs.saved[row]), all_costs.times
        if times is None:
            return IncludeSaving(size, None, 0)
        return IncludeSaving(size, int(times.saved[row]), int(times.saved_estimated[row]))

    return [saving(row) for row in rows]


def savings(graph: SizedGraph, removed: Flags) -> Savings:
    """What each root would save without all the edges that are flagged in `removed`."""
    # Only the files below a removed edge can be lost. Variant 0 skips nothing, so it finds all of them.
    at_risk: set[int] = set()
    for file in set(graph.edges.included[removed].tolist()):
        at_risk.update(graph.reached(0, file).tolist())
    result = Savings(*np.zeros((3, graph.topology.size), np.int64))
    for roots in chunks(graph.roots):
        # By file, the bitset of the roots that read it in any of their readings.
        before, after = dict.fromkeys(at_risk, 0), dict.fromkeys(at_risk, 0)
        for subgraph in graph.subgraphs():
            now = graph.read_by(subgraph, roots)
            then = graph.read_by(subgraph.without(removed), roots) if removed[subgraph.rows].any() else now
            for precompiled, readers_now in now.items():
                readers_then = then[precompiled]
                losers = {}
                for file in at_risk & readers_now.keys():
                    before[file] |= readers_now[file]
                    after[file] |= readers_then[file]
                    if losing := readers_now[file] & ~readers_then[file]:
                        losers[file] = losing
                if losers and graph.timed:
                    readings = [Reading(root, subgraph.variant, precompiled) for root in roots.tolist()]
                    _add_times(graph, readings, readers_now, losers, result)
        lost = graph.totals({file: before[file] & ~after[file] for file in at_risk}, len(roots))
        gained = graph.totals({file: after[file] & ~before[file] for file in at_risk}, len(roots))
        result.bytes[roots] = lost - gained
    return result


def _add_times(
    graph: SizedGraph, readings: list[Reading], readers: dict[int, int], losers: dict[int, int], into: Savings
) -> None:
    """Adds the time that the units of these readings would save.

    `readers` and `losers` give, by file, the readings that read it now and those that would stop. Bit `i`
    stands for `readings[i]`.
    """
    lost_share = graph.totals(losers, len(readings)) / np.maximum(graph.totals(readers, len(readings)), 1)
    # Testing one bit of a long integer copies it, and testing one of a byte string does not.
    loser_bytes = {file: bits.to_bytes(len(readings) // 8 + 1, "little") for file, bits in losers.items()}
    for bit, reading in enumerate(readings):
        units = graph.timed.get(reading)
        if not units:
            continue
        byte, mask = bit // 8, 1 << (bit % 8)
        measured = 0
        for files, microseconds in (unit.trace for unit in units if unit.trace):
            for file, time in zip(files.tolist(), microseconds.tolist(), strict=True):
                if file in loser_bytes and loser_bytes[file][byte] & mask:
                    measured += time
        estimated = round(lost_share[bit] * untraced_microseconds(units))
        into.estimated[reading.root] += estimated
        into.microseconds[reading.root] += estimated + measured
