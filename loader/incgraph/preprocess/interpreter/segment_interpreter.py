"""Carries out the directives of one segment, which gives its effect and the macros that decided it."""

import os
import re

from incgraph.preprocess.interpreter.lexed_file import NAMING_WORDS, PRAGMA_CALL
from incgraph.preprocess.interpreter.macro_table import MODULE, UNDEFINED_BUILT_IN
from incgraph.preprocess.interpreter.pragmas import carry_out_pragma, pragmas_in
from incgraph.preprocess.interpreter.segment_macros import SegmentMacros, read_header_name
from incgraph.preprocess.interpreter.segments import IncludeLine, Segment, SegmentEffect
from incgraph.preprocess.macros import Expander, lex
from incgraph.preprocess.syntax.conditions import ALTERNATIVES, OPENINGS
from incgraph.preprocess.syntax.lexer import NAME, name_in, without_comments
from incgraph.preprocess.undecidable import UndecidableError


class SegmentInterpreter:
    """Interprets one segment, once. It reads and writes macros through `macros`, and enters no other file.

    It needs no stack of open conditionals, so a segment may begin anywhere. At an `#if` it jumps to the
    branch that is taken. So any `#elif` or `#else` that it walks into ends that branch, and it jumps to the
    `#endif`.
    """

    def __init__(self, segment: Segment, macros: SegmentMacros) -> None:
        assert segment.header.file
        self._header = segment.header
        self._file = segment.header.file
        self._start = segment.start
        self._macros = macros

    def effect(self) -> SegmentEffect:
        file, macros = self._file, self._macros
        if file.fallback_reason:
            raise UndecidableError(file.fallback_reason)
        if self._start == 0 and self._is_kept_out_by_pragma_once():
            return SegmentEffect(self._header, {}, (), None)
        lines, next_start = self._run()
        if macros.counter_uses:
            raise UndecidableError(f"a directive of {file.path} depends on __COUNTER__")
        following = None if next_start is None else self._header.segment_at(next_start)
        return SegmentEffect(self._header, macros.writes, (*macros.probes, *lines), following)

    def _run(self) -> tuple[list[IncludeLine], int | None]:
        """Returns the includes that end the segment, and the index at which the next begins, if one does."""
        file, writes, index = self._file, self._macros.writes, self._start
        directives, match_name = file.directives, NAME.match
        end = len(directives)
        while index < end:
            word, name, rest = directives[index]
            if word == b"define":
                # This is `name_in`, without the cost of a call for the commonest directive.
                writes[match_name(rest)[0]] = rest  # type: ignore[index]
            elif word in OPENINGS:
                while not self._is_taken(index):
                    index = file.branch_end[index]
                if directives[index][0] == b"endif":
                    continue
            elif word == b"endif":
                if index in file.breaks:
                    return [], index + 1
            elif word in ALTERNATIVES:
                index = self._endif_of(index)
                continue
            elif word == b"undef":
                writes[name_in(rest)] = UNDEFINED_BUILT_IN if rest.startswith(b"__has_") else None
            elif word in NAMING_WORDS:
                if line := self._include_line(index):
                    return self._with_following_includes(line, index + 1)
            elif word == b"pragma":
                self._pragma(rest)
            elif word == PRAGMA_CALL:
                for pragma in pragmas_in(rest, self._macros):
                    carry_out_pragma(pragma, self._macros, file.path)
            elif word == b"error":
                raise UndecidableError(f"{file.path} has #error {os.fsdecode(name + rest)[:200]}")
            index += 1
        return [], None

    def _with_following_includes(
        self, first: IncludeLine, index: int
    ) -> tuple[list[IncludeLine], int | None]:
        """Takes along the includes from `index` on, while no macro can decide them. Returns as `_run`."""
        file, lines = self._file, [first]
        while index < len(file.directives):
            word, name, _ = file.directives[index]
            if word in (b"include", b"include_next") and len(name) > len(b"<>"):
                lines.append(IncludeLine(file.lines[index], os.fsdecode(name), word))
            elif word in ALTERNATIVES:
                index = self._endif_of(index)
            elif word != b"endif":
                return lines, index
            index += 1
        return lines, None

    def _is_taken(self, index: int) -> bool:
        """Whether the search for a branch ends at this directive. It does at `#else` and `#endif`."""
        word, name, rest = self._file.directives[index]
        if word in (b"else", b"endif"):
            return True
        if not word.endswith(b"def"):
            return self._macros.condition_holds(lex(name + rest), self._file.lines.get(index))
        self._check_language_has(word)
        if not (macro := name_in(rest)):
            raise UndecidableError(f"{self._file.path} has an #{word.decode()} with no name")
        is_defined = self._macros.is_defined(macro)
        return not is_defined if word.endswith(b"ndef") else is_defined

    def _endif_of(self, index: int) -> int:
        """The index of the `#endif` that belongs to this `#elif` or `#else`."""
        while (word := self._file.directives[index][0]) != b"endif":
            self._check_language_has(word)
            index = self._file.branch_end[index]
        return index

    def _check_language_has(self, word: bytes) -> None:
        if word in (b"elifdef", b"elifndef") and not self._macros.traits.has_elifdef:
            raise UndecidableError(f"{self._file.path} has #{word.decode()}, which its language does not")

    def _include_line(self, index: int) -> IncludeLine | None:
        """What a directive that names a file or a module asks for. None if it has no effect."""
        word, name, rest = self._file.directives[index]
        if word == b"import":
            raise UndecidableError(f"{self._file.path} has #import")
        is_module_line = word.startswith(b"cxx_")
        if is_module_line and not self._macros.traits.has_modules:
            return None
        if name:
            spelling = os.fsdecode(name)
        elif is_module_line:
            spelling = self._module_name(word, rest)
        else:
            spelling = read_header_name(Expander(lex(rest), self._macros))
        if spelling in ('""', "<>"):
            raise UndecidableError(f"{self._file.path} includes an empty name")
        return IncludeLine(self._file.lines[index], spelling, word) if spelling else None

    def _module_name(self, word: bytes, rest: bytes) -> str:
        """The full name of the module that a line imports or declares. It is "" for `module :private;`."""
        expanded = "".join(text for text, _ in Expander(lex(rest), self._macros))
        name = re.split(r"[;\[]", expanded)[0]
        if word == b"cxx_import":
            return f"{self._macros.value(MODULE)}{name}" if name.startswith(":") else name
        if name.startswith(":"):
            return ""
        self._macros.writes[MODULE] = name.partition(":")[0]
        return name

    def _pragma(self, rest: bytes) -> None:
        macros = self._macros
        if name_in(rest) != b"once":
            carry_out_pragma(without_comments(rest), macros, self._file.path)
        elif not (self._header.is_source and macros.traits.clang):  # Clang ignores it in the source itself.
            macros.writes[self._file.once] = macros.writes[self._once_name()] = True

    def _is_kept_out_by_pragma_once(self) -> bool:
        """The machine has tested the file's own `stop`. To GCC, a copy of the file may have been read too."""
        return self._file.has_pragma_once and bool(self._macros.value(self._once_name()))

    def _once_name(self) -> bytes:
        return self._file.once if self._macros.traits.clang else self._file.once_by_content
