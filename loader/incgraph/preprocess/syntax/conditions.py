"""The conditional directives, and what can be told of a condition without knowing any macro."""

import os
import re

from incgraph.preprocess.syntax.arithmetic import NAMED_OPERATORS, UNKNOWN, Language, holds
from incgraph.preprocess.syntax.lexer import name_in, without_comments
from incgraph.preprocess.syntax.tokens import is_identifier, tokens
from incgraph.preprocess.undecidable import UndecidableError

OPENINGS = frozenset({b"if", b"ifdef", b"ifndef"})
ALTERNATIVES = frozenset({b"elif", b"elifdef", b"elifndef", b"else"})

_NOT_DEFINED = re.compile(rb"[\s(]*+(!|not\b)[\s(]*+defined(?:\s*+\(\s*+|\s++)([\w$]++)[\s)]*+")
_LITERAL_OPERAND = re.compile(rb"(?:^|&&|\|\|)[\s(!]*+(?:\d\w*+|false)[\s)]*+(?:$|&&|\|\|)")
# `true` and character literals are taken as unknown, so only the first of these settings has an effect.
_ANY_LANGUAGE = Language(named_operators=True, has_true=False, signed_char=False, signed_wide_char=False)


def guard_macro(word: bytes, rest: bytes, *, named_operators: bool) -> bytes | None:
    """X, if the directive is `#ifndef X` or `#if !defined(X)`, which is how an include guard opens.

    With `named_operators`, `not` may stand for `!`, as it does in C++.
    """
    if word == b"ifndef":
        return name_in(rest) or None
    if word != b"if":
        return None
    condition = without_comments(rest)
    found = _NOT_DEFINED.fullmatch(condition)
    if not found or condition.count(b"(") != condition.count(b")"):
        return None
    negation, macro = found.groups()
    return macro if named_operators or negation == b"!" else None


def constant(condition: bytes) -> bool | None:
    """The value of a condition that is the same in every configuration, such as `0` or `1 || X`; else None.

    To be quick, it tries only a condition in which a literal stands alone, or beside `&&` or `||`.
    """
    if not _LITERAL_OPERAND.search(condition):
        return None
    try:
        return holds(_with_macros_unknown(tokens(os.fsdecode(condition))), _ANY_LANGUAGE)
    except (UndecidableError, RecursionError):
        return None


def _with_macros_unknown(condition: list[str]) -> tuple[str, ...]:
    """Puts one `UNKNOWN` in place of each `X`, `defined X`, `X(arguments)` and character literal."""
    result: list[str] = []
    open_in_call = 0  # The parentheses that are open in a macro's arguments.
    for previous, token in zip(["", *condition], condition, strict=False):
        if open_in_call or (token == "(" and result[-1:] == [UNKNOWN]):
            open_in_call += (token == "(") - (token == ")")
        elif token == "false" or token in NAMED_OPERATORS:
            result.append(token)
        elif is_identifier(token) or token.endswith("'"):
            if previous != "defined":
                result.append(UNKNOWN)
        else:
            result.append(token)
    # A macro need not expand to one operand, so it may change what a `?` beside it chooses by.
    if UNKNOWN in result and _has_bare_question_mark(result):
        return (UNKNOWN,)
    return tuple(result)


def _has_bare_question_mark(condition: list[str]) -> bool:
    """Whether a `?` stands outside all parentheses."""
    depth = 0
    for token in condition:
        depth += (token == "(") - (token == ")")
        if token == "?" and not depth:
            return True
    return False
