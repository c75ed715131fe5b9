"""Turns the paths given to `load` into facts, through the reader that fits each.

There are two readers: `code` for source trees and builds, and `doxygen` for Doxygen's output. Neither
knows anything of Neo4j. Other rooms may import:

- `read`, here, which yields the facts of all the inputs of one load;
- `options`, for what the user can tell the readers;
- `kinds`, which recognises a compile database, a depfile or a log, and knows their usual names;
- what the packages `code` and `doxygen` offer in their own `__init__`.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

from incgraph.errors import FileError
from incgraph.facts import Fact, Note
from incgraph.readers.options import DOXYGEN_KINDS, ReadOptions

_DOCUMENTATION_PLACES = ("html", "xml", "*/html", "*/xml")


def read(paths: Sequence[Path], options: ReadOptions) -> Iterator[Fact]:
    """Each family of readers gets all its paths at once, since one input can complete another."""
    # Late, so that the CLI can import the options without paying for the parsers.
    from incgraph.readers import code, doxygen

    options.check_root()
    documentation: list[Path] = []
    sources: list[Path] = []
    for path in paths:
        if not path.exists():
            raise FileError(path, "no such file or folder")
        if options.kind:
            is_documentation = options.kind in DOXYGEN_KINDS
        else:
            is_documentation = doxygen.claims(path) or not code.claims(path)
        (documentation if is_documentation else sources).append(path)
    if sources:
        yield from code.read(sources, options)
        if not (options.kind or documentation):
            folders = (
                each for path in sources for place in _DOCUMENTATION_PLACES for each in path.glob(place)
            )
            if unread := next(filter(doxygen.claims, folders), None):
                yield Note(f"Read the code, not the Doxygen output in {unread}. To load that, name it.")
    if documentation:
        yield from doxygen.read(documentation, options)
