"""Finds the lines of ordinary code that may change a macro through the `_Pragma` operator.

The interpreter reads directives and passes over the code between them. But code can act as a directive:
libc++ writes `_LIBCPP_POP_MACROS` at the end of each header, which expands to `_Pragma("pop_macro(...)")`.

A *pragma macro* is one whose definition mentions such a pragma, or another pragma macro. A line of code that
mentions either is a *pragma call*, which the interpreter expands as it would a directive.
"""

import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from incgraph.readers.code.preprocessor.doubt import UndecidableError
from incgraph.readers.code.syntax.lexer import has_raw_string, name_in, without_comments, without_literals

# `#pragma GCC target` and its kin can change predefined macros. Each spelling is a plain word, since
# searching for one is many times as fast as searching for a pattern.
PRAGMA_WORDS = frozenset(
    {b"push_macro", b"pop_macro", b"GCC target", b"GCC optimize"}
    | {b"GCC push_options", b"GCC pop_options", b"GCC reset_options"}
)


class PragmaUses(NamedTuple):
    calls: dict[int, list[bytes]]  # The pragma calls, by the index of the directive that they stand before.
    macros: set[bytes]  # The pragma macros that the file defines.


def find_pragma_uses(
    text: bytes, directives: Sequence[re.Match[bytes]], pragma_macros: frozenset[bytes]
) -> PragmaUses:
    uses = PragmaUses({}, set())
    # Most files have none of these three stems, which spares a search for each word.
    words = PRAGMA_WORDS if b"p_macro" in text or b"h_macro" in text or b"GCC " in text else ()
    present = tuple(word for word in (*words, *pragma_macros) if word in text)
    if not present:
        return uses
    mention = _any_word(present)
    ends = [directive.end() for directive in directives]
    gaps = set()
    for found in mention.finditer(text):
        index = bisect_right(ends, found.start())
        if index == len(directives) or found.start() < directives[index].start():
            gaps.add(index)
            continue
        word, _, rest = directives[index].groups()
        if word == b"define" and mention.search(without_comments(rest), len(name_in(rest))):
            uses.macros.add(name_in(rest))
    for index in gaps:
        start = ends[index - 1] if index else 0
        end = directives[index].start() if index < len(directives) else len(text)
        uses.calls[index] = _calls(text[start:end], mention)
    return uses


def _calls(code: bytes, mention: re.Pattern[bytes]) -> list[bytes]:
    """The lines of `code` that have a mention outside comments."""
    code = without_comments(code)
    lines: dict[int, bytes] = {}
    for found in mention.finditer(code):
        start = code.rfind(b"\n", 0, found.start()) + 1
        line = code[start:].partition(b"\n")[0].strip()
        if not line.startswith(b"#"):  # Such as a `#warning`.
            lines[start] = line
    for start, line in lines.items():
        before = without_literals(code[:start])
        if before.count(b"(") > before.count(b")") or has_raw_string(code[:start]):
            raise UndecidableError(f"{line[:80]!r} may be a macro's argument, or part of a string")
    return [*lines.values()]


@lru_cache(maxsize=64)
def _any_word(words: tuple[bytes, ...]) -> re.Pattern[bytes]:
    return re.compile(rb"(?:%b)\b" % b"|".join(map(re.escape, words)))
