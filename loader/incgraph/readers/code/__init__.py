"""Readers for a code base: a compile database, a bare source tree, and what a finished build recorded."""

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
    from incgraph.readers.code.load import facts

    # Millions of small tuples live to the end, and the collector would go over them again and again.
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield from facts(paths, options)
    finally:
        if collecting:
            gc.enable()
