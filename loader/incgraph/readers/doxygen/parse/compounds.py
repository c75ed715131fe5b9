"""Reads Doxygen's XML: the *compound* that describes each file, and `index.xml`, which lists them all.

One file can be hundreds of megabytes, mostly members and source listing. So it is streamed, and only the part
of the tree that is being parsed is held in memory.
"""

import codecs
import os
import re
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from lxml import etree

from incgraph import limits
from incgraph.readers.doxygen.input.documents import (
    Document,
    Element,
    UnreadableDocumentError,
    mend,
    refuse_entities,
    text_of,
)
from incgraph.readers.doxygen.model.drawing import Box, Drawing
from incgraph.readers.doxygen.model.pagenames import Link
from incgraph.readers.doxygen.model.records import FileRecord, Mention

# The first piece is enough to see that a file describes a class, as most do.
_FIRST_BYTES = 1 << 10
_CHUNK_BYTES = 1 << 18
# How much of each end of a document `_without_middle` reads.
_END_BYTES = 1 << 15
# The first element after the include lists, at Doxygen's indentation.
_MIDDLE = re.compile(rb"\n    <(?:incdepgraph|invincdepgraph|inner\w{1,9}|sectiondef|briefdescription)[ >]")
_GRAPHS = ("incdepgraph", "invincdepgraph")


class XmlContents(NamedTuple):
    """What one XML document says about files. It says nothing if it describes a class or the like."""

    records: list[FileRecord]
    file_list: dict[str, str] | None  # The name of each file by its page id, if this is `index.xml`.


def read_xml(document: Document, *, graphs: bool = False) -> XmlContents:
    """Read one document. If it is ill-formed, as with a `&` in a file's name, it is mended and read again.

    With `graphs`, the records also get their include graphs, which repeat what other files' compounds state.
    """
    document.check_size(limits.MAX_FILE_BYTES)
    abridged = None if graphs else _without_middle(document)
    try:
        return _read(abridged or _chunks(document), None, document.stem, graphs)
    except etree.XMLSyntaxError:
        try:
            return _read(_mended(abridged or _chunks(document)), "utf-8", document.stem, graphs)
        except etree.XMLSyntaxError as error:
            raise UnreadableDocumentError(f"ill-formed XML: {error.msg}") from error


def _without_middle(document: Document) -> list[bytes] | None:
    """A file's compound without its members and listing, as one chunk for the parser.

    The includes come first and the path last, and parsing what lies between took three quarters of the time.
    Returns None unless the document is a single file's compound, indented as Doxygen left it.
    """
    with Path(document.location).open("rb") as stream:
        head = stream.read(_END_BYTES)
        size = stream.seek(0, os.SEEK_END)
        stream.seek(max(0, size - _END_BYTES))
        tail = stream.read()
    is_single_file = os.fsencode(f'{document.stem}" kind="file"') in head[:_FIRST_BYTES]
    middle = _MIDDLE.search(head)
    location = tail.rfind(b"\n    <location ")
    if not is_single_file or middle is None or location < 0:
        return None
    return [head[: middle.start()] + tail[location:]]


def _chunks(document: Document) -> Iterator[bytes]:
    with Path(document.location).open("rb") as stream:
        yield stream.read(_FIRST_BYTES)
        yield from iter(partial(stream.read, _CHUNK_BYTES), b"")


