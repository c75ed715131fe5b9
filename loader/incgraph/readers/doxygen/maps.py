"""Reads image maps, as files and within pages."""

import re
from collections.abc import Iterator

from incgraph.readers.doxygen.documents import Element, Unreadable, parse_html
from incgraph.readers.doxygen.drawing import Box, Drawing
from incgraph.readers.doxygen.pagenames import parse_link
from incgraph.readers.doxygen.polygons import Rectangle, trace

_START = re.compile(r"<map\s{1,80}(?:id|name)\s{0,9}=", re.IGNORECASE)
_END = re.compile(r"</map\s{0,80}>", re.IGNORECASE)
_TITLE = re.compile(r"(?<![^\s/\\\"'<>=#])[^\s/\\\"'<>=#]{1,200}__incl\.map")
_NODE = re.compile(r"(node|Node)(\d{1,9})")
_EDGE = re.compile(r"edge\d{1,9}_Node(\d{1,9})_Node(\d{1,9})")


def read_maps(text: str) -> Iterator[Drawing]:
    """Each map in `text`. Of what surrounds one, such as a code viewer's gutter, only a title counts."""
    position = 0
    while start := _START.search(text, position):
        end = _END.search(text, start.end())
        if end is None or _START.search(text, start.end(), end.start()):
            raise Unreadable("the map is cut short: it has no </map>")
        element = parse_html(text[start.start() : end.end()]).find(".//map")
        if element is None:
            raise Unreadable("the <map> tag is broken")
        drawing = read_map(element)
        if titles := _TITLE.findall(text, position, start.start()):
            drawing.title = titles[-1]
        yield drawing
        position = end.end()
    if position == 0:
        raise Unreadable("the file holds no <map>")


def read_map(element: Element) -> Drawing:
    boxes: dict[int, Box] = {}
    rectangles: dict[int, Rectangle] = {}
    edges: list[tuple[int, int]] = []
    outlines: list[list[float]] = []
    styles: set[str | None] = set()
    for area in element.iter("area"):
        identifier, href = area.get("id", "").strip(), area.get("href")
        if edge := _EDGE.match(identifier):
            edges.append((int(edge[1]), int(edge[2])))
        elif area.get("shape", "").lower() == "poly":
            outlines.append(_coordinates(area))
        else:
            node = _NODE.fullmatch(identifier)
            styles.add(node[1] if node else None)
            number = int(node[2]) if node else len(boxes) + 1
            corners = _coordinates(area)
            if len(corners) != 4:
                raise Unreadable(f"the area on the map's line {area.sourceline} is not a rectangle")
            left, top, right, bottom = corners
            rectangles[number] = (left, top, right, bottom)
            boxes[number] = Box(parse_link(href) if href else None, None, False, top, bottom)

    name = (element.get("name") or element.get("id") or "").strip()
    drawing = Drawing(name, 1, boxes, edges or None, labelled=False)
    if None in styles:  # A page's copy, which has lost the ids.
        if boxes[next(iter(boxes))].link:  # Before 1.8.15 the root has no box.
            drawing.root = 0
        elif outlines or len(boxes) > 1:
            # The second box written is always a neighbour of the root.
            drawing.edges, drawing.traced = [(1, 2), *trace(rectangles, outlines)], True
    else:
        # `node3` is Graphviz's count of what it drew. `Node000003` is Doxygen's, made before any cut.
        whole = max(boxes, default=0) == len(boxes)
        drawing.preorder = whole or (styles == {"node"} and 1 not in boxes)
    if drawing.edges and not drawing.traced and any(end not in boxes for pair in edges for end in pair):
        raise Unreadable("an edge ends at a box that the map lacks")
    return drawing


def _coordinates(area: Element) -> list[float]:
    try:
        return list(map(float, area.get("coords", "").replace(",", " ").split()))
    except ValueError:
        raise Unreadable(f"the area on the map's line {area.sourceline} has bad coordinates") from None
