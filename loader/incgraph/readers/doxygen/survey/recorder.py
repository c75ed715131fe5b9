"""Writes what the parsers found into the evidence, turning each link, label and path into a handle."""

from array import array

from incgraph.readers.doxygen.infer.evidence import (
    NAMELESS,
    AngledMatch,
    Evidence,
    NodeMap,
    UnlinkedInclude,
    as_includes,
)
from incgraph.readers.doxygen.infer.layout import MapLayout
from incgraph.readers.doxygen.model import pagenames
from incgraph.readers.doxygen.model.drawing import Box, Drawing
from incgraph.readers.doxygen.model.pagenames import Link
from incgraph.readers.doxygen.model.records import FileRecord, Mention
from incgraph.readers.doxygen.naming.handles import normalise


class SiteRecorder:
    """Adds the file records and drawings of one site to the evidence."""

    def __init__(self, evidence: Evidence, site: int) -> None:
        self.evidence = evidence
        self._site = site
        self._handles = evidence.handles
        # A file appears in hundreds of graphs, so its handle is remembered by link, label and direction.
        self._box_handles: dict[tuple[Link | None, str | None, bool], int] = {}

    def add_index_entry(self, page: str, name: str) -> None:
        """Record a file that the site's list of files names."""
        handle = self._handles.of_page(self._site, page)
        if name:
            self._handles.clues[handle].labels.add(name)

    def add_file(self, record: FileRecord) -> int:
        """Record the path of the file that an XML compound or a page is about, and return its handle."""
        if record.page:
            handle = self._handles.of_page(self._site, record.page)
        else:
            handle = self._handles.of_path(record.path)
        clues = self._handles.clues[handle]
        clues.stated = clues.stated or normalise(record.path)
        return handle

    def add_includes(self, file: int, record: FileRecord) -> None:
        """Record the includes in `record` as all that `file` has, and also the includers that it names."""
        self.evidence.has_list.add(file)
        for mention in record.includes:
            included = self._add_included(file, mention)
            self.evidence.listed_edges.add((file, included))
            if not record.page:
                # The file will be matched with a page id by its path, but never with one that it includes.
                self._handles.clues[file].distinct.add(included)
        for mention in record.included_by:
            if mention.link:
                self.evidence.drawn_edges.add((self._add_link(mention.link, mention.name), file))

    def add_root(self, page: str | None, name: str) -> int:
        """Record the file that a graph is about, by its page id if known and its name. Return its handle."""
        if page is None:
            return self._handles.of_path(name)
        handle = self._handles.of_page(self._site, page)
        clues = self._handles.clues[handle]
        if not name or clues.stated:
            return handle
        clues.root_names.add(normalise(name))
        if len({path.lower() for path in clues.root_names if "/" in path}) > 1:
            # One id has two paths: the folder mixes the maps of two runs, which used it for different files.
            return self._handles.of_path(name)
        return handle

    def add_drawing(self, root: int, drawing: Drawing, included_by: bool) -> None:
        """Record an include graph of the file `root`, or with `included_by` a graph of its includers."""
        evidence = self.evidence
        files = self._add_boxes(drawing, included_by)
        evidence.nameless_boxes += list(files.values()).count(NAMELESS)
        if not drawing.labelled:
            evidence.unmarked_maps += 1
        root_clues = self._handles.clues[root]
        if root_clues.page is None:
            root_clues.distinct.update(set(files.values()) - {NAMELESS})

        if drawing.edges is None and drawing.preorder:
            evidence.node_maps.append(_node_map(root, files, drawing, included_by))
            return
        files[drawing.root] = root
        self._add_edges(files, drawing, included_by)
        self._add_coverage(files, drawing, included_by)
        if drawing.labelled and not included_by:
            self._add_unlinked_boxes(files, drawing)

    def _add_boxes(self, drawing: Drawing, included_by: bool) -> dict[int, int]:
        """The handle for each box but the root's, by the box's number, in the order written."""
        known = self._box_handles
        files = {}
        for number, box in drawing.boxes.items():
            if number != drawing.root:
                key = (box.link, box.label, included_by)
                file = known.get(key)
                if file is None:
                    file = known[key] = self._add_box(box, included_by)
                files[number] = file
        return files

    def _add_box(self, box: Box, included_by: bool) -> int:
        if box.link:
            return self._add_link(box.link, box.label)
        if not box.label:
            return NAMELESS
        if included_by:  # Doxygen has read whatever includes a file, so that belongs to the project.
            return self._handles.of_path(box.label)
        return self._handles.of_external(box.label)

    def _add_edges(self, files: dict[int, int], drawing: Drawing, included_by: bool) -> None:
        arrows = [(files[tail], files[head]) for tail, head in drawing.edges or () if head in files]
        edges = self.evidence.traced_edges if drawing.traced else self.evidence.drawn_edges
        edges.update(as_includes(arrows, included_by))
        # Where the edges may not lead to every box, it is still known that the root reaches them all.
        if not drawing.states_edges or any(tail == NAMELESS for tail, _ in arrows):
            from_root = [(files[drawing.root], file) for file in files.values()]
            self.evidence.reaches.update(as_includes(from_root, included_by))

    def _add_coverage(self, files: dict[int, int], drawing: Drawing, included_by: bool) -> None:
        coverage = self.evidence.inward if included_by else self.evidence.outward
        if drawing.states_edges:
            # Doxygen leaves a graph out altogether rather than hide a neighbour of its root.
            coverage.roots.add(files[drawing.root])
        if drawing.labelled:
            for number, box in drawing.boxes.items():
                if box.truncated:
                    coverage.truncated.add(files[number])
                else:
                    coverage.complete.add(files[number])

    def _add_unlinked_boxes(self, files: dict[int, int], drawing: Drawing) -> None:
        """Record each arrow to a box without a link as an unlinked include, unless a list has told of it."""
        for tail, head in drawing.edges or ():
            box = drawing.boxes[head]
            if head == drawing.root or box.link or not box.label:
                continue
            if files[tail] not in self.evidence.has_list:
                self.evidence.unlinked.add(UnlinkedInclude(files[tail], files[head], box.label, quoted=False))

    def _add_included(self, includer: int, mention: Mention) -> int:
        """The handle of the file that one `#include` line leads to."""
        if mention.link is None:
            external = self._handles.of_external(mention.name)
            self.evidence.unlinked.add(UnlinkedInclude(includer, external, mention.name, mention.quoted))
            return external
        included = self._add_link(mention.link, mention.name)
        if mention.link.own and not mention.quoted:
            if included == includer:
                # `compat/time.h` includes <time.h>, and Doxygen has taken that for the wrapper itself.
                return self._handles.of_external(mention.name)
            if "/" not in mention.name:
                self.evidence.angled_matches.add(AngledMatch(includer, included, mention.name))
        return included

    def _add_link(self, link: Link, label: str | None) -> int:
        """The handle of the file that `link` leads to. A file of another project counts as external."""
        if not link.own:
            name = label or pagenames.decode(link.page)
            if not name:
                return NAMELESS
            handle = self._handles.of_external(name)
            if link.address.startswith(("http://", "https://")):
                self._handles.clues[handle].address = link.address
            return handle
        handle = self._handles.of_page(self._site, link.page)
        clues = self._handles.clues[handle]
        clues.address = clues.address or link.address
        if label and clues.stated is None:
            clues.labels.add(normalise(label))
        return handle


def _node_map(root: int, files: dict[int, int], drawing: Drawing, included_by: bool) -> NodeMap:
    """Pack a map into arrays, since thousands are held at once. `files` has the handle of each other box."""
    others = sorted(files)
    numbers = [drawing.root, *others]
    node_of = {number: node for node, number in enumerate(numbers)}
    boxes = [drawing.boxes[number] for number in others]
    # Old maps have no box for the root, so it is put at the very top.
    layout = MapLayout(
        written=array("i", [node_of[number] for number in files]),
        top=array("f", [0, *(box.top for box in boxes)]),
        bottom=array("f", [0, *(box.bottom for box in boxes)]),
        may_be_parent=bytes([True, *(box.link is not None for box in boxes)]),
        has_next=bytes([number + 1 in files for number in numbers]),
    )
    return NodeMap(array("i", [root, *(files[number] for number in others)]), layout, included_by)
