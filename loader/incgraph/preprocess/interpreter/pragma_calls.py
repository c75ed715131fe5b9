"""Finds the lines of ordinary code that may change a macro through the `_Pragma` operator.

The interpreter reads directives and passes over the code between them. But code can act as a directive:
libc++ writes `_LIBCPP_POP_MACROS` at the end of each header, which expands to `_Pragma("pop_macro(...)")`.

A *pragma macro* is one whose definition mentions such a pragma, or another pragma macro. A line of code that
mentions either is a *pragma call*, which the interpreter expands as it would a directive.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from incgraph.preprocess.syntax.lexer import has_raw_string, name_in, without_comments, without_literals
from incgraph.preprocess.undecidable import UndecidableError

# Each pattern begins with fixed text, which makes a search of a whole file many times as fast.
_PRAGMAS = (
    re.compile(rb"_macro(?:(?<=push_macro)|(?<=pop_macro))\b"),
    re.compile(rb"GCC\s++(?:target|optimize|push_options|pop_options|reset_options)\b"),
)
# As in `#define GCC_PRAGMA(x) PRAGMA(GCC x)`, where the argument may be `target(...)`.
_GCC_AND_PARAMETER = re.compile(rb"\w++\((?=[^)]*?\b(\w+)\b[^)]*+\).*\bGCC\s++\1\b)")


class PragmaUses(NamedTuple):
    calls: dict[int, list[bytes]]  # The pragma calls, by the index of the directive that they stand before.
    macros: set[bytes]  # The pragma macros that the file defines.


def mentions_pragma(text: bytes) -> bool:
    return any(pattern.search(text) for pattern in _PRAGMAS)


def find_pragma_uses(
    text: bytes, directives: Sequence[re.Match[bytes]], pragma_macros: frozenset[bytes]
) -> PragmaUses:
    uses = PragmaUses({}, set())
    if b"GCC" in text:
        definitions = (each[3] for each in directives if each[1] == b"define" and b"GCC" in each[3])
        uses.macros.update(name_in(each) for each in definitions if _GCC_AND_PARAMETER.match(each))
    patterns = [*_PRAGMAS, *map(_whole_word, pragma_macros)]
    ends = [directive.end() for directive in directives]
    gaps = set()  # Each by the index of the directive after it.
    for position in _mentions(text, patterns):
        index = bisect_right(ends, position)
        if index == len(directives) or position < directives[index].start():
            gaps.add(index)
            continue
        word, _, rest = directives[index].groups()
        name = name_in(rest)
        if word == b"define" and _mentions(without_comments(rest[len(name) :]), patterns):
            uses.macros.add(name)
    for index, code, depth in islice(_gaps(text, directives), max(gaps, default=-1) + 1):
        if index in gaps:
            uses.calls[index] = _calls(code, depth, patterns)
    return uses


def _mentions(text: bytes, patterns: list[re.Pattern[bytes]]) -> list[int]:
    return sorted(found.start() for pattern in patterns for found in pattern.finditer(text))


def _gaps(text: bytes, directives: Sequence[re.Match[bytes]]) -> Iterator[tuple[int, bytes, int]]:
    """The code before each directive and after the last, with how many parentheses are open at its start."""
    depth, start = 0, 0
    at_ifs: list[int] = []  # Each branch of an `#if` starts at the same depth.
    for index, directive in enumerate(directives):
        code = without_comments(text[start : directive.start()])
        yield index, code, depth
        depth += _opened(code)
        word, start = directive[1], directive.end()
        if word.startswith(b"if"):
            at_ifs.append(depth)
        elif word.startswith(b"el") and at_ifs:
            depth = at_ifs[-1]
        elif word == b"endif" and at_ifs:
            at_ifs.pop()
    yield len(directives), without_comments(text[start:]), depth


def _opened(code: bytes) -> int:
    code = without_literals(code) if b'"' in code or b"'" in code else code
    return code.count(b"(") - code.count(b")")


def _calls(code: bytes, depth: int, patterns: list[re.Pattern[bytes]]) -> list[bytes]:
    """The lines of `code` that have a mention. One that cannot be expanded by itself is undecidable."""
    lines = []
    for start in dict.fromkeys(code.rfind(b"\n", 0, position) + 1 for position in _mentions(code, patterns)):
        before, line = code[:start], code[start:].partition(b"\n")[0].strip()
        if line.startswith(b"#"):  # Such as a `#warning`.
            continue
        if depth + _opened(before) > 0 or line.startswith(b"(") or has_raw_string(before):
            raise UndecidableError(f"{line[:80]!r} may be a macro's argument, or part of a string")
        lines.append(line)
    return lines


@lru_cache(maxsize=256)
def _whole_word(name: bytes) -> re.Pattern[bytes]:
    return re.compile(rb"%b\b(?<!\w%b)" % (re.escape(name), re.escape(name)))
