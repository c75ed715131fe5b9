"""An include graph as Doxygen drew it, whatever the format."""

from dataclasses import dataclass
from typing import NamedTuple

from incgraph.readers.doxygen.model.pagenames import Link

# The border of a node with hidden neighbours.
TRUNCATED_COLOURS = frozenset({"red", "orangered", "#ff0000", "#ff4500"})


class Box(NamedTuple):
    """One node of a drawing, which stands for a file."""

    link: Link | None  # None for a file without a page, such as a system header.
    label: str | None = None  # The text in the box. Maps have none.
    truncated: bool = False  # It is marked as having neighbours that a size limit hides.
    top: float = 0  # Only maps give these two. They grow downwards.
    bottom: float = 0


@dataclass
class Drawing:
    """The graph of what one file, its root, includes directly or transitively, or of what includes it.

    Edges point away from the root, also in an included-by graph, where they mean "is included by".
    """

    name: str  # The root's path or base name; empty if the format does not say.
    root: int  # The number of the root's box.
    boxes: dict[int, Box]  # By number, in the order written. Old maps lack the root and unlinked boxes.
    edges: list[tuple[int, int]] | None  # None where the format lists nodes only.
    included_by: bool | None = None  # The direction, or None while it is unknown.
    labelled: bool = True  # All boxes have names, and those with hidden neighbours are marked.
    preorder: bool = False  # The numbers are a depth-first walk of the boxes shown.
    traced: bool = False  # The edges come from the geometry, and some may be missing.
    title: str = ""  # The map's file name, if a line above the map gives it.

    @property
    def states_edges(self) -> bool:
        """Whether the document names every edge between the boxes that it shows."""
        return self.edges is not None and not self.traced
