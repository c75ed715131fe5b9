"""Reads image maps, as files and within pages."""

import re
from collections.abc import Iterator
from functools import lru_cache

from incgraph.readers.doxygen.input.documents import Element, Irrelevant, Unreadable, parse_html
from incgraph.readers.doxygen.input.formats import MAP_START
from incgraph.readers.doxygen.model.drawing import Box, Drawing
from incgraph.readers.doxygen.model.pagenames import parse_link
from incgraph.readers.doxygen.parse.polygons import Rectangle, trace

_END = re.compile(r"</map\s{0,80}>", re.IGNORECASE)
_TITLE = re.compile(r"(?<![^\s/\\\"'<>=#])[^\s/\\\"'<>=#]{1,200}__incl\.map")
_NODE = re.compile(r"(node|Node)(\d{1,9})")
_EDGE = re.compile(r"edge\d{1,9}_Node(\d{1,9})_Node(\d{1,9})")


def read_maps(text: str) -> Iterator[Drawing]:
    """Each map in `text`. Of what surrounds one, such as a code viewer's gutter, only a title counts."""
    position = 0
    while start := MAP_START.search(text, position):
        end = _END.search(text, start.end())
        if end is None or MAP_START.search(text, start.end(), end.start()):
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
        raise Irrelevant("the file holds no <map>")


def read_map(element: Element) -> Drawing:
    boxes: dict[int, Box] = {}
    rectangles: dict[int, Rectangle] = {}
    edges: list[tuple[int, int]] = []
    outlines: list[list[float]] = []
    styles: set[str | None] = set()
    for area in element.iter("area"):
        get = area.get
        style, number, head = _identify(get("id"))
        try:
            if style == "edge":
                edges.append((number, head))
            elif style is None and get("shape", "").lower() == "poly":
                outlines.append(list(map(float, get("coords", "").split(","))))
            else:
                styles.add(style)
                left, top, right, bottom = map(float, get("coords", "").split(","))
                if style is None:
                    number = len(boxes) + 1
                    rectangles[number] = (left, top, right, bottom)
                if not abs(left) + abs(top) + abs(bottom) < 1e9:  # Not a number, perhaps.
                    raise ValueError
                href = get("href")
                boxes[number] = Box(parse_link(href) if href else None, None, False, top, bottom)
        except ValueError:
            raise Unreadable(f"an area has bad coordinates: {get('coords', '')[:40]!r}") from None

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


@lru_cache(maxsize=1 << 14)
def _identify(identifier: str | None) -> tuple[str | None, int, int]:
    """An area's kind and its numbers: a node's one, or an edge's two."""
    if node := _NODE.fullmatch(identifier or ""):
        return node[1], int(node[2]), 0
    if edge := _EDGE.match(identifier or ""):
        return "edge", int(edge[1]), int(edge[2])
    return None, 0, 0
