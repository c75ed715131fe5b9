"""Reads a site's include graphs, each from the best of the formats in which it is present.

A dot file or an SVG names every node and edge, whereas a map may list only links. For each graph it must be
decided whether it is about includes at all, which file is its root, and which way it points. A graph whose
direction nothing tells is skipped, and the user is asked.
"""

from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

from incgraph.facts import Skipped, looks_like_source
from incgraph.readers.doxygen.infer import orientation
from incgraph.readers.doxygen.input.documents import (
    Document,
    IrrelevantDocumentError,
    UnreadableDocumentError,
)
from incgraph.readers.doxygen.input.formats import DoxygenFormat
from incgraph.readers.doxygen.model import pagenames
from incgraph.readers.doxygen.model.drawing import Drawing
from incgraph.readers.doxygen.parse.dots import read_dot
from incgraph.readers.doxygen.parse.maps import read_maps
from incgraph.readers.doxygen.parse.svgs import read_svg
from incgraph.readers.doxygen.survey.recorder import SiteRecorder

BEST_FIRST = (DoxygenFormat.DOT, DoxygenFormat.SVG, DoxygenFormat.MAP)
_OTHER_GRAPH = "this is not an include graph, but one of classes, calls or folders, or some other picture"
_NO_DIRECTION = (
    "nothing tells whether this map shows what {name} includes or what includes it; "
    "add --as include-map or --as included-by-map"
)


class GraphOnPage(NamedTuple):
    """What a file's page says about a graph that it shows."""

    root: int  # The handle of the page's file.
    included_by: bool | None


