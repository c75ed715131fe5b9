"""Reads back which groups and precompiled headers CMake has made of a file, as it often declines in silence.

A copy of the build is configured without the file and with it, and their compile commands are compared.
The copy's links must be those that the proof has played through.
"""

import json
import os
import re
import shlex
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from incgraph.build.cmake_objects import cmake_target
from incgraph.build.system import Links
from incgraph.files.disk import Disk
from incgraph.files.text import read_text
from incgraph.optimise.prover import ForcedHeader, Group
from incgraph.optimise.speedup.build import PRECOMPILED_BY_CMAKE, PlainBuild
from incgraph.optimise.speedup.cmake.folder import CMakeFolder, ConfigureError, links_of_copy
from incgraph.optimise.speedup.plan import Kind, Plan, Precompiled, Refusal

_GROUP_FILE = re.compile(r"/Unity/unity_group\d+_c\w*\.c\w*$")
_INCLUDE = re.compile(r"^#include (.+)$", re.M)
# These flags make or use a precompiled header, or name a language.
_NOT_COMPARED = re.compile(
    r"-(?:Xclang|include|include-pch|emit-pch|Winvalid-pch|fpch-instantiate-templates|x)$|c(?:\+\+)?(?:-header)?$"
)
_LINKED_OTHERWISE = "CMake does not link the group as it was proved, as when a target picks objects by name"

_LIBRARY = ""  # It stands for the target in the key of a library, which has its file name for a path.

_Key = tuple[str, str]  # A target, and the real path of a source.


class _Command(NamedTuple):
    target: str
    file: str  # A real path.
    flags: tuple[str, ...]
    header: str | None  # The file that CMake has written for a precompiled header.
    output: str  # A real path.
    keys: list[_Key]  # Its source, or those of its group.

    @property
    def is_group(self) -> bool:
        return bool(_GROUP_FILE.search(self.file))


class Made(NamedTuple):
    """What CMake has made of a file."""

    plan: Plan
    faults: list[Refusal]  # Changes that no proof covers. They are not in `plan`.


