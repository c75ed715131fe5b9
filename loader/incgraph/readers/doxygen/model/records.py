"""What the XML or the page of one file states."""

from dataclasses import dataclass, field
from typing import NamedTuple

from incgraph.readers.doxygen.model.drawing import Drawing
from incgraph.readers.doxygen.model.pagenames import Link


class Mention(NamedTuple):
    """A neighbour that a file's record names: a file that it includes, or one that includes it."""

    name: str  # For an included file, as written in the `#include`.
    link: Link | None  # None if Doxygen did not find the file, or gave it no page.
    quoted: bool = True  # False for angle brackets.


@dataclass
class FileRecord:
    """One file's path and direct neighbours. Only the XML gives `included_by` and `drawings`."""

    page: str | None  # Its page id, or None if the document was renamed.
    path: str
    includes: list[Mention] = field(default_factory=list)
    included_by: list[Mention] = field(default_factory=list)
    drawings: list[Drawing] = field(default_factory=list)
