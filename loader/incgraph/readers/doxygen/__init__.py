"""Reads Doxygen's output: XML, file pages, and include graphs as dot, SVG or image maps.

No single document says everything, and a file goes by a different name in each, so a load has two phases.
First `survey` reads the documents into one body of evidence. Then `assemble` decides which file each name
means and which includes are proved, and yields the facts. Each part imports only those above it:

    model/      What documents say, whatever their format: page ids, file records, drawings.
    input/      Finds the documents, groups them by Doxygen run, and opens them safely.
    parse/      One parser for each format.
    naming/     Works out each file's path from the partial names that the documents give.
    infer/      The evidence, what it proves, and what it lacks.
    survey/     Chooses which documents to read, and records what they say.
    assemble    Turns the evidence into facts.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

from incgraph.errors import readable
from incgraph.facts import Fact
from incgraph.readers.doxygen.input import formats
from incgraph.readers.options import ReadOptions


def claims(path: Path) -> bool:
    """Whether `path` is a file of Doxygen's, an archive, or a folder that Doxygen wrote."""
    with readable(path):
        return formats.is_output_folder(path) if path.is_dir() else formats.is_output_file(path)


def may_be_document(name: str) -> bool:
    """Whether a load of a folder would look into a file of this name, as Doxygen may have written it."""
    from incgraph.readers.doxygen.input import discovery

    return discovery.may_be_document(name)


def read(paths: Sequence[Path], options: ReadOptions) -> Iterator[Fact]:
    """The facts in all of `paths` together. Folders are searched to any depth."""
    # Imported here, since every load calls `claims` and most never need the parsers.
    from incgraph.readers.doxygen import assemble, survey

    yield from assemble.facts(survey.gather(paths, options), options)