def _mended(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """`chunks` as well-formed UTF-8, without the white space before the first tag."""
    held = ""  # The end of the last chunk, if an entity may begin there and go on in the next.
    started = False
    for chunk in codecs.iterdecode(chunks, "utf-8-sig", errors="backslashreplace"):
        text = held + chunk if started else chunk.lstrip()
        started = started or bool(text)
        cut = text.rfind("&", -12)
        if cut < 0:
            cut = len(text)
        held = text[cut:]
        yield mend(text[:cut])
    yield mend(held)


def _read(chunks: Iterable[bytes], encoding: str | None, stem: str, graphs: bool) -> XmlContents:
    """Parse `chunks`, and stop as soon as the document, named `stem`, proves to be about no file."""
    parser = etree.XMLPullParser(
        events=("start",),
        tag=("doxygen", "doxygenindex"),
        encoding=encoding,
        resolve_entities=False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
    )
    collector = _RecordCollector(graphs)
    root: Element | None = None
    fed = 0
    for chunk in chunks:
        parser.feed(chunk)
        fed += len(chunk)
        for _, element in parser.read_events():
            if root is None and isinstance(element, Element):
                root = element
                refuse_entities(root)
        if root is None:
            if fed > _CHUNK_BYTES:
                break
            continue
        first = root.find("compounddef")
        if first is not None and first.get("kind") != "file" and _page_id(first.get("id", "")) == stem:
            return XmlContents([], None)
        collector.take(root, finished=False)
    if root is None:
        raise UnreadableDocumentError("this is not Doxygen's XML")
    parser.close()
    collector.take(root, finished=True)
    return XmlContents(collector.records, collector.index if root.tag == "doxygenindex" else None)


class _RecordCollector:
    """Takes the records from the finished parts of a tree that is still being parsed, and deletes those
    parts.

    An element is finished once it has a next sibling, or the document has ended.
    """

    def __init__(self, graphs: bool) -> None:
        self.records: list[FileRecord] = []
        self.index: dict[str, str] = {}
        self._wanted = ("compoundname", "includes", "includedby", "location", *(_GRAPHS if graphs else ()))
        self._record = FileRecord(None, "")

    def take(self, root: Element, *, finished: bool) -> None:
        for compound in list(root):
            is_complete = finished or compound.getnext() is not None
            is_file = compound.get("kind") == "file"
            if is_file and compound.tag == "compounddef":
                self._take_parts(compound, is_complete)
            elif is_file and (name := compound.find("name")) is not None:
                self.index[_page_id(compound.get("refid", ""))] = text_of(name).strip()
            if is_complete:
                root.remove(compound)
            else:
                self._prune(compound)

    def _take_parts(self, compound: Element, is_complete: bool) -> None:
        """Add the finished children of a file's compound to its record, and close that at the end."""
        record = self._record
        for part in compound.iterchildren(*self._wanted):
            if not is_complete and part.getnext() is None:
                break
            if part.tag == "compoundname":
                record.path = record.path or text_of(part).strip()
            elif part.tag == "location":
                record.path = part.get("file", "").strip() or record.path
            elif part.tag in _GRAPHS:
                record.drawings.append(_drawing(part, _page_id(compound.get("id", ""))))
            else:
                mention = Mention(text_of(part).strip(), _link(part), part.get("local") != "no")
                mentions = record.includes if part.tag == "includes" else record.included_by
                mentions.append(mention)
        if is_complete:
            record.page = _page_id(compound.get("id", "")) or None
            if not record.path:
                raise UnreadableDocumentError("a file compound has no name")
            self.records.append(record)
            self._record = FileRecord(None, "")

    def _prune(self, element: Element) -> None:
        """Keep only the last child at each level: the parser may still be within it."""
        while len(element):
            del element[:-1]
            element = element[-1]
            if element.tag in self._wanted:
                break


def _page_id(refid: str) -> str:
    """The page id in `refid`, without the folders of `CREATE_SUBDIRS`."""
    return refid.strip().rpartition("/")[2]


def _link(element: Element | None) -> Link | None:
    if element is None or not (refid := element.get("refid", "").strip()):
        return None
    return Link(_page_id(refid).partition(".")[0], f"{refid}.html", own=element.get("external") is None)


def _drawing(graph: Element, page: str) -> Drawing:
    """The drawing for an `incdepgraph` or `invincdepgraph`. Its root is the node that links to `page`."""
    numbers: dict[str | None, int] = {}
    drawing = Drawing("", -1, {}, [], included_by=graph.tag == "invincdepgraph")
    edges = []
    for node in graph.iterchildren("node"):
        number = numbers.setdefault(node.get("id"), len(numbers))
        link = _link(node.find("link"))
        drawing.boxes[number] = Box(link, (node.findtext("label") or "").strip())
        if link and link.own and link.page == page:
            drawing.root = number
        for child in node.iterchildren("childnode"):
            edges.append((number, numbers.setdefault(child.get("refid"), len(numbers))))
    drawing.edges = [(tail, head) for tail, head in edges if head in drawing.boxes]
    return drawing
