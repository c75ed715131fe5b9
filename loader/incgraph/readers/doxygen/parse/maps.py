"""Reads image maps, both as files and as the copies within pages.

A map has one `<area>` for each box of the picture, with its link and position but no label. What else it has
depends on the version of Doxygen, and on where it stands:

- From 1.9.7, each edge is an area too, with an id such as `edge5_Node000001_Node000004`.
- Before that, there are only nodes, with ids such as `node3`. `infer.layout` proves edges from those.
- The copy in a page has lost all ids. Its edges, if it has any, are traced from their outlines.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from incgraph.readers.doxygen.input.documents import (
    Element,
    IrrelevantDocumentError,
    UnreadableDocumentError,
    parse_html,
)
from incgraph.readers.doxygen.input.formats import MAP_START
from incgraph.readers.doxygen.model.drawing import Box, Drawing
from incgraph.readers.doxygen.model.pagenames import parse_link
from incgraph.readers.doxygen.parse.polygons import Rectangle, trace

_END = re.compile(r"</map\s{0,80}>", re.IGNORECASE)
_TITLE = re.compile(r"(?<![^\s/\\\"'<>=#])[^\s/\\\"'<>=#]{1,200}__incl\.map")
_NODE = re.compile(r"(node|Node)(\d{1,9})")
_EDGE = re.compile(r"edge\d{1,9}_Node(\d{1,9})_Node(\d{1,9})")


def read_maps(text: str) -> Iterator[Drawing]:
    """The drawing for each map in `text`.

    The text may have been copied from a code viewer. What surrounds a map is ignored, except for a file name
    such as `a_8h__incl.map` before it, which becomes the drawing's title.
    """
    position = 0
    while start := MAP_START.search(text, position):
        end = _END.search(text, start.end())
        if end is None or MAP_START.search(text, start.end(), end.start()):
            raise UnreadableDocumentError("the map is cut short: it has no </map>")
        element = parse_html(text[start.start() : end.end()]).find(".//map")
        if element is None:
            raise UnreadableDocumentError("the <map> tag is broken")
        drawing = read_map(element)
        if titles := _TITLE.findall(text, position, start.start()):
            drawing.title = titles[-1]
        yield drawing
        position = end.end()
    if position == 0:
        raise IrrelevantDocumentError("the file holds no <map>")


@dataclass
class _MapAreas:
    """The areas of one map, sorted by what they stand for."""

    boxes: dict[int, Box] = field(default_factory=dict)  # By number.
    id_styles: set[str | None] = field(
        default_factory=set
    )  # Of the boxes: "node", "Node", or None for no id.
    edges: list[tuple[int, int]] = field(default_factory=list)
    # The shapes of the boxes and edges that have no id. Such boxes are numbered from 1 as they come.
    rectangles: dict[int, Rectangle] = field(default_factory=dict)
    outlines: list[list[float]] = field(default_factory=list)


def read_map(element: Element) -> Drawing:
    """The drawing for a `<map>` element."""
    areas = _read_areas(element)
    boxes = areas.boxes
    name = (element.get("name") or element.get("id") or "").strip()
    drawing = Drawing(name, root=1, boxes=boxes, edges=areas.edges or None, labelled=False)
    if None in areas.id_styles:  # A page's copy.
        first_box = next(iter(boxes.values()))
        if first_box.link:  # The root has no link, so this map is from before 1.8.15, and has no box for it.
            drawing.root = 0
        elif areas.outlines or len(boxes) > 1:
            # The second box written is always a neighbour of the root.
            drawing.edges = [(1, 2), *trace(areas.rectangles, areas.outlines)]
            drawing.traced = True
    else:
        # `node3` is Graphviz's count of what it drew. `Node000003` is Doxygen's, made before a size limit
        # removed nodes, so with gaps those numbers are no walk of what is shown. The gaps in a map from
        # before 1.8.15 do no harm: it just leaves out the boxes without a link, the root's among them.
        has_no_gaps = max(boxes, default=0) == len(boxes)
        omits_unlinked_boxes = areas.id_styles == {"node"} and 1 not in boxes
        drawing.preorder = has_no_gaps or omits_unlinked_boxes
    if not drawing.traced and any(end not in boxes for edge in areas.edges for end in edge):
        raise UnreadableDocumentError("an edge ends at a box that the map lacks")
    return drawing


def _read_areas(element: Element) -> _MapAreas:
    areas = _MapAreas()
    boxes = areas.boxes
    for area in element.iter("area"):
        style, number, head = _parse_id(area.get("id"))
        if style == "edge":
            areas.edges.append((number, head))
            continue
        coordinates = area.get("coords", "")
        try:
            if style is None and area.get("shape", "").lower() == "poly":
                areas.outlines.append(list(map(float, coordinates.split(","))))
                continue
            left, top, right, bottom = map(float, coordinates.split(","))
            if not abs(left) + abs(top) + abs(bottom) < 1e9:  # Written so as to refuse NaN as well.
                raise ValueError
        except ValueError:
            raise UnreadableDocumentError(f"an area has bad coordinates: {coordinates[:40]!r}") from None
        areas.id_styles.add(style)
        if style is None:
            number = len(boxes) + 1
            areas.rectangles[number] = (left, top, right, bottom)
        href = area.get("href")
        boxes[number] = Box(parse_link(href) if href else None, top=top, bottom=bottom)
    return areas


@lru_cache(maxsize=1 << 14)
def _parse_id(identifier: str | None) -> tuple[str | None, int, int]:
    """The style of an area's id, and its numbers.

    That is `("node", 3, 0)` or `("Node", 3, 0)` for a node, `("edge", 1, 4)` for an edge, and `(None, 0, 0)`
    for anything else.
    """
    if node := _NODE.fullmatch(identifier or ""):
        return node[1], int(node[2]), 0
    if edge := _EDGE.match(identifier or ""):
        return "edge", int(edge[1]), int(edge[2])
    return None, 0, 0
