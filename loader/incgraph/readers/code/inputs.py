"""Tells, by content, what each path given to `load` is."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from incgraph.errors import InputError
from incgraph.readers.code.disk import child, parent
from incgraph.readers.code.ninja_log import SIGNATURE
from incgraph.readers.code.project import CODE_SUFFIXES, NEVER_CODE, suffix
from incgraph.readers.code.text import plain
from incgraph.readers.options import InputKind

DATABASE = "compile_commands.json"
NINJA_LOG = ".ninja_deps"
DEPFILE_SUFFIXES = (".d", ".Po", ".Plo", ".dep")

_DATABASE = re.compile(rb'\s*+\[\s*+\{.*"(?:directory|command|arguments)"\s*+:', re.S)
_DEPFILE = re.compile(
    rb"(?:#[^\n]*+\n|\s)*+(?:[^\n<>{};=:]|:[\\/]|\\\n){1,2000}?:(?:\s|\\\n)*+(?:[^\s\\\"]|\\.){1,2000}?(?i:%b)(?:\s|\Z)"
    % "|".join(map(re.escape, CODE_SUFFIXES)).encode()
)
_INCLUDE = re.compile(rb'^[ \t]*+#[ \t]*+(?:include[ \t]*+["<]|pragma once)', re.M)


@dataclass
class Inputs:
    databases: list[str] = field(default_factory=list)
    folders: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    depfiles: list[str] = field(default_factory=list)
    ninja_logs: list[str] = field(default_factory=list)
    # The records that lay beside a compile database or in a tree, and were not asked for by name.
    incidental: set[str] = field(default_factory=set)


def kind_of_file(path: str) -> InputKind | None:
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
    if name == NINJA_LOG or head.startswith(SIGNATURE):
        return InputKind.NINJA_DEPS
    head = plain(head)
    if name == DATABASE or _DATABASE.match(head):
        return InputKind.COMPILE_COMMANDS
    if _DEPFILE.match(head):
        return InputKind.DEPFILES
    return (
        InputKind.SOURCES
        if suffix(name) in (".inc", ".def", ".ino") or ("." not in name and _INCLUDE.search(head))
        else None
    )


def holds_code(path: Path) -> bool:
    if not path.is_dir():
        return path.name.endswith(DEPFILE_SUFFIXES) or kind_of_file(str(path)) is not None
    return any(
        suffix(name) in CODE_SUFFIXES
        or name in (DATABASE, NINJA_LOG)
        or (name.endswith(DEPFILE_SUFFIXES) and kind_of_file(child(folder, name)) is InputKind.DEPFILES)
        for folder, names in _folders(str(path))
        for name in names
    )


def sort_inputs(paths: Sequence[Path], kind: InputKind | None, exact: bool) -> Inputs:
    inputs = Inputs()
    for given in paths:
        # A linked source is compiled where the link stands.
        path = (
            child(os.path.realpath(given.parent), given.name) if given.is_file() else os.path.realpath(given)
        )
        if given.is_dir():
            _add_folder(inputs, path, kind, exact)
            continue
        match kind or kind_of_file(path) or (InputKind.DEPFILES if path.endswith(DEPFILE_SUFFIXES) else None):
            case InputKind.COMPILE_COMMANDS:
                inputs.databases.append(os.path.realpath(path))
            case InputKind.DEPFILES:
                inputs.depfiles.append(path)
            case InputKind.NINJA_DEPS:
                inputs.ninja_logs.append(os.path.realpath(path))
            case InputKind.SOURCES:
                inputs.files.append(path)
            case _:
                raise InputError(
                    f"{given}: not a compile database, a depfile, a ninja log or a C or C++ file"
                )
    return inputs


def _add_folder(inputs: Inputs, folder: str, kind: InputKind | None, exact: bool) -> None:
    database = child(folder, DATABASE)
    if kind is InputKind.SOURCES:
        inputs.folders.append(folder)
    elif kind is InputKind.DEPFILES:
        inputs.depfiles += _required(_depfiles(folder), folder, "depfile")
    elif kind is InputKind.NINJA_DEPS:
        inputs.ninja_logs += _required(_named(folder, NINJA_LOG), folder, NINJA_LOG)
    elif kind is InputKind.COMPILE_COMMANDS:
        inputs.databases += _required(_named(folder, DATABASE), folder, DATABASE)
    elif os.path.isfile(database):
        inputs.databases.append(database := os.path.realpath(database))
        if not exact:
            inputs.incidental.update(_add_records(inputs, parent(database)))
    elif os.path.isfile(child(folder, "CMakeCache.txt")) and not os.path.isfile(
        child(folder, "CMakeLists.txt")
    ):
        _required(
            _add_records(inputs, folder),
            folder,
            f"{DATABASE} (cmake -DCMAKE_EXPORT_COMPILE_COMMANDS=ON) or finished build",
        )
    elif any(suffix(name) in CODE_SUFFIXES for _, names in _folders(folder) for name in names):
        inputs.folders.append(folder)
        inputs.incidental.update(_add_records(inputs, folder))
    elif databases := _named(folder, DATABASE):
        inputs.databases += databases
    else:
        logs = _named(folder, NINJA_LOG)
        inputs.ninja_logs += logs
        inputs.depfiles += [] if logs else _required(_depfiles(folder), folder, "C or C++ file")


def _add_records(inputs: Inputs, folder: str) -> list[str]:
    if os.path.isfile(log := child(folder, NINJA_LOG)):
        inputs.ninja_logs.append(log)
        return [log]
    depfiles = _depfiles(folder)
    inputs.depfiles += depfiles
    return depfiles


def _required(found: list[str], folder: str, what: str) -> list[str]:
    if not found:
        raise InputError(f"{folder}: the folder holds no {what}")
    return found


def _named(top: str, name: str) -> list[str]:
    """The file of this name in `top` itself, else all of them below."""
    if os.path.isfile(child(top, name)):
        return [os.path.realpath(child(top, name))]
    return [os.path.realpath(child(folder, name)) for folder, names in _folders(top) if name in names]


def _depfiles(top: str) -> list[str]:
    """D and DTrace also use `.d`. A file that does not look the part counts only where one would be expected."""
    found = []
    for folder, names in _folders(top):
        paths = [child(folder, name) for name in sorted(names) if name.endswith(DEPFILE_SUFFIXES)]
        # Automake writes a `.Po` of one comment for each source before it is compiled.
        good = {path for path in paths if kind_of_file(path) is InputKind.DEPFILES}
        found += [
            path
            for path in paths
            if path in good
            or path.endswith(".o.d")
            or (good and path.endswith(".d") and not path.endswith("/link.d"))
        ]
    return found


def _folders(top: str) -> Iterator[tuple[str, list[str]]]:
    for folder, below, names in os.walk(top):
        below[:] = sorted(name for name in below if name == "CMakeFiles" or name not in NEVER_CODE)
        yield folder, names
