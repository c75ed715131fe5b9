"""Proves edges from a map that lists only nodes.

Node numbers are a depth-first walk from the root, so a node with children has the next number among them.
Graphviz writes, for each node in turn, those of its children that are not yet written. So every node
stands in the block of its lowest-numbered parent. Along the file that parent never falls, and it rises
wherever the number falls. A node `u` can be that parent of `v` only if it is written before `v`, `u + 1`
is not written after `v`, and `u` is drawn above all of `(u, v]`. One pass forwards finds the lowest
parents that fit, and one backwards the highest. Where they agree, the edge is proved. Both are linear.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple


class Layout(NamedTuple):
    """Nodes are indexed in the order of their numbers, and the root is 0."""

    written: Sequence[int]  # The nodes but the root, in the order of the file.
    top: Sequence[float]
    bottom: Sequence[float]
    may_be_parent: bytes
    has_next: bytes  # The next number is on the map. Old maps leave out boxes without a link.


class Proof(NamedTuple):
    edges: set[tuple[int, int]]
    reaches: list[tuple[int, int]]  # For each node, the nearest one that is proved to lead to it.


def prove(layout: Layout, cycles: Sequence[int | None] = ()) -> Proof:
    """`cycles` gives, for each node, a number that it shares with the others of a known include cycle."""
    size = len(layout.top)
    parents = _parents(layout, _last_below(layout, cycles))
    if parents is None:  # The heights mislead, as in an unknown cycle. The order still holds.
        parents = _parents(layout, [size] * size) or {}
    edges = {(parent, node) for node, parent in parents.items()}
    edges.update((parent, parent + 1) for parent in parents.values() if layout.has_next[parent])
    return Proof(edges, list(_nearest_ancestors(size, edges)))


def first_run(layout: Layout) -> Sequence[int]:
    """The nodes written before the first fall in number. All of the root's children are among them."""
    written = layout.written
    return written[: next((i for i in range(1, len(written)) if written[i] < written[i - 1]), len(written))]


def shows_unlinked_parent(layout: Layout) -> bool:
    """Whether a row above the last has no node that `may_be_parent`. dot leaves no row of leaves there."""
    centres = [round((top + bottom) / 2) for top, bottom in zip(layout.top, layout.bottom, strict=True)]
    rows = {centre for centre, possible in zip(centres, layout.may_be_parent, strict=True) if possible}
    lowest = max(layout.top)
    return any(
        centre < lowest and rows.isdisjoint(range(centre - 2, centre + 3)) for centre in set(centres) - rows
    )


def _last_below(layout: Layout, cycles: Sequence[int | None]) -> list[int]:
    """For each node, the highest number that could be its descendant."""
    size = len(layout.top)
    last = [size] * size
    above: list[int] = []
    for node in range(1, size):
        while above and layout.bottom[above[-1]] > layout.top[node]:
            last[above.pop()] = node - 1
        above.append(node)

    # dot turns one edge of each cycle upside down, and not always the one that closes Doxygen's walk.
    # Once two nodes of a cycle have come up, a later node may be drawn above its ancestor.
    following: dict[int, int] = {}
    second_of_a_cycle = size + 1
    for node in reversed(range(len(cycles))):
        if (cycle := cycles[node]) is not None:
            second_of_a_cycle = min(second_of_a_cycle, following.get(cycle, size + 1))
            following[cycle] = node
        if second_of_a_cycle <= last[node] + 1:
            last[node] = size
    return last


def _parents(layout: Layout, last: Sequence[int]) -> dict[int, int] | None:
    """Each node's lowest-numbered parent where only one fits, or None if the map fits no graph."""
    written = layout.written
    place = [-1] * len(last)
    for index, node in enumerate(written):
        place[node] = index
    earliest = [
        max(place[node] + 1, place[node + 1] if layout.has_next[node] else 0) if possible else len(written)
        for node, possible in enumerate(layout.may_be_parent)
    ]

    lowest = []
    parent = previous = 0
    for index, node in enumerate(written):
        parent += node < previous
        while parent < node and (earliest[parent] > index or last[parent] < node):
            parent += 1
        if parent >= node:
            return None
        lowest.append(parent)
        previous = node

    proved = {}
    parent = following = len(last)
    for index in reversed(range(len(written))):
        node = written[index]
        parent = min(parent - (following < node), node - 1)
        while earliest[parent] > index or last[parent] < node:
            parent -= 1
        if parent == lowest[index]:
            proved[node] = parent
        following = node
    return proved


def _nearest_ancestors(size: int, edges: Iterable[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    """A parent reaches every number up to its child's, since the walk had not yet left it."""
    span = [0] * size
    for parent, child in edges:
        span[parent] = max(span[parent], child)
    span[0] = size
    ancestors = [0]
    for node in range(1, size):
        while span[ancestors[-1]] < node:
            ancestors.pop()
        yield ancestors[-1], node
        ancestors.append(node)
