"""Files as a unit finds them, and what is remembered of each."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from incgraph.build.include_paths import IncludePath
from incgraph.files.disk import Disk, parent
from incgraph.preprocess.includes import FoundIn, Module, TakenInclude
from incgraph.preprocess.interpreter.lexed import Lexed
from incgraph.preprocess.search import Umbrellas, Unresolved, find_in_subframeworks, look_up, umbrellas_of

ALWAYS = b"\0always"  # Among the macros, always set: the `stop` of what is never entered.
SEARCH = b"\0search"  # Among the macros, the unit's `HeaderSearch`.
PROBE = b"has_"  # Before the word of a `IncludeLine` that only asks whether the file is there.


class IncludeLine(NamedTuple):
    """A directive that names a file, with its macros expanded."""

    number: int | None  # None if forced.
    spelling: str
    word: bytes


@dataclass(slots=True, eq=False)
class ResolvedHeader:
    """How a file was found decides where its own includes are looked for."""

    real: str | Unresolved | Module
    folder: str = ""  # For a link, the link's.
    via: tuple[str, bool] | None = None  # The search folder that gave it, and whether it serves only quotes.
    origin: FoundIn = FoundIn.BESIDE
    is_source: bool = False
    file: Lexed | None = None
    stop: bytes = ALWAYS  # As in `Lexed`.
    first: "Segment | None" = None
    segments: "dict[int, Segment]" = field(default_factory=dict)
    isolated: "ResolvedHeader | None" = (
        None  # For a header unit: its file, which sees none of the importer's macros.
    )
    umbrellas: Umbrellas = ()  # Those in which its own includes may be found.

    def open(self, file: Lexed) -> None:
        self.file, self.stop, self.first, self.segments = file, file.stop, Segment(self, 0), {}


@dataclass(slots=True, eq=False)
class Segment:
    """A file's directives from its start, or from after an include, up to the next includes taken."""

    place: ResolvedHeader
    start: int


@dataclass(slots=True, eq=False)
class SegmentEffect:
    place: ResolvedHeader
    writes: dict[bytes, object]
    lines: tuple[IncludeLine, ...]  # Includes with nothing between them that reads or writes a macro.
    next: Segment | None


@dataclass(eq=False)
class ResolvedIncludes:
    """An effect's lines as one search path resolves them. Units are noted here, not on each line."""

    includer: ResolvedHeader
    lines: tuple[IncludeLine, ...]
    targets: tuple[ResolvedHeader, ...]

    @cached_property
    def steps(self) -> tuple[TakenInclude, ...]:
        includer = str(self.includer.real)
        return tuple(
            TakenInclude(
                includer, line.number, line.spelling, target.real, target.origin, line.word.startswith(PROBE)
            )
            for line, target in zip(self.lines, self.targets, strict=True)
        )


class ResolvedHeaders:
    """Reads each file once, and makes each place once."""

    def __init__(self, disk: Disk) -> None:
        self.disk = disk
        self.files: dict[str, Lexed] = {}
        self.folders: set[str] = set()  # Those of every search path.
        self.probed: set[str] = set()
        self._pragma_macros: frozenset[bytes] = frozenset()  # Those that files are lexed with.
        self._found_pragma_macros: set[bytes] = set()
        self._all: dict[tuple[object, ...], ResolvedHeader] = {}

    def lay_over(self, overlay: Mapping[str, bytes | None]) -> list[ResolvedHeader] | None:
        """The places that it changes. None if a file appears or vanishes, which may change any search."""
        disk = self.disk
        if overlay == disk.overlay:
            return []
        after = Disk({**overlay})
        changed = {
            path for path in {*overlay, *disk.overlay} if overlay.get(path, 0) != disk.overlay.get(path, 0)
        }
        if any(disk.is_file(path) != after.is_file(path) for path in changed):
            return None
        disk.overlay = after.overlay
        return self._lex_again(changed)

    def learn_pragma_macros(self) -> list[ResolvedHeader] | None:
        """Lexes again the files that mention a newly found pragma macro, and returns their places.

        It returns None if there is no new one.
        """
        if not (new := self._found_pragma_macros - self._pragma_macros):
            return None
        self._pragma_macros |= new
        texts = ((path, self.disk.read(path)) for path, file in self.files.items() if not file.doubt)
        return self._lex_again({path for path, text in texts if any(name in text for name in new)})

    def _lex(self, path: str) -> Lexed:
        file = self.files[path] = Lexed(path, self.disk, self._pragma_macros)
        self._found_pragma_macros |= file.pragma_macros
        return file

    def _lex_again(self, paths: set[str]) -> list[ResolvedHeader]:
        for path in paths & self.files.keys():
            self._lex(path)
        places = [place for place in self._all.values() if place.file and place.real in paths]
        for place in places:
            place.open(self.files[str(place.real)])
        return places

    def at(
        self,
        path: str,
        via: tuple[str, bool] | None = None,
        origin: FoundIn = FoundIn.BESIDE,
        is_source: bool = False,
        inherited: Umbrellas = (),
    ) -> ResolvedHeader:
        umbrellas = umbrellas_of(self.disk, parent(path), inherited)
        if (place := self._all.get(key := (path, via, origin, is_source, umbrellas))) is None:
            real = self.disk.real(path)
            file = self.files.get(real) or self._lex(real)
            place = self._all[key] = ResolvedHeader(
                real, parent(path), via, origin, is_source, umbrellas=umbrellas
            )
            place.open(file)
        return place

    def closed(self, real: str | Unresolved | Module, origin: FoundIn = FoundIn.BESIDE) -> ResolvedHeader:
        """What is named and never entered."""
        key = (type(real), real, origin)
        return self._all.get(key) or self._all.setdefault(key, ResolvedHeader(real, origin=origin))

    def header_unit(self, header: ResolvedHeader) -> ResolvedHeader:
        if (place := self._all.get((header,))) is None:
            place = self._all[header,] = ResolvedHeader(
                header.real, origin=header.origin, stop=b"", isolated=header
            )
            place.first = Segment(place, 0)
        return place


