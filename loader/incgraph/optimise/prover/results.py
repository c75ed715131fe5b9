"""What one compile showed, and the cache on disk that keeps it for later runs."""

import base64
import hashlib
import json
import os
import time
import zlib
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from incgraph.caches import cache_home
from incgraph.optimise.prover.diagnostics import Diagnostic

_CACHE_FOLDER = "fix"  # The manual names it, from the time when `fix` was the prover's only user.
_KEPT_SECONDS = 30 * 24 * 3600


class CompileResult(NamedTuple):
    """All that a comparison needs of one compile. The cache stores the fields in this order."""

    error: Diagnostic | None  # The first error. If it is set, the other fields but `seconds` are empty.
    warnings: list[Diagnostic]
    text_digests: dict[str, str]  # For each of the project's files, a digest of its preprocessed text.
    packed_symbols: str  # What `symbols` returns, compressed, since a large unit has megabytes of names.
    sizes_ahead_of_streams: dict[str, int] | None  # None if it lacks the initialiser of <iostream>.
    seconds: float  # The compiler's CPU time.

    @classmethod
    def failed(cls, error: Diagnostic, seconds: float = 0.0) -> "CompileResult":
        return cls(error, [], {}, pack({}), None, seconds)

    def symbols(self) -> dict[str, Any]:
        """Returns each symbol's digest, or its references if the compile was for those."""
        return dict(json.loads(zlib.decompress(base64.b64decode(self.packed_symbols))))


def pack(symbols: Mapping[str, object]) -> str:
    """Equal digests give equal text, so that most results are compared without being unpacked."""
    return base64.b64encode(zlib.compress(json.dumps(symbols, sort_keys=True).encode(), 1)).decode()


class CompileResultCache:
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

    def get(self, key: str) -> CompileResult | None:
        try:
            checksum, _, content = (self._folder / key).read_bytes().partition(b"\n")
        except OSError:
            return None
        if checksum != _checksum(key, content):
            return None
        error, warnings, *other_fields = json.loads(content)
        return CompileResult(
            Diagnostic(*error) if error else None,
            [Diagnostic(*warning) for warning in warnings],
            *other_fields,
        )

    def put(self, key: str, result: CompileResult) -> None:
        """A file that is read while it is written, or that a full disk cuts short, fails its checksum."""
        content = json.dumps(result).encode()
        with suppress(OSError):
            (self._folder / key).write_bytes(_checksum(key, content) + b"\n" + content)


def _checksum(key: str, content: bytes) -> bytes:
    return hashlib.sha256(key.encode() + content).hexdigest().encode()
