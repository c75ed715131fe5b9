"""Sorts the paths given to `load`, and finds the inputs that a folder holds."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from incgraph.build.path_map import PathMap
from incgraph.build.records import times_under
from incgraph.errors import FileError
from incgraph.facts import SOURCE_SUFFIXES
from incgraph.files.disk import Disk, child, parent
from incgraph.files.known_names import CODE_SUFFIXES
from incgraph.files.project import suffix
from incgraph.readers.code.ninja_folders import log_of_build
from incgraph.readers.code.records.records import Records
from incgraph.readers.kinds import DATABASE, DEPFILE_SUFFIXES, DEPS_LOG, all_folders, kind_of_file
from incgraph.readers.options import InputKind


@dataclass
class Inputs:
    several: bool = False  # More than one path was given, so they are meant to complete each other.
    databases: list[str] = field(default_factory=list)
    folders: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    depfiles: list[str] = field(default_factory=list)
    deps_logs: list[str] = field(default_factory=list)
    # Folders that were given for something else, and may hold depfiles or a deps log as well.
    built_in: list[str] = field(default_factory=list)
    # A build's folder was given beside its own database, which can only be for the sake of its records.
    build_named: bool = False
    ninja_folders: list[str] = field(default_factory=list)  # Where the ninja files of `deps_logs` lie.
    times: list[str] = field(default_factory=list)


def sort_inputs(disk: Disk, paths: Sequence[Path], kind: InputKind | None) -> Inputs:
    inputs = Inputs(several=len(paths) > 1)
    for given in paths:
        # A linked source is compiled where the link stands.
        path = (
            child(os.path.realpath(given.parent), given.name) if given.is_file() else os.path.realpath(given)
        )
        if given.is_dir():
            _add_folder(disk, inputs, path, kind)
            continue
        match kind or kind_of_file(path) or (InputKind.DEPFILES if path.endswith(DEPFILE_SUFFIXES) else None):
            case InputKind.COMPILE_COMMANDS:
                inputs.databases.append(os.path.realpath(path))
            case InputKind.DEPFILES:
                inputs.depfiles.append(path)
            case InputKind.NINJA_DEPS:
                inputs.deps_logs.append(os.path.realpath(path))
            case InputKind.SOURCES:
                inputs.files.append(path)
            case InputKind.TIMES:
                inputs.times.append(os.path.realpath(path))
            case _:
                raise FileError(given, "not a compile database, a depfile, a ninja log or a C or C++ file")
    inputs.build_named = bool(inputs.built_in) and len(set(inputs.databases)) < len(inputs.databases)
    return inputs


def _add_folder(disk: Disk, inputs: Inputs, folder: str, kind: InputKind | None) -> None:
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
    """A build folder holds code too, but only what was generated."""
    here = disk.listing(top).files
    if here & {"CMakeCache.txt", "args.gn"} and "CMakeLists.txt" not in here:
        return False
    held = {name for folder, names in all_folders(disk, top) if "/CMakeFiles" not in folder for name in names}
    suffixes = set(map(suffix, held))
    if log_of_build(disk, top):
        return bool(suffixes & SOURCE_SUFFIXES)
    if not suffixes & CODE_SUFFIXES:
        return False
    sample = Records(disk, [], [], PathMap())
    depfiles = _depfiles(disk, top) if ".d" in suffixes else []
    for path in depfiles[:: 1 + len(depfiles) // 8]:
        sample.add_depfile(path)
    # By name, since the tree may have been built under another path.
    elsewhere = [record for record in sample.all if record.source.rpartition("/")[2] not in held]
    return 2 * len(elsewhere) <= len(sample.all)


def records_in(disk: Disk, folders: Sequence[str]) -> Inputs:
    found = Inputs()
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
    """D and DTrace also use `.d`, so a file that does not look the part counts only among those that do."""
    found = []
    for folder, names in all_folders(disk, top):
        # CMake's link.d lists objects and libraries.
        paths = [
            child(folder, name)
            for name in sorted(names)
            if name.endswith(DEPFILE_SUFFIXES) and name != "link.d"
        ]
        good = {path for path in paths if kind_of_file(path) is InputKind.DEPFILES}
        found += [path for path in paths if path in good or path.endswith(".d" if good else ".o.d")]
    return found
