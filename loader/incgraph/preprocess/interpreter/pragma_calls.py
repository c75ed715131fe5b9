"""Finds the lines of ordinary code that may change a macro through the `_Pragma` operator.

The interpreter reads directives and passes over the code between them. But code can act as a directive:
libc++ writes `_LIBCPP_POP_MACROS` at the end of each header, which expands to `_Pragma("pop_macro(...)")`.

A *pragma macro* is one whose definition mentions such a pragma, or another pragma macro. A line of code that
mentions either is a *pragma call*, which the interpreter expands as it would a directive.

The pragma macros are not known beforehand. When a file is found to define a new one, the files that mention
it are lexed again, and the unit is read again.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from incgraph.preprocess.syntax.conditions import ALTERNATIVES, OPENINGS
from incgraph.preprocess.syntax.lexer import has_raw_string, name_in, without_comments, without_literals
from incgraph.preprocess.undecidable import UndecidableError

GCC_OPTIONS = re.compile(rb"GCC\s++(target|optimize|push_options|pop_options|reset_options)\b")
"""The start of a pragma that changes GCC's options, and with them macros such as `__AVX2__`."""

# Each pattern begins with fixed text, which makes a search of a whole file many times as fast.
_PRAGMAS = (re.compile(rb"_macro(?:(?<=push_macro)|(?<=pop_macro))\b"), GCC_OPTIONS)
# A macro with a parameter after `GCC`, as in `#define GCC_PRAGMA(x) PRAGMA(GCC x)`, may get `target(...)`.
_GCC_AND_PARAMETER = re.compile(rb"\w++\((?=[^)]*?\b(\w+)\b[^)]*+\).*\bGCC\s++\1\b)")


class PragmaUses(NamedTuple):
    """What one file has to do with such pragmas."""

    calls: dict[int, list[bytes]]  # The pragma calls, by the index of the directive that they stand before.
    macros: set[bytes]  # The pragma macros that the file defines.


def mentions_pragma(text: bytes) -> bool:
    """Whether the text has the name of a pragma that changes macros."""
    return any(pattern.search(text) for pattern in _PRAGMAS)


def find_pragma_uses(
    text: bytes, directives: Sequence[re.Match[bytes]], pragma_macros: frozenset[bytes]
) -> PragmaUses:
    """Searches a `SourceText.text`, whose `directives` are given, with the `pragma_macros` known so far."""
    macros: set[bytes] = set()
    if b"GCC" in text:
        for word, _, rest in (directive.groups() for directive in directives):
            if word == b"define" and b"GCC" in rest and _GCC_AND_PARAMETER.match(rest):
                macros.add(name_in(rest))
    patterns = [*_PRAGMAS, *map(_whole_word, pragma_macros)]
    ends = [directive.end() for directive in directives]
    mentioning_code = set()  # The stretches of code with a mention, each by the index of the next directive.
    for position in _mentions(text, patterns):
        index = bisect_right(ends, position)
        if index == len(directives) or position < directives[index].start():
            mentioning_code.add(index)
            continue
        word, _, rest = directives[index].groups()
        name = name_in(rest)
        if word == b"define" and _mentions(without_comments(rest[len(name) :]), patterns):
            macros.add(name)
    calls = {}
    stretches = islice(_code_between(text, directives), max(mentioning_code, default=-1) + 1)
    for index, (code, depth) in enumerate(stretches):
        if index in mentioning_code:
            calls[index] = _calls(code, depth, patterns)
    return PragmaUses(calls, macros)


def _mentions(text: bytes, patterns: list[re.Pattern[bytes]]) -> list[int]:
    """The offsets at which any of the patterns matches, in order."""
    return sorted(found.start() for pattern in patterns for found in pattern.finditer(text))


def _code_between(text: bytes, directives: Sequence[re.Match[bytes]]) -> Iterator[tuple[bytes, int]]:
    """The code before each directive and after the last, with how many parentheses are open at its start."""
    depth, start = 0, 0
    depths_at_ifs: list[int] = []  # Each branch of an `#if` starts at the same depth.
    for directive in directives:
        code = without_comments(text[start : directive.start()])
        yield code, depth
        depth += _parentheses_opened(code)
        word, start = directive[1], directive.end()
        if word in OPENINGS:
            depths_at_ifs.append(depth)
        elif word in ALTERNATIVES and depths_at_ifs:
            depth = depths_at_ifs[-1]
        elif word == b"endif" and depths_at_ifs:
            depths_at_ifs.pop()
    yield without_comments(text[start:]), depth


def _parentheses_opened(code: bytes) -> int:
    """How many more it opens than it closes."""
    if b'"' in code or b"'" in code:
        code = without_literals(code)
    return code.count(b"(") - code.count(b")")


def _calls(code: bytes, depth: int, patterns: list[re.Pattern[bytes]]) -> list[bytes]:
    """The lines of `code` that have a mention. One that cannot be expanded by itself is undecidable."""
    lines = []
    line_starts = (code.rfind(b"\n", 0, position) + 1 for position in _mentions(code, patterns))
    for start in dict.fromkeys(line_starts):
        before = code[:start]
        line = code[start:].partition(b"\n")[0].strip()
        if line.startswith(b"#"):  # A directive that the lexer passes over, such as `#warning`.
            continue
        if depth + _parentheses_opened(before) > 0 or line.startswith(b"(") or has_raw_string(before):
            raise UndecidableError(f"{line[:80]!r} may be a macro's argument, or part of a string")
        lines.append(line)
    return lines


@lru_cache(maxsize=256)
def _whole_word(name: bytes) -> re.Pattern[bytes]:
    return re.compile(rb"%b\b(?<!\w%b)" % (re.escape(name), re.escape(name)))
