"""What an `#if` says in every configuration."""

import re

from incgraph.limits import MAX_NESTING

_TOKEN = re.compile(rb"""'(?:[^'\\]|\\.)*+'?|"[^"]*+"?|[()?,]|&&|\|\||!=|!|\w++|\S""")
_LITERAL_OPERAND = re.compile(rb"(?:^|&&|\|\|)[\s(!]*+(?:\d\w*+|false)[\s)]*+(?:$|&&|\|\|)")
_NUMBER = re.compile(rb"(?:0[xXbB])?([0-9a-fA-F]++)[uUlL]*+")


def constant(expression: bytes) -> bool | None:
    """The value of a condition that no macro can change, such as `0` or `1 || X`; else None."""
    if not _LITERAL_OPERAND.search(expression):
        return None
    return _value(_TOKEN.findall(expression), 0)


def _value(tokens: list[bytes], depth: int) -> bool | None:
    if depth > MAX_NESTING or not tokens or len(_split(tokens, b"?")) + len(_split(tokens, b",")) > 2:
        return None
    for operator, decisive in ((b"||", True), (b"&&", False)):
        if len(parts := _split(tokens, operator)) > 1:
            values = {_value(part, depth + 1) for part in parts}
            return decisive if decisive in values else None if None in values else not decisive
    if tokens[0] == b"!":
        value = _value(tokens[1:], depth + 1)
        return None if value is None else not value
    if tokens[0] == b"(" and len(_split(tokens, b")")) == 2 and tokens[-1] == b")":
        return _value(tokens[1:-1], depth + 1)
    if tokens == [b"false"]:
        return False
    if len(tokens) == 1 and tokens[0][:1].isdigit() and (number := _NUMBER.fullmatch(tokens[0])):
        return bool(number[1].strip(b"0"))
    return None


def _split(tokens: list[bytes], separator: bytes) -> list[list[bytes]]:
    """`tokens` cut at each `separator` that leaves no parenthesis open."""
    parts: list[list[bytes]] = [[]]
    open_parentheses = 0
    for token in tokens:
        open_parentheses += (token == b"(") - (token == b")")
        if token == separator and not open_parentheses:
            parts.append([])
        else:
            parts[-1].append(token)
    return parts