class HeaderSearch:
    """One search path, with what each name gave on it."""

    def __init__(
        self,
        places: ResolvedHeaders,
        path: IncludePath,
        named: frozenset[str],
        clang: bool,
    ) -> None:
        """`named` are the folders that the command names. The rest are the compiler's own."""
        self._places = places
        places.folders.update(path.folders, path.embed)
        self._path = path
        self._beyond = path._replace(own_folder=False)
        self._clang = clang
        self._embed_path = IncludePath(path.embed, 0)
        self._vias = [(folder, position < path.angled_from) for position, folder in enumerate(path.folders)]
        self._origins = [FoundIn.NAMED if folder in named else FoundIn.OWN for folder in path.folders]
        self._found: dict[tuple[str, int | None, Umbrellas], ResolvedHeader] = {}

    def target(self, includer: ResolvedHeader, line: IncludeLine) -> ResolvedHeader:
        spelling, word = line.spelling, line.word
        if word.endswith(b"embed"):
            path = self.resource(includer, spelling)
            return self._places.closed(
                self._places.disk.real(path) if path else _missing(spelling)._replace(embedded=True)
            )
        if spelling[0] not in '"<':
            return self._places.closed(Module(spelling, word.decode().removeprefix("cxx_")))
        place = self._place(includer, spelling, self._after(includer, word.removeprefix(PROBE)))
        if word.startswith(PROBE):
            return self._places.closed(place.real, place.origin)
        return self._places.header_unit(place) if word == b"cxx_import" and place.file else place

    def has(self, includer: ResolvedHeader, spelling: str, word: bytes) -> bool:
        self._places.probed.add(spelling[1:-1])
        after = self._after(includer, word)
        disk = self._places.disk
        found = look_up(disk, self._path, spelling, [includer.folder], after)
        return bool(found or find_in_subframeworks(disk, includer.umbrellas, spelling[1:-1]))

    def resource(self, includer: ResolvedHeader, spelling: str) -> str | None:
        """The file that `#embed` reads."""
        self._places.probed.add(spelling[1:-1])
        found = look_up(self._places.disk, self._embed_path, spelling, [includer.folder])
        return found and found.path

    def is_empty(self, path: str) -> bool:
        disk = self._places.disk
        real = disk.real(path)
        return not (disk.overlay[real] if real in disk.overlay else os.path.getsize(real))

    def _after(self, includer: ResolvedHeader, word: bytes) -> int | None:
        """In a file that lay beside its includer, GCC's `#include_next` begins at the first folder."""
        if word != b"include_next" or includer.is_source:
            return None
        return self._vias.index(includer.via) if includer.via else None if self._clang else -1

    def _place(self, includer: ResolvedHeader, spelling: str, after: int | None) -> ResolvedHeader:
        places, umbrellas = self._places, includer.umbrellas
        if (
            spelling[0] == '"'
            and spelling[1] != "/"
            and after is None
            and self._path.own_folder
            and (path := places.disk.file(includer.folder, spelling[1:-1]))
        ):
            # To Clang, a file stands where its includer does, as far as `#include_next` goes.
            return places.at(path, includer.via if self._clang else None, inherited=umbrellas)
        if (place := self._found.get(key := (spelling, after, umbrellas))) is None:
            if not (found := look_up(places.disk, self._beyond, spelling, ["/"], after)):
                path = find_in_subframeworks(places.disk, umbrellas, spelling[1:-1])
                place = places.at(path, inherited=umbrellas) if path else places.closed(_missing(spelling))
            elif found.position is None:
                place = places.at(found.path, inherited=umbrellas)
            else:
                via, origin = self._vias[found.position], self._origins[found.position]
                place = places.at(found.path, via, origin, inherited=umbrellas)
            self._found[key] = place
        return place


def _missing(spelling: str) -> Unresolved:
    return Unresolved(spelling[1:-1], spelling[0] == '"', exists=False)
