"""The value of an `#if` whose macros are expanded: 64 bits, signed or not."""

import operator
import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from incgraph.preprocess.interpreter.undecidable import UndecidableError

_NUMBER = re.compile(
    r"(?:0[xX]([0-9a-fA-F]+)|0[bB]([01]+)|(0[0-7]*)|([1-9][0-9]{0,19}))"
    r"([uU]?(?:ll|LL|[lLzZ])?|(?:ll|LL|[lLzZ])[uU])"
)
_CHARACTER = re.compile(r"(u8|[uUL]|)'(?:([ -\[\]-~])|\\([0-7]{1,3})|\\x([0-9a-fA-F]+)|\\(.))'")
_ESCAPES = dict(zip("abefnrtv\\'\"?", b"\a\b\x1b\f\n\r\t\v\\'\"?", strict=True))
_LEVELS = (",", "?", "||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %")
_BINDING = {sign: level for level, signs in enumerate(_LEVELS) for sign in signs.split()}
_COMPARISONS: dict[str, Callable[[int, int], bool]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
    "<=": operator.le,
    ">=": operator.ge,
}
_SUMS: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
}
_CPP_WORDS = {
    "and": "&&",
    "or": "||",
    "not": "!",
    "bitand": "&",
    "bitor": "|",
    "xor": "^",
    "compl": "~",
    "not_eq": "!=",
}


class Language(NamedTuple):
    """What differs between languages and targets."""

    named_operators: bool  # `and`, `not`
    has_true: bool
    signed_char: bool
    signed_wide_char: bool


Value = tuple[int, bool]
"""The number, and whether it is unsigned."""


@lru_cache(maxsize=1 << 14)
def holds(tokens: tuple[str, ...], language: Language) -> bool:
    if language.named_operators:
        tokens = tuple(_CPP_WORDS.get(token, token) for token in tokens)
    parser = _Parser(tokens, language)
    value, _ = parser.expression(0, live=True)
    parser.expect("")
    return bool(value)


def _wrapped(number: int, unsigned: bool) -> Value:
    return (number % 2**64 if unsigned else (number + 2**63) % 2**64 - 2**63), unsigned


class _Parser:
    """An operand that is not `live` is parsed, and has a type, but may divide by zero."""

    def __init__(self, tokens: tuple[str, ...], language: Language) -> None:
        self._coming = ["", *reversed(tokens)]
        self._language = language

    def expect(self, token: str) -> None:
        if (found := self._coming.pop()) != token:
            raise UndecidableError(f"a condition has {found[:80] or 'its end'} in a wrong place")

    def expression(self, lowest: int, live: bool) -> Value:
        left = self._operand(live)
        while (level := _BINDING.get(self._coming[-1], -1)) >= lowest:
            sign = self._coming.pop()
            if sign == "?":
                chosen = self.expression(0, live and bool(left[0]))
                self.expect(":")
                other = self.expression(level, live and not left[0])
                left = _wrapped((chosen if left[0] else other)[0], chosen[1] or other[1])
            elif sign in ("&&", "||"):
                decided = bool(left[0]) == (sign == "||")
                right = self.expression(level + 1, live and not decided)
                left = int(bool((left if decided else right)[0])), False
            else:
                left = _combined(sign, left, self.expression(level + 1, live), live)
        return left

    def _operand(self, live: bool) -> Value:
        token = self._coming.pop()
        if token == "(":
            value = self.expression(0, live)
            self.expect(")")
            return value
        if token in ("!", "-", "+", "~"):
            number, unsigned = self._operand(live)
            if token == "!":
                return int(not number), False
            return _wrapped({"-": -number, "+": number, "~": ~number}[token], unsigned)
        if token[:1] == "-" and token[1:].isdigit():  # The compiler's answer for `__FLT_EVAL_METHOD__`.
            return int(token), False
        if token[:1].isdigit():
            return _number(token)
        if token.endswith("'"):
            return self._character(token)
        if not token.replace("$", "_").isidentifier():
            raise UndecidableError(f"a condition has {token[:80] or 'its end'} where a value belongs")
        return int(token == "true" and self._language.has_true), False

    def _character(self, token: str) -> Value:
        if found := _CHARACTER.fullmatch(token):
            prefix, letter, octal, hexadecimal, escape = found.groups()
            digits = int(octal, 8) if octal else int(hexadecimal, 16) if hexadecimal else None
            code = ord(letter) if letter else _ESCAPES.get(escape) if escape else digits
            if code is not None and code < 256 and not prefix and self._language.signed_char:
                return code - 256 * (code > 127), False
            if code is not None and code < 256 and prefix != "u8":
                return code, not (prefix == "L" and self._language.signed_wide_char)
        raise UndecidableError(f"the value of {token[:80]} is the compiler's choice")


def _number(token: str) -> Value:
    if not (found := _NUMBER.fullmatch(token.replace("'", ""))):
        raise UndecidableError(f"{token[:80]} is no integer")
    *digits, ending = found.groups()
    number = next(int(text, base) for text, base in zip(digits, (16, 2, 8, 10), strict=True) if text)
    if number >= 2**64:
        raise UndecidableError(f"{token[:80]} is too large")
    return number, "u" in ending.lower() or number >= 2**63


def _combined(sign: str, left: Value, right: Value, live: bool) -> Value:
    if sign == ",":
        return right
    if sign in ("<<", ">>"):
        if not 0 <= right[0] < 64:
            if live:
                raise UndecidableError(f"a shift by {right[0]} is the compiler's choice")
            return left
        return _wrapped(left[0] << right[0] if sign == "<<" else left[0] >> right[0], left[1])
    unsigned = left[1] or right[1]
    first, second = _wrapped(left[0], unsigned)[0], _wrapped(right[0], unsigned)[0]
    if sign in _COMPARISONS:
        return int(_COMPARISONS[sign](first, second)), False
    if sign in _SUMS:
        return _wrapped(_SUMS[sign](first, second), unsigned)
    if not second:
        if live:
            raise UndecidableError("a condition divides by zero")
        return 0, unsigned
    quotient = abs(first) // abs(second) * (-1 if (first < 0) != (second < 0) else 1)
    return _wrapped(quotient if sign == "/" else first - quotient * second, unsigned)
