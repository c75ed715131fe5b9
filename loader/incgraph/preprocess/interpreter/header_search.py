"""Resolves the interpreter's include lines on one include path, with the quirks of GCC or of Clang."""

import os

from incgraph.build.include_paths import IncludePath
from incgraph.preprocess.includes import FoundIn, Module
from incgraph.preprocess.interpreter.resolved_headers import ResolvedHeaders
from incgraph.preprocess.interpreter.segments import IncludeLine, PathEntry, ResolvedHeader
from incgraph.preprocess.search import Umbrellas, Unresolved, find_in_subframeworks, look_up

_BEFORE_FIRST_FOLDER = -1


class HeaderSearch:
    """One include path, with what each name has given on it. Units with the same path share one."""

    def __init__(
        self, headers: ResolvedHeaders, path: IncludePath, named: frozenset[str], clang: bool
    ) -> None:
        """`named` are the folders of `path` that the command names. The rest are the compiler's own."""
        self._headers = headers
        headers.folders.update(path.folders, path.embed)
        self._path = path
        self._folders_only = path._replace(own_folder=False)
        self._embed_path = IncludePath(path.embed, 0)
        self._clang = clang
        self._entries = [PathEntry(folder, at < path.angled_from) for at, folder in enumerate(path.folders)]
        self._origins = [FoundIn.NAMED if folder in named else FoundIn.OWN for folder in path.folders]
        self._found: dict[tuple[str, int | None, Umbrellas], ResolvedHeader] = {}

    def target(self, includer: ResolvedHeader, line: IncludeLine) -> ResolvedHeader:
        """What a line of `includer` leads to."""
        headers = self._headers
        _, spelling, word, probes = line
        if word == b"embed":
            if path := self.resource(includer, spelling):
                return headers.not_entered(headers.disk.real(path))
            return headers.not_entered(_missing(spelling)._replace(embedded=True))
        if spelling[0] not in '"<':
            return headers.not_entered(Module(spelling, word.decode().removeprefix("cxx_")))
        header = self._resolve(includer, spelling, self._after(includer, word))
        if probes:
            return headers.not_entered(header.real, header.origin)
        if word == b"cxx_import" and header.file:
            return headers.header_unit(header)
        return header

    def has(self, includer: ResolvedHeader, spelling: str, word: bytes) -> bool:
        """The value of `__has_include`, or of `__has_include_next` if `word` is b"include_next"."""
        self._headers.probed.add(spelling[1:-1])
        disk = self._headers.disk
        found = look_up(disk, self._path, spelling, [includer.folder], self._after(includer, word))
        return bool(found or find_in_subframeworks(disk, includer.umbrellas, spelling[1:-1]))

    def resource(self, includer: ResolvedHeader, spelling: str) -> str | None:
        """The path of the file that `#embed` reads, if there is one."""
        self._headers.probed.add(spelling[1:-1])
        found = look_up(self._headers.disk, self._embed_path, spelling, [includer.folder])
        return found.path if found else None

    def is_empty(self, path: str) -> bool:
        disk = self._headers.disk
        real = disk.real(path)
        if real in disk.overlay:
            return not disk.overlay[real]
        return os.path.getsize(real) == 0

    def _after(self, includer: ResolvedHeader, word: bytes) -> int | None:
        """The position after which an `#include_next` searches. None for a search like that of `#include`."""
        if word != b"include_next" or includer.is_source:
            return None
        if includer.via:
            return self._entries.index(includer.via)
        # The includer was not found on the include path. GCC then begins at the path's first folder.
        return None if self._clang else _BEFORE_FIRST_FOLDER

    def _resolve(self, includer: ResolvedHeader, spelling: str, after: int | None) -> ResolvedHeader:
        umbrellas = includer.umbrellas
        looks_beside = spelling[0] == '"' and spelling[1] != "/" and after is None and self._path.own_folder
        if looks_beside and (path := self._headers.disk.file(includer.folder, spelling[1:-1])):
            # To Clang, such a file stands where its includer does, as far as `#include_next` goes.
            return self._headers.at(path, includer.via if self._clang else None, inherited=umbrellas)
        key = (spelling, after, umbrellas)
        if (header := self._found.get(key)) is None:
            header = self._found[key] = self._on_include_path(spelling, after, umbrellas)
        return header

    def _on_include_path(self, spelling: str, after: int | None, umbrellas: Umbrellas) -> ResolvedHeader:
        headers = self._headers
        found = look_up(headers.disk, self._folders_only, spelling, ["/"], after)
        if not found:
            path = find_in_subframeworks(headers.disk, umbrellas, spelling[1:-1])
            return headers.at(path, inherited=umbrellas) if path else headers.not_entered(_missing(spelling))
        if found.position is None:  # The name is absolute.
            return headers.at(found.path, inherited=umbrellas)
        via, origin = self._entries[found.position], self._origins[found.position]
        return headers.at(found.path, via, origin, inherited=umbrellas)


def _missing(spelling: str) -> Unresolved:
    return Unresolved(spelling[1:-1], spelling[0] == '"', exists=False)
