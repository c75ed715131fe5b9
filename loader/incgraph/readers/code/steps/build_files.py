"""Tells the input tracker what each compile database was generated from, and how to generate it again."""

import filecmp
import os
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from incgraph.build.system import BuildPlan
from incgraph.build.units import TranslationUnit
from incgraph.files import input_tracker
from incgraph.files.disk import child, is_within
from incgraph.files.input_tracker import Generation
from incgraph.files.project import Project
from incgraph.readers.kinds import DATABASE
from incgraph.readers.options import ReadOptions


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


def track_build_files(
    databases: Mapping[str, Sequence[TranslationUnit]],
    plans: Mapping[str, BuildPlan],
    project: Project,
    options: ReadOptions,
) -> None:
    """`databases` has the units of each database by its path, and `plans` go by their build folder."""
    directories = {path: {unit.directory for unit in units} for path, units in databases.items()}
    for folder, plan in plans.items():
        its_databases = [path for path in databases if any(is_within(at, folder) for at in directories[path])]
        if not its_databases:
            continue
        build_files = _build_files(folder, plan, project, built_elsewhere=bool(options.path_map))
        for generation in _generations(folder, its_databases, build_files):
            # A build that was made under another path cannot be generated again under this one.
            input_tracker.generation(generation._replace(command=None) if options.path_map else generation)


def _build_files(folder: str, plan: BuildPlan, project: Project, *, built_elsewhere: bool) -> list[str]:
    """The files that configure the build, without those that the build writes itself."""

    def counts(path: str) -> bool:
        if os.path.isfile(path):
            return project.holds(path) or not built_elsewhere
        # It was deleted, unless it is only a name in the build's rules, or a file of another machine.
        return project.holds(path) and not is_within(path, folder) and not os.path.exists(path)

    built = {path for step in plan.steps if not step.alias for path in step.outputs}
    return sorted(filter(counts, set(plan.configured_from) - built))


def _generations(folder: str, databases: list[str], build_files: list[str]) -> Iterator[Generation]:
    """One for the build system's own run, and one for each database that another tool made afterwards."""
    system = next((each for each in _BUILD_SYSTEMS if os.path.exists(child(folder, each.sign))), None)
    if system and (products := _existing(folder, system.products)):
        not_manifests = [path for path in build_files if not path.endswith(".ninja")]
        yield Generation(products[0], not_manifests, system.command.format(shlex.quote(folder)))
    with_manifest = [*build_files, *_existing(folder, ["build.ninja"])]
    for database in databases:
        is_systems_own = system and _is_written_by(system, folder, database)
        if with_manifest and not is_systems_own:
            yield Generation(database, with_manifest, command=None)


def _existing(folder: str, names: Sequence[str]) -> list[str]:
    return [path for name in names if os.path.isfile(path := child(folder, name))]


def _is_written_by(system: _BuildSystem, folder: str, database: str) -> bool:
    """Whether `database` is the one that the build system wrote into `folder`, or a true copy of that."""
    own = child(folder, DATABASE)
    try:
        with open(own, "rb") as file:
            start = file.read(_START_BYTES)
        return bool(re.match(system.database_start, start)) and filecmp.cmp(database, own)
    except OSError:
        return False
