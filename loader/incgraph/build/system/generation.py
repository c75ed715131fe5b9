"""Knows what each build system writes when it generates a build, and the command that does so again."""

import filecmp
import os
import re
import shlex
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from incgraph.files import input_tracker
from incgraph.files.disk import child
from incgraph.files.input_tracker import Generation


class _BuildSystem(NamedTuple):
    """How a build system generates a build. Paths are relative to the build folder."""

    sign: str  # A file or a folder that only this system has.
    # It writes one of these on every run, even one that leaves the database untouched.
    products: tuple[str, ...]
    command: str  # It generates the build again. The gap is for the folder.
    database_start: bytes  # A pattern that tells its own database from that of Bear or `ninja -t compdb`.


_BUILD_SYSTEMS = (
    _BuildSystem("CMakeFiles", ("build.ninja", "CMakeFiles/Makefile.cmake"), "cmake {}", rb"\[\r?\n\{"),
    _BuildSystem("meson-info", ("build.ninja",), "ninja -C {} reconfigure", rb"\["),
    _BuildSystem(
        "args.gn", ("build.ninja.stamp", "build.ninja"), "ninja -C {} build.ninja", rb'[\[{\s]+"file"'
    ),
)
_START_BYTES = 64
_ONE_RUN_SECONDS = 5  # How far apart one run of a script may write the database and the ninja files.


def generations(folder: str, databases: Sequence[str], build_files: list[str]) -> Iterator[Generation]:
    """One for the build system's own run, and one for each database that another tool made."""
    system = next((each for each in _BUILD_SYSTEMS if os.path.exists(child(folder, each.sign))), None)
    if system and (products := _existing(folder, system.products)):
        not_manifests = [path for path in build_files if not path.endswith(".ninja")]
        yield Generation(products[0], not_manifests, system.command.format(shlex.quote(folder)))
    for database in databases:
        made_from = [*build_files, *_existing(folder, ["build.ninja"])]
        if system is None:
            made_from = [path for path in made_from if not _is_manifest_of_the_same_run(path, database)]
        elif _is_written_by(system, folder, database):
            continue
        if made_from:
            yield Generation(database, made_from, command=None)


def _existing(folder: str, names: Sequence[str]) -> list[str]:
    return [path for name in names if os.path.isfile(path := child(folder, name))]


def _is_manifest_of_the_same_run(path: str, database: str) -> bool:
    """A project's own script may write the database first. Running it again would never make that newer."""
    if not (path.endswith(".ninja") and os.path.isfile(path) and os.path.isfile(database)):
        return False
    return 0 < os.path.getmtime(path) - os.path.getmtime(database) < _ONE_RUN_SECONDS


def _is_written_by(system: _BuildSystem, folder: str, database: str) -> bool:
    """Whether `database` is the one that the build system wrote into `folder`, or a true copy of that."""
    own = child(folder, "compile_commands.json")
    try:
        with open(own, "rb") as file:
            start = file.read(_START_BYTES)
        is_same = bool(re.match(system.database_start, start)) and filecmp.cmp(database, own)
    except OSError:
        return False
    if is_same:
        input_tracker.file(own)  # A copy is out of date as soon as its original changes.
    return is_same
