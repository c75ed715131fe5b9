"""Lets text that moves from one file to another be compared with itself.

The prover compares the preprocessed text file by file. A *section* is a stretch of lines to which `#line`
gives a file name of its own. If both versions mark it so, it is compared as a file would be, wherever it
lies, and its `__FILE__`, its `__LINE__` and its warnings stay the same.
"""

import os
import re

_LABEL = re.compile(r"@section-\w+")


def section_start(path: str, label: str, line: int) -> bytes:
    """The directive that starts a section of the file `path` at its `line`. `label` is one word."""
    name = re.sub(rb'["\\]', rb"\\\g<0>", os.fsencode(path))
    return b'#line %d "%b@section-%b"\n' % (line, name, label.encode())


def without_sections(text: str) -> str:
    """A path or a message, with each section's name replaced by that of its file."""
    return _LABEL.sub("", text)
