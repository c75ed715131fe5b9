"""What one compile showed, and the cache on disk that keeps it for later runs."""

import base64
import json
import os
import tempfile
import time
import zlib
from contextlib import suppress
from typing import NamedTuple

from incgraph.caches import cache_home
from incgraph.optimise.prover.diagnostics import Diagnostic

_CACHE_FOLDER = "fix"  # The manual names it, from the time when `fix` was the prover's only user.
_KEPT_SECONDS = 30 * 24 * 3600


class CompileResult(NamedTuple):
    """All that a comparison needs of one compile. The cache stores the fields in this order."""

    error: Diagnostic | None  # The first error. If it is set, the other fields but `seconds` are empty.
    warnings: list[Diagnostic]
    text_digests: dict[str, str]  # For each of the project's files, a digest of its preprocessed text.
    packed_code: str  # `Assembly.digests`, compressed, since a large unit has megabytes of names.
    initialises_iostream: bool  # It has the static initialiser of libstdc++'s <iostream>.
    initialisers_call_other_units: bool
    seconds: float  # The compiler's CPU time.

    @classmethod
    def failed(cls, error: Diagnostic, seconds: float = 0.0) -> "CompileResult":
        return cls(error, [], {}, pack_code({}), False, False, seconds)

    def code_digests(self) -> dict[str, str]:
        return dict(json.loads(zlib.decompress(base64.b64decode(self.packed_code))))


def pack_code(digests: dict[str, str]) -> str:
    """Equal digests give equal text, so that most results are compared without being unpacked."""
    return base64.b64encode(zlib.compress(json.dumps(digests, sort_keys=True).encode(), 1)).decode()


class CompileResultCache:
    """Keeps each result for 30 days, in a file that is named by a digest of all that the compile read.

    It never fails: whatever cannot be read or written here is compiled again.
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
            error, warnings, *other_fields = json.loads((self._folder / key).read_bytes())
            return CompileResult(
                Diagnostic(*error) if error else None,
                [Diagnostic(*warning) for warning in warnings],
                *other_fields,
            )
        except (OSError, ValueError, TypeError):
            return None

    def put(self, key: str, result: CompileResult) -> None:
        with suppress(OSError):
            with tempfile.NamedTemporaryFile(dir=self._folder, delete=False) as file:
                file.write(json.dumps(result).encode())
            os.replace(file.name, self._folder / key)
