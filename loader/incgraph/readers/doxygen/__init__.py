"""Reads Doxygen's output: XML, file pages, and include graphs as dot, SVG or image maps.

`input/` finds the documents, `survey/` reads the best of them through `parse/`, `infer/` settles which file
each mention means and proves edges from layouts, and `assemble` yields the facts.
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
        return formats.is_output_folder(path) if path.is_dir() else formats.is_artefact(path)


def may_be_document(name: str) -> bool:
    """Whether a load of a folder would look into a file of this name, as Doxygen may have written it."""
    from incgraph.readers.doxygen.input import discovery

    return discovery.may_be_document(name)


def read(paths: Sequence[Path], options: ReadOptions) -> Iterator[Fact]:
    """The facts in all of `paths` together. Folders are searched to any depth."""
    # Late, since `claims` runs on every load.
    from incgraph.readers.doxygen import assemble, survey

    yield from assemble.facts(survey.gather(paths, options), options)
