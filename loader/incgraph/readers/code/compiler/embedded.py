"""What `#embed` read. The compiler's output does not name it, but its depfile does."""

import os
from collections.abc import Iterator
from contextlib import suppress

from incgraph.errors import InputError
from incgraph.facts import tidy_path
from incgraph.readers.code.compiler.steps import Step
from incgraph.readers.code.files.disk import Disk, parent
from incgraph.readers.code.files.text import read_text
from incgraph.readers.code.records.depfiles import parse_depfile
from incgraph.readers.code.syntax.directives import Source
from incgraph.readers.code.syntax.lexer import directives


def embed_steps(depfile: str, directory: str, opened: set[str], disk: Disk) -> Iterator[Step]:
    """Each file that was read and not included goes to the `#embed` lines that can have named it."""
    names: list[str] = []
    with suppress(InputError):  # clang-cl is asked for none.
        names = next(iter(parse_depfile(read_text(depfile)).values()), [])
    unexplained = {disk.locate(directory, name) for name in names} - opened
    lines = (
        [(path, *line) for path in sorted(opened) for line in _embed_lines(path, disk)] if unexplained else []
    )
    for resource in sorted(unexplained):
        beside = [
            line for line in lines if line[2] and disk.locate(parent(line[0]), line[2][1:-1]) == resource
        ]
        ending = [line for line in lines if line[2] and resource.endswith("/" + tidy_path(line[2][1:-1]))]
        computed = [line for line in lines if not line[2]]
        for path, number, spelling in beside or ending or computed:
            yield Step(path, number, spelling or f'"{os.path.basename(resource)}"', resource, embeds=True)


def _embed_lines(path: str, disk: Disk) -> list[tuple[int, str]]:
    if b"embed" not in (content := disk.read(path)):
        return []
    source = Source(content)
    found = directives(source.text, every=True)
    return [(source.line_of(each), os.fsdecode(each[2])) for each in found if each[1] == b"embed"]
