"""Finds the include lines and macro definitions in one C or C++ file, and the conditions around them."""

import os
import re
import sys
from bisect import bisect_right
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

from incgraph.errors import InputError
from incgraph.readers.code.conditions import constant
from incgraph.readers.code.lexer import directives, holds_no_code, without_comments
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


_SPLICE = re.compile(rb"\\[ \t]*+\n")
_NOT_DEFINED = re.compile(rb"[\s(]*+(?:!|not\b)[\s(]*+defined[\s(]++([\w$]++)[\s)]*+")
# Three words in a row are prose: to an assembler, `# include the next word` is a comment.
_MACRO_CALL = re.compile(rb"[A-Za-z_$](?!\w*+\s++\w++\s++\w)")
_NAME = re.compile(rb"[\w$]*+")
_GUARD_ENDING = re.compile(rb"_(?:h|hh|hpp|hxx|inc|inl|ipp|included|guard)_*+$")

_ENCODING = sys.getfilesystemencoding()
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
    return Scan(len(data), lines, *_Scanner(b"\n" + text, path).run())


class _Scanner:
    def __init__(self, text: bytes, path: str) -> None:
        self.path = path
        self.splices: list[int] = []
        if b"\\" in text:
            pieces = _SPLICE.split(text)
            self.splices = list(accumulate(map(len, pieces[:-1])))
            text = b"".join(pieces)
        self.text = text
        self.line, self.counted_to = 0, 0
        self.branches = [_Branch()]
        self.includes: list[tuple[int, str, int, bool]] = []
        self.defines: list[tuple[bytes, int, _Branch]] = []
        self.computes = False
        # The outermost open `#ifndef`: its macro, offset, branch, and how many includes and defines precede it.
        self.guard: tuple[bytes, int, _Branch, int, int] | None = None
        self.guarded: set[int] = set()

    def run(self) -> tuple[list[Directive], bytes, tuple[tuple[int, int], ...]]:
        branches = self.branches
        for found in directives(self.text):
            word, name, rest = found.groups()
            if word == b"define":
                if branches[-1].live:
                    self.defines.append((rest, len(self.includes), branches[-1]))
            elif word in _INCLUDES:
                if branches[-1].live:
                    self._include(found.start() + 1, name, rest, word == b"include_next")
            elif word == b"endif":
                self._close(found.end())
            elif word in _OPENINGS:
                self._open(found.start(), word, rest)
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

    def _include(self, start: int, name: bytes | None, rest: bytes, is_next: bool) -> None:
        if not name:
            name = without_comments(rest)
            if not _MACRO_CALL.match(name) or name == b"__FILE__":
                return
            self.computes = True
        self.line += self.text.count(b"\n", self.counted_to, start)
        self.counted_to = start
        line = self.line + bisect_right(self.splices, self.text.index(b"#", start - 1))
        self.includes.append((line, name.decode(_ENCODING, "surrogateescape"), self.branches[-1].doubts, is_next))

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
        return holds_no_code(self.text, end, len(self.text)) and holds_no_code(self.text, 0, start)

    def _named_after_file(self, macro: bytes) -> bool:
        stem = re.sub(rb"[^a-z0-9]", b"", os.fsencode(self.path.rpartition("/")[2].partition(".")[0]).lower())
        macro = macro.lower()
        return bool(stem and stem in macro.replace(b"_", b"") and _GUARD_ENDING.search(macro))
