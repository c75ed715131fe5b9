"""Tokens as the macro engine handles them, and the parser of `#define`."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from incgraph.preprocess.syntax.lexer import without_comments
from incgraph.preprocess.syntax.tokens import spaced_tokens
from incgraph.preprocess.undecidable import UndecidableError

Token = tuple[str, int]
"""Its text, and a sum of the flags below."""

SPACED = 1  # A blank stands before it.
PAINTED = 2  # It is a macro's name that was met inside that macro's expansion, and is never expanded.
_OPERATOR = 4

PASTE: Token = ("##", _OPERATOR)
"""The operator in a macro's body. The same text in an argument is an ordinary token."""

# A macro's name, and its parameters if a parenthesis follows at once.
_HEAD = re.compile(r"[^\s(]*?(?:\(([^)]*+)\)|(?![\w$]|[^\x00-\x7f]))", re.A)


class Macro(NamedTuple):
    """A macro's definition, without its name."""

    parameters: tuple[str, ...] | None  # None for an object-like macro.
    variadic: bool  # The last parameter takes all further arguments. `...` is named `__VA_ARGS__`.
    body: tuple[Token, ...]


@lru_cache(maxsize=1 << 14)
def lex(text: bytes) -> list[Token]:
    """The tokens of one line. The list is cached, and must not be changed."""
    return _tokens(_decoded(text))


@lru_cache(maxsize=1 << 15)
def parse_macro(definition: bytes) -> Macro:
    """Parses what follows `#define`. Raises `UndecidableError` if a compiler would reject it."""
    text = _decoded(definition)
    if not (head := _HEAD.match(text)):
        raise UndecidableError(f"the parameters of {text[:80]} never end")
    body = tuple(PASTE if token[0] == "##" else token for token in _tokens(text[head.end() :]))
    if body and PASTE in (body[0], body[-1]):
        raise UndecidableError(f"## at an end of {text[:80]}")
    if head[1] is None:
        return Macro(None, False, body)
    names = [name.strip() for name in head[1].split(",")] if head[1].strip() else []
    variadic = bool(names) and names[-1].endswith("...")
    if variadic:
        names[-1] = names[-1].removesuffix("...").strip() or "__VA_ARGS__"
    return Macro(tuple(names), variadic, body)


def spelled(line: Sequence[Token]) -> str:
    """The tokens as text, with one blank wherever there were some."""
    return "".join(" " + text if flags & SPACED else text for text, flags in line).lstrip(" ")


def _decoded(text: bytes) -> str:
    return without_comments(text).decode("utf-8", "surrogateescape")


def _tokens(text: str) -> list[Token]:
    return [(token, SPACED if blanks else 0) for blanks, token in spaced_tokens(text)]
