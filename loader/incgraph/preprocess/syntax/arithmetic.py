"""Evaluates the expression of an `#if`, given as tokens in which macros and `defined` are already replaced.

It is a precedence-climbing parser that computes as it goes, in 64 bits, signed or unsigned as in C. What the
standard leaves to the compiler, such as a shift by 64 or the value of `'ab'`, raises `UndecidableError`.

The scan does not know which macros are defined, and writes the token `UNKNOWN` for an operand that depends
on them. Any result that depends on such an operand is unknown too, but `0 && UNKNOWN` is 0.
"""

import operator
import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from incgraph.preprocess.syntax.tokens import is_identifier
from incgraph.preprocess.undecidable import UndecidableError

UNKNOWN = "an unknown value"  # No token of a source has blanks outside quotes.
NAMED_OPERATORS = {
    "and": "&&",
    "or": "||",
    "not": "!",
    "bitand": "&",
    "bitor": "|",
    "xor": "^",
    "compl": "~",
    "not_eq": "!=",
}

_END = ""
_NUMBER = re.compile(
    r"(?:0[xX]([0-9a-fA-F]+)|0[bB]([01]+)|(0[0-7]*)|([1-9][0-9]{0,19}))"
    r"([uU]?(?:ll|LL|[lLzZ])?|(?:ll|LL|[lLzZ])[uU])"
)
_CHARACTER = re.compile(r"(u8|[uUL]|)'(?:([ -\[\]-~])|\\([0-7]{1,3})|\\x([0-9a-fA-F]+)|\\(.))'")
_ESCAPES = dict(zip("abefnrtv\\'\"?", b"\a\b\x1b\f\n\r\t\v\\'\"?", strict=True))
_LOOSEST_FIRST = (",", "?", "||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %")
_PRECEDENCE = {sign: level for level, signs in enumerate(_LOOSEST_FIRST) for sign in signs.split()}
_COMPARISONS: dict[str, Callable[[int, int], bool]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
    "<=": operator.le,
    ">=": operator.ge,
}
_ALWAYS_DEFINED: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
}


class Language(NamedTuple):
    """The rules of `#if` that differ between languages and targets."""

    named_operators: bool  # `and`, `not` and the like are operators.
    has_true: bool  # `true` is 1. Otherwise it is 0, like any other identifier.
    signed_char: bool
    signed_wide_char: bool


Value = tuple[int, bool]
"""A number, and whether its type is unsigned. None stands for a value that is unknown."""

_FALSE: Value = (0, False)
_TRUE: Value = (1, False)


@lru_cache(maxsize=1 << 14)
def holds(tokens: tuple[str, ...], language: Language) -> bool | None:
    """Whether the expression is other than zero. None if that depends on an `UNKNOWN` operand."""
    if language.named_operators:
        tokens = tuple(NAMED_OPERATORS.get(token, token) for token in tokens)
    parser = _Parser(tokens, language)
    value = parser.expression(0, evaluated=True)
    parser.expect(_END)
    return _truth(value)


class _Parser:
    """Consumes tokens and gives their value.

    An operand that `&&`, `||` or `?:` passes over is not `evaluated`. It is still parsed and has a type, but
    it may divide by zero.
    """

    def __init__(self, tokens: tuple[str, ...], language: Language) -> None:
        self._coming = [_END, *reversed(tokens)]
        self._language = language

    def expect(self, token: str) -> None:
        if (found := self._coming.pop()) != token:
            raise UndecidableError(f"a condition has {found[:80] or 'its end'} in a wrong place")

    def expression(self, lowest: int, evaluated: bool) -> Value | None:
        """Reads up to the first operator whose precedence is below `lowest`."""
        left = self._operand(evaluated)
        while (level := _PRECEDENCE.get(self._coming[-1], -1)) >= lowest:
            sign = self._coming.pop()
            if sign == "?":
                left = self._conditional(_truth(left), evaluated)
            elif sign in ("&&", "||"):
                left = self._logical(sign, _truth(left), evaluated)
            else:
                right = self.expression(level + 1, evaluated)
                left = _binary(sign, left, right, evaluated) if left and right else None
        return left

    def _conditional(self, condition: bool | None, evaluated: bool) -> Value | None:
        """Reads what follows `?`. The result is unsigned if either alternative is."""
        if_true = self.expression(0, evaluated and condition is True)
        self.expect(":")
        if_false = self.expression(_PRECEDENCE["?"], evaluated and condition is False)
        if condition is None or if_true is None or if_false is None:
            return None
        number, _ = if_true if condition else if_false
        return _wrapped(number, if_true[1] or if_false[1])

    def _logical(self, sign: str, left: bool | None, evaluated: bool) -> Value | None:
        """Reads what follows `&&` or `||`."""
        decisive = sign == "||"  # One operand with this value settles the result.
        right = _truth(self.expression(_PRECEDENCE[sign] + 1, evaluated and left is (not decisive)))
        if decisive in (left, right):
            return _TRUE if decisive else _FALSE
        if left is None or right is None:
            return None
        return _FALSE if decisive else _TRUE

    def _operand(self, evaluated: bool) -> Value | None:
        token = self._coming.pop()
        if token == "(":
            value = self.expression(0, evaluated)
            self.expect(")")
            return value
        if token in ("!", "-", "+", "~"):
            operand = self._operand(evaluated)
            return _unary(token, operand) if operand else None
        if token[:1] == "-" and token[1:].isdigit():  # The compiler's answer for `__FLT_EVAL_METHOD__`.
            return int(token), False
        if token[:1].isdigit():
            return _number(token)
        if token.endswith("'"):
            return _character(token, self._language)
        if token == UNKNOWN:
            return None
        if not is_identifier(token):
            raise UndecidableError(f"a condition has {token[:80] or 'its end'} where a value belongs")
        return _TRUE if token == "true" and self._language.has_true else _FALSE


