"""One file's lines while they are edited. Bytes that no edit names stay as they are."""

import codecs
import os
import re
from functools import cached_property
from typing import NamedTuple

from incgraph.optimise.fix.source.outline import Outline
from incgraph.preprocess.syntax import scan

_INCLUDE = re.compile(rb'([ \t]*#[ \t]*include[ \t]*)("[^"]+"|<[^>]+>)[ \t]*(?://.*|/\*.*\*/[ \t]*)?\r?\n?')


class EditedLine(NamedTuple):
    number: int | None  # In the original; None for a new line.
    text: bytes

    @property
    def blank(self) -> bool:
        return not self.text.strip()


def split_lines(content: bytes) -> list[bytes]:
    """As git does: only a line feed ends a line."""
    return re.findall(rb"[^\n]*\n|[^\n]+", content)


class Original:
    def __init__(self, path: str, content: bytes) -> None:
        self.path = path
        self.mark = codecs.BOM_UTF8 if content.startswith(codecs.BOM_UTF8) else b""
        self.lines = split_lines(content[len(self.mark) :])
        self.ending = b"\r\n" if 2 * content.count(b"\r\n") > content.count(b"\n") else b"\n"
        self.outline = Outline(content)
        unconditional = {line for line, _, doubted, _ in scan(content, path).includes if not doubted}
        # By line: the spelling of each plain include that every configuration takes outside all braces.
        self.includes: dict[int, str] = {}
        for number in sorted(unconditional):
            found = number <= len(self.lines) and _INCLUDE.fullmatch(self.lines[number - 1])
            if found and self.ends_cleanly(number) and not self._is_enclosed(number):
                self.includes[number] = os.fsdecode(found[2])

    def _is_enclosed(self, number: int) -> bool:
        return number > self.first_code and any(number in lines for lines in self.outline.structure.enclosed)

    def ends_cleanly(self, number: int) -> bool:
        text = self.lines[number - 1]
        return text.rfind(b"/*") <= text.rfind(b"*/") and not text.rstrip().endswith(b"\\")

    @cached_property
    def first_code(self) -> int:
        """The number of the first line that is no comment and no directive."""
        code = re.sub(r"\bextern\s+\{", lambda found: "\n" * found[0].count("\n"), self.outline.code)
        return code.count("\n", 0, len(code) - len(code.lstrip())) + 1

    def directive_at(self, number: int) -> str:
        """`#include ` as that line writes it."""
        found = _INCLUDE.match(self.lines[number - 1])
        return os.fsdecode(found[1]) if found else "#include "


class EditedFile:
    def __init__(self, original: Original) -> None:
        self.original = original
        self.lines = [EditedLine(number, text) for number, text in enumerate(original.lines, 1)]
        self._open_ended = bool(self.lines) and not self.lines[-1].text.endswith(b"\n")
        if self._open_ended:
            self.lines[-1] = EditedLine(len(self.lines), self.lines[-1].text + original.ending)

    def index(self, number: int) -> int:
        return next(at for at, line in enumerate(self.lines) if line.number == number)

    def insert(self, at: int, *texts: str) -> None:
        self.lines[at:at] = [EditedLine(None, os.fsencode(text) + self.original.ending) for text in texts]

    def insert_paragraph(self, at: int, *texts: str) -> None:
        """With a blank line on each side."""
        before = [""] * (at > 0 and not self.lines[at - 1].blank)
        after = [""] * (at < len(self.lines) and not self.lines[at].blank)
        self.insert(at, *before, *texts, *after)

    def spelling(self, at: int) -> str | None:
        """What the line includes, if it is new or one of `Original.includes`."""
        number, text = self.lines[at]
        if number:
            return self.original.includes.get(number)
        found = _INCLUDE.fullmatch(text)
        return os.fsdecode(found[2]) if found else None

    @cached_property
    def content(self) -> bytes:
        text = b"".join(line.text for line in self.lines)
        return self.original.mark + (text.removesuffix(self.original.ending) if self._open_ended else text)

    @cached_property
    def held_still(self) -> bytes:
        """The same, but each line keeps its old number, so that `__LINE__` and warnings can be compared."""
        texts, expected = [self.original.mark], 1
        for number, text in self.lines:
            if number and number != expected:
                texts.append(b"#line %d\n" % number)
            texts.append(text)
            expected = number + 1 if number else 0
        return b"".join(texts)
