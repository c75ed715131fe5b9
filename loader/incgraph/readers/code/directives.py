"""Finds the include lines and macro definitions in one C or C++ file.

One regular expression steps over code, comments and literals, so Python runs once a directive and not once a
token. Its repeats are possessive and an unclosed literal ends at its line, so any bytes take linear time.
"""

import os
import re
from bisect import bisect_right
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

from incgraph.errors import InputError
from incgraph.readers.code.conditions import constant
from incgraph.readers.code.text import plain, read_bytes

Directive = tuple[int, str, bool, bool]
"""Line, spelling (`"a.h"`, `<a.h>` or a macro call), whether conditional, whether `#include_next`."""


class Scan(NamedTuple):
    size: int
    lines: int
    includes: list[Directive]
    # The text after each `#define`, behind a NUL. One string, as a tree holds millions and few are ever needed.
    defines: bytes = b""
    # Only in a file with a computed include: for each definition, the range of `includes` that it must precede.
    scopes: tuple[tuple[int, int], ...] = ()


_BLOCK_COMMENT = rb"/\*[^*]*+(?:\*(?!/)[^*]*+)*+(?:\*/)?"
_COMMENT = rb"//[^\n]*+|" + _BLOCK_COMMENT
_STRING = rb'"(?:[^"\\\n]++|\\[^\n])*+"?'
# After a digit an apostrophe is a separator (1'000), but not in u8'x' or case'x'.
_CHARACTER = rb"'(?<=[0-9A-Fa-f]')(?<!u8')(?<![g-wyz][a-f]')|'(?:[^'\\\n]++|\\[^\n])*+'?"
_GAP = rb"[ \t\f\v]*+(?:" + _BLOCK_COMMENT + rb"[ \t\f\v]*+)*+"
_REST = rb"""(?:[^\n/"']++|%b|%b|%b|/)*+""" % (_COMMENT, _STRING, _CHARACTER)
_RAW_OPENING = rb'"(?:(?<=\WR")|(?<=\W[uUL]R")|(?<=\Wu8R"))[^\s()\\]{0,16}\('
# Register maps define millions of hexadecimal constants, most of Linux's bytes, and none names a file.
_CONSTANT = rb"\#define[ \t]++\w++[ \t]++\(?0[xX]"
_CODE = rb"""(?:[^/"'\#]++|%b|%b|(?!%b)%b|%b|/)*+""" % (
    _COMMENT,
    _CONSTANT,
    _RAW_OPENING,
    _STRING,
    _CHARACTER,
)
_NEXT = re.compile(
    rb"""%b(?:(\#)%b(\w*+)%b(<[^>\n]*+>|"[^"\n]*+")?(%b)|(%b)|\Z)"""
    % (_CODE, _GAP, _GAP, _REST, _RAW_OPENING)
)
_SPLICE = re.compile(rb"\\[ \t]*+\n")
_COMMENTS = re.compile(rb"(%b)|%b" % (_STRING, _COMMENT))
_NO_CODE = re.compile(rb"(?:[\s;\x1a]++|%b|\#[ \t]*+(?:pragma|ident)%b)*+" % (_COMMENT, _REST))
_NOT_DEFINED = re.compile(rb"[\s(]*+(?:!|not\b)[\s(]*+defined[\s(]++([\w$]++)[\s)]*+")
_NAME = re.compile(rb"[\w$]*+")
_GUARD_ENDING = re.compile(rb"_(?:h|hh|hpp|hxx|inc|inl|ipp|included|guard)_*+$")

_INCLUDES = frozenset({b"include", b"include_next", b"import"})
_OPENINGS = frozenset({b"if", b"ifdef", b"ifndef"})
_ALTERNATIVES = frozenset({b"else", b"elif", b"elifdef", b"elifndef"})


@dataclass(slots=True)
class _Branch:
    """The lines from one `#if`, `#elif` or `#else` to the next."""

    live: bool = True  # Some configuration takes it.
    doubts: int = 0  # How many conditions, its own and those around it, depend on the configuration.
    earlier: bool | None = False  # Whether this or an earlier branch of the same `#if` is taken.
    end: int | None = None  # How many includes precede its end.


def without_comments(text: bytes) -> bytes:
    return (_COMMENTS.sub(lambda found: found[1] or b" ", text) if b"/" in text else text).strip()


def scan_files(paths: list[str]) -> list[Scan | str]:
    """For each path its scan, or why it cannot be read."""
    results: list[Scan | str] = []
    for path in paths:
        try:
            results.append(scan(read_bytes(path), path))
        except InputError as error:
            results.append(str(error).removeprefix(f"{path}: "))
    return results


def scan(data: bytes, path: str = "") -> Scan:
    text = plain(data)
    lines = text.count(b"\n") + (text[-1:] not in b"\n")
    if b"\0" in text:
        text = text.replace(b"\0", b" ")
    if b"%" in text:
        text = text.replace(b"%:", b"#")
    if b"?" in text:
        text = text.replace(b"??=", b"#")
    if b"#" not in text:
        return Scan(len(data), lines, [])
    return Scan(len(data), lines, *_Scanner(text, path).run())


