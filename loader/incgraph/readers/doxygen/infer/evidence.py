"""Everything that the documents say, collected before any of it is believed.

Doxygen tells of one include in up to five formats, which differ in how far they can be trusted, so edges are
kept apart by their origin. Beside them is recorded how much of each file was seen, since a missing edge means
something only where a document claims to show them all. `survey.recorder` fills the evidence, and `edges` and
`gaps` draw the conclusions.

Files are given as handles (see `naming.handles`). A fact that a hundred documents repeat is stored once, so
the evidence grows with the graph and not with the input.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from incgraph.facts import Skipped
from incgraph.readers.doxygen.infer.layout import MapLayout
from incgraph.readers.doxygen.naming.handles import FileHandles

Pair = tuple[int, int]  # The handles of an includer and of the file that it includes.
NAMELESS = -1  # In place of a handle, for a box that has neither a link nor a label.


class NodeMap(NamedTuple):
    """An image map that lists nodes but no edges, as Doxygen wrote them before 1.9.7.

    It is kept until all maps have been read, since the others may show a cycle that affects its proof.
    """

    files: Sequence[int]  # For each node of the layout, a handle or NAMELESS. The root comes first.
    layout: MapLayout
    included_by: bool  # Whether it shows what includes the root, rather than what the root includes.


class UnlinkedInclude(NamedTuple):
    """An `#include` that has no link to a page. It counts as external unless `unlinked` finds its file."""

    includer: int
    external: int  # The handle of the external header that stands in for the file.
    name: str  # As written.
    quoted: bool


class AngledMatch(NamedTuple):
    """An `#include <name>` without a folder, which Doxygen matched to a file of the project."""

    includer: int
    included: int
    name: str


@dataclass
class GraphCoverage:
    """For the graphs of one direction, the files whose neighbours they show in full or only in part."""

    # All neighbours are shown and named. Only dot and SVG can say so, since they mark the other nodes.
    complete: set[int] = field(default_factory=set)
    # All neighbours within the project are shown, since the file is the root of a graph that has edges.
    roots: set[int] = field(default_factory=set)
    # Marked in some graph as having neighbours that a size limit hides.
    truncated: set[int] = field(default_factory=set)


@dataclass
class Evidence:
    """What was read in one load, from all its sites."""

    inputs: list[str]  # The paths that the user gave.
    handles: FileHandles = field(default_factory=FileHandles)

    # Includes, from the most trusted origin to the least.
    # In the includer's own list of includes, in its XML or on its page.
    listed_edges: set[Pair] = field(default_factory=set)
    # Stated by a graph, or by the included file's XML.
    drawn_edges: set[Pair] = field(default_factory=set)
    # Recovered from the outlines of a map's arrows.
    traced_edges: set[Pair] = field(default_factory=set)
    node_maps: list[NodeMap] = field(default_factory=list)
    # Transitive includes: a graph shows both files, but perhaps not the route between them.
    reaches: set[Pair] = field(default_factory=set)

    # How much is known of each file.
    has_list: set[int] = field(default_factory=set)  # Its XML or page lists all its includes.
    # It has XML, or its site has an index of files, so that no includer can go unnoticed.
    indexed: set[int] = field(default_factory=set)
    no_xml: set[int] = field(default_factory=set)  # Its site has XML, but none for this file.
    no_page: set[int] = field(default_factory=set)  # Its site has pages, but none for this file.
    outward: GraphCoverage = field(default_factory=GraphCoverage)  # By the graphs of what files include.
    inward: GraphCoverage = field(default_factory=GraphCoverage)  # By the included-by graphs.

    # Includes that Doxygen may have resolved wrongly.
    unlinked: set[UnlinkedInclude] = field(default_factory=set)
    angled_matches: set[AngledMatch] = field(default_factory=set)

    # For `doctor` and the load's summary.
    documented_only: list[str] = field(default_factory=list)  # Inputs made with `EXTRACT_ALL = NO`.
    hidden_lists: list[str] = field(default_factory=list)  # Inputs made with `SHOW_INCLUDE_FILES = NO`.
    nameless_boxes: int = 0
    unmarked_maps: int = 0  # How many graphs were maps, which do not show where a size limit cut them.
    used: Counter[str] = field(default_factory=Counter)  # How many documents of each kind were used.
    skipped: list[Skipped] = field(default_factory=list)  # Documents that could not be read.
    irrelevant: list[Skipped] = field(default_factory=list)  # Named by the user, but not about includes.


def as_includes(arrows: Iterable[tuple[int, int]], included_by: bool) -> list[Pair]:
    """Turn a graph's arrows, which point away from its root, into pairs of includer and included.

    Arrows that touch a nameless box are dropped.
    """
    named = [arrow for arrow in arrows if NAMELESS not in arrow]
    if included_by:
        return [(head, tail) for tail, head in named]
    return named
