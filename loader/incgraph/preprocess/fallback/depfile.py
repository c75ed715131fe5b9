"""Accounts for the files that a unit depends on, but that the preprocessor never enters.

They leave no line marker in the output, so only the compiler's depfile names them. They are the files that
`#embed` read and, for Clang, those that `__has_include` and `__has_embed` found and those that a flag names,
such as a sanitiser's ignore list. The depfile does not say who asked for a file, so that is worked out here.
"""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from incgraph.build.records import parse_depfile
from incgraph.build.units import TranslationUnit
from incgraph.errors import InputError
from incgraph.facts import tidy_path
from incgraph.files.disk import Disk, parent
from incgraph.files.text import read_text
from incgraph.preprocess.includes import FoundIn, TakenInclude
from incgraph.preprocess.syntax import SourceText
from incgraph.preprocess.syntax.lexer import directives

# A header name in brackets, as in `__has_include(<a.h>)` or in a macro that wraps it.
_PROBE_OPERAND = re.compile(rb'\(\s*+(<[^<>\s]++>|"[^"]++")')


class _NamingLine(NamedTuple):
    """An `#embed`, or a condition that seems to probe for a file."""

    file: str
    line: int
    spelling: str  # Empty if a macro gives the name.
    probes: bool


def listed_in(depfile: str) -> list[str]:
    """The prerequisites of the depfile's first rule. Empty with clang-cl, which writes no depfile."""
    with suppress(InputError):
        return next(iter(parse_depfile(read_text(depfile)).values()), [])
    return []


def named_by_flags(names: list[str], report: str) -> list[str]:
    """Those of a depfile's names that are a flag's value in `report`, which is what `-v` printed."""
    return [name for name in names if f"={name} " in report or f'={name}"' in report]


def flag_step(unit: TranslationUnit, path: str) -> TakenInclude:
    """The dependency of a unit on a file that a flag names, as a forced include that is not read."""
    name = os.path.basename(path)
    # The driver adds such flags too, as for the ignore list that comes with a sanitiser.
    is_in_command = any(argument.endswith((f"={name}", f"/{name}")) for argument in unit.arguments)
    origin = FoundIn.NAMED if is_in_command else FoundIn.OWN
    return TakenInclude(unit.source, None, f'"{name}"', path, origin, probes=True)


def unentered_includes(
    depfile: str, report: str, unit: TranslationUnit, entered: set[str], disk: Disk
) -> Iterator[TakenInclude]:
    """An include for each file that `depfile` lists and that is not among the real paths in `entered`.

    It is credited to the flag that names it, or else to the lines of the entered files that can have.
    """
    names = listed_in(depfile)
    flag_files = {disk.locate(unit.directory, name) for name in named_by_flags(names, report)}
    for path in sorted(flag_files):
        yield flag_step(unit, path)
    unexplained = {disk.locate(unit.directory, name) for name in names} - entered - flag_files
    if not unexplained:
        return
    lines = [line for path in sorted(entered) for line in _naming_lines(path, disk)]
    for path in sorted(unexplained):
        yield from _includes_of(path, lines, disk)


def _includes_of(path: str, lines: list[_NamingLine], disk: Disk) -> Iterator[TakenInclude]:
    """Credits `path` to the lines that fit it best.

    Best are those whose name leads to it from their own folder, then those whose name its path ends with, and
    last those whose name comes from a macro.
    """
    spelled = [line for line in lines if line.spelling]
    beside = [line for line in spelled if disk.locate(parent(line.file), line.spelling[1:-1]) == path]
    by_ending = [line for line in spelled if path.endswith("/" + tidy_path(line.spelling[1:-1]))]
    computed = [line for line in lines if not line.spelling]
    for line in beside or by_ending or computed:
        spelling = line.spelling or f'"{os.path.basename(path)}"'
        origin = FoundIn.OWN if line.probes and not beside else FoundIn.BESIDE
        yield TakenInclude(line.file, line.line, spelling, path, origin, line.probes)


@lru_cache(maxsize=4096)
def _naming_lines(path: str, disk: Disk) -> list[_NamingLine]:
    """The lines of one file that can name a file without entering it, whether or not they were reached."""
    source = SourceText(disk.read(path))
    lines = []
    for found in directives(source.text, every=True):
        keyword, header_name, rest = found.groups()
        if keyword == b"embed":
            lines.append(_NamingLine(path, source.line_of(found), os.fsdecode(header_name), probes=False))
        elif keyword.endswith(b"if"):  # `#if` and `#elif`.
            for operand in _PROBE_OPERAND.findall(rest):
                lines.append(_NamingLine(path, source.line_of(found), os.fsdecode(operand), probes=True))
    return lines
