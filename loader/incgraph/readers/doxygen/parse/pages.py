"""Reads Doxygen's HTML: a file's page, its source listing, and the list of files.

Pages are read by their structure rather than their wording, so that the output language does not matter.
English phrases serve only as extra hints.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from incgraph.readers.doxygen.input.documents import (
    Document,
    Element,
    UnreadableDocumentError,
    parse_html,
    text_of,
)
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
    included_by: bool | None  # None if the page does not show the direction.
    map: Element | None  # The copy of its map, which a page with raster images holds.


class FileList(NamedTuple):
    """What `files.html` says."""

    files: dict[str, str]  # The name of each file by its page id.
    documented_only: bool  # It admits to listing only documented files, as with `EXTRACT_ALL = NO`.


class HtmlPage:
    """One parsed page, of any kind. `is_doxygen` tells whether it has the heading of Doxygen's pages."""

    def __init__(self, document: Document) -> None:
        text = document.text()
        self._tree = parse_html(text)
        self._id, self._is_listing = pagenames.split_listing(document.stem)
        heading = self._division("title")
        self.is_doxygen = heading is not None
        if self.is_doxygen and not _END.search(text[-8192:]) and not _END.search(text):
            raise UnreadableDocumentError("the page is cut short")
        self._heading = _squeeze(heading.text) if heading is not None else ""
        self._contents = self._division("contents")

    def _division(self, name: str) -> Element | None:
        return next((div for div in self._tree.iter("div") if div.get("class") == name), None)

    def _blocks(self) -> list[Element]:
        """The page's blocks of text. The include list and each graph have one to themselves."""
        return [] if self._contents is None else self._contents.findall("div[@class='textblock']")

    def record(self, listed_name: str | None) -> FileRecord | None:
        """The path and includes of the file that this page or listing is about, or None for any other page.

        `listed_name` is the name that the site's list of files gives for this page, if it has one.
        """
        includes = list(self._includes())
        folders = self._folders()
        name_in_id = (pagenames.decode(self._id) or "").rpartition("/")[2]
        name = self._as_in_heading(listed_name) or self._as_in_heading(name_in_id)
        if name:
            # The id of a class or a topic is its name too, so something else must show that this is a file.
            lies_in_folder = bool(folders) and self._heading != name
            if not (listed_name or "." in name or includes or self._is_listing or lies_in_folder):
                name = None
        id_matches_heading = name is not None

        name = name or self._name_from_heading(is_file=bool(includes or folders))
        if not name:
            return None
        if self._heading == name and not self._is_listing:  # A file's heading adds "File Reference".
            return None
        path = self._path(name, folders)
        # The user may have saved the page under another name, which is then no page id.
        id_is_genuine = id_matches_heading or not name_in_id or pagenames.stands_for(self._id, path)
        return FileRecord(self._id if id_is_genuine else None, path, includes)

    def _as_in_heading(self, name: str | None) -> str | None:
        """`name` as the heading spells it, which may be in another case. None if the heading lacks it."""
        if not name:
            return None
        start = self._heading.lower().find(name.lower())
        return self._heading[start : start + len(name)] if start >= 0 else None

    def _name_from_heading(self, is_file: bool) -> str | None:
        """The file's base name by the heading alone.

        In a language other than English, that is the heading's only word with a dot in it, provided that the
        page `is_file` by other signs.
        """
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
        """The longest path that the page gives for the file `name`, which the breadcrumb puts in `folders`.

        The breadcrumb has folders even where the title has none, but the title may have more of them. It
        reads like `Project: src/net/util.h File Reference`.
        """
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
            return before.rpartition(" ")[2] + path  # Other languages may put words before the path.
        return path

    def _includes(self) -> Iterator[Mention]:
        """The `#include` lines, from the block that holds nothing but lines of code."""
        for block in self._blocks():
            if any(child.tag not in ("code", "br") for child in block.iterchildren("*")):
                continue
            for line in block.iterchildren("code"):
                if directive := _DIRECTIVE.fullmatch(_squeeze(text_of(line))):
                    name = (directive[1] or directive[2]).strip()
                    yield Mention(name, _link(line.find("a")), quoted=bool(directive[1]))

    def figures(self) -> Iterator[Figure]:
        """The graphs that the page shows."""
        for block in self._blocks():
            frame = block.find("div[@class='dyncontent']")
            picture = None if frame is None else next(frame.iter("img", "iframe", "object", "embed"), None)
            if frame is None or picture is None:
                continue
            stem = parse_link(picture.get("src") or picture.get("data") or "").page
            # `usemap` is the file's escaped name, with `dep` added for an included-by graph.
            usemap = picture.get("usemap")
            included_by = None
            if usemap and ".dep" not in self._heading:
                included_by = usemap.endswith("dep")
            yield Figure(stem, included_by, frame.find(".//map"))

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
                if link is None or not link.own:
                    continue
                is_folder = link.page.startswith("dir_") and pagenames.is_other_id(link.page)
                if not is_folder:
                    name = cell.findtext("a[@class='el']") or cell.findtext("b")
                    files[link.page] = _squeeze(name).rpartition("/")[2]
        documented_only = any("all documented files" in text_of(block) for block in self._blocks())
        return FileList(files, documented_only)


def _link(anchor: Element | None) -> Link | None:
    """Where an `<a>` leads. Doxygen marks links to other projects with the class `elRef`."""
    if anchor is None or not (href := anchor.get("href")):
        return None
    link = parse_link(href)
    if anchor.get("class") == "elRef":
        return link._replace(own=False, address=href)
    # A browser that saves a page makes the project's own links absolute.
    return link if link.own else link._replace(own=True, address=link.address.rpartition("/")[2])


def _squeeze(text: str | None) -> str:
    """`text` with each run of white space as one space, and none at the ends."""
    return " ".join((text or "").split())
