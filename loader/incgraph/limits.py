"""Bounds on input, set far above real use, so that a runaway file is refused before it fills memory."""

import os
from pathlib import Path

from incgraph.errors import FileError, InputError

MIB = 1 << 20
MAX_FILE_BYTES = 1024 * MIB
MAX_UNPACKED_BYTES = 16 * 1024 * MIB
MAX_ARCHIVE_MEMBERS = 2_000_000
# An archive that unpacks to more than MAX_DOCUMENT_BYTES may be this many times smaller than its content.
MAX_UNPACK_RATIO = 500
MAX_ARCHIVE_NESTING = 3
# A page, graph or map is parsed whole, into a tree several times its size. XML is streamed.
MAX_DOCUMENT_BYTES = 256 * MIB
# How deep response files, macros or ninja files may lie within each other.
MAX_NESTING = 64
# Response files that each name the next twice would otherwise double the command at every level.
MAX_COMMAND_ARGUMENTS = 1_000_000
# Neo4j's indexes refuse keys above 8 KB.
MAX_PATH_BYTES = 4096

TOO_LARGE = f"is over the limit of {MAX_FILE_BYTES // MIB:,} MiB a file"  # The end of `check_size`'s message.


def check_size(path: Path | str, size: int) -> None:
    """Raises FileError if a file of `size` bytes is too large to be read."""
    if size > MAX_FILE_BYTES:
        raise FileError(path, f"{size // MIB:,} MiB {TOO_LARGE}")


def check_path(path: str) -> None:
    """Raises InputError if the path is too long to be stored."""
    if len(os.fsencode(path)) > MAX_PATH_BYTES:
        raise InputError(f"{path[:80]}…: a name over the limit of {MAX_PATH_BYTES} bytes")
