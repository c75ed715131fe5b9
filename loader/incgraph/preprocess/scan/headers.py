"""What resolving an include line gives.

The same line can lead to different files in different units. Rather than walk the headers once a unit, each
answer carries the set of units that it holds for, as the bits of an integer.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol

from incgraph.files.disk import parent
from incgraph.preprocess.search import Umbrellas, UnitBits, Unresolved

UNFOLLOWED = "\0"
"""The `via` of a place whose own lines do not count, such as an embedded file."""


@dataclass(slots=True, eq=False)
class ScannedHeader:
    """A file as a compiler found it. How it was found decides where its own includes are looked for."""

    real: str
    folder: str  # For a link, the link's.
    via: str | None  # The folder of the search path that gave it; `#include_next` goes on from there.
    name: str | None  # As first written.
    answers: "list[Answer]" = field(default_factory=list)  # One for each of its include lines.
    forced: "Answer" = ()
    units: UnitBits = 0  # Those that reach it.
    rank: int | None = None  # Its turn when units are passed on.
    inherited: Umbrellas = ()  # The umbrella frameworks of its includers.


Answer = tuple[tuple[ScannedHeader | Unresolved, UnitBits], ...]


class Resolver(Protocol):
    def resolve(self, includer: ScannedHeader, spelling: str, is_next: bool) -> Answer:
        """Where `"name"` or `<name>` leads."""

    def embed(self, includer: ScannedHeader, spelling: str) -> Answer:
        """Where it leads after `#embed`."""

    def is_projects(self, name: str) -> bool:
        """Whether an unresolved `<name>` has the look of one of the project's own headers."""


class ScannedHeaders:
    """Makes each place once, and remembers which have not been read."""

    def __init__(self, real: Callable[[str], str]) -> None:
        self.all: dict[tuple[str, str | None] | tuple[ScannedHeader, Umbrellas], ScannedHeader] = {}
        self.unread: list[ScannedHeader] = []
        self._real = real

    def at(self, path: str, via: str | None = None, name: str | None = None) -> ScannedHeader:
        if (place := self.all.get((path, via))) is None:
            place = self.all[path, via] = ScannedHeader(self._real(path), parent(path), via, name)
            self.unread.append(place)
        return place

    def under(self, umbrellas: Umbrellas, plain: ScannedHeader) -> ScannedHeader:
        """The same file as `plain`, when it is included from within these umbrella frameworks."""
        if (place := self.all.get((plain, umbrellas))) is None:
            place = ScannedHeader(plain.real, plain.folder, plain.via, plain.name, inherited=umbrellas)
            self.all[plain, umbrellas] = place
            self.unread.append(place)
        return place

    def unfollowed(self, path: str, name: str) -> ScannedHeader:
        place = ScannedHeader(self._real(path), parent(path), UNFOLLOWED, name)
        return self.all.setdefault((path, UNFOLLOWED), place)
