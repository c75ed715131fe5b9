"""The files as they were when the run first read them."""

import hashlib
import os
from collections.abc import Iterable

from incgraph.errors import FileError, readable

CHANGED = "it changed while `fix` ran, so the proof does not hold for it\nLoad again, and repeat `fix`."


class Originals:
    def __init__(self) -> None:
        self._files: dict[str, tuple[bytes, bytes, tuple[int, int] | None]] = {}

    def read(self, path: str) -> bytes:
        """Empty for a file that is missing, which the compiler will say."""
        if path not in self._files:
            stamp, content = _stamp(path), b""
            if stamp:
                with readable(path), open(path, "rb") as file:
                    content = file.read()
            self._files[path] = content, hashlib.sha256(content).digest(), stamp
        return self._files[path][0]

    def digest(self, path: str) -> bytes:
        self.read(path)
        return self._files[path][1]

    def refuse_changed(self, paths: Iterable[str]) -> None:
        for path in paths:
            if path in self._files and _stamp(path) != self._files[path][2]:
                self.refuse_other_content(path)

    def refuse_other_content(self, path: str) -> None:
        if Originals().read(path) != self.read(path):
            raise FileError(path, CHANGED)


def _stamp(path: str) -> tuple[int, int] | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_ctime_ns, status.st_size
