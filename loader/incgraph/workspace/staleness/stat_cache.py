"""The stat cache: this machine's memory of which files were found to match a fingerprint.

As in git's index, a file whose times, size and inode are as they were when it last matched is not read again.
Those four values are hashed into one number, the file's *signature*. Without the cache the files are simply
hashed again, so every failure to read or write it is ignored.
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

UNKNOWN = 0  # No file has this signature, so a file that is cached with it is always read.

_MISSING = 1  # The signature of a file that does not exist.
_SIGNATURE_BYTES = 8
_KEPT_SECONDS = 30 * 24 * 3600
_CLOCK_TICK_NS = 20_000_000  # Kernels date files by a clock that moves in steps of up to 10 ms.
_SECOND_NS = 1_000_000_000


def signature(status: os.stat_result | None) -> int:
    """A number that changes whenever the file does.

    It includes the change time, which no program can set back as `cp -p` and `rsync` set back the mtime.
    """
    if status is None:
        return _MISSING
    return hash((status.st_ctime_ns, status.st_mtime_ns, status.st_size, status.st_ino))


def trusted_signature(status: os.stat_result | None, now_ns: int) -> int:
    """The signature to cache. It is `UNKNOWN` for a file so young that a second edit could keep its times."""
    if status is not None and changed_since(status, now_ns - _CLOCK_TICK_NS):
        return UNKNOWN
    return signature(status)


def changed_since(status: os.stat_result, moment_ns: int) -> bool:
    """Whether the file may have changed between that moment and now.

    A time in whole seconds suggests a file system that rounds to even seconds, and gets that much slack.
    A time in the future comes from another machine's clock, and does not count.
    """
    is_rounded = status.st_ctime_ns % _SECOND_NS == 0
    earliest = moment_ns - 2 * _SECOND_NS if is_rounded else moment_ns
    return earliest <= status.st_ctime_ns <= time.time_ns() + _SECOND_NS


class StatCache:
    """The cache file for one graph and its inputs.

    It starts with a hash of the fingerprint that it belongs to. Then comes a signature for each of that
    fingerprint's files, and one for each of its folders, in the fingerprint's order.
    """

    def __init__(self, graph_name: str, inputs: Sequence[str]) -> None:
        name = hashlib.sha256(json.dumps([graph_name, *inputs]).encode()).hexdigest()[:32]
        self._path = cache_home() / "stamps" / name

    def exists(self) -> bool:
        return os.path.exists(self._path)

    def read(self, fingerprint_text: str, count: int) -> "array[int]":
        """`count` signatures. All are `UNKNOWN` if the cache is missing, or is another fingerprint's."""
        header = _header(fingerprint_text)
        with suppress(OSError):
            data = self._path.read_bytes()
            if data.startswith(header) and len(data) == len(header) + _SIGNATURE_BYTES * count:
                return array("q", data[len(header) :])
        return array("q", [UNKNOWN]) * count

    def write(self, fingerprint_text: str, signatures: Sequence[int]) -> None:
        """Replaces the file in one step, since other commands may be reading it."""
        with suppress(OSError):
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile(dir=self._path.parent, delete=False) as temporary:
                temporary.write(_header(fingerprint_text) + array("q", signatures).tobytes())
            Path(temporary.name).replace(self._path)

    def delete(self) -> None:
        with suppress(OSError):
            self._path.unlink()

    def delete_unused_caches(self) -> None:
        """Deletes the stat caches, of any graph, that have not been written for a month."""
        with suppress(OSError):
            for path in self._path.parent.iterdir():
                if path.stat().st_mtime < time.time() - _KEPT_SECONDS:
                    path.unlink()


def _header(fingerprint_text: str) -> bytes:
    return hashlib.sha1(fingerprint_text.encode(), usedforsecurity=False).digest()
