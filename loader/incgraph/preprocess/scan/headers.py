"""The nodes of a scan: files as a compiler would find them, and where their include lines lead.

One line can lead to different files in different translation units. Rather than go through the headers once
for each unit, the scan goes through them once, and each answer carries the set of units that it holds for.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol

from incgraph.files.disk import parent
from incgraph.preprocess.search import Umbrellas, UnitBits, Unresolved

UNFOLLOWED = "\0"
"""The `via` of a file whose own include lines do not count, such as one that `#embed` reads."""


@dataclass(slots=True, eq=False)
class ScannedHeader:
    """A source or header, together with how it was found, which decides where its includes are looked for.

    One file may so have several of these, for example if it is reached through two folders or a link.
    """

    real: str  # Its path, with links resolved.
    folder: str  # Where its quoted includes are looked for first. For a link, that is the link's folder.
    via: str | None  # The folder of the include path that gave it. `#include_next` goes on from there.
    name: str | None  # As the first include that led to it wrote it.
    answers: "list[Answer]" = field(default_factory=list)  # One for each entry of its `Scan.includes`.
    forced: "Answer" = ()  # For a source, the headers of `-include`.
    units: UnitBits = 0  # The units that reach it.
    rank: int | None = None  # Its position in the order in which `Walk.spread` passes units on.
    inherited: Umbrellas = ()  # The umbrella frameworks of its includers.


Answer = tuple[tuple[ScannedHeader | Unresolved, UnitBits], ...]
"""Where one include line leads: each target, with the units for which it does."""


def only(answer: Answer, units: UnitBits) -> Answer:
    """The part of an answer that holds for these units."""
    return tuple((target, holds_for & units) for target, holds_for in answer if holds_for & units)


class Resolver(Protocol):
    """Header search, as a walk needs it. There is one for a build and one for a bare tree."""

    def resolve(self, includer: ScannedHeader, spelling: str, is_next: bool) -> Answer:
        """Where `"name"` or `<name>` leads after `#include`, or if `is_next` after `#include_next`."""

    def embed(self, includer: ScannedHeader, spelling: str) -> Answer:
        """Where it leads after `#embed`."""

    def is_projects(self, name: str) -> bool:
        """Whether an unresolved `<name>` looks like a header of the project, such as a generated one."""


class ScannedHeaders:
    """Makes each `ScannedHeader` once, and lists as `unread` those whose lines are still to be resolved."""

    def __init__(self, real: Callable[[str], str]) -> None:
        """`real` resolves the links in a path."""
        self.all: dict[tuple[str, str | None] | tuple[ScannedHeader, Umbrellas], ScannedHeader] = {}
        self.unread: list[ScannedHeader] = []
        self._real = real

    def at(self, path: str, via: str | None = None, name: str | None = None) -> ScannedHeader:
        """The file at `path`, as found through the folder `via` of an include path."""
        if (header := self.all.get((path, via))) is None:
            header = self.all[path, via] = ScannedHeader(self._real(path), parent(path), via, name)
            self.unread.append(header)
        return header

    def under(self, umbrellas: Umbrellas, plain: ScannedHeader) -> ScannedHeader:
        """The same file as `plain`, when it is included from within these umbrella frameworks."""
        if (header := self.all.get((plain, umbrellas))) is None:
            header = ScannedHeader(plain.real, plain.folder, plain.via, plain.name, inherited=umbrellas)
            self.all[plain, umbrellas] = header
            self.unread.append(header)
        return header

    def unfollowed(self, path: str, name: str) -> ScannedHeader:
        """The file at `path`, as the end of an edge only. It is never read for includes."""
        header = ScannedHeader(self._real(path), parent(path), UNFOLLOWED, name)
        return self.all.setdefault((path, UNFOLLOWED), header)
