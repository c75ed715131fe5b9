"""Reads input files: only regular ones, within the size limit, and with their line ends made uniform."""

import codecs
import os
import re
import stat

from incgraph.errors import FileError
from incgraph.files import input_tracker
from incgraph.limits import check_size

_CONTROL_CHARACTERS = bytes([*range(9), *range(14, 32)])
# The start of a directive in UTF-16 or UTF-32.
_WIDE_DIRECTIVE = re.compile(rb"#\0{1,3}+(?:[ \t]\0{1,3}+)*+[a-z]\0")
# In EBCDIC the space is ASCII's `@`, and the small letters lie above 127. Eight bytes of C in ASCII
# would hold a space, a `#` or a `;`.
_EBCDIC = re.compile(rb"(?=[^@]*+@)(?=[^\x81-\xa9]*+[\x81-\xa9])[^ #;]{8,}+")


def read_bytes(path: str) -> bytes:
    """The content of a regular file, or a `FileError`. Opening does not block, in case it is a pipe."""
    input_tracker.file(path)
    try:
        descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
        try:
            status = os.fstat(descriptor)
            if not stat.S_ISREG(status.st_mode):
                raise FileError(path, "not a regular file")
            check_size(path, status.st_size)
            return os.read(descriptor, status.st_size)
        finally:
            os.close(descriptor)
    except OSError as error:
        raise FileError(path, str(error.strerror)) from error
    except ValueError as error:
        raise FileError(repr(path), "not a possible file name") from error


def plain(data: bytes) -> bytes:
    """`data` without a byte order mark and with `\\n` line ends. MSVC reads UTF-16 that has the mark."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        data = data.decode("utf-16", "replace").encode()
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return data.removeprefix(codecs.BOM_UTF8)


def is_text(text: bytes) -> bool:
    """Whether a result of `plain` is in an encoding that extends ASCII, and so can be scanned.

    UTF-16 with no byte order mark, EBCDIC and binary data are not.
    """
    if b"\0" in text and _WIDE_DIRECTIVE.search(text):
        return False
    head = text[:1024]
    controls = len(head) - len(head.translate(None, _CONTROL_CHARACTERS))
    return controls <= max(4, len(head) // 16) and not _EBCDIC.fullmatch(head)


def count_lines(text: bytes) -> int:
    """The lines in a result of `plain`. The last one counts even if no newline ends it."""
    lines = text.count(b"\n")
    return lines + 1 if text and not text.endswith(b"\n") else lines


def read_text(path: str) -> str:
    """The `plain` content, decoded as file names are, so that any name in it can be opened."""
    return os.fsdecode(plain(read_bytes(path)))