class TrialBuild:
    """A copy of the user's build in the folder `copy`, for trying files on."""

    def __init__(self, build: PlainBuild, folder: CMakeFolder, copy: str) -> None:
        self._folder = folder
        self._copy = copy
        self._show = build.project.show
        self._source = {(build.target(source), source.unit.source): source for source in build.sources}
        self._links = _inputs_by_link(
            build.links, {build.object(each): key for key, each in self._source.items()}
        )
        self._plain = {(command.target, command.file): command for command in self._commands(None)}

    def compiles(self, target: str, path: str | None = None) -> bool:
        """Whether the plain build has this target, or this source in it."""
        return (target, path) in self._plain if path else any(key[0] == target for key in self._plain)

    def made_of_text(self, script: bytes) -> Made:
        path = Path(f"{self._copy}.cmake")
        path.write_bytes(script)
        return self.made_of(str(path))

    def made_of(self, script: str) -> Made:
        commands = self._commands(script)
        by_file = {command.file: command for command in commands}
        compiled_alone = {(command.target, command.file) for command in commands}
        groups, faults = [], []
        missing = self._plain.keys() - compiled_alone
        misplaced = self._misplaced(commands)
        users: defaultdict[tuple[str, str], list[Group]] = defaultdict(list)  # By target and header.
        for command in commands:
            if _is_for_header(command.file):
                continue
            is_group, keys = command.is_group, command.keys
            missing.difference_update(keys)
            plain = self._plain.get(keys[0])
            new_header = command.header if plain is None or plain.header != command.header else None
            if not is_group and plain and (plain.flags, plain.header) == (command.flags, command.header):
                continue
            job = Group(tuple(self._source[key] for key in keys if key in self._source))
            fault = self._fault(command)
            if is_group and not compiled_alone.isdisjoint(keys):
                fault = "CMake compiles a source of the group by itself too"
            elif is_group and not fault and not misplaced.isdisjoint(keys):
                fault = _LINKED_OTHERWISE
            if fault:
                kind = Kind.UNITY if is_group else Kind.PCH
                faults.append(Refusal(command.target, kind, job.sources, fault))
                continue
            if is_group:
                groups.append(job)
            if new_header:
                users[command.target, new_header].append(job)
        for target, path in sorted(missing):
            faults.append(Refusal(target, Kind.UNITY, (), f"CMake no longer compiles {self._show(path)}"))

        precompiled = []
        for (target, header), jobs in users.items():
            making = by_file.get(f"{header}.cxx") or by_file.get(f"{header}.c")
            flags = {self._plain[target, job.sources[0].unit.source].flags for job in jobs}
            if making and flags == {making.flags}:
                includes = ForcedHeader(tuple(_INCLUDE.findall(read_text(header))))
                precompiled.append(Precompiled(target, includes, frozenset(jobs), making.target))
            else:
                sources = tuple(source for job in jobs for source in job.sources)
                reason = "CMake precompiles the header with other flags than its users have"
                faults.append(Refusal(target, Kind.PCH, sources, reason))
        return Made(Plan(tuple(groups), tuple(precompiled)), faults)

    def _misplaced(self, commands: list[_Command]) -> set[_Key]:
        """The sources of the links that are not the build's, with each group in its first source's place."""
        key_of = {each.output: each.keys[0] for each in commands if each.keys[0] in self._source}
        merged = {key for command in commands for key in command.keys[1:]}
        found = _inputs_by_link(links_of_copy(self._copy), key_of)
        misplaced: set[_Key] = set()
        for name in found.keys() | self._links.keys():
            proved, made = self._links.get(name, []), found.get(name, [])
            if [key for key in proved if key not in merged] != made:
                misplaced.update(proved, made)
        # A static library's members are taken in the order in which its users ask for them.
        in_libraries = {key for name, keys in found.items() if (_LIBRARY, name) in misplaced for key in keys}
        return misplaced | in_libraries

    def _fault(self, command: _Command) -> str | None:
        for key in command.keys:
            if key not in self._source or key not in self._plain:
                name = self._show(key[1].removeprefix(f"{self._copy}/"))
                return f"CMake changes how {name} is compiled, which the graph does not have in this target"
            if self._plain[key].flags != command.flags:
                return f"CMake gives {self._show(key[1])} other flags than in the plain build"
            if self._plain[key].header not in (None, command.header):
                return f"CMake takes its own precompiled header from {self._show(key[1])}"
        return None

    def _commands(self, script: str | None) -> list[_Command]:
        self._folder.configure_copy(self._copy, script)
        database = f"{self._copy}/compile_commands.json"
        if not os.path.exists(database):
            raise ConfigureError(
                f"{self._folder.top}: its generator writes no compile commands\nUse Ninja or Make."
            )
        disk = Disk()
        return [_command(entry, disk) for entry in json.loads(read_text(database))]


def _command(entry: dict[str, str], disk: Disk) -> _Command:
    arguments = shlex.split(entry["command"])
    output = arguments[arguments.index("-o") + 1] if "-o" in arguments else entry["file"]
    for_header = [argument for argument in arguments if _is_for_header(argument)]
    header = next((path for path in for_header if path.endswith((".h", ".hxx"))), None)
    flags = [
        argument
        for argument in arguments
        if not (_NOT_COMPARED.match(argument) or argument in for_header)
        and not (output in argument or argument == entry["file"])
    ]
    output_path = os.path.join(entry["directory"], output)
    target = cmake_target(disk, output_path) or ""
    file = os.path.realpath(entry["file"])
    keys = [(target, path) for path in (_included_paths(file) if _GROUP_FILE.search(file) else [file])]
    return _Command(target, file, tuple(flags), header, os.path.realpath(output_path), keys)


def _inputs_by_link(links: Links, key_of: Mapping[str, _Key]) -> dict[str, list[_Key]]:
    """By the file name of each output. An object that is not in `key_of` is left out."""
    paths = links.archives | {
        link.output: [each.path for inputs in link.inputs for each in inputs] for link in links.programs
    }
    keys = {path: (_LIBRARY, os.path.basename(path)) for path in paths} | dict(key_of)
    by_name: defaultdict[str, list[_Key]] = defaultdict(list)
    for output, inputs in sorted(paths.items()):
        by_name[os.path.basename(output)] += [keys[path] for path in inputs if path in keys]
    return dict(by_name)


def _is_for_header(path: str) -> bool:
    return os.path.basename(path).startswith(PRECOMPILED_BY_CMAKE)


def _included_paths(group_file: str) -> list[str]:
    return [os.path.realpath(name.strip('"')) for name in _INCLUDE.findall(read_text(group_file))]
