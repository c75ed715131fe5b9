"""Recognises the files that hold compile times."""

import re

from incgraph.files.disk import Disk, child
from incgraph.files.text import plain

LOG = ".ninja_log"
LOG_START = b"# ninja log v"
_TRACE_START = re.compile(rb'\s*\{\s*(?:"beginningOfTime"\s*:\s*\d+\s*,\s*)?"traceEvents"\s*:')
_HEAD_BYTES = 256


def holds_times(name: str, head: bytes) -> bool:
    return name == LOG or head.startswith(LOG_START) or bool(_TRACE_START.match(head))


def head_of(path: str) -> bytes:
    """Empty if the file cannot be read."""
    try:
        with open(path, "rb") as file:
            return plain(file.read(_HEAD_BYTES))
    except (OSError, ValueError):
        return b""


def is_trace(path: str) -> bool:
    return bool(_TRACE_START.match(head_of(path)))


def times_under(disk: Disk, top: str) -> list[str]:
    found, pending = [], [top]
    while pending:
        listing = disk.listing(folder := pending.pop())
        paths = [child(folder, name) for name in listing.files if name == LOG or name.endswith(".json")]
        found += [path for path in paths if path.endswith(LOG) or is_trace(path)]
        pending += [child(folder, name) for name in listing.folders - listing.links - {".git"}]
    return sorted(found)
