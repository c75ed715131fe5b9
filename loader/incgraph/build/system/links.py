"""Reads a build's link commands: which objects and libraries each one takes, and in what order.

They come from the ninja files, or from the `link.txt` that CMake's makefiles have for each target.
"""

import os
import re
import sys
from collections.abc import Collection, Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from incgraph.build.commands.response_files import with_response_files
from incgraph.build.commands.shell import simple_commands
from incgraph.build.commands.splitting import split
from incgraph.build.system.folder import read_build_folder
from incgraph.build.system.model import EXECUTABLE, SHARED, STATIC
from incgraph.build.system.ninja import read_manifests
from incgraph.build.system.paths import Locator
from incgraph.files.disk import Disk, parent
from incgraph.files.text import read_text

_OBJECT_SUFFIXES = (".o", ".obj")
_ARCHIVE_SUFFIXES = (".a", ".lib")
_VERSION = re.compile(r"(?<=\.so)(?:\.\d+)+$")
_SHARED_FLAGS = frozenset({"-shared", "-dynamiclib", "-bundle"})
_OTHER_LINKER = re.compile(r"-fuse-ld=(?!bfd$)|--ld-path=")
_JOINED_VALUE = re.compile(r"(-[lT]|-u(?!ndef|nresolved|nique|nwind))(.+)")
_WANTING_OPTIONS = ("-u", "-undefined", "-require-defined", "-e", "-entry")
_ONLY_STATIC_OPTIONS = ("-static", "-Bstatic", "-dn", "-non_shared")
_ALSO_SHARED_OPTIONS = ("-Bdynamic", "-dy", "-call_shared")


class LinkInput(NamedTuple):
    """An object file, or a library that this build makes."""

    path: str
    is_whole: bool = False  # All the members of a static library are taken, as with `--whole-archive`.


class Link(NamedTuple):
    """The command that makes a program or a shared library."""

    name: str
    output: str
    inputs: list[list[LinkInput]]  # In order. Those between `--start-group` and its end share a list.
    wants: frozenset[str]  # The symbols that `-u` asks for.
    is_shared: bool
    is_by_gnu_ld: bool
    wraps: frozenset[str]  # The symbols that `--wrap` names.
    has_script: bool  # A linker script may ask for symbols, and may place objects by their names.
    allows_duplicates: bool  # Of several strong definitions, it takes the first.


class Links(NamedTuple):
    """All the links of a build. Paths are spelled by a `Locator`."""

    programs: list[Link]  # Shared libraries too.
    archives: dict[str, list[str]]  # The members of each static library, in order.
    target_of: dict[str, str]  # For each object file, the name of the first target that lists it.


class _Command(NamedTuple):
    name: str
    output: str
    folder: str  # Where it runs.
    arguments: list[str]
    type: str  # As in `Binary`.


class _Mode(NamedTuple):
    """What the options so far say of the next library."""

    is_whole: bool = False
    is_static: bool = False


def read_links(folders: Collection[str], disk: Disk, locate: Locator, objects: Collection[str]) -> Links:
    """The links of the builds in `folders`, whose compile commands make the files `objects`."""
    commands: list[_Command] = []
    for folder in folders:
        commands += [*_ninja_commands(folder, disk, locate, objects)] or _makefile_commands(folder, locate)
    libraries = {command.output for command in commands if command.type != EXECUTABLE}
    links = Links([], {}, {})
    for command in commands:
        link = _link(command, locate, objects, libraries - {command.output})
        own_objects = [each.path for inputs in link.inputs for each in inputs if each.path not in libraries]
        for path in own_objects:
            links.target_of.setdefault(path, command.name)
        if command.type == STATIC:
            links.archives[command.output] = own_objects
        else:
            links.programs.append(link)
    return links


def _ninja_commands(folder: str, disk: Disk, locate: Locator, objects: Collection[str]) -> Iterator[_Command]:
    steps = read_build_folder(folder, disk, locate, objects).plan.steps
    binaries = {step.outputs[0]: step.binary for step in steps if step.binary}
    for manifest in read_manifests(disk, folder):
        for edge in manifest.edges:
            output = locate(folder, edge.outputs[0])
            if binary := binaries.get(output):
                line = f"{edge.value('command')} && link {edge.value('rspfile_content')}"
                arguments = [
                    each for command in simple_commands(line, folder, False) for each in command.arguments
                ]
                yield _Command(binary.name, output, folder, arguments, binary.type)


