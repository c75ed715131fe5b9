"""Reads the output of `-E`, to tell what became of each file in the preprocessor.

Generated code does not show a lost macro that flips an `#ifdef` in a template that this unit never uses.
The preprocessed text of the file does.
"""

import hashlib
import os
import re
from collections import defaultdict
from collections.abc import Iterator

_LINE_MARKER = re.compile(rb'\n# \d+ "((?:[^"\\\n]|\\.)*)"([^\n]*)')  # The last part holds its flags.
_ENTERS_FILE, _RETURNS_TO_FILE = b" 1", b" 2"
_PRECOMPILED_HEADER = re.compile(rb'\n#pragma GCC pch_preprocess "(.*)"')
_IOSTREAM_INITIALISER = re.compile(rb"__ioinit\b")
_WHITE_SPACE = b" \t\r\n\f\v"
# These two match text from which all white space has been removed.
_FORWARD_DECLARATION = re.compile(rb"(?:template<[^;{}]*>)?(?:class|struct|union)\w+;")
_EMPTY_NAMESPACE = re.compile(rb"namespace[\w:]+\{\}")


def text_by_file(preprocessed: bytes) -> dict[str, list[bytes]]:
    """Returns the pieces of text that came from each file, by the path under which the compiler opened it."""
    parts = _LINE_MARKER.split(b"\n" + preprocessed)
    pieces: defaultdict[bytes, list[bytes]] = defaultdict(list)
    for escaped_path, text in zip(parts[1::3], parts[3::3], strict=True):
        pieces[escaped_path].append(text)
    return {_unescaped(path): texts for path, texts in pieces.items()}


def text_by_inclusion(preprocessed: bytes, source: str) -> Iterator[tuple[str, bytes]]:
    """Yields a path and a text for each time that a file was read. The text lacks that of its includes."""
    parts = _LINE_MARKER.split(b"\n" + preprocessed)
    being_read: list[tuple[str, list[bytes]]] = [(source, [])]
    for escaped_path, flags, text in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        if flags.startswith(_ENTERS_FILE):
            being_read.append((_unescaped(escaped_path), []))
        elif flags.startswith(_RETURNS_TO_FILE) and len(being_read) > 1:
            path, pieces = being_read.pop()
            yield path, b"".join(pieces)
        being_read[-1][1].append(text)
    for path, pieces in being_read:
        yield path, b"".join(pieces)


def _unescaped(path: bytes) -> str:
    return os.fsdecode(path.decode("unicode_escape").encode("latin-1"))


def precompiled_headers(preprocessed: bytes) -> list[str]:
    """Returns the `.gch` files that GCC took in place of a header. It names them under `-fpch-preprocess`."""
    return [os.fsdecode(path) for path in _PRECOMPILED_HEADER.findall(preprocessed)]


def sizes_ahead_of_streams(preprocessed: bytes) -> dict[str, int] | None:
    """Returns how much of each file's text precedes the initialiser of <iostream>, or None without one."""
    found = _IOSTREAM_INITIALISER.search(preprocessed)
    if not found:
        return None
    ahead = text_by_file(preprocessed[: found.start()])
    return {path: len(b"".join(pieces).translate(None, _WHITE_SPACE)) for path, pieces in ahead.items()}


def text_digest(pieces: list[bytes]) -> str:
    """Hashes preprocessed text. White space, forward declarations and empty namespaces do not count."""
    text = _FORWARD_DECLARATION.sub(b"", b"".join(pieces).translate(None, _WHITE_SPACE))
    removed = 1
    while removed:  # Removing an inner namespace may leave the outer one empty.
        text, removed = _EMPTY_NAMESPACE.subn(b"", text)
    return hashlib.sha256(text).hexdigest()[:24]
