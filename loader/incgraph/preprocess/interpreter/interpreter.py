"""Carries out one segment of a file, and notes which macros decided what it did."""

import os
import re
from collections.abc import Callable
from typing import Any

from incgraph.preprocess.interpreter import pragmas
from incgraph.preprocess.interpreter.headers import IncludeLine, Segment, SegmentEffect
from incgraph.preprocess.interpreter.lexed import NAMING, PRAGMA_CALL, Lexed
from incgraph.preprocess.interpreter.operators import UNDEFINED, Operators, header_name
from incgraph.preprocess.macros import Expander, lex
from incgraph.preprocess.syntax.arithmetic import holds
from incgraph.preprocess.syntax.lexer import NAME, name_in, without_comments
from incgraph.preprocess.undecidable import UndecidableError

_MODULE = b"\0module"  # Among the macros: the name of the module that the unit belongs to.
_BRANCHES = frozenset({b"elif", b"elifdef", b"elifndef", b"else"})
_OPENINGS = frozenset({b"if", b"ifdef", b"ifndef"})
_PLAIN_INCLUDES = (b"include", b"include_next")


class Interpreter(Operators):
    def __init__(
        self, segment: Segment, get: Callable[[bytes], Any], depth: int, questions: set[bytes]
    ) -> None:
        super().__init__(segment.place, get, depth, questions)
        assert segment.place.file
        self._file: Lexed = segment.place.file
        self._start = segment.start

    def effect(self) -> SegmentEffect:
        effect = self._carried_out()
        if self.counted:
            raise UndecidableError(f"a directive of {self._file.path} depends on __COUNTER__")
        effect.lines = (*self.probes, *effect.lines)
        return effect

    def _carried_out(self) -> SegmentEffect:
        file, writes, index = self._file, self.writes, self._start
        if file.doubt:
            raise UndecidableError(file.doubt)
        directives, match = file.directives, NAME.match
        end = 0 if not index and self._is_done_once() else len(directives)
        while index < end:
            word, name, rest = directives[index]
            if word == b"define":
                writes[match(rest)[0]] = rest  # type: ignore[index]
            elif word in _OPENINGS:
                while not self._is_taken(index):
                    index = file.follower[index]
                if directives[index][0] == b"endif":
                    continue
            elif word == b"endif":
                if index in file.breaks:
                    return SegmentEffect(self.place, writes, (), self._segment_at(index + 1))
            elif word in _BRANCHES:
                index = self._closing(index)
                continue
            elif word == b"undef":
                writes[name_in(rest)] = UNDEFINED if rest.startswith(b"__has_") else None
            elif word in NAMING:
                if line := self._line(index, word, name, rest):
                    return self._ending_with(line, index + 1)
            elif word == b"pragma":
                self._pragma(rest)
            elif word == PRAGMA_CALL:
                for pragma in pragmas.pragmas_in(rest, self):
                    pragmas.carry_out(pragma, self, file.path)
            elif word == b"error":
                raise UndecidableError(f"{file.path} has #error {os.fsdecode(name + rest)[:200]}")
            index += 1
        return SegmentEffect(self.place, writes, (), None)

    def _ending_with(self, line: IncludeLine, index: int) -> SegmentEffect:
        """Takes along the includes that follow, as long as no macro can decide them."""
        file, lines = self._file, [line]
        while index < len(file.directives):
            word, name, _ = file.directives[index]
            if len(name) > 2 and word in _PLAIN_INCLUDES:
                lines.append(IncludeLine(file.lines[index], os.fsdecode(name), word))
            elif word in _BRANCHES:
                index = self._closing(index)
            elif word != b"endif":
                return SegmentEffect(self.place, self.writes, tuple(lines), self._segment_at(index))
            index += 1
        return SegmentEffect(self.place, self.writes, tuple(lines), None)

    def _segment_at(self, index: int) -> Segment:
        segments = self.place.segments
        return segments.get(index) or segments.setdefault(index, Segment(self.place, index))

    def _closing(self, index: int) -> int:
        """The `#endif` of the branch that begins here."""
        while (word := self._file.directives[index][0]) != b"endif":
            self._check_known(word)
            index = self._file.follower[index]
        return index

    def _check_known(self, word: bytes) -> None:
        if word in (b"elifdef", b"elifndef") and not self.traits.has_elifdef:
            raise UndecidableError(f"{self._file.path} has #{word.decode()}, which its language does not")

    def _is_done_once(self) -> bool:
        file = self._file
        if file.stop is not file.once:
            return False
        return file.has_pragma_once and bool(self.value(self._once()))

    def _once(self) -> bytes:
        return self._file.once if self.traits.clang else self._file.twins_once

    def _is_taken(self, index: int) -> bool:
        word, name, rest = self._file.directives[index]
        if word in (b"else", b"endif"):
            return True
        if word.endswith(b"def"):
            self._check_known(word)
            if not (macro := name_in(rest)):
                raise UndecidableError(f"{self._file.path} has an #{word.decode()} with no name")
            return self.is_defined(macro) != word.endswith(b"ndef")
        self.line = self._file.lines.get(index)
        expander, tokens = Expander(lex(name + rest), self), []
        for token, _ in expander:
            tokens.append(self.defined(expander) if token == "defined" else token)
        return bool(holds(tuple(self.without_counter(tokens)), self.traits.language))

    def _line(self, index: int, word: bytes, name: bytes, rest: bytes) -> IncludeLine | None:
        if word == b"import":
            raise UndecidableError(f"{self._file.path} has #import")
        if word.startswith(b"cxx_") and not self.traits.has_modules:
            return None
        if name:
            spelling = os.fsdecode(name)
        elif word.startswith(b"cxx_"):
            spelling = self._module_name(word, rest)
            if not spelling:
                return None
        else:
            spelling = header_name(Expander(lex(rest), self))
        if spelling in ('""', "<>"):
            raise UndecidableError(f"{self._file.path} includes an empty name")
        return IncludeLine(self._file.lines[index], spelling, word)

    def _module_name(self, word: bytes, rest: bytes) -> str:
        tokens = [token for token, _ in Expander(lex(rest), self)]
        name = re.split(r"[;\[]", "".join(tokens))[0]
        if word == b"cxx_import":
            return f"{self.value(_MODULE)}{name}" if name.startswith(":") else name
        if name.startswith(":"):  # `module :private;`
            return ""
        self.writes[_MODULE] = name.partition(":")[0]
        return name

    def _pragma(self, rest: bytes) -> None:
        if name_in(rest) != b"once":
            pragmas.carry_out(without_comments(rest), self, self._file.path)
        elif not (self.place.is_source and self.traits.clang):
            self.writes[self._file.once] = self.writes[self._once()] = True
