"""The files that only the compiler's depfile names, since it does not enter them.

They are what `#embed` read; and for Clang what `__has_include` and `__has_embed` found, and the files that
flags name, such as a sanitiser's ignore list.
"""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

from incgraph.build.records import parse_depfile
from incgraph.build.units import TranslationUnit
from incgraph.errors import InputError
from incgraph.facts import tidy_path
from incgraph.files.disk import Disk, parent
from incgraph.files.text import read_text
from incgraph.preprocess.includes import FoundIn, TakenInclude
from incgraph.preprocess.syntax import SourceText
from incgraph.preprocess.syntax.lexer import directives

_OPERAND = re.compile(rb'\(\s*+(<[^<>\s]++>|"[^"]++")')


def listed_in(depfile: str) -> list[str]:
    """The prerequisites of its first rule. There are none with clang-cl, which writes no depfile."""
    with suppress(InputError):
        return next(iter(parse_depfile(read_text(depfile)).values()), [])
    return []


def named_by_flags(names: list[str], report: str) -> list[str]:
    """Those of a depfile's names that are a flag's value in `report`, which is what `-v` printed."""
    return [name for name in names if f"={name} " in report or f'={name}"' in report]


def flag_step(unit: TranslationUnit, path: str) -> TakenInclude:
    """The dependency of a unit on a file that a flag names. A sanitiser also has a list of the compiler's."""
    name = os.path.basename(path)
    is_users = any(word.endswith((f"={name}", f"/{name}")) for word in unit.arguments)
    return TakenInclude(
        unit.source, None, f'"{name}"', path, FoundIn.NAMED if is_users else FoundIn.OWN, probes=True
    )


def unentered_steps(
    depfile: str, report: str, unit: TranslationUnit, opened: set[str], disk: Disk
) -> Iterator[TakenInclude]:
    """Each file that was listed and not entered goes to the flag or the lines that can have named it."""
    names = listed_in(depfile)
    flag_files = {disk.locate(unit.directory, name) for name in named_by_flags(names, report)}
    yield from (flag_step(unit, path) for path in sorted(flag_files))
    unexplained = sorted({disk.locate(unit.directory, name) for name in names} - opened - flag_files)
    lines = [step for path in sorted(opened) for step in _naming_lines(path, disk)] if unexplained else []
    for file in unexplained:
        named = [step for step in lines if step.spelling]
        beside = [step for step in named if disk.locate(parent(step.includer), step.spelling[1:-1]) == file]
        ending = [step for step in named if file.endswith("/" + tidy_path(step.spelling[1:-1]))]
        for step in beside or ending or [step for step in lines if not step.spelling]:
            origin = FoundIn.OWN if step.probes and not beside else FoundIn.BESIDE
            yield step._replace(
                spelling=step.spelling or f'"{os.path.basename(file)}"', included=file, origin=origin
            )


@lru_cache(maxsize=4096)
def _naming_lines(path: str, disk: Disk) -> list[TakenInclude]:
    source, steps = SourceText(disk.read(path)), []
    for found in directives(source.text, every=True):
        word, name, rest = found.groups()
        if word == b"embed":
            steps.append(TakenInclude(path, source.line_of(found), os.fsdecode(name), ""))
        elif word.endswith(b"if"):
            steps += [
                TakenInclude(path, source.line_of(found), os.fsdecode(each), "", probes=True)
                for each in _OPERAND.findall(rest)
            ]
    return steps
