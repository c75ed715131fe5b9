"""How long work reports its progress, without knowing who listens."""

from collections.abc import Callable

Progress = Callable[[str, int, int | None], None]
"""Called with the step's name, how much of it is done, and the total if that is known."""


def silent(step: str, done: int, total: int | None) -> None:
    """The `Progress` of a caller that does not listen."""
