"""The cache on disk that keeps the results of compiles for later runs."""

import hashlib
import json
import os
import time
import zlib
from contextlib import suppress
from typing import Any

from incgraph.caches import cache_home

_CACHE_FOLDER = "fix"  # The manual names it, from the time when `fix` was the prover's only user.
_KEPT_SECONDS = 30 * 24 * 3600


class ResultCache:
    """Keeps each result for 30 days, in a file that is named by a digest of all that the compile read.

    It never fails: whatever cannot be read or written here is compiled again. Each file begins with a line
    that holds a checksum, since a damaged result that could still be read might prove a wrong edit.
    """

    def __init__(self) -> None:
        self._folder = cache_home() / _CACHE_FOLDER
        with suppress(OSError):
            self._folder.mkdir(parents=True, exist_ok=True)
            for entry in os.scandir(self._folder):
                if entry.stat().st_mtime < time.time() - _KEPT_SECONDS:
                    os.unlink(entry)

    def get(self, key: str) -> list[Any] | None:
        try:
            checksum, _, content = (self._folder / key).read_bytes().partition(b"\n")
        except OSError:
            return None
        if checksum != _checksum(key, content):
            return None
        return list(json.loads(zlib.decompress(content)))

    def put(self, key: str, fields: list[Any]) -> None:
        """A file that is read while it is written, or that a full disk cuts short, fails its checksum."""
        content = zlib.compress(json.dumps(fields).encode(), 1)
        with suppress(OSError):
            (self._folder / key).write_bytes(_checksum(key, content) + b"\n" + content)


def _checksum(key: str, content: bytes) -> bytes:
    return hashlib.sha256(key.encode() + content).hexdigest().encode()
