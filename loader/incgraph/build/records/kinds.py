"""Recognises the files that hold compile times: ninja's log, and Clang's `-ftime-trace` files."""

import re

from incgraph.files.disk import Disk, child
from incgraph.files.text import plain

LOG = ".ninja_log"
_LOG_START = b"# ninja log v"
_TRACE_START = re.compile(rb'\s*\{\s*(?:"beginningOfTime"\s*:\s*\d+\s*,\s*)?"traceEvents"\s*:')
_HEAD_BYTES = 256


def holds_times(name: str, head: bytes) -> bool:
    """Whether the file called `name`, which begins with `head`, is of either kind."""
    return name == LOG or head.startswith(_LOG_START) or bool(_TRACE_START.match(head))


def is_trace(path: str) -> bool:
    """Whether the file can be read, and begins as a time trace does."""
    try:
        with open(path, "rb") as file:
            return bool(_TRACE_START.match(plain(file.read(_HEAD_BYTES))))
    except (OSError, ValueError):
        return False


def times_under(disk: Disk, top: str) -> list[str]:
    """All files of either kind at any depth below `top`. Links to folders are not followed."""
    found = []
    pending = [top]
    while pending:
        folder = pending.pop()
        listing = disk.listing(folder)
        for name in listing.files:
            if name == LOG or (name.endswith(".json") and is_trace(child(folder, name))):
                found.append(child(folder, name))
        pending += [child(folder, name) for name in listing.folders - listing.links - {".git"}]
    return sorted(found)
