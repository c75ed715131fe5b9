"""Reads `.ninja_deps`, the binary log in which ninja keeps what each output's depfile said.

After a signature and a version come the records, each behind four bytes with its size and its kind. A path
record gives the next path its number. A deps record lists an output's prerequisites by those numbers.

`ninja -t deps` is of no use here. It rewrites a log that it does not like, and it needs build files that it
can parse on this machine, which those of a build made on Windows are not.
"""

import os
import struct
from typing import NamedTuple

from incgraph.errors import FileError
from incgraph.files.text import read_bytes

SIGNATURE = b"# ninjadeps\n"
_IS_DEPS_RECORD = 1 << 31
# By version: the head of a deps record (the output and its mtime), and the nanoseconds in one tick of that.
_HEADS = {3: (struct.Struct("<Ii"), 10**9), 4: (struct.Struct("<Iq"), 1)}


class Deps(NamedTuple):
    """The prerequisites that ninja recorded for one output."""

    names: list[str]  # As written: relative to the folder in which ninja ran.
    mtime: int  # Of the output when they were recorded, in nanoseconds.


def read_deps_log(path: str) -> dict[str, Deps]:
    """The last record of each output. An output that has left the build stays in the log."""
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


def _records(data: bytes, head: struct.Struct, nanoseconds_per_tick: int) -> dict[str, Deps]:
    paths: list[str] = []
    found: dict[str, Deps] = {}
    end = len(SIGNATURE) + 4
    while end < len(data):
        (size_and_kind,) = struct.unpack_from("<I", data, end)
        size = size_and_kind & ~_IS_DEPS_RECORD
        start = end + 4
        end = start + size
        if size_and_kind & _IS_DEPS_RECORD:
            output, mtime = head.unpack_from(data[start:end])
            numbers = struct.unpack(f"<{(size - head.size) // 4}I", data[start + head.size : end])
            found[paths[output]] = Deps([paths[number] for number in numbers], mtime * nanoseconds_per_tick)
        # A path is padded with zeros, and followed by the complement of its number as a check.
        elif size > 4 and ~struct.unpack_from("<i", data, end - 4)[0] == len(paths):
            paths.append(os.fsdecode(data[start : end - 4].rstrip(b"\0")))
        else:
            raise ValueError("its paths are misnumbered, as when two builds write it at once")
    return found
