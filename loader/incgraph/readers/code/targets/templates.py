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

_GENERATED_SUFFIXES = CODE_SUFFIXES | {".inc", ".def"}
_TEMPLATE_SUFFIX = re.compile(r"\.(?:in|cmake|cmakein|meson|tmpl|template)(?=\.|$)|(?<=\.h)in$")
_PLACEHOLDER = re.compile(r"@[\w-]+@|\$\{[\w-]+\}")
_CONFIGURED_DEFINE = re.compile(r"\s*#\s*(?:cmakedefine(?:01)?|mesondefine)\s+(\w+)")
_OF_CMAKE_ITSELF = re.compile(r"/(?:share|data/share)/cmake[^/]*/Modules/")


def made_from(inputs: Collection[str], folder: str, files: Collection[str]) -> Iterator[tuple[str, str]]:
    """Pairs of a template among `inputs` and a file among `files` that was made from it.

    A file counts if its text fits the template's, and it lies in the build folder `folder` or has the
    template's name. If no text fits, the only file of that name in the build folder counts.
    """
    output_names = {}  # For `config.h.in`, `config.h`.
    for path in inputs:
        name = _TEMPLATE_SUFFIX.sub("", os.path.basename(path))
        if suffix(name) in _GENERATED_SUFFIXES and not _OF_CMAKE_ITSELF.search(path):
            output_names[path] = name
    if not output_names:
        return
    # In a build within the source folder, lying there is no sign of being generated.
    in_source = any(os.path.dirname(path) == folder and path.endswith("/CMakeLists.txt") for path in inputs)
    in_build_folder = set() if in_source else {path for path in files if is_within(path, folder)}
    lines_of = cache(_lines)
    for template, name in output_names.items():
        same_name = {path for path in files if path.endswith("/" + name)}
        candidates = sorted((in_build_folder | same_name) - {template})
        made = [path for path in candidates if _could_be_made_from(lines_of(template), lines_of(path))]
        by_name = (in_build_folder & same_name) - {template}
        if not made and len(by_name) == 1:
            made = list(by_name)
        for path in made:
            yield template, path


def _lines(path: str) -> list[str]:
    try:
        return read_text(path).rstrip().split("\n")
    except FileError:
        return []


def _could_be_made_from(template: list[str], lines: list[str]) -> bool:
    """Whether `lines` are those of `template` with its placeholders filled in."""
    if len(template) != len(lines):
        return False
    if not any(_PLACEHOLDER.sub("", line).strip() for line in template):
        return False  # A template of nothing but placeholders would fit any file.
    return all(map(_line_fits, template, lines))


def _line_fits(pattern: str, line: str) -> bool:
    if define := _CONFIGURED_DEFINE.match(pattern):  # It becomes a `#define`, or an `#undef` in a comment.
        return define[1] in line or bool(_PLACEHOLDER.search(pattern))
    fixed_parts = _PLACEHOLDER.split(pattern)
    if len(fixed_parts) == 1:
        return line == pattern
    return line.startswith(fixed_parts[0]) and line.endswith(fixed_parts[-1])
