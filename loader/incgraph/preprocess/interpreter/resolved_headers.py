"""Keeps the files that the interpreter has read, and the resolved headers that stand for them."""

from incgraph.files.disk import Disk, parent
from incgraph.preprocess.includes import FoundIn, Module
from incgraph.preprocess.interpreter.lexed_file import LexedFile
from incgraph.preprocess.interpreter.macro_table import NEVER
from incgraph.preprocess.interpreter.segments import PathEntry, ResolvedHeader, Segment
from incgraph.preprocess.search import Umbrellas, Unresolved, umbrellas_of


class ResolvedHeaders:
    """Lexes each file once, and makes each `ResolvedHeader` once, so that units share their effects."""

    def __init__(self, disk: Disk) -> None:
        self.disk = disk
        self.files: dict[str, LexedFile] = {}  # By real path.
        # For the input tracker: every include folder, and the names that `__has_include` and `#embed` tried.
        self.folders: set[str] = set()
        self.probed: set[str] = set()
        self.pragma_macros: frozenset[bytes] = frozenset()  # Those that the files were lexed with.
        self._found_pragma_macros: set[bytes] = set()
        self._all: dict[tuple[object, ...], ResolvedHeader] = {}

    def at(
        self,
        path: str,
        via: PathEntry | None = None,
        origin: FoundIn = FoundIn.BESIDE,
        is_source: bool = False,
        inherited: Umbrellas = (),
    ) -> ResolvedHeader:
        """The file at `path`, ready to be entered. `inherited` are its includer's umbrella frameworks."""
        umbrellas = umbrellas_of(self.disk, parent(path), inherited)
        key = (path, via, origin, is_source, umbrellas)
        if (header := self._all.get(key)) is None:
            real = self.disk.real(path)
            file = self.files.get(real) or self._lex(real)
            header = self._all[key] = ResolvedHeader(real, parent(path), via, origin, is_source, umbrellas)
            header.open(file)
        return header

    def not_entered(
        self, real: str | Unresolved | Module, origin: FoundIn = FoundIn.BESIDE
    ) -> ResolvedHeader:
        """A target that is named and never read: a missing, embedded or probed file, or a module."""
        key = (type(real), real, origin)
        return self._all.get(key) or self._all.setdefault(key, ResolvedHeader(real, origin=origin))

    def header_unit(self, header: ResolvedHeader) -> ResolvedHeader:
        """The target of `import "header";`. It has one segment, which exports the header's macros."""
        key = (header,)
        if (unit := self._all.get(key)) is None:
            unit = self._all[key] = ResolvedHeader(
                header.real, origin=header.origin, stop=NEVER, imported=header
            )
            unit.first = Segment(unit, 0)
        return unit

    def learn_pragma_macros(self) -> list[ResolvedHeader] | None:
        """Lexes again the files that mention a newly found pragma macro, and returns their headers.

        It returns None if no new one was found. `pragma_calls` says what a pragma macro is.
        """
        if not (new := self._found_pragma_macros - self.pragma_macros):
            return None
        self.pragma_macros |= new
        usable = (path for path, file in self.files.items() if not file.fallback_reason)
        texts = ((path, self.disk.read(path)) for path in usable)
        return self.lex_again({path for path, text in texts if any(name in text for name in new)})

    def lex_again(self, paths: set[str]) -> list[ResolvedHeader]:
        """Reads these files anew, and returns the headers that stand for them."""
        for path in paths & self.files.keys():
            self._lex(path)
        headers = [header for header in self._all.values() if header.file and header.real in paths]
        for header in headers:
            header.open(self.files[str(header.real)])
        return headers

    def _lex(self, path: str) -> LexedFile:
        file = self.files[path] = LexedFile(path, self.disk, self.pragma_macros)
        self._found_pragma_macros |= file.pragma_macros
        return file
