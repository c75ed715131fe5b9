"""Reads a build's link commands: which objects and libraries each one takes, and in what order.

They come from the ninja files, or from the `link.txt` that CMake's makefiles have for each target.
"""

import os
import re
import sys
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from incgraph.build.commands.response_files import with_response_files
from incgraph.build.commands.shell import simple_commands
from incgraph.build.commands.splitting import split
from incgraph.build.system.folder import read_build_folder
from incgraph.build.system.ninja import read_manifests
from incgraph.build.system.paths import Locator
from incgraph.files.disk import Disk, parent
from incgraph.files.text import read_text

_OBJECT_SUFFIXES = (".o", ".obj")
_ARCHIVE_SUFFIXES = (".a", ".lib")
_SHARED_LIBRARY = re.compile(r"\.(?:so(?:\.\d+)*|dylib|dll)$")
_OTHER_LINKER = re.compile(r"-fuse-ld=(?!bfd$)|--ld-path=")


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


def read_links(folders: Collection[str], disk: Disk, locate: Locator, objects: Collection[str]) -> Links:
    """The links of the builds in `folders`, whose compile commands make the files `objects`."""
    commands: list[_Command] = []
    for folder in folders:
        commands += [*_ninja_commands(folder, disk, locate, objects)] or _makefile_commands(folder, locate)
    libraries = {
        command.output
        for command in commands
        if command.output.endswith(_ARCHIVE_SUFFIXES) or _SHARED_LIBRARY.search(command.output)
    }
    links = Links([], {}, {})
    for command in commands:
        link = _link(command, locate, objects, libraries - {command.output})
        own_objects = [each.path for inputs in link.inputs for each in inputs if each.path not in libraries]
        for path in own_objects:
            links.target_of.setdefault(path, command.name)
        if command.output.endswith(_ARCHIVE_SUFFIXES):
            links.archives[command.output] = own_objects
        else:
            links.programs.append(link)
    return links


def _ninja_commands(folder: str, disk: Disk, locate: Locator, objects: Collection[str]) -> Iterator[_Command]:
    steps = read_build_folder(folder, disk, locate, objects).plan.steps
    names = {step.outputs[0]: step.binary.name for step in steps if step.binary}
    for manifest in read_manifests(disk, folder):
        for edge in manifest.edges:
            output = locate(folder, edge.outputs[0])
            if output in names:
                line = f"{edge.value('command')} && link {edge.value('rspfile_content')}"
                arguments = [
                    each for command in simple_commands(line, folder, False) for each in command.arguments
                ]
                yield _Command(names[output], output, folder, arguments)


def _makefile_commands(folder: str, locate: Locator) -> list[_Command]:
    listing = f"{folder}/CMakeFiles/TargetDirectories.txt"
    commands = []
    for target_folder in read_text(listing).splitlines() if os.path.isfile(listing) else ():
        script = locate(folder, f"{target_folder}/link.txt")
        if os.path.isfile(script):
            runs_in = parent(parent(parent(script)))
            arguments = _script_arguments(script, runs_in, locate)
            # An archiver has no `-o`, and names the library before its members.
            named = arguments[arguments.index("-o") + 1 :] if "-o" in arguments else []
            outputs = named or [each for each in arguments if each.endswith(_ARCHIVE_SUFFIXES)]
            if outputs:
                commands.append(
                    _Command(Path(target_folder).stem, locate(runs_in, outputs[0]), runs_in, arguments)
                )
    return commands


def _script_arguments(script: str, folder: str, locate: Locator) -> list[str]:
    words = split(read_text(script).replace("\n", " "))
    return with_response_files(words, lambda name: split(read_text(locate(folder, name))))


def _link(command: _Command, locate: Locator, objects: Collection[str], libraries: set[str]) -> Link:
    """Libraries that the build does not make are left out. They take no members from those before them."""
    by_flag = {f"-l{Path(path).name.removeprefix('lib').split('.')[0]}": path for path in sorted(libraries)}
    inputs: list[list[LinkInput]] = []
    wants = set()
    is_whole = is_in_group = False
    previous = ""
    for argument in _linker_arguments(command.arguments):
        path = by_flag.get(argument) or locate(command.folder, argument)
        if argument in ("--whole-archive", "-all_load", "--no-whole-archive"):
            is_whole = argument != "--no-whole-archive"
        elif argument in ("--start-group", "-(", "--end-group", "-)"):
            is_in_group = argument in ("--start-group", "-(")
            inputs.append([])
        elif previous in ("-u", "--undefined", "--require-defined", "-e", "--entry"):
            wants.add(argument)
        elif previous != "-soname" and (path in libraries or path in objects or _is_object(argument)):
            if not is_in_group:
                inputs.append([])
            inputs[-1].append(LinkInput(path, is_whole or previous == "-force_load"))
        previous = argument
    is_by_gnu_ld = sys.platform != "darwin" and not any(map(_OTHER_LINKER.match, command.arguments))
    is_shared = bool(_SHARED_LIBRARY.search(command.output))
    return Link(
        command.name, command.output, [*filter(None, inputs)], frozenset(wants), is_shared, is_by_gnu_ld
    )


def _is_object(argument: str) -> bool:
    return argument.endswith(_OBJECT_SUFFIXES) and not argument.startswith("-")


def _linker_arguments(arguments: list[str]) -> Iterator[str]:
    """With what the compiler's driver passes on taken apart, and an option's value apart from it."""
    for argument in arguments:
        for part in argument.split(",")[1:] if argument.startswith("-Wl,") else [argument]:
            if part.startswith("--"):
                yield from part.split("=", 1)
            elif part != "-Xlinker":
                yield part
