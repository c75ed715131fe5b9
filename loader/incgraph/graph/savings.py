"""What each source would lose without some edges, all removed at once."""

from typing import NamedTuple

import numpy as np
import rustworkx

from incgraph.graph.sized import Reading, SizedGraph, logged
from incgraph.graph.topology import Flags, Numbers, chunks


class Savings(NamedTuple):
    """By root. Its bytes count once, and its time once for each of its units."""

    bytes: Numbers  # Negative if it would have to read files that it now gets from a precompiled header.
    microseconds: Numbers  # Of the files that it reads now. The time of those others is not known.
    estimated: Numbers  # The part of the time that is a logged time shared out by size.


def savings(shape: SizedGraph, removed: Flags) -> Savings:
    heads = set(shape.edges.included[removed].tolist())
    at_risk = heads.union(*(rustworkx.descendants(shape.topology.digraph, head) for head in heads))
    found = Savings(*np.zeros((3, shape.topology.size), np.int64))
    for seeds in chunks(shape.roots):
        had, has = dict.fromkeys(at_risk, 0), dict.fromkeys(at_risk, 0)
        for view in shape.views():
            now = shape.read_by(view, seeds)
            then = shape.read_by(view.without(removed), seeds) if removed[view.rows].any() else now
            for header, before in now.items():
                after, lost = then[header], {}
                for file in at_risk & before.keys():
                    had[file] |= before[file]
                    has[file] |= after[file]
                    if losers := before[file] & ~after[file]:
                        lost[file] = losers
                if lost and shape.timed:
                    readings = [Reading(root, view.variant, header) for root in seeds.tolist()]
                    _add_times(shape, readings, before, lost, found)
        losses = shape.totals({file: had[file] & ~has[file] for file in at_risk}, len(seeds))
        gains = shape.totals({file: has[file] & ~had[file] for file in at_risk}, len(seeds))
        found.bytes[seeds] = losses - gains
    return found


def _add_times(
    shape: SizedGraph, readings: list[Reading], before: dict[int, int], lost: dict[int, int], found: Savings
) -> None:
    shares = shape.totals(lost, len(readings)) / np.maximum(shape.totals(before, len(readings)), 1)
    losers = {file: bits.to_bytes(len(readings) // 8 + 1, "little") for file, bits in lost.items()}
    for bit, reading in enumerate(readings):
        if units := shape.timed.get(reading):
            estimate = round(shares[bit] * logged(units))
            found.estimated[reading.root] += estimate
            found.microseconds[reading.root] += estimate + sum(
                time
                for unit in units
                if unit.trace
                for file, time in zip(
                    unit.trace.files.tolist(), unit.trace.microseconds.tolist(), strict=True
                )
                if file in losers and losers[file][bit // 8] >> bit % 8 & 1
            )
