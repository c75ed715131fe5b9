"""Cuts the text of a directive into preprocessing tokens. Its comments and splices must be gone already."""

import re

_TOKEN = r"""
    (?:u8|[uUL])?(?:"(?:[^"\\]++|\\.)*+"?|'(?:[^'\\]++|\\.)*+'?)  # A literal, to the end if never closed
    |\.?[0-9](?:[eEpP][+-]|[\w$.]|'\w)*+                          # A number
    |[^\x00-\#%-/:-@\[-^`{-\x7f]++                                # Letters, digits, `_`, `$`, all non-ASCII
    |\.\.\.|<<=|>>=|\#\#|%:%:|%:|<<|>>|&&|\|\||\+\+|--|->|::|[-+*/%&|^<>=!]=
    |\S"""
_BARE = re.compile(_TOKEN, re.X | re.A)
_SPACED = re.compile(rf"(\s*+)({_TOKEN})", re.X | re.A)


def tokens(text: str) -> list[str]:
    return _BARE.findall(text)


def spaced_tokens(text: str) -> list[tuple[str, str]]:
    """For each token, the blanks before it and the token."""
    return _SPACED.findall(text)


def is_identifier(token: str) -> bool:
    return token.replace("$", "_").isidentifier()