def _truth(value: Value | None) -> bool | None:
    return None if value is None else value[0] != 0


def _wrapped(number: int, unsigned: bool) -> Value:
    """The number as 64 bits hold it."""
    if unsigned:
        return number % 2**64, True
    return (number + 2**63) % 2**64 - 2**63, False


def _number(token: str) -> Value:
    if not (found := _NUMBER.fullmatch(token.replace("'", ""))):
        raise UndecidableError(f"{token[:80]} is no integer")
    *digits, suffix = found.groups()
    number = next(int(text, base) for text, base in zip(digits, (16, 2, 8, 10), strict=True) if text)
    if number >= 2**64:
        raise UndecidableError(f"{token[:80]} is too large")
    return number, "u" in suffix.lower() or number >= 2**63


def _character(token: str, language: Language) -> Value:
    """The value of a character literal that holds one byte."""
    if found := _CHARACTER.fullmatch(token):
        prefix, letter, octal, hexadecimal, escape = found.groups()
        code: int | None
        if letter:
            code = ord(letter)
        elif octal:
            code = int(octal, 8)
        elif hexadecimal:
            code = int(hexadecimal, 16)
        else:
            code = _ESCAPES.get(escape)
        if code is not None and code < 256 and prefix != "u8":
            if not prefix and language.signed_char:
                return code - 256 if code > 127 else code, False
            return code, not (prefix == "L" and language.signed_wide_char)
    raise UndecidableError(f"the value of {token[:80]} is the compiler's choice")


def _unary(sign: str, operand: Value) -> Value:
    number, unsigned = operand
    if sign == "!":
        return _FALSE if number else _TRUE
    return _wrapped({"-": -number, "+": number, "~": ~number}[sign], unsigned)


def _binary(sign: str, left: Value, right: Value, evaluated: bool) -> Value:
    if sign == ",":
        return right
    if sign in ("<<", ">>"):
        return _shifted(sign, left, right[0], evaluated)
    # The usual arithmetic conversions: if either operand is unsigned, both are.
    unsigned = left[1] or right[1]
    first, _ = _wrapped(left[0], unsigned)
    second, _ = _wrapped(right[0], unsigned)
    if sign in _COMPARISONS:
        return _TRUE if _COMPARISONS[sign](first, second) else _FALSE
    if sign in _ALWAYS_DEFINED:
        return _wrapped(_ALWAYS_DEFINED[sign](first, second), unsigned)
    if second == 0:
        if evaluated:
            raise UndecidableError("a condition divides by zero")
        return 0, unsigned
    quotient = abs(first) // abs(second)  # C rounds towards zero, and Python rounds down.
    if (first < 0) != (second < 0):
        quotient = -quotient
    return _wrapped(quotient if sign == "/" else first - quotient * second, unsigned)


def _shifted(sign: str, left: Value, distance: int, evaluated: bool) -> Value:
    if not 0 <= distance < 64:
        if evaluated:
            raise UndecidableError(f"a shift by {distance} is the compiler's choice")
        return left
    number, unsigned = left
    return _wrapped(number << distance if sign == "<<" else number >> distance, unsigned)
