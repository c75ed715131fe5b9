"""Writes a plan as the file for `-DCMAKE_PROJECT_INCLUDE`, and reads what such a file asks for."""

import os
import re
from collections import Counter
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

from incgraph.build.system import script_commands
from incgraph.build.units import language
from incgraph.errors import FileError
from incgraph.files.text import read_text
from incgraph.optimise.prover import Group
from incgraph.optimise.speedup.build import PlainBuild
from incgraph.optimise.speedup.cmake.folder import CMakeFolder
from incgraph.optimise.speedup.plan import Plan, Precompiled

SIGNATURE = "# Written by `incgraph speedup`."

_HEAD = f"""{SIGNATURE} It needs CMake 3.21 or later.
# Use it:          cmake -B build-fast -DCMAKE_PROJECT_INCLUDE=<this file>
# Prove it again:  incgraph speedup --check <this file>
# Paths start at the top of the sources. What is gone is passed over, and a new source is compiled by itself.
include_guard(GLOBAL)
cmake_policy(PUSH)
cmake_policy(VERSION 3.21...3.25)
"""
# A CMake list, a generator expression or an #include line would take these apart.
_SPECIAL = re.compile(r'[;"\\\[\]$<>]')
_BARE = re.compile(r"[\w./+<>-]+", re.A)
_LINE_LENGTH = 100


class Request(NamedTuple):
    """What a file asks for, whether or not the build still has it."""

    groups: list[tuple[str, list[str]]]  # A target, and the real paths of its sources.
    precompiling: list[str]  # Targets.


def name_of(path: str, folder: CMakeFolder) -> str | None:
    """How the file names the real path `path`, or None if it cannot."""
    name = os.path.relpath(path, folder.real_sources)
    return name if name.isprintable() and not _SPECIAL.search(name) else None


def as_script(plan: Plan, build: PlainBuild, folder: CMakeFolder) -> bytes:
    def source_names(job: Group) -> list[str]:
        return [os.path.relpath(source.unit.source, folder.real_sources) for source in job.sources]

    calls = [_call("incgraph_proved_for", [folder.configuration()])]
    group_names: dict[Group, str] = {}
    groups_of_target: Counter[str] = Counter()
    for group in sorted(plan.groups, key=lambda group: (build.target(group.sources[0]), source_names(group))):
        target = build.target(group.sources[0])
        groups_of_target[target] += 1
        group_names[group] = f"group{groups_of_target[target]}"
        calls.append(_call("incgraph_group", [target, group_names[group]], source_names(group)))
    for part in sorted(plan.precompiled, key=lambda part: (part.owner != part.target, part.target)):
        users = sorted(group_names.get(job) or source_names(job)[0] for job in part.users)
        calls.append(
            _call("incgraph_precompile", [part.target], _header_words(part, folder), ["FOR", *users])
        )
    functions = files(__package__).joinpath("functions.cmake").read_text("utf-8")
    return f"{_HEAD}\nfunction(incgraph_plan)\n{''.join(calls)}endfunction()\n\n{functions}".encode()


def read_request(path: Path, folder: CMakeFolder) -> Request:
    if "function(incgraph_plan)" not in read_text(str(path)):
        raise FileError(path, "it is not a file that `incgraph speedup --write` wrote")
    request = Request([], [])
    for command, arguments in script_commands(str(path)):
        if command == "incgraph_group" and arguments:
            sources = [os.path.realpath(os.path.join(folder.real_sources, name)) for name in arguments[2:]]
            request.groups.append((arguments[0], sources))
        elif command == "incgraph_precompile" and arguments:
            request.precompiling.append(arguments[0])
    return request


def _header_words(part: Precompiled, folder: CMakeFolder) -> list[str]:
    if part.owner != part.target:
        return ["REUSE_FROM", part.owner]
    is_c = language(part.jobs()[0].sources[0].unit) == "c"
    names = [include.strip('"').removeprefix(f"{folder.sources}/") for include in part.header.includes]
    return ["C" if is_c else "CXX", *names]


def _call(function: str, first_line: list[str], *lists: list[str]) -> str:
    """Each of `lists` begins a line, and goes on in further ones as needed."""
    lines = [f"  {function}({' '.join(map(_argument, first_line))}"]
    for words in lists:
        lines.append("   ")
        for word in map(_argument, words):
            if lines[-1].strip() and len(lines[-1]) + len(word) >= _LINE_LENGTH:
                lines.append("   ")
            lines[-1] += f" {word}"
    return "\n".join(lines) + ")\n"


def _argument(word: str) -> str:
    return word if _BARE.fullmatch(word) else '"' + re.sub(r'["\\$]', r"\\\g<0>", word) + '"'
