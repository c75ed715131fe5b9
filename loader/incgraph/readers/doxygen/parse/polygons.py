"""Finds which boxes a map's edge outlines join, for the copies in pages, which have lost their ids.

Graphviz outlines an edge by going along one side of it, from the root's end outwards, and back along the
other. One end lies on a box. The other stops short of its box by the length of the arrowhead.
"""

import math
from collections import defaultdict
from collections.abc import Iterator

Rectangle = tuple[float, float, float, float]
Point = tuple[float, float]

_ARROWHEAD = 13.3  # 10 points, at the 96 pixels an inch of a map.
_SLACK = 3.0  # How many pixels an edge's end may lie outside its box.
_CELL = 128  # The side of a cell of the grid, in pixels.


def trace(rectangles: dict[int, Rectangle], outlines: list[list[float]]) -> Iterator[tuple[int, int]]:
    """The edges, as pairs of box numbers, for those `outlines` of which each end meets exactly one box.

    An outline is a flat list of coordinates: x, y, x, y and so on.
    """
    if not outlines:
        return
    grid = _BoxGrid(rectangles)
    for outline in outlines:
        if len(outline) < 8 or len(outline) % 4 or not all(abs(value) < 1e9 for value in outline):
            continue
        points = list(zip(outline[::2], outline[1::2], strict=True))
        # Each point on the way out has its partner on the way back, and the edge runs between the two.
        middle = [
            ((x1 + x2) / 2, (y1 + y2) / 2)
            for (x1, y1), (x2, y2) in zip(points[: len(points) // 2], reversed(points), strict=False)
        ]
        # The arrowhead is at the far end in an include graph, and at the root's end in an included-by graph.
        outward = grid.box_at(middle[0]), grid.box_at(_tip(middle[-2], middle[-1]))
        inward = grid.box_at(_tip(middle[1], middle[0])), grid.box_at(middle[-1])
        found = {(tail, head) for tail, head in (outward, inward) if tail and head}
        if len(found) == 1:
            yield found.pop()


def _tip(before: Point, end: Point) -> Point:
    """Where the tip of an arrowhead is, if its line passes through `before` and stops at `end`."""
    scale = _ARROWHEAD / (math.dist(before, end) or 1)
    return end[0] + (end[0] - before[0]) * scale, end[1] + (end[1] - before[1]) * scale


class _BoxGrid:
    """Boxes by the cells that they touch, so that a look-up does not visit them all."""

    def __init__(self, rectangles: dict[int, Rectangle]) -> None:
        self._cells: dict[tuple[int, int], list[tuple[int, Rectangle]]] = defaultdict(list)
        for number, (left, top, right, bottom) in rectangles.items():
            # No real box is this large, and it would fill too many cells.
            if not (0 <= right - left < 32 * _CELL and 0 <= bottom - top < 8 * _CELL):
                continue
            wider = (left - _SLACK, top - _SLACK, right + _SLACK, bottom + _SLACK)
            for column in range(int(wider[0] // _CELL), int(wider[2] // _CELL) + 1):
                for row in range(int(wider[1] // _CELL), int(wider[3] // _CELL) + 1):
                    self._cells[column, row].append((number, wider))

    def box_at(self, point: Point) -> int | None:
        """The number of the box at `point`, or None if there is none or more than one."""
        x, y = point
        near = self._cells.get((int(x // _CELL), int(y // _CELL)), [])
        if len(near) > 32:  # Graphviz never piles boxes up.
            return None
        hits = [number for number, (x1, y1, x2, y2) in near if x1 <= x <= x2 and y1 <= y <= y2]
        return hits[0] if len(hits) == 1 else None
