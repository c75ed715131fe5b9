"""Reads the graphs that Graphviz drew as SVG, plain or interactive.

Each node and edge is a group whose `<title>` is `Node2` or `Node1->Node2`. No attribute gives the graph's
direction, so that is read from where an arrowhead is drawn.
"""

import math
import re

from incgraph.readers.doxygen.input.documents import Element, UnreadableDocumentError, parse_xml
from incgraph.readers.doxygen.model.drawing import TRUNCATED_COLOURS, Box, Drawing
from incgraph.readers.doxygen.model.pagenames import parse_link

_NODE = re.compile(r"Node(\d{1,9})")
_EDGE = re.compile(r"Node(\d{1,9})->Node(\d{1,9})")
_POINT = re.compile(r"(-?\d{1,9}(?:\.\d{1,9})?),(-?\d{1,9}(?:\.\d{1,9})?)")
_HREF = "{http://www.w3.org/1999/xlink}href"


def read_svg(data: bytes) -> Drawing:
    """The drawing in an SVG file. Its first node is the root."""
    name = ""
    boxes: dict[int, Box] = {}
    edges: list[tuple[int, int]] = []
    included_by = None
    for title in parse_xml(data).iter("{*}title"):
        group, text = title.getparent(), (title.text or "").strip()
        if group is None:
            continue
        # Titles, not ids: up to 1.9.5 an id is Graphviz's own count.
        if edge := _EDGE.fullmatch(text):
            edges.append((int(edge[1]), int(edge[2])))
            if included_by is None and edge[1] != edge[2]:
                included_by = _points_back(group)
        elif node := _NODE.fullmatch(text):
            boxes[int(node[1])] = _box(group)
        elif group.get("class") == "graph":
            name = text
    if any(end not in boxes for edge_ends in edges for end in edge_ends):
        raise UnreadableDocumentError("an edge ends at a node that the graph lacks")
    root = next(iter(boxes), 0)
    if boxes and name in ("", "G"):  # Old versions call every graph "G".
        name = boxes[root].label or ""
    return Drawing(name, root, boxes, edges, included_by)


def _box(group: Element) -> Box:
    """The box for a node's group. A long label is wrapped into several `<text>` elements."""
    link, label, truncated = None, "", False
    for element in group.iter("{*}a", "{*}text", "{*}polygon", "{*}polyline"):
        if element.tag.endswith("text"):
            label += element.text or ""
        elif href := element.get(_HREF) or element.get("href"):
            link = parse_link(href)
            if element.get("target") in ("_parent", "_blank"):  # The project's own links have `_top`.
                link = link._replace(own=False, address=href)
        else:
            truncated = truncated or element.get("stroke") in TRUNCATED_COLOURS
    return Box(link, label.replace("\xa0", " "), truncated)


def _points_back(edge: Element) -> bool | None:
    """Whether the arrowhead is at the start of the line, which begins on the root's side."""
    line, head = edge.find(".//{*}path"), edge.find(".//{*}polygon")
    if line is None or head is None:
        return None
    path, corners = _points(line.get("d", "")), _points(head.get("points", ""))
    if not path or len(corners) < 3:
        return None
    # The line meets the arrowhead in the middle of its base.
    base = ((corners[0][0] + corners[2][0]) / 2, (corners[0][1] + corners[2][1]) / 2)
    return math.dist(base, path[0]) < math.dist(base, path[-1])


def _points(text: str) -> list[tuple[float, float]]:
    return [(float(x), float(y)) for x, y in _POINT.findall(text)]