class _Scanner:
    def __init__(self, text: bytes, path: str) -> None:
        self.path = path
        self.splices: list[int] = []
        if b"\\" in text:
            pieces = _SPLICE.split(text)
            self.splices = list(accumulate(map(len, pieces[:-1])))
            text = b"".join(pieces)
        self.text = text
        self.line, self.counted_to = 1, 0
        self.branches = [_Branch()]
        self.includes: list[tuple[int, str, int, bool]] = []
        self.defines: list[tuple[bytes, int, _Branch]] = []
        self.computes = False
        # The outermost open `#ifndef`: its macro, offset, branch, and how many includes and defines precede it.
        self.guard: tuple[bytes, int, _Branch, int, int] | None = None
        self.guarded: set[int] = set()

    def run(self) -> tuple[list[Directive], bytes, tuple[tuple[int, int], ...]]:
        text, branches, position = self.text, self.branches, 0
        raw_strings = True
        while (found := _NEXT.match(text, position)) and found.lastindex:
            position = found.end()
            _, word, name, rest, raw = found.groups()
            if raw:
                end = text.find(b")" + raw[1:-1] + b'"', position) if raw_strings else -1
                raw_strings = end >= 0
                position = end + len(raw) if raw_strings else position
                continue
            start = found.start(1)
            if start and text[start - 1] != 10 and not self._starts_line(start):
                continue
            if word == b"define":
                if branches[-1].live:
                    self.defines.append((rest, len(self.includes), branches[-1]))
            elif word in _INCLUDES:
                if branches[-1].live:
                    self._include(start, name, rest, word == b"include_next")
            elif word in _OPENINGS:
                self._open(start, word, rest)
            elif word == b"endif":
                self._close(position)
            elif word in _ALTERNATIVES:
                self._alternative(word, rest)
        count = len(self.includes)
        includes = [
            (line, spelling, doubts > (index in self.guarded), is_next)
            for index, (line, spelling, doubts, is_next) in enumerate(self.includes)
        ]
        scopes = [
            (first, count if at.end is None else at.end) for _, first, at in self.defines if self.computes
        ]
        return includes, b"\0".join([b"", *[define[0] for define in self.defines]]), tuple(scopes)

    def _starts_line(self, start: int) -> bool:
        before = self.text[self.text.rfind(b"\n", 0, start) + 1 : start].strip()
        return not before or before.endswith(b"*/")

    def _include(self, start: int, name: bytes | None, rest: bytes, is_next: bool) -> None:
        if not name:
            name = without_comments(rest)
            # Anything else is prose, such as an assembler comment.
            if not (name[:1].isalpha() or name.startswith((b"_", b"$"))) or name == b"__FILE__":
                return
            self.computes = True
        self.line += self.text.count(b"\n", self.counted_to, start)
        self.counted_to = start
        line = self.line + bisect_right(self.splices, start)
        self.includes.append((line, os.fsdecode(name), self.branches[-1].doubts, is_next))

    def _open(self, start: int, word: bytes, rest: bytes) -> None:
        outer = self.branches[-1]
        value = constant(rest := without_comments(rest)) if word == b"if" else None
        branch = _Branch(outer.live and value is not False, outer.doubts + (value is None), value)
        self.branches.append(branch)
        if len(self.branches) == 2:
            macro = _NAME.match(rest) if word == b"ifndef" else _NOT_DEFINED.fullmatch(rest)
            self.guard = macro and (
                macro[macro.lastindex or 0],
                start,
                branch,
                len(self.includes),
                len(self.defines),
            )

    def _alternative(self, word: bytes, rest: bytes) -> None:
        if len(self.branches) == 1:
            return
        previous = self.branches.pop()
        previous.end = len(self.includes)
        outer = self.branches[-1]
        value = True if word == b"else" else constant(without_comments(rest)) if word == b"elif" else None
        live = outer.live and not previous.earlier and value is not False
        certain = bool(value) and previous.earlier is False
        earlier = previous.earlier if previous.earlier or value is False else value
        self.branches.append(_Branch(live, outer.doubts + (not certain), earlier))

    def _close(self, end: int) -> None:
        if len(self.branches) == 1:
            return
        last = self.branches.pop()
        last.end = len(self.includes)
        if len(self.branches) > 1 or not self.guard:
            return
        macro, start, branch, first_include, first_define = self.guard
        inside = range(first_include, branch.end or 0)
        defined = (
            _NAME.findall(text, 0, len(macro) + 1)[0]
            for text, _, at in self.defines[first_define:]
            if at is branch
        )
        if (
            inside
            and macro in defined
            and ((last is branch and self._wraps(start, end)) or self._named_after_file(macro))
        ):
            self.guarded.update(inside)

    def _wraps(self, start: int, end: int) -> bool:
        """Whether no code stands outside. Else `#ifndef X`, `#define X` may well be a default for a setting."""
        return bool(_NO_CODE.fullmatch(self.text, end) and _NO_CODE.fullmatch(self.text, 0, start))

    def _named_after_file(self, macro: bytes) -> bool:
        stem = re.sub(rb"[^a-z0-9]", b"", os.fsencode(self.path.rpartition("/")[2].partition(".")[0]).lower())
        macro = macro.lower()
        return bool(stem and stem in macro.replace(b"_", b"") and _GUARD_ENDING.search(macro))
