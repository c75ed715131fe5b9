"""Chooses the parts: the grouping of a header's blocks that makes its edits rebuild least.

A grouping costs, for each part, how often the part is edited times the time of the units that open it. A unit
opens a part if it needs one of its blocks, or opens a part that does. The search starts with a group for each
set of blocks that the same units need. It then joins, again and again, the two groups for which that costs
least. No join may make two parts need each other.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations

import numpy as np

from incgraph.bitsets import bitset, members
from incgraph.closure import closure
from incgraph.optimise.split.blocks import Block

USUAL_PARTS = 4
# A block that was never edited may yet be. So each counts as this many edits, on top of its real ones.
_EDITS_TO_COME = 0.25
# Unless a number of parts is asked for, a further one must spare this share of the cost of the whole.
_WORTH_A_PART = 0.02


@dataclass(eq=False)
class _Group:
    blocks: list[Block]
    units: int  # The units that open it, as a bitset.
    edits: int  # The past commits that edited it, as a bitset.
    below: set["_Group"]  # The other groups that it needs, directly or not.

    @property
    def weight(self) -> float:
        return self.edits.bit_count() + _EDITS_TO_COME * len(self.blocks)


@dataclass(frozen=True)
class Partition:
    """The parts, each with its blocks in order. A part comes after those that it needs."""

    parts: list[list[Block]]
    share: float  # Their cost, as a share of that of one header which only its users include.


class Partitioner:
    """One search."""

    def __init__(
        self, needing: Mapping[Block, int], edits: Sequence[set[Block]], unit_seconds: Sequence[float]
    ) -> None:
        """`needing` has the units that need each block directly, and `edits` each commit's blocks."""
        seconds = np.array(unit_seconds)
        self._seconds: Callable[[int], float] = cache(lambda units: float(seconds[members(units)].sum()))
        reached = {block: closure([block], lambda each: each.needs) for block in needing}
        units = dict.fromkeys(needing, 0)
        for block, below in reached.items():
            for each in below:
                units[each] |= needing[block]
        by_units: dict[int, _Group] = {}
        for block in needing:
            group = by_units.setdefault(units[block], _Group([], units[block], 0, set()))
            group.blocks.append(block)
            group.edits |= bitset(number for number, blocks in enumerate(edits) if block in blocks)
        self._groups = list(by_units.values())
        for group in self._groups:
            group.below = {by_units[units[each]] for block in group.blocks for each in reached[block]} - {
                group
            }
        self._close()

    def choose(self, wanted_parts: int | None) -> Partition:
        """Up to `wanted_parts`, or else up to the usual number as far as they pay."""
        whole = self._cost_of(_joined(self._groups))
        while len(self._groups) > 1:
            pairs = (pair for pair in combinations(self._groups, 2) if self._may_join(*pair))
            one, other = min(pairs, key=lambda pair: self._cost_of_joining(*pair))
            is_worth_keeping = wanted_parts or self._cost_of_joining(one, other) > _WORTH_A_PART * whole
            if len(self._groups) <= (wanted_parts or USUAL_PARTS) and is_worth_keeping:
                break
            self._join(one, other)
        groups = sorted(
            self._groups, key=lambda group: (len(group.below), min(b.lines[0] for b in group.blocks))
        )
        parts = [sorted(group.blocks, key=lambda block: block.lines[0]) for group in groups]
        return Partition(parts, sum(map(self._cost_of, groups)) / whole if whole else 1.0)

    def _cost_of(self, group: _Group) -> float:
        return group.weight * self._seconds(group.units)

    def _may_join(self, one: _Group, other: _Group) -> bool:
        """Not if one needs the other through a third, which would then be in a cycle with them."""
        return not any(
            one in each.below or other in each.below for each in (one.below | other.below) - {one, other}
        )

    def _cost_of_joining(self, one: _Group, other: _Group) -> float:
        joined = _joined([one, other])
        cost = self._cost_of(joined) - self._cost_of(one) - self._cost_of(other)
        for needed in joined.below:
            cost += needed.weight * (self._seconds(needed.units | joined.units) - self._seconds(needed.units))
        return cost

    def _join(self, one: _Group, other: _Group) -> None:
        joined = _joined([one, other])
        self._groups = [group for group in self._groups if group not in (one, other)]
        for group in self._groups:
            if not group.below.isdisjoint((one, other)):
                group.below = (group.below - {one, other}) | {joined}
        self._groups.append(joined)
        self._close()

    def _close(self) -> None:
        """Gives each group all that it needs indirectly, and hands its units down to those."""
        for group in self._groups:
            group.below = closure(group.below, lambda each: each.below) - {group}
            for needed in group.below:
                needed.units |= group.units


def _joined(groups: list[_Group]) -> _Group:
    joined = _Group([], 0, 0, set())
    for group in groups:
        joined.blocks += group.blocks
        joined.units |= group.units
        joined.edits |= group.edits
        joined.below |= group.below
    joined.below.difference_update(groups)
    return joined
