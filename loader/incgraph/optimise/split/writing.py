"""Writes the text of the parts, and of the old header, which then includes them.

A part is the old header less the blocks of the others, so it keeps the order and the style. What then
encloses nothing goes too, such as an empty namespace. For the prover, each block is also marked as a section.
"""

import os
import re
from collections.abc import Iterable, Sequence

from incgraph.optimise.editing.build import RewrittenFile
from incgraph.optimise.prover import Surroundings, section_start
from incgraph.optimise.split.blocks import Block, HeaderBlocks
from incgraph.optimise.split.lines import CLOSING, OPENING
from incgraph.optimise.split.naming import part_guard
from incgraph.optimise.split.parts import Part

_LICENCE = re.compile(rb"(?i)copyright|licen[cs]e|SPDX|warrant|redistribut|\(c\)")

_Line = int | bytes  # The number of one of the header's lines, or the text of a new one.


class HeaderWriter:
    """Makes the files for one header."""

    def __init__(self, header: str, blocks: HeaderBlocks, spelling: str) -> None:
        """`spelling` is how a file beside the header includes it, with its quotes or brackets."""
        self._header = header
        self._blocks = blocks
        self._lines = blocks.lines
        self._spelling = spelling
        self._body_start = self._find_body_start()

    def marked_original(self) -> bytes:
        return self._marked(list(self._lines.text), Surroundings.ORIGINAL)

    def part(self, part: Part) -> RewrittenFile:
        lines = self._lines
        frame = [number for number in self._blocks.frame if not self._is_remark(number)]
        kept = self._assembled([*self._licence(), *frame], [*part.includes, *part.blocks], part.siblings)
        if guard := lines.macros.guard:
            old, new = guard.encode(), part_guard(guard, self._header, part.path).encode()
            kept = [
                lines.text[line].replace(old, new)
                if isinstance(line, int) and line in lines.guard_lines
                else line
                for line in kept
            ]
        return RewrittenFile(self._text(kept), self._marked(kept, Surroundings.PART))

    def umbrella(self, parts: Sequence[Part]) -> RewrittenFile:
        """The old header keeps all its includes, since files outside this build may rely on them."""
        frame = self._blocks.frame
        first_bracket = min(filter(self._lines.is_code, frame), default=len(self._lines.text))
        if all(block.lines[0] < first_bracket for block in self._blocks.includes):
            frame = [number for number in frame if not self._lines.is_code(number)]
        kept = self._assembled(frame, self._blocks.includes, parts)
        return RewrittenFile(self._text(kept), self._marked(kept, Surroundings.UMBRELLA))

    def _assembled(
        self, frame: Iterable[int], blocks: Iterable[Block], included: Sequence[Part]
    ) -> list[_Line]:
        numbers = sorted({*frame, *(number for block in blocks for number in block.lines)})
        ending = self._lines.ending
        includes = [
            b"#include %b%b" % (os.fsencode(respelled(self._spelling, part.path)), ending)
            for part in included
        ]
        before = [number for number in numbers if number < self._body_start]
        after = [number for number in numbers if number >= self._body_start]
        return self._tidied([*before, *([ending, *includes, ending] if includes else []), *after])

    def _tidied(self, kept: list[_Line]) -> list[_Line]:
        """Without what encloses nothing, and without the blank lines that only the dropped ones needed."""
        tidy: list[_Line] = []
        for line in kept:
            written_above = (at for at in reversed(range(len(tidy))) if not self._is_blank(tidy[at]))
            last = next(written_above, None)
            if last is not None and self._encloses_nothing(tidy[last], line):
                has_name_above = self._bare(tidy[last]) == "{"
                del tidy[next(written_above) if has_name_above else last :]
            elif (
                not self._is_blank(line)
                or (tidy and not self._is_blank(tidy[-1]))
                or (isinstance(line, int) and tidy and line in self._blocks.block_at)
            ):
                tidy.append(line)
        while self._is_blank(tidy[-1]):
            tidy.pop()
        return tidy

    def _encloses_nothing(self, opening: _Line, closing: _Line) -> bool:
        if isinstance(opening, bytes) or isinstance(closing, bytes) or closing in self._blocks.block_at:
            return False
        lines = self._lines
        if (opening, closing) in lines.conditionals:
            return True
        opens, closes = lines.bare[opening], lines.bare[closing]
        is_pair = (
            OPENING.fullmatch(opens) and CLOSING.fullmatch(closes) and opens.count("{") == closes.count("}")
        )
        return bool(is_pair) and opening not in self._blocks.block_at

    def _bare(self, line: _Line) -> str:
        return "" if isinstance(line, bytes) else self._lines.bare[line]

    def _is_blank(self, line: _Line) -> bool:
        return not (line if isinstance(line, bytes) else self._lines.text[line]).strip()

    def _is_remark(self, number: int) -> bool:
        """Whether it is a line of a comment on the header as a whole. Those stay in the old header."""
        lines = self._lines
        start = number
        while lines.starts_in_comment(start):
            start -= 1
        return lines.is_comment(start)

    def _licence(self) -> list[int]:
        """The comments ahead of the first include or declaration that speak of copyright."""
        lines = self._lines
        paragraphs: list[list[int]] = [[]]
        for number in range(1, min(self._blocks.block_at, default=1)):
            is_break = not self._is_remark(number) or lines.text[number].strip() == b"//"
            if is_break or (
                lines.text[number].lstrip().startswith(b"/*") and not lines.starts_in_comment(number)
            ):
                paragraphs.append([])
            if self._is_remark(number):
                paragraphs[-1].append(number)
        legal = [each for each in paragraphs if any(_LICENCE.search(lines.text[number]) for number in each)]
        if not legal:
            return []
        return [number for number in range(legal[0][0], legal[-1][-1] + 1) if self._is_remark(number)]

    def _find_body_start(self) -> int:
        """The line before which new includes go: after the leading ones, outside braces and conditions.

        They also come before any pragma. Each part repeats those, and only around its own declarations.
        """
        blocks, lines = self._blocks, self._lines
        start = min([blocks.declaring[0].lines[0], *filter(lines.is_code, blocks.frame), *lines.pragmas])
        start = min([start, *(first for first, last in lines.conditionals if first < start <= last)])
        leading = [block.lines[-1] for block in blocks.includes if block.lines[-1] < start]
        leading += [
            number for number in blocks.frame if number < start and lines.directive.get(number) == "define"
        ]
        after = max(
            [*leading, *(number for number in lines.guard_lines if number < start)], default=start - 1
        )
        return max([after, *(last for first, last in lines.conditionals if first < after < last)]) + 1

    def _text(self, kept: list[_Line]) -> bytes:
        texts = (line if isinstance(line, bytes) else self._lines.text[line] for line in kept)
        return self._lines.byte_order_mark + b"".join(texts)

    def _marked(self, kept: list[_Line], surroundings: Surroundings) -> bytes:
        """The text with each block of declarations as a section."""
        starts = {block.lines[0] for block in self._blocks.declaring}
        ends = {block.lines[-1] for block in self._blocks.declaring}
        marked: list[_Line] = [section_start(self._header, 1, surroundings)]
        for line in kept:
            if isinstance(line, int) and line in starts:
                marked.append(section_start(self._header, line))
            marked.append(line)
            if isinstance(line, int) and line in ends:
                marked.append(section_start(self._header, line + 1, surroundings))
        return self._text(marked)


def respelled(spelling: str, path: str) -> str:
    """How to include the file `path`, if `spelling` includes another of the same folder."""
    folder = spelling[1:-1].rpartition("/")[0]
    return f"{spelling[0]}{folder}{'/' if folder else ''}{os.path.basename(path)}{spelling[-1]}"
