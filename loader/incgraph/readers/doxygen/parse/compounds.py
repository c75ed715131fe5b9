"""Streams Doxygen's XML. Only the part of the tree that is being parsed is held in memory."""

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
    Unreadable,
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
_END_BYTES = 1 << 15
_MIDDLE = re.compile(rb"\n    <(?:incdepgraph|invincdepgraph|inner\w{1,9}|sectiondef|briefdescription)[ >]")
_GRAPHS = ("incdepgraph", "invincdepgraph")


class Contents(NamedTuple):
    records: list[FileRecord]
    file_list: dict[str, str] | None  # The name of each file by its page id, if this is `index.xml`.


def read_xml(document: Document, *, graphs: bool = False) -> Contents:
    """With `graphs`, also the include graphs, which repeat what the other files' compounds state."""
    document.check_size(limits.MAX_FILE_BYTES)
    ends = None if graphs else _ends(document)
    try:
        return _read(ends or _chunks(document), None, document.stem, graphs)
    except etree.XMLSyntaxError:
        try:
            return _read(_mended(ends or _chunks(document)), "utf-8", document.stem, graphs)
        except etree.XMLSyntaxError as error:
            raise Unreadable(f"ill-formed XML: {error.msg}") from error


def _ends(document: Document) -> list[bytes] | None:
    """A file's compound without its members and listing, if it is laid out as Doxygen left it.

    The includes come first and the path last. Parsing what lies between took three quarters of the time.
    """
    with Path(document.location).open("rb") as stream:
        head = stream.read(_END_BYTES)
        stream.seek(max(0, stream.seek(0, os.SEEK_END) - _END_BYTES))
        tail = stream.read()
    middle, location = _MIDDLE.search(head), tail.rfind(b"\n    <location ")
    is_alone = os.fsencode(f'{document.stem}" kind="file"') in head[:_FIRST_BYTES]
    return [head[: middle.start()] + tail[location:]] if is_alone and middle and location >= 0 else None


def _chunks(document: Document) -> Iterator[bytes]:
    with Path(document.location).open("rb") as stream:
        yield stream.read(_FIRST_BYTES)
        yield from iter(partial(stream.read, _CHUNK_BYTES), b"")


def _mended(chunks: Iterable[bytes]) -> Iterator[bytes]:
    held, started = "", False
    for text in codecs.iterdecode(chunks, "utf-8-sig", errors="backslashreplace"):
        text = held + text if started else text.lstrip()
        started = started or bool(text)
        cut = text.rfind("&", -12)  # An entity may go on in the next piece.
        text, held = (text, "") if cut < 0 else (text[:cut], text[cut:])
        yield mend(text)
    yield mend(held)


def _read(chunks: Iterable[bytes], encoding: str | None, stem: str, graphs: bool) -> Contents:
    parser = etree.XMLPullParser(
        events=("start",),
        tag=("doxygen", "doxygenindex"),
        encoding=encoding,
        resolve_entities=False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
    )
    harvest = _Harvest(graphs)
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
        if first is not None and first.get("kind") != "file" and _page(first.get("id", "")) == stem:
            return Contents([], None)
        harvest.take(root, finished=False)
    if root is None:
        raise Unreadable("this is not Doxygen's XML")
    parser.close()
    harvest.take(root, finished=True)
    return Contents(harvest.records, harvest.index if root.tag == "doxygenindex" else None)


class _Harvest:
    """Takes what matters from the finished parts of a growing tree, and deletes them."""

    def __init__(self, graphs: bool) -> None:
        self.records: list[FileRecord] = []
        self.index: dict[str, str] = {}
        self._wanted = ("compoundname", "includes", "includedby", "location", *(_GRAPHS if graphs else ()))
        self._record = FileRecord(None, "")

    def take(self, root: Element, *, finished: bool) -> None:
        for compound in list(root):
            whole = finished or compound.getnext() is not None
            is_file = compound.get("kind") == "file"
            if is_file and compound.tag == "compounddef":
                self._take_parts(compound, whole)
            elif is_file and (name := compound.find("name")) is not None:
                self.index[_page(compound.get("refid", ""))] = text_of(name).strip()
            if whole:
                root.remove(compound)
            else:
                self._prune(compound)

    def _take_parts(self, compound: Element, whole: bool) -> None:
        record = self._record
        for part in compound.iterchildren(*self._wanted):
            if not whole and part.getnext() is None:
                break
            if part.tag == "compoundname":
                record.path = record.path or text_of(part).strip()
            elif part.tag == "location":
                record.path = part.get("file", "").strip() or record.path
            elif part.tag in _GRAPHS:
                record.drawings.append(_drawing(part, _page(compound.get("id", ""))))
            else:
                mention = Mention(text_of(part).strip(), _link(part), part.get("local") != "no")
                (record.includes if part.tag == "includes" else record.included_by).append(mention)
        if whole:
            record.page = _page(compound.get("id", "")) or None
            if not record.path:
                raise Unreadable("a file compound has no name")
            self.records.append(record)
            self._record = FileRecord(None, "")

    def _prune(self, element: Element) -> None:
        """Keep only the last child at each level: the parser may still be within it."""
        while len(element):
            del element[:-1]
            element = element[-1]
            if element.tag in self._wanted:
                break


def _page(refid: str) -> str:
    return refid.strip().rpartition("/")[2]


def _link(element: Element | None) -> Link | None:
    if element is None or not (refid := element.get("refid", "").strip()):
        return None
    return Link(_page(refid).partition(".")[0], f"{refid}.html", own=element.get("external") is None)


def _drawing(graph: Element, page: str) -> Drawing:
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
