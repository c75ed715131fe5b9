"""What only the compiler's depfile names: what `#embed` read, and for Clang what `__has_include` found."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

from incgraph.errors import InputError
from incgraph.facts import tidy_path
from incgraph.readers.code.compiler.steps import Origin, Step
from incgraph.readers.code.files.disk import Disk, parent
from incgraph.readers.code.files.text import read_text
from incgraph.readers.code.records.depfiles import parse_depfile
from incgraph.readers.code.syntax.directives import Source
from incgraph.readers.code.syntax.lexer import directives

_OPERAND = re.compile(rb'\(\s*+(<[^<>\s]++>|"[^"]++")\s*+\)')


def unentered_steps(depfile: str, directory: str, opened: set[str], disk: Disk) -> Iterator[Step]:
    """Each file that was listed and not entered goes to the lines that can have named it."""
    names: list[str] = []
    with suppress(InputError):  # clang-cl is asked for none.
        names = next(iter(parse_depfile(read_text(depfile)).values()), [])
    unexplained = sorted({disk.locate(directory, name) for name in names} - opened)
    lines = [step for path in sorted(opened) for step in _naming_lines(path, disk)] if unexplained else []
    for file in unexplained:
        named = [step for step in lines if step.spelling]
        beside = [step for step in named if disk.locate(parent(step.includer), step.spelling[1:-1]) == file]
        ending = [step for step in named if file.endswith("/" + tidy_path(step.spelling[1:-1]))]
        for step in beside or ending or [step for step in lines if not step.spelling]:
            origin = Origin.OWN if step.probes and not beside else Origin.BESIDE
            yield step._replace(
                spelling=step.spelling or f'"{os.path.basename(file)}"', included=file, origin=origin
            )


@lru_cache(maxsize=4096)
def _naming_lines(path: str, disk: Disk) -> list[Step]:
    source, steps = Source(disk.read(path)), []
    for found in directives(source.text, every=True):
        word, name, rest = found.groups()
        if word == b"embed":
            steps.append(Step(path, source.line_of(found), os.fsdecode(name), ""))
        elif word.endswith(b"if"):
            steps += [
                Step(path, source.line_of(found), os.fsdecode(each), "", probes=True)
                for each in _OPERAND.findall(rest)
            ]
    return steps
