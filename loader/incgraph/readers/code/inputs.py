"""Sorts the paths given to `load` by kind, and finds the inputs that a folder holds.

A file is recognised by its content. A folder can be many things at once, so it counts as the first of these
that it is: a build with a compile database at its top, a source tree, a folder with compile databases further
down, a ninja build, a folder of depfiles, or one of compile times.
"""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from incgraph.build.path_map import PathMap
from incgraph.build.records import parse_depfile, times_under
from incgraph.errors import FileError, InputError
from incgraph.facts import SOURCE_SUFFIXES
from incgraph.files.disk import Disk, child, parent
from incgraph.files.known_names import CODE_SUFFIXES
from incgraph.files.project import suffix
from incgraph.files.text import read_text
from incgraph.readers.code.ninja_folders import log_of_build
from incgraph.readers.code.records.reader import RecordReader
from incgraph.readers.kinds import DATABASE, DEPFILE_SUFFIXES, DEPS_LOG, all_folders, kind_of_file
from incgraph.readers.options import InputKind


@dataclass
class CodeInputs:
    """The inputs of one load, as absolute paths, by kind."""

    several: bool = False  # More than one path was given, so they are meant to complete each other.
    databases: list[str] = field(default_factory=list)
    folders: list[str] = field(default_factory=list)  # Source trees.
    files: list[str] = field(default_factory=list)  # C and C++ files that were given one by one.
    depfiles: list[str] = field(default_factory=list)
    deps_logs: list[str] = field(default_factory=list)
    # Folders that were given for something else, and may hold depfiles or a deps log as well.
    built_in: list[str] = field(default_factory=list)
    # A build's folder was given beside its own database, which can only be for the sake of its records.
    build_named: bool = False
    ninja_folders: list[str] = field(default_factory=list)  # Where the ninja files of `deps_logs` lie.
    times: list[str] = field(default_factory=list)  # Ninja's logs of times, and Clang's time traces.


def sort_inputs(disk: Disk, paths: Sequence[Path], kind: InputKind | None) -> CodeInputs:
    """Sort `paths` by their content, or take them all for `kind` if the user gave one."""
    inputs = CodeInputs(several=len(paths) > 1)
    for given in paths:
        if given.is_dir():
            _add_folder(disk, inputs, os.path.realpath(given), kind)
        else:
            _add_file(inputs, given, kind)
    some_database_came_twice = len(set(inputs.databases)) < len(inputs.databases)
    inputs.build_named = bool(inputs.built_in) and some_database_came_twice
    return inputs


def _add_file(inputs: CodeInputs, given: Path, kind: InputKind | None) -> None:
    real = os.path.realpath(given)
    # A source that is a link is compiled where the link stands, so only its folder is resolved.
    path = child(os.path.realpath(given.parent), given.name) if given.is_file() else real
    kind = kind or kind_of_file(path)
    if kind is None and path.endswith(DEPFILE_SUFFIXES):
        kind = InputKind.DEPFILES  # A broken one, which the reader of depfiles will report.
    match kind:
        case InputKind.COMPILE_COMMANDS:
            inputs.databases.append(real)
        case InputKind.DEPFILES:
            inputs.depfiles.append(path)
        case InputKind.NINJA_DEPS:
            inputs.deps_logs.append(real)
        case InputKind.SOURCES:
            inputs.files.append(path)
        case InputKind.TIMES:
            inputs.times.append(real)
        case _:
            raise FileError(given, "not a compile database, a depfile, a ninja log or a C or C++ file")


