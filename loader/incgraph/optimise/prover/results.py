"""What a compile showed, kept on disk under a digest of everything that it read."""

import base64
import json
import os
import tempfile
import time
import zlib
from contextlib import suppress
from typing import NamedTuple

from incgraph.caches import cache_home
from incgraph.optimise.prover.output import Diagnostic

_KEPT_SECONDS = 30 * 24 * 3600


class Result(NamedTuple):
    error: Diagnostic | None
    warnings: list[Diagnostic]
    texts: dict[str, str]  # A digest of what each of the project's files became in the preprocessor.
    code: str  # `Assembly.digests`, packed: a large unit has megabytes of names.
    starts_streams: bool  # It has the initialiser of <iostream>.
    starts_other_code: bool
    seconds: float  # The compiler's CPU time.


def packed(digests: dict[str, str]) -> str:
    return base64.b64encode(zlib.compress(json.dumps(digests, sort_keys=True).encode(), 1)).decode()


def unpacked(code: str) -> dict[str, str]:
    return dict(json.loads(zlib.decompress(base64.b64decode(code))))


def failed(error: Diagnostic, seconds: float = 0.0) -> Result:
    return Result(error, [], {}, packed({}), False, False, seconds)


class Results:
    """A cache: whatever cannot be read or written there is compiled again."""

    def __init__(self) -> None:
        self._folder = cache_home() / "fix"
        with suppress(OSError):
            self._folder.mkdir(parents=True, exist_ok=True)
            for entry in os.scandir(self._folder):
                if entry.stat().st_mtime < time.time() - _KEPT_SECONDS:
                    os.unlink(entry)

    def get(self, key: str) -> Result | None:
        try:
            error, warnings, *rest = json.loads((self._folder / key).read_bytes())
            return Result(error and Diagnostic(*error), [Diagnostic(*each) for each in warnings], *rest)
        except (OSError, ValueError, TypeError):
            return None

    def put(self, key: str, result: Result) -> None:
        with suppress(OSError):
            with tempfile.NamedTemporaryFile(dir=self._folder, delete=False) as file:
                file.write(json.dumps(result).encode())
            os.replace(file.name, self._folder / key)
