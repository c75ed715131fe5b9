"""Proves edges from an image map that lists only nodes.

Such a map gives each node's number, the position of its box, and the order in which the boxes were written.
Doxygen and Graphviz leave enough of the graph's structure in those to prove some of its edges:

1. Doxygen numbers the nodes in a depth-first walk from the root. So if node `u` has any children with higher
   numbers, `u + 1` is one of them.
2. Graphviz goes through the nodes by number, and writes those children of each that are not yet written. So
   every node is written in the block of its lowest-numbered parent, called simply its *parent* here. Along
   the file the parent's number never falls, and it rises wherever the node's number falls.
3. `u` can be the parent of `v` only if `u < v`, `u` is written before `v`, `u + 1` is not written after `v`,
   and the box of `u` is above those of all the nodes from `u + 1` to `v`.

A pass forwards through the file finds the lowest parent that fits each node, and a pass backwards finds the
highest. The true parent lies between the two, so where they agree the edge is proved. Both passes take linear
time.

For example, let the root be 0 and the boxes be written in the order 1, 3, 2. The number falls from 3 to 2, so
the parent of 2 is at least 1; it is also less than 2, which proves 1 -> 2. The nodes written before the fall
have a lower parent than that, which proves 0 -> 1 and 0 -> 3.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple


class MapLayout(NamedTuple):
    """What a map shows of its nodes. They are renumbered from 0, the root, in the order of their numbers."""

    written: Sequence[int]  # All nodes but the root, in the order of the file.
    # The remaining fields are indexed by node.
    top: Sequence[float]  # Coordinates grow downwards.
    bottom: Sequence[float]
    may_be_parent: bytes  # False for a box without a link, which is an external header and so a leaf.
    has_next: bytes  # Whether Doxygen's next number is on the map. Old maps leave out boxes without a link.


class LayoutProof(NamedTuple):
    """What one map proves, as pairs of nodes that point away from the root."""

    edges: set[tuple[int, int]]
    reaches: list[tuple[int, int]]  # For each node, the nearest one that is proved to lead to it.


def prove(layout: MapLayout, cycles: Sequence[int | None] = ()) -> LayoutProof:
    """The edges and routes that `layout` proves.

    `cycles` gives, for each node on a known include cycle, a number that it shares with the others on it.
    """
    size = len(layout.top)
    parents = _proved_parents(layout, _last_possible_descendants(layout, cycles))
    if parents is None:
        # No graph fits, so the heights mislead, as they do in an unknown cycle. The order still holds.
        parents = _proved_parents(layout, [size] * size) or {}
    edges = {(parent, node) for node, parent in parents.items()}
    edges.update((parent, parent + 1) for parent in parents.values() if layout.has_next[parent])  # Rule 1.
    return LayoutProof(edges, list(_nearest_ancestors(size, edges)))


def possible_root_children(layout: MapLayout) -> Sequence[int]:
    """The nodes written before the first fall in number. All of the root's children are among them."""
    written = layout.written
    for index in range(1, len(written)):
        if written[index] < written[index - 1]:
            return written[:index]
    return written


def shows_unlinked_parent(layout: MapLayout) -> bool:
    """Whether the picture shows that some box without a link has children.

    dot puts a node in a lower row only because it has a parent in the row above. So a row other than the last
    must hold a parent, even if none of its boxes has a link.
    """
    centres = [round((top + bottom) / 2) for top, bottom in zip(layout.top, layout.bottom, strict=True)]
    linked_rows = {centre for centre, linked in zip(centres, layout.may_be_parent, strict=True) if linked}
    top_of_last_row = max(layout.top)
    for centre in set(centres) - linked_rows:
        same_row = range(centre - 2, centre + 3)  # Rounding moves a centre by a pixel or two.
        if centre < top_of_last_row and linked_rows.isdisjoint(same_row):
            return True
    return False


def _last_possible_descendants(layout: MapLayout, cycles: Sequence[int | None]) -> list[int]:
    """For each node, the highest-numbered node that the heights allow to be its descendant.

    A node's descendants in the walk have the numbers right after its own, and are drawn below it. So they end
    before the first later node that is not wholly below it. The number of nodes stands for "no limit".
    """
    size = len(layout.top)
    last = [size] * size
    above: list[int] = []  # The nodes that are above all later ones so far, from the highest down.
    for node in range(1, size):
        while above and layout.bottom[above[-1]] > layout.top[node]:
            last[above.pop()] = node - 1
        above.append(node)

    # dot turns one edge of each cycle upside down, and not always the one that closes Doxygen's walk. Once
    # the walk has met two nodes of one cycle, a descendant may be drawn above its ancestor: lift the limit.
    next_on_cycle: dict[int, int] = {}
    second_on_a_cycle = size + 1  # Counting from `node`, the first that is on a cycle met before.
    for node in reversed(range(len(cycles))):
        cycle = cycles[node]
        if cycle is not None:
            second_on_a_cycle = min(second_on_a_cycle, next_on_cycle.get(cycle, size + 1))
            next_on_cycle[cycle] = node
        if second_on_a_cycle <= last[node] + 1:
            last[node] = size
    return last


def _proved_parents(layout: MapLayout, last_descendant: Sequence[int]) -> dict[int, int] | None:
    """The parent of each node for which only one fits, or None if the map fits no graph at all."""
    written = layout.written
    first_child_at = _earliest_child_positions(layout)

    # Forwards: keep the parent as low as the rules allow.
    lowest_parents = []
    parent = previous = 0
    for position, node in enumerate(written):
        if node < previous:
            parent += 1
        while parent < node and (first_child_at[parent] > position or last_descendant[parent] < node):
            parent += 1
        if parent >= node:
            return None
        lowest_parents.append(parent)
        previous = node

    # Backwards: keep it as high as they allow. It cannot sink below the lowest, which is known to fit.
    proved = {}
    parent = following = len(last_descendant)
    for position in reversed(range(len(written))):
        node = written[position]
        if following < node:
            parent -= 1
        parent = min(parent, node - 1)
        while first_child_at[parent] > position or last_descendant[parent] < node:
            parent -= 1
        if parent == lowest_parents[position]:
            proved[node] = parent
        following = node
    return proved


def _earliest_child_positions(layout: MapLayout) -> list[int]:
    """For each node, the first position in the file at which a child of it could be written.

    That is after the node itself, and not before the node with the next number. For a node that cannot be a
    parent, it is past the end.
    """
    position_of = [-1] * len(layout.top)
    for position, node in enumerate(layout.written):
        position_of[node] = position
    earliest = []
    for node, may_be_parent in enumerate(layout.may_be_parent):
        if not may_be_parent:
            earliest.append(len(layout.written))
        elif layout.has_next[node]:
            earliest.append(max(position_of[node] + 1, position_of[node + 1]))
        else:
            earliest.append(position_of[node] + 1)
    return earliest


def _nearest_ancestors(size: int, edges: Iterable[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    """For each node but the root, the nearest node that `edges` prove to reach it, and then the node itself.

    A parent reaches every node numbered between itself and its child, since the depth-first walk had not yet
    left the parent when it met them.
    """
    last_reached = [0] * size
    for parent, child in edges:
        last_reached[parent] = max(last_reached[parent], child)
    last_reached[0] = size
    ancestors = [0]
    for node in range(1, size):
        while last_reached[ancestors[-1]] < node:
            ancestors.pop()
        yield ancestors[-1], node
        ancestors.append(node)
