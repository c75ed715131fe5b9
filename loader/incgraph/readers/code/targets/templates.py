"""Finds the files that the build system made from a template while it configured, as from config.h.in.

Neither CMake nor Meson records the pairs. They only list the templates among their inputs.
"""

import os
import re
from collections.abc import Collection, Iterator
from functools import cache

from incgraph.errors import FileError
from incgraph.files.disk import is_within
from incgraph.files.known_names import CODE_SUFFIXES
from incgraph.files.project import suffix
from incgraph.files.text import read_text

_MARK = re.compile(r"\.(?:in|cmake|cmakein|meson|tmpl|template)(?=\.|$)|(?<=\.h)in$")
_VALUE = re.compile(r"@[\w-]+@|\$\{[\w-]+\}")
_SWITCH = re.compile(r"\s*#\s*(?:cmakedefine(?:01)?|mesondefine)\s+(\w+)")
_OF_CMAKE_ITSELF = re.compile(r"/(?:share|data/share)/cmake[^/]*/Modules/")


def made_from(inputs: Collection[str], folder: str, files: Collection[str]) -> Iterator[tuple[str, str]]:
    """Pairs of one of `inputs` and one of `files` that has its text, or else, alone in `folder`, its name."""
    templates = {
        path: name
        for path in inputs
        if suffix(name := _MARK.sub("", os.path.basename(path))) in CODE_SUFFIXES | {".inc", ".def"}
        and not _OF_CMAKE_ITSELF.search(path)
    }
    if not templates:
        return
    in_source = any(os.path.dirname(path) == folder and path.endswith("/CMakeLists.txt") for path in inputs)
    built = [] if in_source else [path for path in files if is_within(path, folder)]
    lines = cache(_lines)
    for template, name in templates.items():
        named = [path for path in files if path.endswith("/" + name)]
        candidates = sorted({*built, *named} - {template})
        found = [path for path in candidates if _fits(lines(template), lines(path))]
        by_name = [path for path in candidates if path in named and path in built]
        yield from ((template, path) for path in found or (by_name if len(by_name) == 1 else []))


def _lines(path: str) -> list[str]:
    try:
        return read_text(path).rstrip().split("\n")
    except FileError:
        return []


def _fits(template: list[str], lines: list[str]) -> bool:
    if len(template) != len(lines) or not any(_VALUE.sub("", line).strip() for line in template):
        return False
    for pattern, line in zip(template, lines, strict=True):
        if switch := _SWITCH.match(pattern):
            fits = switch[1] in line or bool(_VALUE.search(pattern))
        else:
            first, *rest = _VALUE.split(pattern)
            fits = line.startswith(first) and line.endswith(rest[-1]) if rest else line == first
        if not fits:
            return False
    return True