def _makefile_commands(folder: str, locate: Locator) -> list[_Command]:
    listing = f"{folder}/CMakeFiles/TargetDirectories.txt"
    commands = []
    for target_folder in read_text(listing).splitlines() if os.path.isfile(listing) else ():
        script = locate(folder, f"{target_folder}/link.txt")
        if os.path.isfile(script):
            runs_in = parent(parent(parent(script)))
            arguments = _script_arguments(script, runs_in, locate)
            if made := _output_and_type(arguments):
                name = Path(target_folder).stem
                commands.append(_Command(name, locate(runs_in, made[0]), runs_in, arguments, made[1]))
    return commands


def _output_and_type(arguments: list[str]) -> tuple[str, str] | None:
    archives = [each for each in arguments if each.endswith(_ARCHIVE_SUFFIXES)]
    if "-o" not in arguments[:-1]:  # An archiver names the library before its members.
        return (archives[0], STATIC) if archives else None
    output = arguments[arguments.index("-o") + 1]
    if output in archives:
        return output, STATIC
    return output, EXECUTABLE if _SHARED_FLAGS.isdisjoint(arguments) else SHARED


def _script_arguments(script: str, folder: str, locate: Locator) -> list[str]:
    words = split(read_text(script).replace("\n", " "))
    return with_response_files(words, lambda name: split(read_text(locate(folder, name))))


def _link(command: _Command, locate: Locator, objects: Collection[str], libraries: set[str]) -> Link:
    """Libraries that the build does not make are left out. They take no members from those before them."""
    words = [*_linker_arguments(command.arguments)]
    pairs = [*pairwise(["", *words])]
    by_file_name = {_VERSION.sub("", os.path.basename(path)): path for path in sorted(libraries)}
    inputs: list[list[LinkInput]] = []
    modes = [_Mode(is_static="-static" in words)]
    is_in_group = False
    for previous, word in pairs:
        modes = _modes_after(word, modes)
        if word in ("-start-group", "-(", "-end-group", "-)"):
            is_in_group = word in ("-start-group", "-(")
            inputs.append([])
        path = locate(command.folder, word)
        if previous == "-l":
            path = next(filter(None, map(by_file_name.get, _file_names(word, modes[-1]))), "")
        if previous != "-soname" and (path in libraries or path in objects or _is_object(word)):
            if not is_in_group:
                inputs.append([])
            inputs[-1].append(LinkInput(path, modes[-1].is_whole or previous == "-force_load"))
    return Link(
        command.name,
        command.output,
        [*filter(None, inputs)],
        wants=frozenset(word for previous, word in pairs if previous in _WANTING_OPTIONS),
        is_shared=command.type != EXECUTABLE,
        is_by_gnu_ld=sys.platform != "darwin" and not any(map(_OTHER_LINKER.match, command.arguments)),
        wraps=frozenset(word for previous, word in pairs if previous == "-wrap"),
        has_script="-T" in words or "-script" in words,
        allows_duplicates="-allow-multiple-definition" in words or "muldefs" in words or "-zmuldefs" in words,
    )


def _modes_after(option: str, modes: list[_Mode]) -> list[_Mode]:
    """The last mode holds. `--push-state` has saved the others."""
    *saved, mode = modes
    if option == "-push-state":
        return [*modes, mode]
    if option == "-pop-state":
        return saved or modes
    if option in ("-whole-archive", "-all_load", "-no-whole-archive"):
        mode = mode._replace(is_whole=option != "-no-whole-archive")
    if option in (*_ONLY_STATIC_OPTIONS, *_ALSO_SHARED_OPTIONS):
        mode = mode._replace(is_static=option in _ONLY_STATIC_OPTIONS)
    return [*saved, mode]


def _file_names(name: str, mode: _Mode) -> list[str]:
    """The files for which `-l` searches, in order."""
    if name.startswith(":"):
        return [name[1:]]
    suffixes = (".a",) if mode.is_static else (".so", ".dylib", ".a")
    return [f"lib{name}{suffix}" for suffix in suffixes]


def _is_object(argument: str) -> bool:
    return argument.endswith(_OBJECT_SUFFIXES) and not argument.startswith("-")


def _linker_arguments(arguments: list[str]) -> Iterator[str]:
    """With what the compiler's driver passes on taken apart, and an option's value apart from it.

    The linker takes a long option with one dash or two. Here each has one.
    """
    for argument in arguments:
        for part in argument.split(",")[1:] if argument.startswith("-Wl,") else [argument]:
            if joined := _JOINED_VALUE.fullmatch(part):
                yield from joined.groups()
            elif part.startswith("-"):
                yield from ("-" + part.lstrip("-")).split("=", 1)
            elif part != "-Xlinker":
                yield part
