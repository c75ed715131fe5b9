"""Sorts the lines of a header by what they hold. Lines are numbered from 1."""

import codecs
import re
from typing import NamedTuple

from incgraph.optimise.editing.source.edited_file import split_lines
from incgraph.optimise.editing.source.macros import FileMacros
from incgraph.optimise.editing.source.outline import Outline
from incgraph.preprocess.syntax import lines_within_comments

_DIRECTIVE = re.compile(r"\s*#\s*(\w*)")
# A whole line that only opens or closes namespaces or `extern "C"`. Literals have been blanked out.
_SCOPE = r"(?:(?:inline\s+)?namespace\b[\w\s:]*|extern\s*)"
OPENING = re.compile(rf"(?:{_SCOPE}?\{{\s*)+|{_SCOPE}")
CLOSING = re.compile(r"(?:\}\s*;?\s*)+")
_MACRO_CALL = re.compile(r"(\w+)\s*(?:\(.*\))?;?")
# A macro may stand for such a line, or for a pragma, as GIT_BEGIN_DECL and QT_END_NAMESPACE do. Its name then
# has a word of one of these sets, and the header's macros have all the words of that set.
_BRACKETING_WORDS = (
    {"BEGIN", "END"},
    {"START", "END"},
    {"PUSH", "POP"},
    {"WARNING"},
    {"WARNINGS"},
    {"PRAGMA"},
)


class Conditional(NamedTuple):
    """An `#if` with its `#endif`."""

    first: int
    last: int


class HeaderLines:
    """The public attributes say what is on each line."""

    def __init__(self, content: bytes, hidden_pragmas: set[int]) -> None:
        """`hidden_pragmas` are the lines with a macro that expands to `_Pragma`."""
        self.byte_order_mark = codecs.BOM_UTF8 if content.startswith(codecs.BOM_UTF8) else b""
        self.ending = b"\r\n" if 2 * content.count(b"\r\n") > content.count(b"\n") else b"\n"
        texts = split_lines(content.removeprefix(self.byte_order_mark))
        self.text = {
            at: text if text.endswith(b"\n") else text + self.ending for at, text in enumerate(texts, 1)
        }
        outline = Outline(content)
        self.macros = FileMacros(content, outline)
        # Each line without its comments and literals.
        self.bare = dict(zip(self.text, map(str.strip, outline.without_comments.split("\n")), strict=False))
        self.directive: dict[int, str] = {}  # The directive's name, also for the lines that continue it.
        for number, bare in self.bare.items():
            if number - 1 in self.directive and self.is_continued(number - 1):
                self.directive[number] = self.directive[number - 1]
            elif found := _DIRECTIVE.match(bare):
                self.directive[number] = found[1]
        self.conditionals = self._conditionals()
        self.guard_lines = self._guard_lines()
        written_pragmas = {number for number, name in self.directive.items() if name == "pragma"}
        self.pragmas = (written_pragmas | hidden_pragmas).difference(self.guard_lines)
        self._within_comments = lines_within_comments(content)
        self._bracketing = self._bracketing_macros()

    def is_continued(self, number: int) -> bool:
        return self.text[number].rstrip().endswith(b"\\")

    def is_blank(self, number: int) -> bool:
        return not self.text[number].strip()

    def is_comment(self, number: int) -> bool:
        """Whether it holds a comment and nothing else."""
        return not (self.bare[number] or self.is_blank(number) or number in self.directive)

    def is_code(self, number: int) -> bool:
        return bool(self.bare[number]) and number not in self.directive

    def is_unfinished(self, number: int) -> bool:
        """Whether it is code whose statement may go on in the next line."""
        return self.is_code(number) and not self.bare[number].endswith((";", "}"))

    def is_bracket(self, number: int) -> bool:
        """Whether it is code that encloses declarations, and declares nothing itself."""
        bare = self.bare[number]
        is_written_out = self.is_code(number) and bool(OPENING.fullmatch(bare) or CLOSING.fullmatch(bare))
        return is_written_out or number in self._bracketing

    def starts_in_comment(self, number: int) -> bool:
        """Whether a comment of an earlier line is still open at the start of this one."""
        return number in self._within_comments

    def _bracketing_macros(self) -> set[int]:
        calls = {
            number: _MACRO_CALL.fullmatch(self.bare[number]) for number in filter(self.is_code, self.bare)
        }
        words = {number: set(call[1].split("_")) for number, call in calls.items() if call}
        in_header = set().union(*words.values())
        bracketing = set().union(*(each for each in _BRACKETING_WORDS if each <= in_header))
        return {number for number in words if words[number] & bracketing or number in self.pragmas}

    def _conditionals(self) -> list[Conditional]:
        """Outer ones come before those within them."""
        found, open_at = [], []
        for number, name in self.directive.items():
            if number - 1 in self.directive and self.is_continued(number - 1):
                continue
            if name.startswith("if"):
                open_at.append(number)
            elif name == "endif" and open_at:
                found.append(Conditional(open_at.pop(), number))
        return sorted(found)

    def _guard_lines(self) -> list[int]:
        """Those of the include guard or of `#pragma once`. The guard is taken out of `conditionals`."""
        lines = [number for number in self.directive if re.fullmatch(r"#\s*pragma\s+once", self.bare[number])]
        if self.macros.guard and self.conditionals:
            first, last = self.conditionals[0]
            if not any(self.is_code(number) for number in self.text if not first < number < last):
                del self.conditionals[0]
                lines += [first, self.macros.set_at[self.macros.guard], last]
        return sorted(lines)
