"""All that the documents say, in handles. It grows with the graph, not with the documents."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from incgraph.facts import Skipped
from incgraph.readers.doxygen.infer.layout import Layout
from incgraph.readers.doxygen.infer.names import Names, normal
from incgraph.readers.doxygen.model import pagenames
from incgraph.readers.doxygen.model.drawing import Box, Drawing
from incgraph.readers.doxygen.model.pagenames import Link
from incgraph.readers.doxygen.model.records import FileRecord, Mention

Pair = tuple[int, int]  # The includer, then the included.
NAMELESS = -1


class NodeMap(NamedTuple):
    """A map that lists only nodes. Its proof waits for the other maps, which may show a cycle."""

    files: Sequence[int]  # A handle or NAMELESS for each node of the layout.
    layout: Layout
    included_by: bool


class Unlinked(NamedTuple):
    """An include that leads to no page, and so counts as one of an outside header."""

    includer: int
    external: int
    name: str
    quoted: bool


@dataclass
class Side:
    """What the graphs of one direction show about the neighbours of files."""

    whole: set[int] = field(default_factory=set)  # All neighbours are shown and named.
    settled: set[int] = field(default_factory=set)  # All neighbours within the project are shown.
    cut: set[int] = field(default_factory=set)  # Marked as having hidden neighbours.


@dataclass
class Evidence:
    names: Names = field(default_factory=Names)
    inputs: list[str] = field(default_factory=list)

    listed: set[int] = field(default_factory=set)  # Files whose XML or page lists all their includes.
    lists: set[Pair] = field(default_factory=set)
    drawn: set[Pair] = field(default_factory=set)  # Stated by a graph, or by the included file's XML.
    traced: set[Pair] = field(default_factory=set)
    reaches: set[Pair] = field(default_factory=set)
    node_maps: list[NodeMap] = field(default_factory=list)
    outward: Side = field(default_factory=Side)
    inward: Side = field(default_factory=Side)

    indexed: set[int] = field(default_factory=set)  # Files of which all includers are known to be known.
    no_xml: set[int] = field(default_factory=set)
    no_page: set[int] = field(default_factory=set)
    unlinked: set[Unlinked] = field(default_factory=set)
    bare_angled: set[tuple[int, int, str]] = field(default_factory=set)  # `<name>`, taken for a project file.
    documented_only: list[str] = field(default_factory=list)  # Inputs made with `EXTRACT_ALL = NO`.
    hidden_lists: list[str] = field(default_factory=list)  # Inputs made with `SHOW_INCLUDE_FILES = NO`.
    nameless_boxes: int = 0
    unmarked_maps: int = 0  # Maps, which show no sign of being cut.
    used: Counter[str] = field(default_factory=Counter)
    skipped: list[Skipped] = field(default_factory=list)
    irrelevant: list[Skipped] = field(default_factory=list)  # Files that the user named, about other things.
    # A file stands in hundreds of graphs, so each site remembers the handle for a box.
    _boxes: dict[int, dict[tuple[Link | None, str | None, bool], int]] = field(
        default_factory=lambda: defaultdict(dict)
    )

    def file(self, site: int, page: str | None, path: str) -> int:
        """The file that an XML compound or a page is about."""
        handle = self.names.page(site, page) if page else self.names.path(path)
        entry = self.names.entries[handle]
        entry.stated = entry.stated or normal(path)
        return handle

    def add_includes(self, site: int, includer: int, record: FileRecord) -> None:
        self.listed.add(includer)
        for mention in record.includes:
            included = self._included(site, includer, mention)
            self.names.entries[includer].distinct.update(() if record.page else (included,))
            self.lists.add((includer, included))
        for mention in record.included_by:
            if mention.link:
                self.drawn.add((self._linked(site, mention.link, mention.name), includer))

    def _included(self, site: int, includer: int, mention: Mention) -> int:
        if mention.link is None:
            external = self.names.external(mention.name)
            self.unlinked.add(Unlinked(includer, external, mention.name, mention.quoted))
            return external
        included = self._linked(site, mention.link, mention.name)
        if mention.link.own and not mention.quoted:
            if included == includer:  # Doxygen takes a system header for its wrapper of the same name.
                return self.names.external(mention.name)
            if "/" not in mention.name:
                self.bare_angled.add((includer, included, mention.name))
        return included

    def _linked(self, site: int, link: Link, label: str | None) -> int:
        if not link.own:
            name = label or pagenames.decode(link.page)
            if not name:
                return NAMELESS
            handle = self.names.external(name)
            if link.address.startswith(("http://", "https://")):
                self.names.entries[handle].address = link.address
            return handle
        handle = self.names.page(site, link.page)
        entry = self.names.entries[handle]
        entry.address = entry.address or link.address
        if label and entry.stated is None:
            entry.labels.add(normal(label))
        return handle

    def root(self, site: int, page: str | None, name: str) -> int:
        """The file that a graph is about."""
        if page is None:
            return self.names.path(name)
        handle = self.names.page(site, page)
        entry = self.names.entries[handle]
        if not name or entry.stated:
            return handle
        entry.roots.add(normal(name))
        if len({root.lower() for root in entry.roots if "/" in root}) > 1:
            return self.names.path(name)  # Maps of two runs share the folder, and this id.
        return handle

    def add_drawing(self, site: int, root: int, drawing: Drawing, included_by: bool) -> None:
        known = self._boxes[site]
        files = {}
        for number, box in drawing.boxes.items():
            if number != drawing.root:
                key = (box.link, box.label, included_by)
                if (file := known.get(key)) is None:
                    file = known[key] = self._boxed(site, box, included_by)
                files[number] = file
        self.nameless_boxes += list(files.values()).count(NAMELESS)
        self.unmarked_maps += not drawing.labelled
        if self.names.entries[root].page is None:
            self.names.entries[root].distinct.update(set(files.values()) - {NAMELESS})
        if drawing.edges is None and drawing.preorder:
            self.node_maps.append(_node_map(root, files, drawing, included_by))
            return

        files[drawing.root] = root
        pairs = [(files[tail], files[head]) for tail, head in drawing.edges or () if head in files]
        (self.traced if drawing.traced else self.drawn).update(oriented(pairs, included_by))
        is_stated = drawing.edges is not None and not drawing.traced
        if not is_stated or any(tail == NAMELESS for tail, _ in pairs):
            self.reaches.update(oriented([(root, file) for file in files.values()], included_by))
        for tail, head in drawing.edges or () if drawing.labelled and not included_by else ():
            box = drawing.boxes[head]
            if head != drawing.root and box.label and not box.link and files[tail] not in self.listed:
                self.unlinked.add(Unlinked(files[tail], files[head], box.label, quoted=False))
        side = self.inward if included_by else self.outward
        if is_stated:
            side.settled.add(root)  # Doxygen leaves a graph out rather than cut its root.
        if drawing.labelled:
            for number, box in drawing.boxes.items():
                (side.cut if box.cut else side.whole).add(files[number])

    def _boxed(self, site: int, box: Box, included_by: bool) -> int:
        if box.link:
            return self._linked(site, box.link, box.label)
        if not box.label:
            return NAMELESS
        # Whatever includes a file was read by Doxygen, so it is the project's.
        return self.names.path(box.label) if included_by else self.names.external(box.label)


def oriented(pairs: list[Pair], included_by: bool) -> list[Pair]:
    named = [pair for pair in pairs if NAMELESS not in pair]
    return [(head, tail) for tail, head in named] if included_by else named


def _node_map(root: int, files: dict[int, int], drawing: Drawing, included_by: bool) -> NodeMap:
    numbers = [drawing.root, *sorted(files)]
    index = {number: place for place, number in enumerate(numbers)}
    boxes = [Box(None), *(drawing.boxes[number] for number in numbers[1:])]
    layout = Layout(
        written=array("i", [index[number] for number in files]),
        top=array("f", [box.top for box in boxes]),
        bottom=array("f", [box.bottom for box in boxes]),
        may_be_parent=bytes([True, *(box.link is not None for box in boxes[1:])]),
        has_next=bytes([number + 1 in files for number in numbers]),
    )
    return NodeMap(array("i", [root, *(files[number] for number in numbers[1:])]), layout, included_by)