class GraphReader:
    """Reads the dot, SVG and map files of one site into the evidence."""

    def __init__(
        self, recorder: SiteRecorder, user_says_included_by: bool | None, *, user_overrides_name: bool
    ) -> None:
        """`user_says_included_by` is the direction given with `--as`, if any.

        It applies to graphs whose direction is otherwise unknown. With `user_overrides_name`, which is for a
        load of a single document, it also beats the file's name.
        """
        self._recorder = recorder
        self._evidence = recorder.evidence
        self._user_says_included_by = user_says_included_by
        self._user_overrides_name = user_overrides_name
        # Graphs with names such as `a00063` wait until the numbers of all the pages that they link are known.
        self._short_named: list[tuple[Document, Drawing]] = []
        self._linked_pages: set[str] = set()

        self.on_pages: dict[str, GraphOnPage] = {}  # By the stem of a graph's files. Set before `read`.
        self.read_stems: set[str] = set()
        self.saw_listing = False  # A box linked to a source listing, which shows that its file has no page.

    def read(self, documents: list[Document], count_document: Callable[[], None]) -> None:
        """Read each graph among `documents` in its best format, or in the next if that is broken."""
        formats_of_graph: dict[str, list[Document]] = defaultdict(list)
        for document in sorted(documents, key=lambda document: BEST_FIRST.index(document.format)):
            stem = _graph_stem(document)
            named_by_doxygen = stem.endswith("__incl") or pagenames.decode(stem) is None
            formats_of_graph[stem if named_by_doxygen else document.name].append(document)

        for alternatives in formats_of_graph.values():
            # Several maps of one name are copies from different runs, so each of them is read.
            only_maps = alternatives[0].format is DoxygenFormat.MAP
            done = False
            for document in alternatives:
                count_document()
                if only_maps or not done:
                    done = self._read_document(document)
        self._add_short_named()

    def add(self, root: int, drawing: Drawing, included_by: bool, kind: str) -> None:
        """Record a graph whose root and direction are known. `kind` is what the summary calls it."""
        if any(box.link and box.link.own and box.link.listing for box in drawing.boxes.values()):
            self.saw_listing = True
        self._recorder.add_drawing(root, drawing, included_by)
        self._evidence.used[kind] += 1

    def _read_document(self, document: Document) -> bool:
        """Read one file, and return whether that deals with its graph, so that no other format is needed."""
        stem = _graph_stem(document)
        if not document.given and orientation.is_named_as_other_graph(stem):
            return True
        is_include_graph = stem in self.on_pages or orientation.is_named_as_include_graph(stem)
        try:
            drawings = _parse(document)
            for drawing in drawings:
                name = drawing.title
                if not name and len(drawings) == 1:
                    name = document.file_name
                self._identify(document, drawing, name, self.on_pages.get(stem))
        except IrrelevantDocumentError as error:
            if is_include_graph:
                self._evidence.skipped.append(document.skipped_for(error))
            elif document.given:
                self._evidence.irrelevant.append(document.skipped_for(error))
            return False
        except (UnreadableDocumentError, OSError) as error:
            # A broken logo or icon is not worth a warning.
            may_be_include_graph = document.format is DoxygenFormat.MAP or pagenames.decode(stem) is None
            if is_include_graph or may_be_include_graph or document.given:
                self._evidence.skipped.append(document.skipped_for(error))
            return False
        self.read_stems.add(stem)
        return True

    def _identify(self, document: Document, drawing: Drawing, name: str, on_page: GraphOnPage | None) -> None:
        """Find the root and direction of a drawing whose file is called `name`, and record it."""
        if drawing.name == "G":  # Old versions give every graph this name.
            drawing.name = ""
        by_name = orientation.from_name(name, drawing.name)
        if on_page is None and not _is_include_graph(drawing, by_name):
            raise IrrelevantDocumentError(_OTHER_GRAPH)
        if not drawing.boxes and drawing.labelled:
            raise UnreadableDocumentError("the graph has no nodes")
        if not (drawing.name or by_name.page or on_page):
            raise UnreadableDocumentError("nothing names the file that this graph is about")

        # The graph's own content is the best sign of its direction. The others follow in order of trust.
        if drawing.included_by is None and self._user_overrides_name:
            drawing.included_by = self._user_says_included_by
        if drawing.included_by is None:
            drawing.included_by = by_name.included_by
        if drawing.included_by is None and on_page:
            drawing.included_by = on_page.included_by

        if on_page:
            self._add_if_directed(document, drawing, root=on_page.root)
        elif by_name.page is None and pagenames.short_number(document.stem[:6]) is not None:
            links = (box.link for box in drawing.boxes.values())
            self._linked_pages.update(link.page for link in links if link and link.own)
            self._short_named.append((document, drawing))
        else:
            self._add_if_directed(document, drawing, page=by_name.page)

    def _add_short_named(self) -> None:
        remainder = orientation.short_remainder(self._linked_pages)
        for document, drawing in self._short_named:
            by_number = orientation.from_short_name(_graph_stem(document), remainder)
            if drawing.included_by is None:
                drawing.included_by = by_number.included_by
            # A number that gives the wrong direction cannot be trusted for the page either.
            page = by_number.page if drawing.included_by == by_number.included_by else None
            self._add_if_directed(document, drawing, page=page)

    def _add_if_directed(
        self, document: Document, drawing: Drawing, *, root: int | None = None, page: str | None = None
    ) -> None:
        """Record the drawing, unless its direction is unknown. The root is given as a handle or a page id."""
        included_by = drawing.included_by
        if included_by is None:
            included_by = self._user_says_included_by
        if included_by is None:
            # Nothing includes a source, and for a root alone the direction does not matter.
            has_other_boxes = bool(drawing.boxes.keys() - {drawing.root})
            if has_other_boxes and not looks_like_source(drawing.name):
                self._evidence.skipped.append(Skipped(document.name, _NO_DIRECTION.format(name=drawing.name)))
                return
            included_by = False
        if root is None:
            root = self._recorder.add_root(page, drawing.name)
        self.add(root, drawing, included_by, document.format.value)


def _graph_stem(document: Document) -> str:
    """The name that all files of one graph share. `*_org.svg` is the plain twin of an interactive SVG."""
    return document.stem.removesuffix("_org")


def _is_include_graph(drawing: Drawing, by_name: orientation.Orientation) -> bool:
    """The less its file's name says about a drawing, the more its content must show."""
    if by_name.included_by is None:
        return orientation.links_only_to_files(drawing) and orientation.has_file_as_root(drawing)
    return by_name.page is not None or orientation.links_only_to_files(drawing)


def _parse(document: Document) -> list[Drawing]:
    if document.format is DoxygenFormat.DOT:
        return [read_dot(document.text())]
    if document.format is DoxygenFormat.SVG:
        return [read_svg(document.read())]
    return list(read_maps(document.text()))
