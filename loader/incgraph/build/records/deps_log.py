"""Reads ninja's deps log.

Not through `ninja -t deps`, which rewrites a log that it does not like, and needs build files that it can
parse here: those of a build made on Windows will not do. After a header come records, each behind a word
with its size. One kind names the next path, and the other lists an output's prerequisites by their numbers.
"""

import os
import struct
from typing import NamedTuple

from incgraph.errors import FileError
from incgraph.files.text import read_bytes

SIGNATURE = b"# ninjadeps\n"
_IS_LIST = 1 << 31
# By version: how a list begins, with its output and the time, and the nanoseconds in a unit of that time.
_HEADS = {3: (struct.Struct("<Ii"), 10**9), 4: (struct.Struct("<Iq"), 1)}


class Deps(NamedTuple):
    names: list[str]  # As written: relative to the folder in which ninja ran.
    mtime: int  # Of the output when they were recorded, in nanoseconds.


def read_deps_log(path: str) -> dict[str, Deps]:
    """The last list of each output. An output that has left the build stays in the log."""
    data = read_bytes(path)
    try:
        if not data.startswith(SIGNATURE):
            raise ValueError("it does not begin as a deps log does")
        (version,) = struct.unpack_from("<I", data, len(SIGNATURE))
        if version not in _HEADS:
            raise FileError(path, f"its format is version {version}, and only 3 and 4 are known")
        return _records(data, *_HEADS[version])
    except ValueError as error:
        raise FileError(path, f"ninja cannot read it whole: {error}") from error
    except (struct.error, IndexError) as error:
        raise FileError(path, "ninja cannot read it whole: a record is cut short or damaged") from error


def _records(data: bytes, head: struct.Struct, unit: int) -> dict[str, Deps]:
    paths: list[str] = []
    found: dict[str, Deps] = {}
    end = len(SIGNATURE) + 4
    while end < len(data):
        (word,) = struct.unpack_from("<I", data, end)
        start, size = end + 4, word & ~_IS_LIST
        end = start + size
        if word & _IS_LIST:
            output, mtime = head.unpack_from(data[start:end])
            numbers = struct.unpack(f"<{(size - head.size) // 4}I", data[start + head.size : end])
            found[paths[output]] = Deps([paths[number] for number in numbers], mtime * unit)
        elif size > 4 and ~struct.unpack_from("<i", data, end - 4)[0] == len(paths):
            paths.append(os.fsdecode(data[start : end - 4].rstrip(b"\0")))
        else:
            raise ValueError("its paths are misnumbered, as when two builds write it at once")
    return found
