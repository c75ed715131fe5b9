"""Reads Doxygen's HTML by its structure, so that the output language does not matter."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from incgraph.readers.doxygen.input.documents import Document, Element, Unreadable, parse_html, text_of
from incgraph.readers.doxygen.model import pagenames
from incgraph.readers.doxygen.model.drawing import Drawing
from incgraph.readers.doxygen.model.pagenames import Link, parse_link
from incgraph.readers.doxygen.model.records import FileRecord, Mention
from incgraph.readers.doxygen.parse.maps import read_map

_DIRECTIVE = re.compile(r'#? ?(?:include|import) ?(?:"(.+)"|<(.+)>);?')
_END = re.compile(r"<!-- contents -->|</body|</html", re.IGNORECASE)
_ABSOLUTE = re.compile(r"(?:\A|\s)((?:[A-Za-z]:)?/)")
_ENGLISH_HEADING = " File Reference"
_ENGLISH_LISTING = " Source File"


class Figure(NamedTuple):
    """An include graph on a file's page."""

    stem: str  # Of the graph's own files.
    included_by: bool | None
    map: Element | None


class FileList(NamedTuple):
    files: dict[str, str]  # The name of each file by its page id.
    documented_only: bool


class Page:
    def __init__(self, document: Document) -> None:
        text = document.text()
        self._tree = parse_html(text)
        self._id, self._is_listing = pagenames.split_listing(document.stem)
        heading = self._division("title")
        self.is_doxygen = heading is not None
        if self.is_doxygen and not _END.search(text[-8192:]) and not _END.search(text):
            raise Unreadable("the page is cut short")
        self._heading = _squeeze(heading.text) if heading is not None else ""
        self._contents = self._division("contents")

    def _division(self, name: str) -> Element | None:
        return next((div for div in self._tree.iter("div") if div.get("class") == name), None)

    def _blocks(self) -> list[Element]:
        """The include list and the graphs stand in blocks of their own, apart from all prose."""
        return [] if self._contents is None else self._contents.findall("div[@class='textblock']")

    def record(self, known_name: str | None) -> FileRecord | None:
        """None unless this is a file's page or listing. `known_name` is the file list's name for it."""
        includes = list(self._includes())
        folders = self._folders()
        decoded = (pagenames.decode(self._id) or "").rpartition("/")[2]
        name = self._find(known_name) or self._find(decoded)
        if name and not (
            known_name or "." in name or includes or self._is_listing or (folders and self._heading != name)
        ):
            name = None  # A class or a topic, whose id is its name too.
        is_own_id = name is not None or not decoded
        name = name or self._name_from_heading(bool(includes or folders))
        if not name or (self._heading == name and not self._is_listing):
            return None
        is_own_id = is_own_id or pagenames.stands_for(self._id, self._path(name, folders))
        return FileRecord(self._id if is_own_id else None, self._path(name, folders), includes)

    def _find(self, name: str | None) -> str | None:
        """`name` as the heading spells it, which may be in another case."""
        start = self._heading.lower().find(name.lower()) if name else -1
        return self._heading[start : start + len(name)] if name and start >= 0 else None

    def _name_from_heading(self, is_file: bool) -> str | None:
        if self._is_listing:
            return self._heading.rpartition("/")[2]
        if self._heading.endswith(_ENGLISH_HEADING):
            return self._heading.removesuffix(_ENGLISH_HEADING).rpartition("/")[2]
        dotted = [word for word in self._heading.split() if "." in word[1:-1]]
        return dotted[0].rpartition("/")[2] if is_file and len(dotted) == 1 else None

    def _folders(self) -> list[str]:
        """The breadcrumb's folders. Those without a page of their own are bold, not links."""
        folders = []
        for crumb in self._tree.iterfind(".//li[@class='navelem']"):
            link = crumb.find("a")
            if link is None or parse_link(link.get("href", "")).page.startswith("dir_"):
                folders.append(_squeeze(text_of(crumb)))
        return folders

    def _path(self, name: str, folders: list[str]) -> str:
        """The breadcrumb has folders where the title has none, and the title may have more of them."""
        if folders[-1:] == [name] and self._is_listing:  # A file without a page is bold too.
            folders = folders[:-1]
        path = "/".join([*folders, name])
        title = _squeeze(self._tree.findtext(".//title"))
        for text in (title, self._heading):
            start = text.rfind("/" + path)
            if start < 0:
                continue
            before = text[: start + 1].rpartition(": ")[2]  # Less the project's name.
            if absolute := _ABSOLUTE.search(before):
                return before[absolute.start(1) :] + path
            if text.endswith((_ENGLISH_HEADING, _ENGLISH_LISTING)):
                return before + path
            return before.rpartition(" ")[2] + path
        return path

    def _includes(self) -> Iterator[Mention]:
        for block in self._blocks():
            if any(child.tag not in ("code", "br") for child in block.iterchildren("*")):
                continue
            for line in block.iterchildren("code"):
                if directive := _DIRECTIVE.fullmatch(_squeeze(text_of(line))):
                    name = (directive[1] or directive[2]).strip()
                    yield Mention(name, _link(line.find("a")), quoted=bool(directive[1]))

    def figures(self) -> Iterator[Figure]:
        for block in self._blocks():
            frame = block.find("div[@class='dyncontent']")
            picture = None if frame is None else next(frame.iter("img", "iframe", "object", "embed"), None)
            if frame is None or picture is None:
                continue
            stem = parse_link(picture.get("src") or picture.get("data") or "").page
            usemap = picture.get("usemap")
            # The label is the file's escaped name, with `dep` added for an included-by graph.
            ambiguous = not usemap or ".dep" in self._heading
            yield Figure(stem, None if ambiguous else (usemap or "").endswith("dep"), frame.find(".//map"))

    def drawings(self) -> Iterator[tuple[Figure, Drawing]]:
        """The copies of maps that a page with raster images holds."""
        for figure in self.figures():
            if figure.map is not None:
                drawing = read_map(figure.map)
                drawing.name = ""
                yield figure, drawing

    def file_list(self) -> FileList | None:
        """The files that `files.html` names."""
        table = self._tree.find(".//table[@class='directory']")
        if table is None:
            return None
        files = {}
        for cell in table.iterfind(".//td[@class='entry']"):
            for anchor in cell.iterfind("a[@href]"):
                link = _link(anchor)
                if (
                    link
                    and link.own
                    and not (link.page.startswith("dir_") and pagenames.is_other_id(link.page))
                ):
                    name = cell.findtext("a[@class='el']") or cell.findtext("b")
                    files[link.page] = _squeeze(name).rpartition("/")[2]
        return FileList(files, any("all documented files" in text_of(block) for block in self._blocks()))


def _link(anchor: Element | None) -> Link | None:
    if anchor is None or not (href := anchor.get("href")):
        return None
    link = parse_link(href)
    if anchor.get("class") == "elRef":
        return link._replace(own=False, address=href)
    # A browser that saves a page makes the project's own links absolute.
    return link if link.own else link._replace(own=True, address=link.address.rpartition("/")[2])


def _squeeze(text: str | None) -> str:
    return " ".join((text or "").split())
