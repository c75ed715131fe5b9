"""Writes a picture as DOT, Mermaid, GraphML or SVG. In each, a file's name stays plain text."""

import re
import subprocess
from enum import StrEnum
from pathlib import Path

from incgraph.errors import InputError
from incgraph.prose import counted
from incgraph.reports.report import Row
from incgraph.views.picture import Arrow, Picture
from incgraph.views.text import printable

LAYOUT_SECONDS = 60.0
MERMAID_EDGES = 500  # Mermaid's default for maxEdges.

# Fill and outline. The page and Browser's style sheet use the same colours.
_COLOURS = {
    "source": ("#bfe5c8", "#3e8e55"),
    "header": ("#c5dcf7", "#3572b8"),
    "external": ("#edeff2", "#a5abb6"),
    "focus": ("#ffe3a3", "#b7791f"),
}
_CYCLE_COLOUR = "#b9382b"
# Mermaid reads a label as Markdown within HTML. This finds each character that either might obey.
_MERMAID_MARKUP = re.compile(r"[^\w/., -]|(?<![^\W_])_|_(?![^\W_])|^[\d -]|(?<=www)\.")
_GRAPHML = "http://graphml.graphdrawing.org/xmlns"
# For each kind of element, its attributes and their types.
_GRAPHML_KEYS = {
    "graph": {"graph": "string", "title": "string", "complete": "boolean", "notes": "string"},
    "node": {"label": "string", "path": "string", "kind": "string", "external": "boolean"}
    | dict.fromkeys(("bytes", "direct", "dependents", "sources", "cost", "cycle"), "long"),
    "edge": {"type": "string", "evidence": "string", "conditional": "boolean", "forced": "boolean"}
    | dict.fromkeys(("line", "saved_bytes"), "long"),
}


class PictureFormat(StrEnum):
    """The formats of `incgraph draw`. Only SVG needs Graphviz."""

    DOT = "dot"
    MERMAID = "mermaid"
    GRAPHML = "graphml"
    SVG = "svg"


_SUFFIXES = {f".{format}": format for format in PictureFormat} | {
    ".gv": PictureFormat.DOT,
    ".mmd": PictureFormat.MERMAID,
}


def format_of(path: Path) -> PictureFormat:
    """The format that an output file's suffix asks for."""
    if format := _SUFFIXES.get(path.suffix.lower()):
        return format
    raise InputError(f"{path}: the name gives no format\nEnd it in {', '.join(_SUFFIXES)}, or give --format.")


def render(picture: Picture, format: PictureFormat | str, timeout: float | None = LAYOUT_SECONDS) -> str:
    """The picture as text. `timeout` bounds Graphviz's layout of an SVG, in seconds."""
    match format:
        case PictureFormat.DOT:
            return as_dot(picture)
        case PictureFormat.MERMAID:
            return as_mermaid(picture)
        case PictureFormat.GRAPHML:
            return as_graphml(picture)
        case PictureFormat.SVG:
            return as_svg(picture, timeout)
    raise InputError(f"a picture's format is one of: {', '.join(PictureFormat)}")


def as_dot(picture: Picture) -> str:
    cycles = _edges_in_cycles(picture)
    caption = "".join(_dot_text(line) + "\\l" for line in _caption(picture, "dashed", "dotted"))
    lines = [
        "digraph includes {",
        f'  graph [rankdir=LR, nodesep=0.2, pad=0.2, label="{caption}", labeljust=l, '
        "fontname=Helvetica, fontsize=11];",
        '  node [shape=box, style="filled,rounded", height=0.3, fontname=Helvetica, fontsize=11];',
        '  edge [color="#66788a", arrowsize=0.7];',
    ]
    for file in picture.files:
        fill, outline = _COLOURS[_colour_class(picture, file)]
        name, label = _dot_name(file["path"]), _dot_text(file["path"])
        lines.append(f'  {name} [label="{label}", fillcolor="{fill}", color="{outline}"];')
    for edge in picture.edges:
        looks = []
        if _is_reach(edge):
            looks.append("style=dashed")
        elif edge.conditional:
            looks.append("style=dotted")
        if edge in cycles:
            looks.append(f'color="{_CYCLE_COLOUR}"')
        attributes = f" [{', '.join(looks)}]" if looks else ""
        lines.append(f"  {_dot_name(edge.includer)} -> {_dot_name(edge.included)}{attributes};")
    return "\n".join([*lines, "}\n"])


