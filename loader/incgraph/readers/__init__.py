"""Turns the paths given to `load` into facts, through the reader that fits each.

There are two readers: `code` for source trees and builds, and `doxygen` for Doxygen's output. Neither
knows anything of Neo4j. Other rooms may import:

- `read`, here, which yields the facts of all the inputs of one load;
- `builds`, which opens a build so that it can be read with some files replaced;
- `options`, for what the user can tell the readers;
- `kinds`, which recognises a compile database, a depfile or a log, and knows their usual names;
- what the packages `code` and `doxygen` offer in their own `__init__`.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

from incgraph.errors import FileError
from incgraph.facts import Fact, Note
from incgraph.readers.options import DOXYGEN_KINDS, ReadOptions

_DOXYGEN_FOLDERS = ("html", "xml", "*/html", "*/xml")


def read(paths: Sequence[Path], options: ReadOptions) -> Iterator[Fact]:
    """The facts of all the inputs of one load.

    Each reader gets all its paths at once, since one input can complete another. A path that neither
    recognises goes to the Doxygen reader, whose error says what can be loaded.
    """
    # Imported here, so that the CLI can import the options without paying for the parsers.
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
        if is_documentation:
            documentation.append(path)
        else:
            sources.append(path)
    if sources:
        yield from code.read(sources, options)
        if not (options.kind or documentation):
            folders = (folder for path in sources for glob in _DOXYGEN_FOLDERS for folder in path.glob(glob))
            if unread := next(filter(doxygen.claims, folders), None):
                yield Note(f"Read the code, not the Doxygen output in {unread}. To load that, name it.")
    if documentation:
        yield from doxygen.read(documentation, options)
