"""This machine's memory of which files were found to fit a stamp, so that one `stat` each will do.

It is a cache: without it the files are read again.
"""

import hashlib
import json
import os
import tempfile
import time
from array import array
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from incgraph.caches import cache_home

UNKNOWN = 0  # No file has this signature.

_MISSING = 1
_KEPT_SECONDS = 30 * 24 * 3600
_TICK = 20_000_000  # Kernels date files by a clock that moves in steps of up to 10 ms.
_SECOND = 1_000_000_000


def signature(status: os.stat_result | None) -> int:
    """No program can set the change time back, as `cp -p` and `rsync` do with the other."""
    if status is None:
        return _MISSING
    return hash((status.st_ctime_ns, status.st_mtime_ns, status.st_size, status.st_ino))


def settled(status: os.stat_result | None, now: int) -> int:
    """The signature, unless the file is so young that another edit could leave it the same."""
    young = status is not None and changed_since(status, now - _TICK)
    return UNKNOWN if young else signature(status)


def changed_since(status: os.stat_result, moment: int) -> bool:
    """Some file systems keep only even seconds. A date in the future is another machine's clock."""
    slack = 0 if status.st_ctime_ns % _SECOND else 2 * _SECOND
    return moment - slack <= status.st_ctime_ns <= time.time_ns() + _SECOND


class StatCache:
    """The signatures of a stamp's files, and then of its folders."""

    def __init__(self, graph: str, inputs: Sequence[str]) -> None:
        name = hashlib.sha256(json.dumps([graph, *inputs]).encode()).hexdigest()[:32]
        self.path = cache_home() / "stamps" / name

    def exists(self) -> bool:
        return os.path.exists(self.path)

    def read(self, stamp: str, count: int) -> "array[int]":
        with suppress(OSError):
            data, head = self.path.read_bytes(), _head(stamp)
            if data.startswith(head) and len(data) == len(head) + 8 * count:
                return array("q", data[len(head) :])
        return array("q", [UNKNOWN]) * count

    def write(self, stamp: str, signatures: Sequence[int]) -> None:
        with suppress(OSError):
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile(dir=self.path.parent, delete=False) as draft:
                draft.write(_head(stamp) + array("q", signatures).tobytes())
            Path(draft.name).replace(self.path)

    def delete(self) -> None:
        with suppress(OSError):
            self.path.unlink()

    def delete_unused_caches(self) -> None:
        with suppress(OSError):
            for path in self.path.parent.iterdir():
                if path.stat().st_mtime < time.time() - _KEPT_SECONDS:
                    path.unlink()


def _head(stamp: str) -> bytes:
    return hashlib.sha1(stamp.encode(), usedforsecurity=False).digest()
