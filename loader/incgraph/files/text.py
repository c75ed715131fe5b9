"""Input files as bytes with plain line ends, and names from them as text."""

import codecs
import os
import re
import stat

from incgraph.errors import FileError
from incgraph.files import input_tracker
from incgraph.limits import check_size

_CONTROLS = bytes([*range(9), *range(14, 32)])
_WIDE = re.compile(rb"#\0{1,3}+(?:[ \t]\0{1,3}+)*+[a-z]\0")
# Its space is `@` and its small letters lie above 127. No C of that length does without an ASCII space.
_EBCDIC = re.compile(rb"(?=[^@]*+@)(?=[^\x81-\xa9]*+[\x81-\xa9])[^ #;]{8,}+")


def read_bytes(path: str) -> bytes:
    """The content of a regular file. Opened without blocking, since a pipe would wait for ever."""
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
    """Whether `plain` text is akin to ASCII. Wide text with no mark, EBCDIC and packed data are not."""
    if b"\0" in text and _WIDE.search(text):
        return False
    head = text[:1024]
    controls = len(head) - len(head.translate(None, _CONTROLS))
    return controls <= max(4, len(head) // 16) and not _EBCDIC.fullmatch(head)


def count_lines(text: bytes) -> int:
    """`text` is `plain`."""
    return text.count(b"\n") + (text[-1:] not in b"\n")


def read_text(path: str) -> str:
    return os.fsdecode(plain(read_bytes(path)))
