"""What an `#if` says in every configuration."""

import os
import re

from incgraph.limits import MAX_NESTING
from incgraph.preprocess.syntax.tokens import tokens

_LITERAL_OPERAND = re.compile(rb"(?:^|&&|\|\|)[\s(!]*+(?:\d\w*+|false)[\s)]*+(?:$|&&|\|\|)")
_NUMBER = re.compile(r"(?:0[xXbB])?([0-9a-fA-F]++)[uUlL]*+")


def constant(expression: bytes) -> bool | None:
    """The value of a condition that no macro can change, such as `0` or `1 || X`; else None."""
    if not _LITERAL_OPERAND.search(expression):
        return None
    return _value(tokens(os.fsdecode(expression)), 0)


def _value(words: list[str], depth: int) -> bool | None:
    if depth > MAX_NESTING or not words or len(_split(words, "?")) + len(_split(words, ",")) > 2:
        return None
    for operator, decisive in (("||", True), ("&&", False)):
        if len(parts := _split(words, operator)) > 1:
            values = {_value(part, depth + 1) for part in parts}
            return decisive if decisive in values else None if None in values else not decisive
    if words[0] == "!":
        value = _value(words[1:], depth + 1)
        return None if value is None else not value
    if words[0] == "(" and len(_split(words, ")")) == 2 and words[-1] == ")":
        return _value(words[1:-1], depth + 1)
    if words == ["false"]:
        return False
    if len(words) == 1 and words[0][:1].isdigit() and (number := _NUMBER.fullmatch(words[0])):
        return bool(number[1].strip("0"))
    return None


def _split(words: list[str], separator: str) -> list[list[str]]:
    """`words` cut at each `separator` that leaves no parenthesis open."""
    parts: list[list[str]] = [[]]
    open_parentheses = 0
    for token in words:
        open_parentheses += (token == "(") - (token == ")")
        if token == separator and not open_parentheses:
            parts.append([])
        else:
            parts[-1].append(token)
    return parts
