"""Reads a code base into facts: from compile databases, bare source trees and a finished build's records.

`claims` and `read` are the interface. Both import the rest late, so that a load of Doxygen's output does not
pay for the preprocessor. `load` has the order of the work, and is the place to start reading.
"""

import gc
from collections.abc import Iterator, Sequence
from pathlib import Path

from incgraph.facts import Fact
from incgraph.readers.options import ReadOptions


def claims(path: Path) -> bool:
    """Whether `path` is, or is a folder that holds, something that `read` understands."""
    from incgraph.readers.kinds import holds_code

    return holds_code(path)


def read(paths: Sequence[Path], options: ReadOptions) -> Iterator[Fact]:
    """The facts of all the code inputs of one load."""
    from incgraph.readers.code.load import read_code_base

    # Millions of tuples live to the end, and the garbage collector would visit them again and again.
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield from read_code_base(paths, options)
    finally:
        if was_enabled:
            gc.enable()
