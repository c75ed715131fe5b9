"""Reads the comments with which a project steers include-what-you-use, such as `// IWYU pragma: keep`."""

import os
import re

_KEPT_LINE = re.compile(rb"IWYU pragma:\s*(?:keep|export|associated)")
_KEPT_RANGE = re.compile(rb"IWYU pragma:\s*(begin|end)_(?:exports|keep)")
_KEPT_HEADER = re.compile(rb"IWYU pragma:\s*always_keep")
_PRIVATE = re.compile(rb'IWYU pragma:\s*private\b(?:\s*[,;]\s*include\s*["<]([^">\n]+))?')
_FRIEND = re.compile(rb'IWYU pragma:\s*friend[ \t]+(?:"([^"\n]+)"|(\S+))')


def keeps_line(lines: list[bytes], number: int) -> bool:
    """Whether a pragma on the line, or a pair of them around it, protects the line with that number."""
    is_in_kept_range = _KEPT_RANGE.findall(b"".join(lines[:number]))[-1:] == [b"begin"]
    return is_in_kept_range or bool(_KEPT_LINE.search(lines[number - 1]))


def is_always_kept(header: bytes) -> bool:
    return bool(_KEPT_HEADER.search(header))


def is_exported_by(header: bytes, path: str) -> bool:
    """Whether `header` says `private, include "name"`, and `path` is the file of that name."""
    private = _PRIVATE.search(header)
    return bool(private and private[1] and os.fsdecode(private[1]) in _include_names(path))


def may_be_included_by(header: bytes, path: str) -> bool:
    """A private header is only for its public header, and for the files that its `friend` pragmas match."""
    if not _PRIVATE.search(header) or is_exported_by(header, path):
        return True
    friends = [os.fsdecode(quoted or bare) for quoted, bare in _FRIEND.findall(header)]
    return any(_matches(friend, name) for friend in friends for name in _include_names(path))


def _include_names(path: str) -> list[str]:
    """Returns each name that an include path could give the file: `lib/a.h` and `a.h` for `/lib/a.h`."""
    return [path[slash.end() :] for slash in re.finditer("/", path)]


def _matches(regex: str, name: str) -> bool:
    try:
        return bool(re.fullmatch(regex, name))
    except re.error:  # It names no friend.
        return False
