"""The fingerprint: what a load saw on disk, in a form that can be compared with the disk later.

It is stored with the graph, as the property `stamp`, and may be compared in another clone of the same path.
So it describes the project's files by their content. Their times and inodes are in the stat cache.
"""

import base64
import hashlib
import json
import os
import stat
import zlib
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Self

ABSENT = ""  # The digest of anything that is not a readable regular file.
UNSEEN = "?"  # The digest of a file that changed during the load. No content has it, so it never matches.
UNKNOWN_SIZE = -1

_FORMAT = "2"
_FORMATS_READ = ("1", _FORMAT)
_COMPRESSION_LEVEL = 3
_CHUNK_BYTES = 1 << 22
_DIGEST_DIGITS = 12


@dataclass(frozen=True)
class Fingerprint:
    """The files, folders, compilers and build files that a load depended on.

    The names of the fields are the keys of the stored JSON, so they must not change.
    """

    # Absolute paths: first the files that decide the includes, and then the build's logs and time traces.
    files: list[str]
    sizes: list[int]  # One for each of `files`.
    digests: list[str]  # One for each of `files`.
    binding: int  # How many of `files` decide the includes.
    folders: dict[str, list[str]]  # For each folder that was listed or searched, `WatchedEntries.entries`.
    scope: dict[str, Any]  # The fields of the `WatchedEntries` that chose those entries.
    programs: dict[str, str]  # What `compilers.identities` gave.
    setting: str  # A digest of the load options, the environment and incgraph's own code.
    summary: dict[str, Any]  # What the load told the user. A reload that has nothing to do repeats it.
    generations: list[dict[str, Any]] | None = None  # Each is a `RecordedGeneration`. None in format 1.

    @classmethod
    @lru_cache(maxsize=1)
    def of(cls, text: str | None) -> Self | None:
        """Decodes a stored fingerprint. The result is None if there is none, or if it has another format."""
        version, _, encoded = (text or "").partition(":")
        if version not in _FORMATS_READ:
            return None
        compressed = base64.b64decode(encoded)
        return cls(**json.loads(zlib.decompress(compressed)))

    def text(self) -> str:
        """The stored form, which is compressed JSON in base 64."""
        compressed = zlib.compress(json.dumps(vars(self)).encode(), _COMPRESSION_LEVEL)
        return f"{_FORMAT}:{base64.b64encode(compressed).decode()}"


def status_of(path: str) -> os.stat_result | None:
    """The result of `stat`, or None if that fails."""
    try:
        return os.stat(path)
    except (OSError, ValueError):
        return None


def digest_of(path: str, status: os.stat_result | None) -> str:
    """48 bits of a hash of the file's content, or `ABSENT`. `status` is the file's `status_of`.

    The hash only guards against accidents, so SHA-1 is good enough, and it is the fastest.
    """
    if status is None or not stat.S_ISREG(status.st_mode):
        return ABSENT
    hashed = hashlib.sha1(usedforsecurity=False)
    try:
        descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
        try:
            for _ in range(0, status.st_size, _CHUNK_BYTES):
                hashed.update(os.read(descriptor, min(status.st_size, _CHUNK_BYTES)))
        finally:
            os.close(descriptor)
    except OSError:
        return ABSENT
    return hashed.hexdigest()[:_DIGEST_DIGITS]


def identity(path: str) -> str:
    """A text that differs between two versions of a program or a folder. It is made without reading them."""
    status = status_of(path)
    if status is None:
        return ABSENT
    return f"{os.path.realpath(path)} {status.st_size} {status.st_mtime_ns}"
