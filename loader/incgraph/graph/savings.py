"""What each source would lose without some edges, all removed at once."""

from typing import NamedTuple

import numpy as np
import rustworkx

from incgraph.graph.shape import Shape, logged
from incgraph.graph.topology import Flags, Numbers, chunks


class Savings(NamedTuple):
    """By source. Its bytes count once, and its time once for each of its units."""

    bytes: Numbers
    microseconds: Numbers
    estimated: Numbers  # The part of the time that is a logged time shared out by size.


def savings(shape: Shape, removed: Flags) -> Savings:
    heads = set(shape.edges.included[removed].tolist())
    at_risk = heads.union(*(rustworkx.descendants(shape.topology.digraph, head) for head in heads))
    found = Savings(*np.zeros((3, shape.topology.size), np.int64))
    for seeds in chunks(shape.sources):
        had, has = dict.fromkeys(at_risk, 0), dict.fromkeys(at_risk, 0)
        for view in shape.views():
            before = view.reached_by(seeds)
            after = view.without(removed).reached_by(seeds) if removed[view.rows].any() else before
            lost = {}
            for file in at_risk & before.keys():
                had[file] |= before[file]
                has[file] |= after[file]
                if losers := before[file] ^ after[file]:
                    lost[file] = losers
            if lost and shape.timed:
                _add_times(shape, view.variant, seeds, before, lost, found)
        found.bytes[seeds] = shape.totals({file: had[file] ^ has[file] for file in at_risk}, len(seeds))
    return found


def _add_times(
    shape: Shape, variant: int, seeds: Numbers, before: dict[int, int], lost: dict[int, int], found: Savings
) -> None:
    shares = shape.totals(lost, len(seeds)) / np.maximum(shape.totals(before, len(seeds)), 1)
    losers = {file: bits.to_bytes(len(seeds) // 8 + 1, "little") for file, bits in lost.items()}
    for bit, source in enumerate(seeds.tolist()):
        if units := shape.timed.get((source, variant)):
            estimate = round(shares[bit] * logged(units))
            found.estimated[source] += estimate
            found.microseconds[source] += estimate + sum(
                time
                for unit in units
                if unit.trace
                for file, time in zip(
                    unit.trace.files.tolist(), unit.trace.microseconds.tolist(), strict=True
                )
                if file in losers and losers[file][bit // 8] >> bit % 8 & 1
            )
