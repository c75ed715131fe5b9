"""Lets text that moves from one file to another be compared with itself.

The prover compares the preprocessed text file by file. A *section* is a stretch of lines to which `#line`
gives a file name of its own. If both versions mark it so, it is compared as a file would be, wherever it
lies, and its `__FILE__`, its `__LINE__` and its warnings stay the same.
"""

import os
import re
from collections.abc import Collection
from enum import StrEnum

_LABEL = re.compile(r"@section-(\w+)")


class Surroundings(StrEnum):
    """Labels the text between the sections, which is not compared, by the file in which it lies."""

    ORIGINAL = "original"
    PART = "part"  # It has some of the original's sections.
    UMBRELLA = "umbrella"  # It stands for the original, and must bring all of them.


def section_start(path: str, line: int, surroundings: Surroundings | None = None) -> bytes:
    """The directive that starts a section of the file `path` at its `line`, or else its `surroundings`."""
    name = re.sub(rb'["\\]', rb"\\\g<0>", os.fsencode(path))
    return b'#line %d "%b@section-%b"\n' % (line, name, str(surroundings or line).encode())


def without_sections(text: str) -> str:
    """A path or a message, with each section's name replaced by that of its file."""
    return _LABEL.sub("", text)


def lost_section(before: Collection[str], after: Collection[str]) -> tuple[str, int] | None:
    """The file and line of a section that a unit no longer reads, although it reads the umbrella."""
    if any(path.endswith(f"@section-{Surroundings.UMBRELLA}") for path in after):
        for path in sorted({*before} - {*after}):
            if (label := _LABEL.search(path)) and label[1].isdigit():
                return without_sections(path), int(label[1])
    return None
