"""An include graph as Doxygen drew it, whatever the format."""

from dataclasses import dataclass
from typing import NamedTuple

from incgraph.readers.doxygen.model.pagenames import Link

# The border of a node with hidden neighbours.
CUT_COLOURS = frozenset({"red", "orangered", "#ff0000", "#ff4500"})


class Box(NamedTuple):
    link: Link | None
    label: str | None = None  # Maps have none.
    cut: bool = False
    top: float = 0
    bottom: float = 0


@dataclass
class Drawing:
    """Edges point away from the root, also where that means "is included by"."""

    name: str  # The root's path or base name; empty if the format does not say.
    root: int
    boxes: dict[int, Box]  # By number, in the order written. Old maps lack the root and unlinked boxes.
    edges: list[tuple[int, int]] | None  # None where the format lists nodes only.
    included_by: bool | None = None  # If the content says.
    labelled: bool = True  # All boxes have names, and those with hidden neighbours are marked.
    preorder: bool = False  # The numbers are a depth-first walk of the boxes shown.
    traced: bool = False  # The edges come from the geometry, and some may be missing.
    title: str = ""  # The map's file name, if a line above the map gives it.
