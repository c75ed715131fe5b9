"""What the XML or the page of one file states."""

from dataclasses import dataclass, field
from typing import NamedTuple

from incgraph.readers.doxygen.model.drawing import Drawing
from incgraph.readers.doxygen.model.pagenames import Link


class Mention(NamedTuple):
    """An `#include` line, or a file that has one."""

    name: str
    link: Link | None
    quoted: bool = True


@dataclass
class FileRecord:
    page: str | None
    path: str
    includes: list[Mention] = field(default_factory=list)
    included_by: list[Mention] = field(default_factory=list)
    drawings: list[Drawing] = field(default_factory=list)
