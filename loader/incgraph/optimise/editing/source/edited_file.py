"""One file's lines, before and while they are edited. Bytes that no edit names stay as they are."""

import codecs
import os
import re
from functools import cached_property
from typing import NamedTuple

from incgraph.optimise.editing.source.outline import Outline
from incgraph.preprocess.syntax import scan

# A whole line that holds an include, and at most a comment after it.
_INCLUDE_LINE = re.compile(
    rb'(?P<directive>[ \t]*#[ \t]*include[ \t]*)(?P<spelling>"[^"]+"|<[^>]+>)'
    rb"[ \t]*(?://.*|/\*.*\*/[ \t]*)?\r?\n?"
)


def split_lines(content: bytes) -> list[bytes]:
    """Splits as git does: only a line feed ends a line, and it stays with its line."""
    return re.findall(rb"[^\n]*\n|[^\n]+", content)


class OriginalFile:
    """A file before any edit. Lines are numbered from 1.

    `includes` has the spelling, by line, of each include that is safe to remove or to put another beside:
    it has the line to itself, is under no `#if` but the include guard, and is outside all braces.
    """

    def __init__(self, path: str, content: bytes) -> None:
        self.path = path
        self.byte_order_mark = codecs.BOM_UTF8 if content.startswith(codecs.BOM_UTF8) else b""
        self.lines = split_lines(content.removeprefix(self.byte_order_mark))
        mostly_crlf = 2 * content.count(b"\r\n") > content.count(b"\n")
        self.line_ending = b"\r\n" if mostly_crlf else b"\n"
        self.outline = Outline(content)
        self.includes: dict[int, str] = {}
        unconditional = {line for line, _, conditional, _ in scan(content, path).includes if not conditional}
        for number in sorted(unconditional):
            if number > len(self.lines):
                break  # The preprocessor also ends a line at a lone carriage return.
            found = _INCLUDE_LINE.fullmatch(self.lines[number - 1])
            if found and self.ends_cleanly(number) and not self._is_within_braces(number):
                self.includes[number] = os.fsdecode(found["spelling"])

    def _is_within_braces(self, number: int) -> bool:
        if number <= self.first_code_line:
            return False
        return any(number in lines for lines in self.outline.structure.braced_lines)

    def ends_cleanly(self, number: int) -> bool:
        """Whether neither a comment nor a backslash carries the line on into the next."""
        text = self.lines[number - 1]
        return text.rfind(b"/*") <= text.rfind(b"*/") and not text.rstrip().endswith(b"\\")

    @cached_property
    def first_code_line(self) -> int:
        """The number of the first line that is not blank, a comment, a directive or `extern "C" {`."""
        code = re.sub(r"\bextern\s+\{", lambda found: "\n" * found[0].count("\n"), self.outline.code)
        leading_space = len(code) - len(code.lstrip())
        return code.count("\n", 0, leading_space) + 1

    def directive_at(self, number: int) -> str:
        """Returns `#include ` with the spacing that it has on that line."""
        found = _INCLUDE_LINE.match(self.lines[number - 1])
        return os.fsdecode(found["directive"]) if found else "#include "


class EditedLine(NamedTuple):
    """A line of an edited file, with its line ending."""

    number: int | None  # In the original file; None for a new line.
    text: bytes

    @property
    def is_blank(self) -> bool:
        return not self.text.strip()


class EditedFile:
    """A file into which lines are inserted, and from which they are deleted.

    An *index* is a position in `lines`, which edits shift. A *number* is a line of the original file.
    """

    def __init__(self, original: OriginalFile) -> None:
        self.original = original
        self.lines = [EditedLine(number, text) for number, text in enumerate(original.lines, 1)]
        self._lacks_final_newline = bool(self.lines) and not self.lines[-1].text.endswith(b"\n")
        if self._lacks_final_newline:  # It has one for now, so that a line can be added after the last.
            self.lines[-1] = EditedLine(len(self.lines), self.lines[-1].text + original.line_ending)

    def index_of(self, number: int) -> int:
        return next(index for index, line in enumerate(self.lines) if line.number == number)

    def insert(self, index: int, *texts: str) -> None:
        ending = self.original.line_ending
        self.lines[index:index] = [EditedLine(None, os.fsencode(text) + ending) for text in texts]

    def insert_paragraph(self, index: int, *texts: str) -> None:
        """Inserts lines so that they have a blank line on each side."""
        paragraph = list(texts)
        if index > 0 and not self.lines[index - 1].is_blank:
            paragraph.insert(0, "")
        if index < len(self.lines) and not self.lines[index].is_blank:
            paragraph.append("")
        self.insert(index, *paragraph)

    def spelling_at(self, index: int) -> str | None:
        """Returns what the line includes, if it is a new include or one of `OriginalFile.includes`."""
        number, text = self.lines[index]
        if number:
            return self.original.includes.get(number)
        found = _INCLUDE_LINE.fullmatch(text)
        return os.fsdecode(found["spelling"]) if found else None

    @cached_property
    def content(self) -> bytes:
        """The new text of the file. Read it only after the last edit."""
        text = b"".join(line.text for line in self.lines)
        if self._lacks_final_newline:
            text = text.removesuffix(self.original.line_ending)
        return self.original.byte_order_mark + text

    @cached_property
    def content_to_prove(self) -> bytes:
        """The text that the prover compiles.

        `#line` directives give each line its old number, so that `__LINE__` and warnings can be compared.
        """
        texts = [self.original.byte_order_mark]
        next_number: int | None = 1  # As the compiler counts; None after a new line.
        for number, text in self.lines:
            if number and number != next_number:
                texts.append(b"#line %d\n" % number)
            texts.append(text)
            next_number = number + 1 if number else None
        return b"".join(texts)
