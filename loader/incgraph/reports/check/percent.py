"""Reads the percentages that bound growth."""

import re
from fractions import Fraction

from incgraph.errors import InputError

_PERCENT = re.compile(r"\s*(\d{1,9}(?:\.\d{0,20})?|\.\d{1,20})\s*%?\s*")


def parse_percent(option: str, percent: str | float | None) -> Fraction | None:
    """2 or "2%" as an exact fraction, so that growth of just the bound is not over it by rounding."""
    if percent is None:
        return None
    found = _PERCENT.fullmatch(percent if isinstance(percent, str) else f"{percent:f}")
    if not found:
        raise InputError(f'{option} "{percent}" is not a percentage\nFor example: {option} 2%')
    return Fraction(found[1]) / 100
