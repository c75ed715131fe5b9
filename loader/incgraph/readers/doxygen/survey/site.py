"""Reads a site's documents, best first, and stops once nothing is missing.

The XML and the file pages list every include of a file. Graphs repeat those at many times the size, so
they are opened only for a site where some file has no such list.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from incgraph.readers.doxygen.infer import orientation
from incgraph.readers.doxygen.input.discovery import Site, address_of
from incgraph.readers.doxygen.input.documents import Document, UnreadableDocumentError
from incgraph.readers.doxygen.input.formats import DoxygenFormat, is_code
from incgraph.readers.doxygen.model import pagenames
from incgraph.readers.doxygen.model.records import FileRecord
from incgraph.readers.doxygen.parse.compounds import read_xml
from incgraph.readers.doxygen.parse.pages import HtmlPage
from incgraph.readers.doxygen.survey.graphs import BEST_FIRST, GraphOnPage, GraphReader
from incgraph.readers.doxygen.survey.recorder import SiteRecorder


class SiteReader:
    """Reads one site into the evidence: its XML, then its pages, then its graphs, as far as needed."""

    def __init__(
        self, site: Site, recorder: SiteRecorder, graphs: GraphReader, count_document: Callable[[], None]
    ) -> None:
        self._site = site
        self._recorder = recorder
        self._graphs = graphs
        self._count_document = count_document
        self._evidence = recorder.evidence
        self._clues = recorder.evidence.handles.clues
        self._first_handle = len(self._clues)  # Lower handles belong to earlier sites.

        self._has_index = False  # Whether `index.xml` or `files.html` was read, which name all files.
        self._index: dict[str, str] = {}  # From those, each file's name by its page id.
        self._described: set[int] = set()  # The files whose own XML or page was read.
        # Each XML document about a file, with the page ids of that file's includes and includers.
        self._xml: list[tuple[Document, set[str]]] = []
        self._pages_with_maps: list[tuple[Document, int]] = []  # Each with the handle of its file.

        # The site's HTML by page id, or by its whole name if Doxygen cannot have chosen that.
        self._pages: dict[str, Document] = {}
        self._listings: dict[str, Document] = {}
        for document in site.of(DoxygenFormat.PAGE):
            page, is_listing = pagenames.split_listing(document.stem)
            if document.file_name.count(".") != 1:
                page = document.name
            if is_listing:
                self._listings[page] = document
            else:
                self._pages[page] = document

    def read(self) -> None:
        self._read_xml()
        if self._needs_more():
            self._read_file_list()
            self._read_pages()
        if self._needs_more():
            self._read_listings()
            self._read_xml_graphs()
            self._graphs.read(self._site.of(*BEST_FIRST), self._count_document)
            self._read_embedded_maps()
        self._record_addresses()
        self._record_what_is_missing()

    def _needs_more(self) -> bool:
        """Whether the documents that are still unread could add anything."""
        # What the user named is always read, since it may be of another run than its neighbours.
        if any(document.given for document in self._site.documents):
            return True
        return not self._has_index or bool(self._pages_without_list())

    @contextmanager
    def _reading(self, document: Document, *, expected: bool) -> Iterator[None]:
        """Go on if `document` is broken. It is reported if it was `expected` to be about a file, or named."""
        self._count_document()
        try:
            yield
        except (UnreadableDocumentError, OSError) as error:
            if expected or document.given:
                self._evidence.skipped.append(document.skipped_for(error))

    def _known_files(self) -> dict[str, int]:
        """The handle of each file that this site has mentioned so far, by page id."""
        handles = range(self._first_handle, len(self._clues))
        return {page: handle for handle in handles if (page := self._clues[handle].page)}

    def _pages_without_list(self) -> set[str]:
        """The page ids of the C and C++ files for which no list of includes has been read."""
        return {
            page
            for page, handle in self._known_files().items()
            if handle not in self._evidence.has_list
            and is_code(self._clues[handle].decoded or self._index.get(page, ""))
        }

    def _is_file_page(self, page: str) -> bool:
        return page in self._index or pagenames.is_file_id(page)

    def _add_index(self, names: dict[str, str]) -> None:
        self._has_index = True
        self._index.update(names)
        for page, name in names.items():
            self._recorder.add_index_entry(page, name)

    def _read_xml(self) -> None:
        # The index goes first, since it tells which of the others are about files.
        documents = sorted(self._site.of(DoxygenFormat.XML), key=lambda document: document.stem != "index")
        for document in documents:
            is_file = self._is_file_page(document.stem)
            if not (document.given or is_file) and pagenames.is_other_id(document.stem):
                continue
            with self._reading(document, expected=is_file):
                records, index = read_xml(document)
                if index is not None:
                    self._add_index(index)
                if records:
                    self._add_xml_records(document, records)

    def _add_xml_records(self, document: Document, records: list[FileRecord]) -> None:
        neighbours: set[str] = set()
        for record in records:
            handle = self._recorder.add_file(record)
            self._recorder.add_includes(handle, record)
            self._evidence.indexed.add(handle)
            self._described.add(handle)
            if not (self._pages or self._listings):
                # No HTML was given. Wherever it is published, its pages are named as the XML files are.
                self._clues[handle].address = address_of(document)[: -len("xml")] + "html"
            mentions = record.includes + record.included_by
            neighbours.update(mention.link.page for mention in mentions if mention.link)
        self._evidence.used[DoxygenFormat.XML.value] += 1
        self._xml.append((document, neighbours))

    def _read_file_list(self) -> None:
        document = self._pages.pop("files", None)
        if document is None:
            return
        with self._reading(document, expected=False):
            if file_list := HtmlPage(document).file_list():
                self._add_index(file_list.files)
                if file_list.documented_only and not self._xml:
                    self._evidence.documented_only.append(self._site.inputs[0])

    def _read_pages(self) -> None:
        """Read the page of each file that had no XML."""
        known = self._known_files()
        records: list[tuple[int, FileRecord]] = []
        some_graph_shows_includes = False
        for page, document in self._pages.items():
            is_file = self._is_file_page(page) or page in known
            may_be_file = not self._has_index and not pagenames.is_other_id(page)
            if known.get(page) in self._described or not (is_file or may_be_file or document.given):
                continue
            with self._reading(document, expected=is_file):
                html = HtmlPage(document)
                record = html.record(self._index.get(page))
                if record is not None:
                    handle = self._recorder.add_file(record)
                    records.append((handle, record))
                    some_graph_shows_includes |= self._note_graphs(html, document, handle)
                elif is_file and not html.is_doxygen:
                    raise UnreadableDocumentError("this is not a page of Doxygen's")

        # With SHOW_INCLUDE_FILES = NO every page looks like that of a file which includes nothing. So empty
        # lists are believed only if some page has a list, or if they just fill in for missing XML and no
        # graph contradicts them.
        some_page_has_list = any(record.includes for _, record in records)
        lists_are_shown = some_page_has_list or (bool(self._xml) and not some_graph_shows_includes)
        if records and not lists_are_shown:
            self._evidence.hidden_lists.append(self._site.inputs[0])
        for handle, record in records:
            self._described.add(handle)
            self._evidence.used[DoxygenFormat.PAGE.value] += 1
            if lists_are_shown:
                self._recorder.add_includes(handle, record)

    def _note_graphs(self, html: HtmlPage, document: Document, handle: int) -> bool:
        """Remember the graphs on a file's page. Returns whether one of them shows what the file includes."""
        figures = list(html.figures())
        for figure in figures:
            self._graphs.on_pages[figure.stem] = GraphOnPage(handle, figure.included_by)
        if any(figure.map is not None for figure in figures):
            self._pages_with_maps.append((document, handle))
        return any(not figure.included_by and not figure.stem.endswith("__dep__incl") for figure in figures)

    def _read_listings(self) -> None:
        """Take the path of each file that has no page from its source listing.

        The includes there are not used, since a listing shows the lines in inactive `#if` branches too.
        """
        known = self._known_files()
        for page, document in self._listings.items():
            if known.get(page) not in self._described:
                with self._reading(document, expected=False):
                    if record := HtmlPage(document).record(self._index.get(page)):
                        self._recorder.add_file(record)

    def _read_xml_graphs(self) -> None:
        """Read the graphs in the XML of each neighbour of a file without a list: they show its includes."""
        without_list = self._pages_without_list()
        for document, neighbours in self._xml:
            if without_list.isdisjoint(neighbours):
                continue
            with self._reading(document, expected=True):
                for record in read_xml(document, graphs=True).records:
                    root = self._recorder.add_file(record)
                    for drawing in record.drawings:
                        self._recorder.add_drawing(root, drawing, bool(drawing.included_by))

    def _read_embedded_maps(self) -> None:
        """For graphs that had no file of their own, read the copies of their maps in the pages."""
        graphs = self._graphs
        roots = {graph.root for stem, graph in graphs.on_pages.items() if stem not in graphs.read_stems}
        for document, root in self._pages_with_maps:
            if root not in roots:
                continue
            with self._reading(document, expected=True):
                for figure, drawing in HtmlPage(document).drawings():
                    included_by = orientation.from_name(figure.stem, "").included_by
                    if included_by is None:
                        included_by = figure.included_by
                    if figure.stem not in graphs.read_stems and included_by is not None:
                        graphs.add(root, drawing, included_by, "embedded map")

    def _record_addresses(self) -> None:
        """Settle the address of each file's documentation page."""
        for page, handle in self._known_files().items():
            clues = self._clues[handle]
            if document := self._pages.get(page) or self._listings.get(page):
                clues.address = address_of(document)
            elif self._xml and (self._pages or self._listings):
                clues.address = None  # The XML gives every file an id, but the HTML has no such page.
            elif clues.address is None and not self._index:
                clues.address = f"{page}.html"

    def _record_what_is_missing(self) -> None:
        """Record the files that this site should describe and does not."""
        evidence = self._evidence
        if self._graphs.saw_listing and not self._xml:
            evidence.documented_only.append(self._site.inputs[0])
        files = set(self._known_files().values())
        if self._has_index:
            evidence.indexed |= files
        if self._xml:
            evidence.no_xml |= files - self._described
        elif self._described or self._listings or self._has_index:
            evidence.no_page |= files - self._described
