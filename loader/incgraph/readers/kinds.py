"""Recognises the inputs of the code reader: compile databases, depfiles, ninja's logs, traces and sources.

Files are told by their content where that can be done, since users rename them. Doxygen's output is
recognised by `doxygen.claims`.
"""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from incgraph.build.records import SIGNATURE, holds_times, times_under
from incgraph.files.disk import Disk, child
from incgraph.files.known_names import CODE_SUFFIXES, FRAGMENT_SUFFIXES
from incgraph.files.project import NEVER_CODE, suffix
from incgraph.files.text import plain
from incgraph.readers.options import InputKind

DATABASE = "compile_commands.json"
DEPS_LOG = ".ninja_deps"
DEPFILE_SUFFIXES = (".d", ".Po", ".Plo", ".dep")

_DATABASE = re.compile(rb'\s*+\[\s*+\{.*"(?:directory|command|arguments)"\s*+:', re.S)
# What `clang -MJ` writes has no brackets. CMake's and CTest's own files have a "command" too.
_FRAGMENT = re.compile(rb'\s*+\{(?=.*"directory"\s*+:)(?=.*"file"\s*+:).*"(?:command|arguments)"\s*+:', re.S)
# After any comments, a make rule whose first prerequisite is a C or C++ file.
_DEPFILE = re.compile(
    rb"(?:#[^\n]*+\n|\s)*+(?:[^\n<>{};=:]|:[\\/]|\\\n){1,2000}?:"
    rb"(?:\s|\\\n)*+(?:[^\s\\\"]|\\.){1,2000}?(?i:%b)(?:\s|\Z)"
    % "|".join(map(re.escape, CODE_SUFFIXES)).encode()
)
_INCLUDE = re.compile(rb'^[ \t]*+#[ \t]*+(?:include[ \t]*+["<]|pragma once)', re.M)


def kind_of_file(path: str) -> InputKind | None:
    """What the file at `path` is, by its name and its first 64 KiB. None if it is no input of the code
    reader.
    """
    name = path.rpartition("/")[2]
    if not os.path.isfile(path):
        return None
    if suffix(name) in CODE_SUFFIXES:
        return InputKind.SOURCES
    try:
        with open(path, "rb") as file:
            head = file.read(1 << 16)
    except OSError:
        head = b""
    if name == DEPS_LOG or head.startswith(SIGNATURE):
        return InputKind.NINJA_DEPS
    head = plain(head)
    if holds_times(name, head):
        return InputKind.TIMES
    if name == DATABASE or _DATABASE.match(head) or _FRAGMENT.match(head):
        return InputKind.COMPILE_COMMANDS
    if _DEPFILE.match(head):
        return InputKind.DEPFILES
    is_header_without_suffix = "." not in name and _INCLUDE.search(head)
    if suffix(name) in FRAGMENT_SUFFIXES or is_header_without_suffix:
        return InputKind.SOURCES
    return None


def holds_code(path: Path) -> bool:
    """Whether `path` is an input of the code reader, or a folder that holds one at any depth."""
    if not path.is_dir():
        return path.name.endswith(DEPFILE_SUFFIXES) or kind_of_file(str(path)) is not None
    disk, top = Disk(), os.path.realpath(path)
    for folder, names in all_folders(disk, top):
        for name in names:
            if suffix(name) in CODE_SUFFIXES or name in (DATABASE, DEPS_LOG):
                return True
            if name.endswith(DEPFILE_SUFFIXES) and kind_of_file(child(folder, name)) is InputKind.DEPFILES:
                return True
    return "build.ninja" in disk.listing(top).files or bool(times_under(disk, top))


def all_folders(disk: Disk, top: str) -> Iterator[tuple[str, set[str]]]:
    """Each folder under `top` with its files, ignored by git or not. Links to folders are not followed."""
    pending = [top]
    while pending:
        folder = pending.pop()
        listing = disk.listing(folder)
        yield folder, listing.files
        # CMakeFiles holds none of the project's code, but it does hold the depfiles.
        below = listing.folders - listing.links - (NEVER_CODE - {"CMakeFiles"})
        pending += [child(folder, name) for name in sorted(below, reverse=True)]