def as_svg(picture: Picture, timeout: float | None) -> str:
    try:
        done = subprocess.run(
            ["dot", "-Tsvg"], input=as_dot(picture).encode(), capture_output=True, timeout=timeout
        )
    except FileNotFoundError:
        raise InputError(
            "SVG needs Graphviz, and its program `dot` is not on PATH\n"
            "Install the package graphviz, or choose --format dot, mermaid or graphml."
        ) from None
    except subprocess.TimeoutExpired:
        raise InputError(
            f"Graphviz did not lay out {counted(len(picture.files), 'file')} and "
            f"{counted(len(picture.edges), 'include')} in {timeout:g} s\n"
            "Draw fewer with FILE, --depth, --only or --limit, or give a larger --timeout."
        ) from None
    if done.returncode:
        raise InputError(f"Graphviz failed: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout.decode()


def as_mermaid(picture: Picture) -> str:
    ids, cycles = _ids(picture), _edges_in_cycles(picture)
    caption = "<br>".join(map(_mermaid_text, _caption(picture, "dotted", "marked if")))
    lines = ["flowchart LR", f'  caption["{caption}"]:::caption']
    for file in picture.files:
        lines.append(
            f'  {ids[file["path"]]}("{_mermaid_text(file["path"])}"):::{_colour_class(picture, file)}'
        )
    for edge in picture.edges:
        lines.append(f"  {ids[edge.includer]} {_mermaid_arrow(edge)} {ids[edge.included]}")
    if cycles:
        numbers = [str(number) for number, edge in enumerate(picture.edges) if edge in cycles]
        lines.append(f"  linkStyle {','.join(numbers)} stroke:{_CYCLE_COLOUR},stroke-width:2px")
    for colour_class, (fill, outline) in _COLOURS.items():
        lines.append(f"  classDef {colour_class} fill:{fill},stroke:{outline},color:#1c2733")
    return "\n".join([*lines, "  classDef caption fill:none,stroke:none\n"])


def _mermaid_arrow(edge: Arrow) -> str:
    if _is_reach(edge):
        return "-.->"
    return "-->|if|" if edge.conditional else "-->"


def as_graphml(picture: Picture) -> str:
    from lxml import etree

    def add(parent: etree._Element, tag: str, values: Row, **attributes: str) -> etree._Element:
        """Adds an element, with a `data` child for each of its keys that has a value."""
        element = etree.SubElement(parent, tag, attributes)
        for key in _GRAPHML_KEYS[tag]:
            if (value := values[key]) is not None:
                text = printable(value) if isinstance(value, str) else str(value).lower()
                etree.SubElement(element, "data", key=key).text = text
        return element

    root = etree.Element("graphml", xmlns=_GRAPHML)
    for owner, keys in _GRAPHML_KEYS.items():
        for key, kind in keys.items():
            etree.SubElement(root, "key", {"id": key, "for": owner, "attr.name": key, "attr.type": kind})
    about = vars(picture) | {"notes": " ".join(picture.notes) or None}
    graph = add(root, "graph", about, id="includes", edgedefault="directed")
    ids = _ids(picture)
    for file in picture.files:
        add(graph, "node", file | {"label": file["path"]}, id=ids[file["path"]])
    for edge in picture.edges:
        typed: Row = {"type": "REACHES", "evidence": None} if _is_reach(edge) else {"type": "INCLUDES"}
        add(graph, "edge", edge._asdict() | typed, source=ids[edge.includer], target=ids[edge.included])
    return etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True).decode()


def _caption(picture: Picture, reach: str, conditional: str) -> list[str]:
    """The title, the notes, and a legend of the kinds of arrow that occur.

    `reach` and `conditional` say in words how the format draws those two kinds.
    """
    legend = []
    if any(_is_reach(edge) for edge in picture.edges):
        legend.append(f"{reach}: by a route that the input does not show")
    if any(edge.conditional for edge in picture.edges):
        legend.append(f"{conditional}: conditional")
    if _edges_in_cycles(picture):
        legend.append("red: in a cycle")
    lines = [picture.title, *picture.notes]
    if legend:
        lines.append(f"Arrows {'; '.join(legend)}.")
    return lines


def _edges_in_cycles(picture: Picture) -> set[Arrow]:
    cycle = {file["path"]: file["cycle"] for file in picture.files}
    return {
        edge
        for edge in picture.edges
        if cycle[edge.includer] and cycle[edge.includer] == cycle[edge.included]
    }


def _ids(picture: Picture) -> dict[str, str]:
    """A plain name for each file, for the formats in which a path cannot name a node."""
    return {file["path"]: f"n{number}" for number, file in enumerate(picture.files)}


def _colour_class(picture: Picture, file: Row) -> str:
    """The file's key in `_COLOURS`."""
    if file["path"] == picture.focus:
        return "focus"
    return "external" if file["external"] else str(file["kind"])


def _is_reach(edge: Arrow) -> bool:
    return edge.evidence == "reaches"


def _dot_text(text: str) -> str:
    """Graphviz obeys backslashes and HTML entities in plain labels too."""
    return printable(text).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")


def _dot_name(path: str) -> str:
    """Backslashes are doubled first, or a name with a line break and one with `\\n` would be one node."""
    return '"' + _dot_text(path.replace("\\", "\\\\")) + '"'


def _mermaid_text(text: str) -> str:
    return _MERMAID_MARKUP.sub(lambda found: f"#{ord(found[0])};", printable(text))
