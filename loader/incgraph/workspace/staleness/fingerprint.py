"""What a load saw on disk. It is stored with the graph, so it holds contents, and no times or inodes."""

import base64
import hashlib
import json
import os
import stat
import zlib
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Self

ABSENT = ""  # The digest of what is not a readable file.
UNSEEN = "?"  # The digest of a file that changed during the load. No content has it.

_FORMAT = "1:"
_CHUNK_BYTES = 1 << 22


@dataclass(frozen=True)
class Fingerprint:
    """`files`, `sizes` and `digests` run in step. The first `binding` files decide the includes."""

    files: list[str]
    sizes: list[int]  # -1 where unknown.
    digests: list[str]
    binding: int  # The rest are a build's logs, which every build rewrites.
    folders: dict[str, list[str]]  # The entries that matter and are not in `files`: see `Scope.entries`.
    scope: dict[str, Any]  # The fields of a `Scope`.
    programs: dict[str, str]  # The compilers, each with its `identity`.
    setting: str  # A digest of all else that the load depended on.
    summary: dict[str, Any]  # What the load told the user, for a reload that has nothing to do.

    def has_same_compilers(self) -> bool:
        """Whether each compiler that the load used is still installed in the same version."""
        return all(identity(path) == was for path, was in self.programs.items())

    def text(self) -> str:
        return _FORMAT + base64.b64encode(zlib.compress(json.dumps(vars(self)).encode(), 3)).decode()

    @classmethod
    @lru_cache(maxsize=1)
    def of(cls, text: str | None) -> Self | None:
        """None for a graph without a stamp, or with one of another format."""
        if not text or not text.startswith(_FORMAT):
            return None
        return cls(**json.loads(zlib.decompress(base64.b64decode(text.removeprefix(_FORMAT)))))


def status_of(path: str) -> os.stat_result | None:
    try:
        return os.stat(path)
    except (OSError, ValueError):
        return None


def digest_of(path: str, status: os.stat_result | None) -> str:
    """48 bits of the content's hash. It guards against accidents, so SHA-1 serves, and is the fastest."""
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
    return hashed.hexdigest()[:12]


def identity(path: str) -> str:
    """Tells two versions of a program or a folder apart, without reading it."""
    status = status_of(path)
    return f"{os.path.realpath(path)} {status.st_size} {status.st_mtime_ns}" if status else ABSENT
