"""Remembers each file as it was when a run first read it.

A proof can take an hour, and the user may save a file meanwhile. What was compiled after that says nothing
about the content that the run planned with, so the run is refused.
"""

import hashlib
import os
from collections.abc import Iterable
from typing import NamedTuple

from incgraph.errors import FileError, readable


class _FileStatus(NamedTuple):
    change_time: int  # Unlike the time of modification, no program can set it back.
    size: int


class _RememberedFile(NamedTuple):
    content: bytes
    digest: bytes
    status: _FileStatus | None  # None if the file is missing.


class OriginalContents:
    """The contents of files, by real path. `command` is the one that an error tells the user to repeat."""

    def __init__(self, command: str) -> None:
        self._command = command
        self._files: dict[str, _RememberedFile] = {}

    def read(self, path: str) -> bytes:
        """A missing file reads as empty. The compiler will report it."""
        return self._remembered(path).content

    def digest(self, path: str) -> bytes:
        return self._remembered(path).digest

    def refuse_if_changed(self, paths: Iterable[str]) -> None:
        """Raises a `FileError` if one of the files has changed. Only those with a new status are read."""
        for path in paths:
            if path in self._files and _status(path) != self._files[path].status:
                self.refuse_if_content_differs(path)

    def refuse_if_content_differs(self, path: str) -> None:
        """Does the same for one file, which it reads whatever its status."""
        if _read(path).content != self.read(path):
            raise FileError(
                path,
                f"it changed while `{self._command}` ran, so the proof does not hold for it\n"
                f"Load again, and repeat `{self._command}`.",
            )

    def _remembered(self, path: str) -> _RememberedFile:
        if path not in self._files:
            self._files[path] = _read(path)
        return self._files[path]


def _read(path: str) -> _RememberedFile:
    status = _status(path)
    content = b""
    if status:
        with readable(path), open(path, "rb") as file:
            content = file.read()
    return _RememberedFile(content, hashlib.sha256(content).digest(), status)


def _status(path: str) -> _FileStatus | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return _FileStatus(status.st_ctime_ns, status.st_size)
