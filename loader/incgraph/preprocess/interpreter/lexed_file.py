"""A file as the interpreter needs it: a list of its directives, and where each branch of an `#if` ends."""

import os
import re
import zlib
from functools import cached_property

from incgraph.errors import FileError
from incgraph.files.disk import Disk
from incgraph.preprocess.interpreter.macro_table import ONCE, ONCE_BY_CONTENT
from incgraph.preprocess.interpreter.pragma_calls import find_pragma_uses
from incgraph.preprocess.syntax import Scan, SourceText
from incgraph.preprocess.syntax.conditions import ALTERNATIVES, OPENINGS, guard_macro
from incgraph.preprocess.syntax.directives import scan_of
from incgraph.preprocess.syntax.lexer import directives
from incgraph.preprocess.undecidable import UndecidableError

PRAGMA_CALL = b"_Pragma"
"""The word under which a line of code stands among the directives, if it may expand to a `_Pragma`."""

NAMING_WORDS = frozenset(
    {b"include", b"include_next", b"import", b"embed", b"cxx_import", b"cxx_module", b"cxx_export_module"}
)
"""The directives that name a file or a module."""

# A segment is interpreted again for each new state of the macros that it reads, so a long one is broken up.
# libstdc++'s <bits/version.h> has no guard and over 700 conditions. A unit includes it dozens of times,
# and each time just a few of its macros differ.
_CONDITIONS_PER_SEGMENT = 24

_PRAGMA_OPERATOR_ONCE = re.compile(rb'_Pragma\s*+\(\s*+"once')


class LexedFile:
    """Reads and lexes one file. Directives are referred to by their index in `directives`.

    If the file cannot be interpreted, that is no error until a unit enters it. `fallback_reason` says why.
    """

    def __init__(self, path: str, disk: Disk, pragma_macros: frozenset[bytes]) -> None:
        """`pragma_macros` are those known so far. `pragma_calls` says what they are."""
        self.path = path
        self.fallback_reason: str | None = None
        self.directives: list[tuple[bytes, ...]] = []  # Each is the word, the header name or b"", the rest.
        self.lines: dict[int, int] = {}  # The line number of each directive that may name a file.
        # For each `#if`, `#elif` or `#else`: the `#elif`, `#else` or `#endif` that ends its branch.
        self.branch_end: dict[int, int] = {}
        self.breaks: set[int] = set()  # Each `#endif` after which a new segment begins.
        self.pragma_macros: set[bytes] = set()  # Those that this file defines.
        self.has_pragma_once = False
        self.once = ONCE + os.fsencode(path)  # The name in the macro table that `#pragma once` sets.
        self.stop = self.once  # Or its include guard. While that is set, including the file does nothing.
        self.scan: Scan | None = None  # A by-product, which saves the load from reading the file again.
        self._disk = disk
        try:
            self._read(pragma_macros)
        except (FileError, UndecidableError) as error:
            self.fallback_reason = str(error)

    @cached_property
    def once_by_content(self) -> bytes:
        """`once` as GCC has it: to its `#pragma once`, files with the same content and time are one file."""
        if self.path in self._disk.overlay:
            return self.once
        content = self._disk.read(self.path)
        modified = int(os.stat(self.path).st_mtime)
        identity = (modified, len(content), zlib.crc32(content), zlib.adler32(content))
        return ONCE_BY_CONTENT + b"%d %d %d %d" % identity

    def outline(self) -> tuple[object, ...]:
        """All that decides which includes a unit takes in this file, and on which lines."""
        naming_lines = [line for at, line in self.lines.items() if self.directives[at][0] in NAMING_WORDS]
        return self.directives, naming_lines, self.fallback_reason

    def _read(self, pragma_macros: frozenset[bytes]) -> None:
        source = SourceText(self._disk.read(self.path))
        text = source.text
        found = [*directives(text, every=True)] if b"#" in text else []
        self.scan = scan_of(source, found, self.path)
        self.directives = [each.groups() for each in found]
        try:
            calls, self.pragma_macros = find_pragma_uses(text, found, pragma_macros)
        except UndecidableError as error:
            raise UndecidableError(f"in {self.path}, {error}") from error
        matches: list[re.Match[bytes] | None] = [*found]  # In step with `directives`. A pragma call has None.
        for index in sorted(calls, reverse=True):
            self.directives[index:index] = [(PRAGMA_CALL, b"", line) for line in calls[index]]
            matches[index:index] = [None] * len(calls[index])
        self._index_directives(source, matches)
        if source.has_trigraphs:
            raise UndecidableError(f"{self.path} has trigraphs")
        if b"_Pragma" in text and _PRAGMA_OPERATOR_ONCE.search(text):
            raise UndecidableError(f'{self.path} has _Pragma("once")')
        self.stop = self._include_guard() or self.once

    def _index_directives(self, source: SourceText, matches: list[re.Match[bytes] | None]) -> None:
        """Fills in `lines`, `branch_end`, `breaks` and `has_pragma_once`."""
        open_branches: list[int] = []
        conditions = 0  # Since the last break.
        for index, ((word, _, rest), match) in enumerate(zip(self.directives, matches, strict=True)):
            if word == b"define" or not match:
                continue
            may_have_has_include = word.endswith(b"if") and b"(" in rest
            if may_have_has_include or word in NAMING_WORDS:
                self.lines[index] = source.line_of(match)
            if word in OPENINGS:
                open_branches.append(index)
                conditions += 1
            elif word == b"endif" and open_branches:
                self.branch_end[open_branches.pop()] = index
                if not open_branches and conditions >= _CONDITIONS_PER_SEGMENT and index + 1 < len(matches):
                    self.breaks.add(index)
                    conditions = 0
            elif word == b"endif" or word in ALTERNATIVES:
                if not open_branches or self.directives[open_branches[-1]][0] == b"else":
                    raise UndecidableError(f"{self.path} has a stray #{word.decode()}")
                self.branch_end[open_branches.pop()] = index
                open_branches.append(index)
            elif word == b"pragma":
                self.has_pragma_once |= rest.startswith(b"once")
        if open_branches:
            raise UndecidableError(f"{self.path} has an #if that never ends")

    def _include_guard(self) -> bytes | None:
        """X, if all directives lie within one `#ifndef X`. Code outside it cannot change what is included."""
        if self.has_pragma_once or self.branch_end.get(0) != len(self.directives) - 1:
            return None
        word, _, rest = self.directives[0]
        # C and C++ units share this file, and `not` is an operator only to the latter.
        return guard_macro(word, rest, named_operators=False)
