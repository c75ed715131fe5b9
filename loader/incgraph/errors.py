"""Expected failures. The CLI prints the message of any of them and exits with its status."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class IncgraphError(Exception):
    """Says what happened and, on further lines, what to try."""

    exit_status = 2


class InputError(IncgraphError):
    """A file, an argument or a name that the user gave cannot be used."""


class DatabaseError(IncgraphError):
    """Neo4j cannot be started, reached or logged in to."""

    exit_status = 3


@contextmanager
def readable(path: Path | str) -> Iterator[None]:
    """Report a failure of the file system as a fault of the input `path`."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from error
