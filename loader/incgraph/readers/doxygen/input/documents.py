"""One input file, and the ways to parse it that never expand an entity or reach the network."""

import re
from pathlib import Path
from typing import NamedTuple

from lxml import etree

from incgraph import limits
from incgraph.facts import Skipped, storable
from incgraph.readers.doxygen.input.formats import DoxygenFormat, to_text

Element = etree._Element

_BARE_AMPERSAND = re.compile(r"&(?!(?:amp|lt|gt|quot|apos|#\d{1,8}|#x[0-9a-fA-F]{1,6});)")
_HTML = etree.HTMLParser(encoding="utf-8", no_network=True, huge_tree=True)
# No `collect_ids=False` for speed: with it, libxml2 tries to load the DTD that a document names.
_XML = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True)
_MENDED_XML = etree.XMLParser(encoding="utf-8", resolve_entities=False, no_network=True, remove_comments=True)


class UnreadableDocumentError(Exception):
    """One document cannot be used. The message is the cause, without the file's name."""


class IrrelevantDocumentError(UnreadableDocumentError):
    """The document is sound, but about something other than includes."""


class Document(NamedTuple):
    """A file that may be part of Doxygen's output."""

    name: str  # As the user knows it: `docs.zip/html/a_8h.html` for a member of an archive.
    location: str  # On disk.
    format: DoxygenFormat
    given: bool = False  # Named by the user, not found in a folder.

    @property
    def file_name(self) -> str:
        return storable(self.name.rpartition("/")[2])

    @property
    def stem(self) -> str:
        return self.file_name.partition(".")[0]

    def skipped_for(self, error: Exception) -> Skipped:
        """The fact that says that this document was not used, because of `error`."""
        if isinstance(error, OSError) and error.strerror:
            return Skipped(self.name, error.strerror)
        return Skipped(self.name, str(error))

    def check_size(self, limit: int) -> None:
        """Refuse a file that is empty, or larger than `limit` bytes."""
        size = Path(self.location).stat().st_size
        if size > limit:
            raise UnreadableDocumentError(
                f"{size // limits.MIB:,} MiB is over the limit of {limit // limits.MIB:,} MiB"
            )
        if size == 0:
            raise UnreadableDocumentError("the file is empty")

    def read(self) -> bytes:
        self.check_size(limits.MAX_DOCUMENT_BYTES)
        return Path(self.location).read_bytes()

    def text(self) -> str:
        return to_text(self.read())


def parse_html(text: str) -> Element:
    try:
        root: Element | None = etree.fromstring(text.encode(errors="replace"), _HTML)
    except etree.XMLSyntaxError as error:
        raise UnreadableDocumentError(f"not HTML: {error.msg}") from error
    if root is None:
        raise UnreadableDocumentError("the file holds no markup")
    return root


def mend(text: str) -> bytes:
    """Well-formed UTF-8 for XML in which Doxygen left a file name's `&` unescaped."""
    return _BARE_AMPERSAND.sub("&amp;", text).encode(errors="replace")


def parse_xml(data: bytes) -> Element:
    """The root element of `data`. Doxygen can write ill-formed XML, so a failure is retried after `mend`."""
    try:
        root = etree.fromstring(data, _XML)
    except etree.XMLSyntaxError:
        try:
            root = etree.fromstring(mend(to_text(data).lstrip()), _MENDED_XML)
        except etree.XMLSyntaxError as error:
            raise UnreadableDocumentError(f"ill-formed XML: {error.msg}") from error
    refuse_entities(root)
    return root


def refuse_entities(element: Element) -> None:
    """Refuse a document that declares entities. They are never expanded, so a name that used one would be
    misread.
    """
    dtd = element.getroottree().docinfo.internalDTD
    if dtd is not None and dtd.entities():  # type: ignore[attr-defined]
        raise UnreadableDocumentError("it declares XML entities, which Doxygen never does")


def text_of(element: Element) -> str:
    return "".join(element.itertext())  # type: ignore[arg-type]
