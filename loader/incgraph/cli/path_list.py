"""Parses the list of changed files that `incgraph impact -` reads from stdin."""

import os
from codecs import BOM_UTF16_BE, BOM_UTF16_LE

from incgraph.errors import InputError
from incgraph.files.text import plain


def parse_path_list(data: bytes) -> list[str]:
    """The paths, as `git diff --name-only` prints them with or without `-z`.

    The list may be UTF-16 with a byte order mark, which is what a redirection in PowerShell writes.
    """
    text = plain(data)
    if b"\0" not in text:
        paths = (os.fsdecode(_unquoted(line)).strip() for line in text.splitlines())
        return [path for path in paths if path]
    # With `-z` git prints each name's bytes as they are, so only UTF-16 is converted.
    is_utf16 = data.startswith((BOM_UTF16_LE, BOM_UTF16_BE))
    names = (text if is_utf16 else data).split(b"\0")
    # In a wide encoding the NULs are parts of characters, and most "names" come out one letter long.
    if sum(len(name) <= 1 for name in names[:-1]) > max(1, len(names) / 2):
        raise InputError(
            "stdin: the list of paths is UTF-32, or UTF-16 with no byte order mark\nSave it as UTF-8."
        )
    return [os.fsdecode(name) for name in names if name.strip(b"\r\n")]


def _unquoted(line: bytes) -> bytes:
    """Git puts a path with unusual characters in quotes, with C's escapes for its bytes."""
    if len(line) > 2 and line.startswith(b'"') and line.endswith(b'"'):
        return line[1:-1].decode("unicode_escape", "replace").encode("latin-1", "replace")
    return line