def _add_folder(disk: Disk, inputs: CodeInputs, folder: str, kind: InputKind | None) -> None:
    if kind is InputKind.SOURCES:
        inputs.folders.append(folder)
    elif kind is InputKind.DEPFILES:
        inputs.depfiles += _required(_depfiles(disk, folder), folder, "depfile")
    elif kind is InputKind.NINJA_DEPS:
        inputs.deps_logs += _required(_deps_logs(disk, folder), folder, DEPS_LOG)
        inputs.ninja_folders.append(folder)
    elif kind is InputKind.TIMES:
        inputs.times += _required(times_under(disk, folder), folder, "ninja log or trace")
    elif kind is InputKind.COMPILE_COMMANDS:
        inputs.databases += _required(_named(disk, folder, DATABASE), folder, DATABASE)
    elif disk.is_file(child(folder, DATABASE)):
        inputs.databases += _named(disk, folder, DATABASE)
        inputs.built_in.append(parent(inputs.databases[-1]))
    elif _is_source_tree(disk, folder):
        inputs.folders.append(folder)
        inputs.built_in.append(folder)
    elif databases := _named(disk, folder, DATABASE):
        inputs.databases += databases
        inputs.built_in += map(parent, databases)
    elif logs := _deps_logs(disk, folder):
        inputs.deps_logs += logs
        inputs.ninja_folders.append(folder)
    elif depfiles := _depfiles(disk, folder):
        inputs.depfiles += depfiles
    else:
        wanted = f"source, no finished build and no {DATABASE} (cmake -DCMAKE_EXPORT_COMPILE_COMMANDS=ON)"
        inputs.times += _required(times_under(disk, folder), folder, wanted)


def _is_source_tree(disk: Disk, top: str) -> bool:
    """Whether `top` holds a project's code. A build folder holds code too, but only what was generated."""
    at_top = disk.listing(top).files
    if at_top & {"CMakeCache.txt", "args.gn"} and "CMakeLists.txt" not in at_top:
        return False
    names: set[str] = set()
    for folder, files in all_folders(disk, top):
        if "/CMakeFiles" not in folder:
            names |= files
    suffixes = set(map(suffix, names))
    if log_of_build(disk, top):
        return bool(suffixes & SOURCE_SUFFIXES)
    if not suffixes & CODE_SUFFIXES:
        return False

    # If most of a sample of its depfiles are for sources that lie elsewhere, it is a build folder.
    sample = RecordReader(disk, [], [], PathMap())
    depfiles = _depfiles(disk, top) if ".d" in suffixes else []
    for path in depfiles[:: 1 + len(depfiles) // 8]:
        sample.add_depfile(path)
    # Sources are compared by base name, since the tree may have been built under another path.
    elsewhere = [record for record in sample.all if record.source.rpartition("/")[2] not in names]
    return 2 * len(elsewhere) <= len(sample.all)


def records_in(disk: Disk, folders: Sequence[str]) -> CodeInputs:
    """The records that each of `folders` holds: its deps log if it has one, else its depfiles."""
    found = CodeInputs()
    for folder in folders:
        if log := log_of_build(disk, folder):
            found.deps_logs.append(log)
            found.ninja_folders.append(folder)
        else:
            found.depfiles += _depfiles(disk, folder)
    return found


def _required(found: list[str], folder: str, what: str) -> list[str]:
    if not found:
        raise FileError(folder, f"the folder holds no {what}")
    return found


def _named(disk: Disk, top: str, name: str) -> list[str]:
    """The file of this name in `top` itself, else all of them below."""
    if os.path.isfile(child(top, name)):
        return [os.path.realpath(child(top, name))]
    return [
        os.path.realpath(child(folder, name)) for folder, names in all_folders(disk, top) if name in names
    ]


def _deps_logs(disk: Disk, top: str) -> list[str]:
    return [os.path.realpath(log)] if (log := log_of_build(disk, top)) else _named(disk, top, DEPS_LOG)


def _depfiles(disk: Disk, top: str) -> list[str]:
    """The depfiles under `top`, with those that seem to be broken ones, so that they get reported.

    D and DTrace use `.d` as well. So a `.d` file that does not read as a depfile counts only if it lies
    beside one that does, is named `*.o.d`, or is empty and lies beside its object.
    """
    found = []
    for folder, names in all_folders(disk, top):
        candidates = [
            child(folder, name)
            for name in sorted(names)
            if name.endswith(DEPFILE_SUFFIXES)
            and name != "link.d"  # CMake lists objects and libraries there.
        ]
        recognised = {path for path in candidates if kind_of_file(path) is InputKind.DEPFILES}
        ending_of_broken = ".d" if recognised else ".o.d"
        for path in candidates:
            its_object = os.path.splitext(os.path.basename(path))[0] + ".o"
            is_broken_one = path.endswith(ending_of_broken) or (its_object in names and _is_empty(path))
            if path in recognised or is_broken_one:
                found.append(path)
    return found


def _is_empty(path: str) -> bool:
    """Whether the file holds nothing, or only a target such as `main.o:`."""
    try:
        return not parse_depfile(read_text(path))
    except InputError:
        return False
