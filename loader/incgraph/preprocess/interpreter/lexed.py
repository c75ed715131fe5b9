"""A file as the interpreter needs it: its directives, and where each branch ends."""

import os
import re
import zlib
from functools import cached_property

from incgraph.errors import FileError
from incgraph.files.disk import Disk
from incgraph.preprocess.interpreter.pragma_calls import find_pragma_uses
from incgraph.preprocess.syntax import Scan, SourceText
from incgraph.preprocess.syntax.directives import scan_of
from incgraph.preprocess.syntax.lexer import directives, name_in, without_comments
from incgraph.preprocess.undecidable import UndecidableError

PRAGMA_CALL = b"_Pragma"  # The word of a line of code that stands among the directives.
NAMING = frozenset(
    {b"include", b"include_next", b"import", b"embed", b"cxx_import", b"cxx_module", b"cxx_export_module"}
)

# A segment is interpreted again for each new state of the macros that it reads, so a long one is broken up.
# libstdc++'s <bits/version.h> has no guard and over 700 conditions. A unit includes it dozens of times,
# and each time just a few of its macros differ.
_CONDITIONS_PER_SEGMENT = 24

_OPENINGS = frozenset({b"if", b"ifdef", b"ifndef"})
_FOLLOWERS = frozenset({b"elif", b"elifdef", b"elifndef", b"else", b"endif"})
_NOT_DEFINED = re.compile(rb"!\s*+defined(?:\s++([\w$]++)|\s*+\(\s*+([\w$]++)\s*+\))")
_PRAGMA_OPERATOR = re.compile(rb'_Pragma\s*+\(\s*+"once')


class Lexed:
    def __init__(self, path: str, disk: Disk, pragma_macros: frozenset[bytes]) -> None:
        """`pragma_macros` are those known so far, as `pragma_calls` describes them."""
        self.path = path
        self.pragma_macros: set[bytes] = set()  # Those that this file defines.
        self.directives: list[tuple[bytes, ...]] = []  # The word, the header name if any, and the rest.
        self.lines: dict[int, int] = {}  # By index, for those that name a file.
        self.follower: dict[
            int, int
        ] = {}  # By the index of an `#if`, `#elif` or `#else`: the next of its kin.
        self.breaks: set[int] = set()  # The index of each `#endif` after which a new segment begins.
        self.doubt: str | None = None  # Why no unit that enters it can be interpreted.
        self.has_pragma_once = False
        self.scan: Scan | None = None
        self.once = b"\0once " + os.fsencode(path)  # A name among the macros, set by `#pragma once`.
        self.stop = self.once  # While this macro is set, including the file does nothing.
        self._disk = disk
        try:
            source = SourceText(disk.read(path))
        except FileError as error:
            self.doubt = str(error)
            return
        found = [*directives(source.text, every=True)] if b"#" in source.text else []
        self.scan = scan_of(source, found, path)
        self.directives = [each.groups() for each in found]
        try:
            calls, self.pragma_macros = find_pragma_uses(source.text, found, pragma_macros)
        except UndecidableError as error:
            self.doubt = f"in {path}, {error}"
            return
        places: list[re.Match[bytes] | None] = [*found]
        for index in sorted(calls, reverse=True):
            self.directives[index:index] = [(PRAGMA_CALL, b"", line) for line in calls[index]]
            places[index:index] = [None] * len(calls[index])
        self._structure(source, places)

    def _structure(self, source: SourceText, found: list[re.Match[bytes] | None]) -> None:
        unclosed: list[int] = []
        conditions = 0  # Since the last break.
        for index, ((word, _, rest), place) in enumerate(zip(self.directives, found, strict=True)):
            if word == b"define" or not place:
                continue
            if word.endswith(b"if") and b"(" in rest:  # It may hold a `__has_include`.
                self.lines[index] = source.line_of(place)
            if word in _OPENINGS:
                unclosed.append(index)
                conditions += 1
            elif word in _FOLLOWERS:
                if not unclosed or (word != b"endif" and self.directives[unclosed[-1]][0] == b"else"):
                    self.doubt = f"{self.path} has a stray #{word.decode()}"
                    return
                self.follower[unclosed.pop()] = index
                if word != b"endif":
                    unclosed.append(index)
                elif not unclosed and conditions >= _CONDITIONS_PER_SEGMENT and index + 1 < len(found):
                    self.breaks.add(index)
                    conditions = 0
            elif word in NAMING:
                self.lines[index] = source.line_of(place)
            elif word == b"pragma":
                self.has_pragma_once |= rest.startswith(b"once")
        text = source.text
        if unclosed:
            self.doubt = f"{self.path} has an #if that never ends"
        elif source.has_trigraphs:
            self.doubt = f"{self.path} has trigraphs"
        elif b"_Pragma" in text and _PRAGMA_OPERATOR.search(text):
            self.doubt = f'{self.path} has _Pragma("once")'
        elif not self.has_pragma_once and self.follower.get(0) == len(self.directives) - 1:
            self.stop = self._guard() or self.stop

    def _guard(self) -> bytes | None:
        word, _, rest = self.directives[0]
        if word == b"ifndef":
            return name_in(rest)
        found = _NOT_DEFINED.fullmatch(without_comments(rest)) if word == b"if" else None
        return found and (found[1] or found[2])

    @cached_property
    def twins_once(self) -> bytes:
        """To GCC, files with the same content and time are one file, as far as `#pragma once` goes."""
        if self.path in self._disk.overlay:
            return self.once
        content = self._disk.read(self.path)
        when = int(os.stat(self.path).st_mtime)
        return b"\0twins %d %d %d %d" % (when, len(content), zlib.crc32(content), zlib.adler32(content))
