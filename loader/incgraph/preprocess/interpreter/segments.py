"""The objects that the replay machine works on: resolved headers, their segments, and segments' effects.

They compare by identity, and each is made once. `native_machine.cpp` reads the attributes `stop`, `first`,
`writes`, `lines`, `next` and `targets` by name.
"""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from incgraph.preprocess.includes import FoundIn, Module, TakenInclude
from incgraph.preprocess.interpreter.lexed_file import LexedFile
from incgraph.preprocess.interpreter.macro_table import ALWAYS, MacroTable
from incgraph.preprocess.search import Umbrellas, Unresolved


class IncludeLine(NamedTuple):
    """A directive that names a file or a module, with its macros expanded."""

    number: int | None  # None for a forced include.
    spelling: str  # `"name"`, `<name>`, or a module's bare name.
    word: bytes  # Such as b"include_next", b"embed" or b"cxx_import".
    probes: bool = False  # It only asks whether the file is there, as `__has_include` does.


class PathEntry(NamedTuple):
    """A folder of an include path. One folder may be on it twice, once through `-iquote`."""

    folder: str
    quotes_only: bool


@dataclass(slots=True, eq=False)
class ResolvedHeader:
    """A file together with how it was found, which decides where its own includes are looked for.

    It may also be a unit's source, or something that is named and never entered, such as a missing header.
    """

    real: str | Unresolved | Module  # For a file, its path with links resolved.
    folder: str = ""  # Where its quoted includes are looked for first. For a link, that is the link's folder.
    via: PathEntry | None = None  # Where `#include_next` goes on from.
    origin: FoundIn = FoundIn.BESIDE
    is_source: bool = False
    umbrellas: Umbrellas = ()  # The umbrella frameworks in which its own includes may be found.
    file: LexedFile | None = None
    stop: bytes = ALWAYS  # While this name is set in the macro table, including the file does nothing.
    first: "Segment | None" = None
    segments: "dict[int, Segment]" = field(default_factory=dict)  # The later ones, by their start.
    # If this is an imported header unit: the header itself, which sees none of the importer's macros.
    imported: "ResolvedHeader | None" = None

    def open(self, file: LexedFile) -> None:
        """Gives it this content. Its segments are new, so no effect of an earlier content is replayed."""
        self.file = file
        self.stop = file.stop
        self.first = Segment(self, 0)
        self.segments = {}

    def segment_at(self, start: int) -> "Segment":
        return self.segments.get(start) or self.segments.setdefault(start, Segment(self, start))


@dataclass(slots=True, eq=False)
class Segment:
    """A file's directives from the one with the index `start`, up to the next includes that are taken."""

    header: ResolvedHeader
    start: int


@dataclass(slots=True, eq=False)
class SegmentEffect:
    """What a segment does in one state of the macros: it writes, then includes, and then goes on."""

    header: ResolvedHeader
    writes: MacroTable
    lines: tuple[IncludeLine, ...]  # No directive between these reads or writes a macro.
    next: Segment | None  # None at the end of the file.


@dataclass(eq=False)
class ResolvedIncludes:
    """An effect's lines, with the file that each leads to on some include path.

    The machine records which units take such a group, which is cheaper than doing so for each line.
    """

    includer: ResolvedHeader
    lines: tuple[IncludeLine, ...]
    targets: tuple[ResolvedHeader, ...]

    @cached_property
    def taken(self) -> tuple[TakenInclude, ...]:
        includer = str(self.includer.real)
        return tuple(
            TakenInclude(includer, line.number, line.spelling, target.real, target.origin, line.probes)
            for line, target in zip(self.lines, self.targets, strict=True)
        )
