"""Expected failures. The CLI prints the message of any of them and exits with its status."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class IncgraphError(Exception):
    """The base of all expected failures. It says what happened and, on further lines, what to try."""

    exit_status = 2


class InputError(IncgraphError):
    """A file, an argument or a name that the user gave cannot be used."""


class FileError(InputError):
    """An input file cannot be used. The message is its path and the cause."""

    def __init__(self, path: Path | str, cause: str) -> None:
        super().__init__(path, cause)
        self.path = str(path)
        self.cause = cause

    def __str__(self) -> str:
        return f"{self.path}: {self.cause}"


def cause_of(error: InputError) -> str:
    """What went wrong, for a message that names the file itself."""
    return error.cause if isinstance(error, FileError) else str(error)


class MachineError(IncgraphError):
    """The machine let the work down, as with a full disk or a killed process. The input may well be sound."""


class DatabaseError(IncgraphError):
    """Neo4j cannot be started, reached or logged in to."""

    exit_status = 3


@contextmanager
def readable(path: Path | str) -> Iterator[None]:
    """Turns an OSError inside the `with` block into a FileError that names `path`."""
    try:
        yield
    except OSError as error:
        raise FileError(path, error.strerror or str(error)) from error
