"""Wording that messages share."""

_NAMES_SHOWN = 5


def counted(number: int, noun: str) -> str:
    """For example "1 file" or "1,200 files"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some(names: list[str]) -> str:
    """The first few of `names`, and how many are left out: "a, b, c, d, e and 2 more"."""
    shown = ", ".join(names[:_NAMES_SHOWN])
    left_out = len(names) - _NAMES_SHOWN
    return f"{shown} and {left_out:,} more" if left_out > 0 else shown
