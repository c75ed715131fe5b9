"""Checks that a build is of the files here: that its sources exist, and lie where the user would think."""

import os
import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from incgraph.build.folders import declared_sources
from incgraph.build.path_map import PathMap, advice, shown, suggestion
from incgraph.build.units import TranslationUnit
from incgraph.errors import FileError
from incgraph.facts import Effect, Fact, Note, Problem, storable
from incgraph.files.disk import Disk, ancestry, is_within, parent
from incgraph.files.project import Project
from incgraph.prose import counted
from incgraph.readers.code.collect.advice import Advice
from incgraph.readers.code.records.records import Records
from incgraph.readers.code.steps.databases import Databases
from incgraph.readers.options import ReadOptions
from incgraph.vcs.top_level import git_top_level

SAMPLE = 40


class Origin(NamedTuple):
    """One compile database, or all of a load's records."""

    path: str  # The database, or the first of the records.
    sources: list[str]
    directories: set[str]  # Where the compiler ran.
    units: Sequence[TranslationUnit] = ()  # Records have none.
    placed: bool = True  # False if records name their sources only by relative paths.

    @property
    def home(self) -> str:
        return parent(self.path) if self.units else min(self.directories, key=lambda at: (len(at), at))


def origins_of(databases: Databases, records: Records) -> list[Origin]:
    # The fragments that `clang -MJ` writes into one folder are one database.
    together: dict[str, tuple[str, list[TranslationUnit]]] = {}
    for path, units in databases.by_path.items():
        together.setdefault(parent(path), (path, []))[1].extend(units)
    origins = [
        Origin(path, sorted({unit.source for unit in units}), {unit.directory for unit in units}, units)
        for path, units in together.values()
        if units
    ]
    if records.all:
        sources = sorted({record.source for record in records.all})
        directories = {record.directory for record in records.all}
        origins.append(Origin(records.all[0].origin, sources, directories, placed=records.absolute))
    return origins


def check_sources_exist(origins: Sequence[Origin], disk: Disk, options: ReadOptions) -> Iterator[Note]:
    """Refuses databases, or records, of which no source exists. Of most, it says what would mend that."""
    for alike in ([each for each in origins if each.units], [each for each in origins if not each.units]):
        sources = [source for origin in alike if origin.placed for source in origin.sources]
        missing = [source for source in sources if not (source in disk.overlay or disk.is_file(source))]
        if 2 * len(missing) <= len(sources):
            continue
        near = [*([os.path.realpath(options.root)] if options.root else []), parent(alike[0].path)]
        if len(missing) == len(sources):
            cause = f"none of its sources exists, such as {shown(missing[0])}\n{advice(missing, near)}"
            raise FileError(alike[0].path, cause)
        if flag := suggestion(missing, near):
            yield Note(storable(f"Most of the build's sources do not exist. They would with {flag}"))


def check_placement(origins: Sequence[Origin], project: Project, options: ReadOptions) -> Iterator[Fact]:
    """Refuses a build with no source under the root, and calls out one that may be another project's."""
    held = any(project.holds(source) for origin in origins for source in origin.sources)
    for origin in origins:
        checkout = git_top_level(origin.home)
        foreign = checkout is not None and not any(is_within(path, checkout) for path in origin.sources)
        moved = not (origin.units and any(is_within(at, origin.home) for at in origin.directories))
        copy = _copy_of(origin, project.disk) if moved or foreign or not held else None
        if not (held or _generates_for(origin, project, options)):
            raise FileError(origin.path, _refusal(origin, copy, project))
        # A root that holds the original and not the copy shows that the original is wanted.
        if copy and (not options.root or project.holds_or_is(copy[1])):
            yield from _copied(origin, copy, project, options)
        elif checkout and foreign and not options.root:
            yield from _in_another_checkout(origin, checkout, project)
        else:
            yield from _outside_the_root(origin, project, options)


def _copy_of(origin: Origin, disk: Disk) -> tuple[str, str] | None:
    """The folder of the sources that `origin` names, and that of their twins around `origin` itself."""
    sample = origin.sources[:: 1 + len(origin.sources) // SAMPLE]
    for home in ancestry(origin.home):
        elsewhere = [path for path in sample if not is_within(path, home)]
        if 2 * len(elsewhere) < len(sample):
            break
        votes = Counter(
            above
            for path in elsewhere
            for above in ancestry(parent(path))
            if above != "/" and disk.file(home, path[len(above) + 1 :])
        )
        for original, count in votes.most_common(1):
            if 2 * count >= len(sample):
                return original, home
    return None


def _generates_for(origin: Origin, project: Project, options: ReadOptions) -> bool:
    """A unity build compiles only sources of its own making, which include the project's."""
    declared = (
        declared_sources(at, project.disk, PathMap(options.path_map).path) for at in origin.directories
    )
    return any(build and project.holds_or_is(build.sources) for build in declared)


def _map_flag(copy: tuple[str, str]) -> str:
    return "--map " + shlex.quote("=".join(copy))


def _refusal(origin: Origin, copy: tuple[str, str] | None, project: Project) -> str:
    cause = f"none of its sources lies under the root {project.root}; one is {shown(origin.sources[0])}\n"
    if copy:
        return f"{cause}It was made for {copy[0]}. Generate it again here, or load it with {_map_flag(copy)}"
    common = os.path.commonpath([parent(source) for source in origin.sources])
    root = shlex.quote(git_top_level(common) or common)
    return f"{cause}Load it with --root {root}, or say where its files are here with --map FROM=TO."


def _copied(origin: Origin, copy: tuple[str, str], project: Project, options: ReadOptions) -> Iterator[Fact]:
    original, here = map(storable, copy)
    detail = f"the build in {here} was made for {original}, so the files there were read, not those here"
    flag = storable(_map_flag(copy))
    yield Note(f"{detail[0].upper()}{detail[1:]}. Generate it again, or load with {flag}")
    fix = Advice(options).mapping(flag)
    yield Problem("foreign-build", project.show(origin.path), detail, fix, Effect.HIDES)


def _in_another_checkout(origin: Origin, checkout: str, project: Project) -> Iterator[Fact]:
    root, checkout = storable(project.root), storable(checkout)
    detail = f"the build lies in the checkout {checkout}, but its sources lie in {root}"
    fix = f"If that is meant, load with --root {shlex.quote(root)}"
    yield Note(f"{detail[0].upper()}{detail[1:]}. {fix}, and if not, with {_map_flag((root, checkout))}")
    yield Problem("foreign-build", project.show(origin.path), detail, fix)


def _outside_the_root(origin: Origin, project: Project, options: ReadOptions) -> Iterator[Fact]:
    outside = [
        source for source in origin.sources if not project.holds(source) and project.disk.is_file(source)
    ]
    if not outside:
        return
    root = storable(shlex.quote(os.path.commonpath([project.root, *map(parent, outside)])))
    detail = f"{counted(len(outside), 'source')} outside the root, such as {storable(outside[0])}"
    if not is_within(project.root, origin.home) and all(is_within(path, origin.home) for path in outside):
        yield Note(f"Generated, and taken for external: {detail}. To count them in, use --root {root}")
        return
    yield Note(f"Taken for external: {detail}. All lie under --root {root}")
    yield Problem("sources-outside-root", project.show(origin.path), detail, Advice(options).root(root))
