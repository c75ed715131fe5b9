"""Reads a site's documents, best first, and stops once nothing is missing.

The XML and the file pages list every include of a file. Graphs repeat those at many times the size, so
they are opened only for a site where some file has no such list.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from incgraph.facts import Skipped
from incgraph.readers.doxygen.infer import orientation
from incgraph.readers.doxygen.infer.evidence import Evidence
from incgraph.readers.doxygen.input.discovery import Site, address_of
from incgraph.readers.doxygen.input.documents import Document, Unreadable
from incgraph.readers.doxygen.input.formats import DoxygenFormat, is_code
from incgraph.readers.doxygen.model import pagenames
from incgraph.readers.doxygen.model.records import FileRecord
from incgraph.readers.doxygen.parse.compounds import read_xml
from incgraph.readers.doxygen.parse.pages import Page
from incgraph.readers.doxygen.survey.graphs import BEST_FIRST, GraphReader, cause


class SiteReader:
    def __init__(
        self, evidence: Evidence, number: int, site: Site, graphs: GraphReader, tick: Callable[[], None]
    ) -> None:
        self._evidence = evidence
        self._number = number
        self._site = site
        self._graphs = graphs
        self._tick = tick
        self._first_handle = len(evidence.names.entries)
        self._index: dict[str, str] | None = None  # Each file's name by its page id.
        self._xml: list[tuple[Document, set[str]]] = []  # With the ids of the files next to it.
        self._with_maps: list[tuple[Document, int]] = []
        self._described: set[int] = set()  # Files whose XML or page was read.
        self._pages: dict[str, Document] = {}
        self._listings: dict[str, Document] = {}
        for document in site.of(DoxygenFormat.PAGE):
            page, is_listing = pagenames.split_listing(document.stem)
            is_doxygens = document.file_name.count(".") == 1
            (self._listings if is_listing else self._pages)[page if is_doxygens else document.name] = document

    def read(self) -> None:
        self._read_xml()
        # What the user named is always read: it may be of another run than its neighbours.
        named = any(document.given for document in self._site.documents)
        if named or self._index is None or self._gaps():
            self._read_pages()
        if named or self._index is None or self._gaps():
            self._name_from_listings()
            self._read_graphs()
        self._close()

    @contextmanager
    def _reading(self, document: Document, *, expected: bool) -> Iterator[None]:
        """A broken document matters only if it was `expected` to be about a file."""
        self._tick()
        try:
            yield
        except (Unreadable, OSError) as error:
            if expected or document.given:
                self._evidence.skipped.append(Skipped(document.name, cause(error)))

    def _files(self) -> dict[str, int]:
        entries = self._evidence.names.entries
        handles = range(self._first_handle, len(entries))
        return {page: handle for handle in handles if (page := entries[handle].page)}

    def _gaps(self) -> set[str]:
        entries, listed = self._evidence.names.entries, self._evidence.listed
        return {
            page
            for page, handle in self._files().items()
            if handle not in listed and is_code(entries[handle].decoded or (self._index or {}).get(page, ""))
        }

    def _add_index(self, files: dict[str, str]) -> None:
        self._index = {**(self._index or {}), **files}
        for page, name in files.items():
            handle = self._evidence.names.page(self._number, page)
            self._evidence.names.entries[handle].labels.update([name] if name else [])

    def _is_file(self, page: str) -> bool:
        return page in (self._index or {}) or pagenames.is_file_id(page)

    def _read_xml(self) -> None:
        for document in sorted(
            self._site.of(DoxygenFormat.XML), key=lambda document: document.stem != "index"
        ):
            stem = document.stem
            if not (document.given or self._is_file(stem)) and pagenames.is_other_id(stem):
                continue
            with self._reading(document, expected=self._is_file(stem)):
                records, index = read_xml(document)
                if index is not None:
                    self._add_index(index)
                for record in records:
                    handle = self._evidence.file(self._number, record.page, record.path)
                    self._evidence.add_includes(self._number, handle, record)
                    self._evidence.indexed.add(handle)
                    self._described.add(handle)
                    if not (self._pages or self._listings):
                        self._evidence.names.entries[handle].address = address_of(document)[:-3] + "html"
                if records:
                    self._evidence.used[DoxygenFormat.XML.value] += 1
                    mentions = (m for record in records for m in record.includes + record.included_by)
                    self._xml.append((document, {mention.link.page for mention in mentions if mention.link}))

    def _read_pages(self) -> None:
        if file_list := self._pages.pop("files", None):
            with self._reading(file_list, expected=False):
                if found := Page(file_list).file_list():
                    self._add_index(found.files)
                    if found.documented_only and not self._xml:
                        self._evidence.documented_only.append(self._site.inputs[0])
        known = self._files()
        read: list[tuple[int, FileRecord]] = []
        has_lists = has_graphs = False
        for page, document in self._pages.items():
            is_file = self._is_file(page) or page in known
            unknown = self._index is None and not pagenames.is_other_id(page)
            if known.get(page) in self._described or not (is_file or unknown or document.given):
                continue
            with self._reading(document, expected=is_file):
                html = Page(document)
                record = html.record((self._index or {}).get(page))
                if record is None:
                    if is_file and not html.is_doxygen:
                        raise Unreadable("this is not a page of Doxygen's")
                    continue
                handle = self._evidence.file(self._number, record.page, record.path)
                read.append((handle, record))
                has_lists |= bool(record.includes)
                has_graphs |= self._note_figures(html, document, handle)
        # Without SHOW_INCLUDE_FILES, every page looks like that of a file that includes nothing.
        trusted = has_lists or bool(self._xml and not has_graphs)
        if read and not trusted:
            self._evidence.hidden_lists.append(self._site.inputs[0])
        for handle, record in read:
            self._described.add(handle)
            self._evidence.used[DoxygenFormat.PAGE.value] += 1
            if trusted:
                self._evidence.add_includes(self._number, handle, record)

    def _note_figures(self, html: Page, document: Document, handle: int) -> bool:
        """Whether the page shows a graph of what its file includes."""
        figures = list(html.figures())
        for figure in figures:
            self._graphs.on_pages[figure.stem] = (handle, figure.included_by)
        if any(figure.map is not None for figure in figures):
            self._with_maps.append((document, handle))
        return any(not figure.included_by and not figure.stem.endswith("__dep__incl") for figure in figures)

    def _name_from_listings(self) -> None:
        """A file without a page may have a listing. Only its path is taken: it shows inactive lines too."""
        known = self._files()
        for page, document in self._listings.items():
            if known.get(page) not in self._described:
                with self._reading(document, expected=False):
                    if record := Page(document).record((self._index or {}).get(page)):
                        self._evidence.file(self._number, record.page, record.path)

    def _read_graphs(self) -> None:
        gaps = self._gaps()
        for document, neighbours in self._xml:
            if not gaps.isdisjoint(neighbours):
                with self._reading(document, expected=True):
                    for record in read_xml(document, graphs=True).records:
                        root = self._evidence.file(self._number, record.page, record.path)
                        for drawing in record.drawings:
                            self._evidence.add_drawing(self._number, root, drawing, bool(drawing.included_by))
        self._graphs.read(self._site.of(*BEST_FIRST), self._tick)

        unread = {
            root for stem, (root, _) in self._graphs.on_pages.items() if stem not in self._graphs.read_stems
        }
        for document, root in self._with_maps:
            if root in unread:
                with self._reading(document, expected=True):
                    for figure, drawing in Page(document).drawings():
                        named = orientation.from_name(figure.stem, "").included_by
                        included_by = figure.included_by if named is None else named
                        if figure.stem not in self._graphs.read_stems and included_by is not None:
                            self._graphs.add(root, drawing, included_by, "embedded map")

    def _close(self) -> None:
        """Record each file's page, and which files this site should describe and does not."""
        evidence = self._evidence
        has_pages = len(self._described) > len(self._xml) or bool(self._listings) or self._index is not None
        if self._graphs.saw_listing and not self._xml:
            evidence.documented_only.append(self._site.inputs[0])
        for page, handle in self._files().items():
            entry = evidence.names.entries[handle]
            if document := self._pages.get(page) or self._listings.get(page):
                entry.address = address_of(document)
            elif self._xml and (self._pages or self._listings):
                entry.address = None
            elif entry.address is None and not self._index:
                entry.address = f"{page}.html"
            if self._index is not None:
                evidence.indexed.add(handle)
            if handle not in self._described and (self._xml or has_pages):
                (evidence.no_xml if self._xml else evidence.no_page).add(handle)
