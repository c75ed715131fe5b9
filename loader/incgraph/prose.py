"""Wording that messages share."""


def counted(number: int, noun: str) -> str:
    """For example "1 file" or "1,200 files"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some(names: list[str], most: int = 5) -> str:
    """For example "1 file" or "1,200 files"."""
    """The first few of `names`, and how many are left out: "a, b, c, d, e and 2 more"."""
    shown = ", ".join(names[:most])
    return f"{shown} and {len(names) - most:,} more" if len(names) > most else shown
