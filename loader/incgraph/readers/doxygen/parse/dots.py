"""Reads the dot files that Doxygen leaves with `DOT_CLEANUP = NO`.

This is no parser for the whole dot language. Doxygen writes two kinds of statement, `Node1 [label="a.h",
URL="$a_8h.html"]` and `Node1 -> Node2 [dir="back"]`, and regular expressions find those.
"""

import html
import re

from incgraph.readers.doxygen.input.documents import UnreadableDocumentError
from incgraph.readers.doxygen.model.drawing import TRUNCATED_COLOURS, Box, Drawing
from incgraph.readers.doxygen.model.pagenames import parse_link

# An unclosed string or list matches up to the end of the text, so that nothing is scanned twice.
_STRING = r'"(?:[^"\\]|\\.)*+"?'
_HEADER = re.compile(rf"^[ \t]{{0,80}}digraph\s++({_STRING}|\w*+)", re.MULTILINE | re.DOTALL)
_STATEMENT = re.compile(
    rf'\bNode(\d{{1,9}})\b(?:\s*+->\s*+Node(\d{{1,9}})\b)?\s*+(?:\[((?:[^"\]]++|{_STRING})*+))?'
    rf"|{_STRING}|//[^\n]*+",
    re.DOTALL,
)
_ATTRIBUTE = re.compile(rf"\b(label|URL|color|dir)\s*+=\s*+({_STRING}|[\w#]*+)|{_STRING}", re.DOTALL)
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
_ENTITY = re.compile(r"&(?:amp|lt|gt|quot|apos|#\d{1,6});")


def read_dot(text: str) -> Drawing:
    """The drawing in the text of a dot file. Its first node is the root."""
    header = _HEADER.search(text)
    if header is None:
        raise UnreadableDocumentError("the file holds no digraph")
    boxes: dict[int, Box] = {}
    edges: list[tuple[int, int]] = []
    included_by = None
    for tail, head, attributes in _STATEMENT.findall(text, header.end()):
        if not tail:  # A string or a comment, which is matched only so that its content is passed over.
            continue
        values = dict(_ATTRIBUTE.findall(attributes))
        if head:
            edges.append((int(tail), int(head)))
            included_by = values.get("dir", "").strip('"') == "back"
        elif "label" in values:
            url = values.get("URL", "").strip('"')
            truncated = values.get("color", "").strip('"') in TRUNCATED_COLOURS
            boxes[int(tail)] = Box(parse_link(url) if url else None, _unquote(values["label"]), truncated)
    is_closed = text.rstrip("\x1a \t\r\n").endswith("}")
    if not is_closed or any(end not in boxes for edge in edges for end in edge):
        raise UnreadableDocumentError("the graph is cut short")
    return Drawing(_unquote(header[1]), next(iter(boxes), 0), boxes, edges, included_by)


def _unquote(value: str) -> str:
    """The text of a dot value. In a string, `\\l` only wraps a long label, and stands for nothing."""
    if not value.startswith('"'):
        return value
    text = _ESCAPE.sub(lambda match: "" if match[1] in "ln\n" else match[1], value[1:-1])
    return _ENTITY.sub(lambda match: html.unescape(match[0]), text)
