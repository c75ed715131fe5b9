"""Cuts the text of a directive into preprocessing tokens."""

import re

# Comments and splices are gone by now. A literal that is never closed runs to the end.
_TOKEN = r"""(?:u8|[uUL])?(?:"(?:[^"\\]++|\\.)*+"?|'(?:[^'\\]++|\\.)*+'?)
    |\.?[0-9](?:[eEpP][+-]|[\w$.]|'\w)*+
    |[^\x00-\#%-/:-@\[-^`{-\x7f]++    # Letters, digits, `_`, `$` and all beyond ASCII
    |\.\.\.|<<=|>>=|\#\#|%:%:|%:|<<|>>|&&|\|\||\+\+|--|->|::|[-+*/%&|^<>=!]=|\S"""
_BARE = re.compile(_TOKEN, re.X | re.A)
_SPACED = re.compile(rf"(\s*+)({_TOKEN})", re.X | re.A)


def tokens(text: str) -> list[str]:
    return _BARE.findall(text)


def spaced_tokens(text: str) -> list[tuple[str, str]]:
    """Each token, after the blanks before it."""
    return _SPACED.findall(text)
