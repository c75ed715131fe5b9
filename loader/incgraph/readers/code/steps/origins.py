"""Checks that a build is of the files that are here.

Compile databases and records hold absolute paths. If a project is copied together with its build folder, they
still name the original, and a load would describe the wrong files without any error. These checks refuse a
build whose sources are missing or all lie outside the root, and warn of one that seems to be another copy's.
Where they can, they suggest the `--map` or `--root` that would mend it.
"""

import os
import shlex
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from incgraph import limits
from incgraph.build.folders import declared_sources
from incgraph.build.path_map import PathMap, advice, shown, suggestion
from incgraph.build.units import TranslationUnit
from incgraph.errors import FileError
from incgraph.facts import Effect, Fact, Note, Problem, storable
from incgraph.files.disk import Disk, ancestry, is_within, parent
from incgraph.files.project import Project
from incgraph.prose import counted
from incgraph.readers.code.collect.advice import Advice
from incgraph.readers.code.records.reader import RecordReader
from incgraph.readers.code.steps.databases import CompileDatabases
from incgraph.readers.options import ReadOptions
from incgraph.vcs.top_level import git_top_level

_SAMPLED_SOURCES = 40


class BuildOrigin(NamedTuple):
    """One input that describes a build: a compile database, or all of a load's records together."""

    path: str  # The database, or the first of the records.
    sources: list[str]
    directories: set[str]  # Where the compiler ran.
    units: Sequence[TranslationUnit] = ()  # Empty for records.
    has_absolute_sources: bool = True  # False for records that name their sources only by relative paths.

    @property
    def home(self) -> str:
        """The build's folder: where the database lies, or the outermost one in which the compiler ran."""
        if self.units:
            return parent(self.path)
        return min(self.directories, key=lambda folder: (len(folder), folder))


class _CopiedTree(NamedTuple):
    """A build was made for the sources in `original`, but lies in `here`, which holds a copy of them."""

    original: str
    here: str


def origins_of(databases: CompileDatabases, records: RecordReader) -> list[BuildOrigin]:
    """An origin for each compile database that has units, and one for the records if there are any."""
    # The fragments that `clang -MJ` writes into one folder are one database.
    paths_by_folder: defaultdict[str, list[str]] = defaultdict(list)
    for path in databases.by_path:
        paths_by_folder[parent(path)].append(path)
    origins = []
    for paths in paths_by_folder.values():
        units = [unit for path in paths for unit in databases.by_path[path]]
        if units:
            sources = sorted({unit.source for unit in units})
            origins.append(BuildOrigin(paths[0], sources, {unit.directory for unit in units}, units))
    if records.all:
        origins.append(
            BuildOrigin(
                path=records.all[0].origin,
                sources=sorted({record.source for record in records.all}),
                directories={record.directory for record in records.all},
                has_absolute_sources=records.names_sources_absolutely,
            )
        )
    return origins


def check_sources_exist(origins: Sequence[BuildOrigin], disk: Disk, options: ReadOptions) -> Iterator[Note]:
    """Refuse a build of which no source exists. If most are missing, suggest a `--map` that finds them.

    The databases are judged together, and the records apart from them.
    """
    databases = [origin for origin in origins if origin.units]
    records = [origin for origin in origins if not origin.units]
    for group in (databases, records):
        sources = [source for origin in group if origin.has_absolute_sources for source in origin.sources]
        missing = [source for source in sources if not (source in disk.overlay or disk.is_file(source))]
        if 2 * len(missing) <= len(sources):
            continue
        for source in missing:  # No `--map` would find such a one.
            limits.check_path(source)
        look_near = [parent(group[0].path)]
        if options.root:
            look_near.insert(0, os.path.realpath(options.root))
        if len(missing) == len(sources):
            cause = f"none of its sources exists, such as {shown(missing[0])}\n{advice(missing, look_near)}"
            raise FileError(group[0].path, cause)
        if flag := suggestion(missing, look_near):
            yield Note(storable(f"Most of the build's sources do not exist. They would with {flag}"))


def check_placement(origins: Sequence[BuildOrigin], project: Project, options: ReadOptions) -> Iterator[Fact]:
    """Refuse a build that has no source under the root, and warn of one that may be another project's."""
    root_has_sources = any(project.holds(source) for origin in origins for source in origin.sources)
    for origin in origins:
        checkout = git_top_level(origin.home)
        sources_outside_checkout = checkout is not None and not any(
            is_within(source, checkout) for source in origin.sources
        )
        # A database that lies where its commands run has not been moved. Records cannot show that.
        unmoved = bool(origin.units) and any(is_within(folder, origin.home) for folder in origin.directories)
        looks_right = unmoved and root_has_sources and not sources_outside_checkout
        copy = None if looks_right else _find_copy(origin, project.disk)

        if not (root_has_sources or _is_configured_for_root(origin, project, options)):
            raise FileError(origin.path, _no_source_under_root(origin, copy, project))
        # A `--root` that holds the original and not the copy shows that the original is wanted.
        if copy and (not options.root or project.holds_or_is(copy.here)):
            yield from _warn_of_copy(origin, copy, project, options)
        elif checkout and sources_outside_checkout and not options.root:
            yield from _warn_of_other_checkout(origin, checkout, project)
        else:
            yield from _warn_of_sources_outside_root(origin, project, options)


def _find_copy(origin: BuildOrigin, disk: Disk) -> _CopiedTree | None:
    """Whether some folder around the build holds a copy of the sources that it names elsewhere.

    Say that `/copy/build` names `/work/src/a.c`. For each folder above the build, every way to split that
    path is tried: `/copy/src/a.c` exists, which is a vote for `/work` as the original of `/copy`. It takes
    the votes of half a sample of the sources.
    """
    sample = origin.sources[:: 1 + len(origin.sources) // _SAMPLED_SOURCES]
    for here in ancestry(origin.home):
        elsewhere = [path for path in sample if not is_within(path, here)]
        if 2 * len(elsewhere) < len(sample):  # This folder holds the sources themselves.
            break
        votes = Counter(
            original
            for path in elsewhere
            for original in ancestry(parent(path))
            if original != "/" and disk.file(here, path[len(original) + 1 :])
        )
        for original, count in votes.most_common(1):
            if 2 * count >= len(sample):
                return _CopiedTree(original, here)
    return None


def _is_configured_for_root(origin: BuildOrigin, project: Project, options: ReadOptions) -> bool:
    """Whether the build system says that its source folder lies in the project.

    A unity build needs this, since it compiles only sources that it generated, which may lie outside.
    """
    path_map = PathMap(options.path_map)
    for folder in origin.directories:
        build = declared_sources(folder, project.disk, path_map.path)
        if build and project.holds_or_is(build.sources):
            return True
    return False


def _map_flag(original: str, here: str) -> str:
    return "--map " + shlex.quote(f"{original}={here}")


def _no_source_under_root(origin: BuildOrigin, copy: _CopiedTree | None, project: Project) -> str:
    """The cause and the remedy, for the error."""
    cause = f"none of its sources lies under the root {project.root}; one is {shown(origin.sources[0])}\n"
    if copy:
        flag = _map_flag(*copy)
        return f"{cause}It was made for {copy.original}. Generate it again here, or load it with {flag}"
    common = os.path.commonpath([parent(source) for source in origin.sources])
    root = shlex.quote(git_top_level(common) or common)
    return f"{cause}Load it with --root {root}, or say where its files are here with --map FROM=TO."


def _warn_of_copy(
    origin: BuildOrigin, copy: _CopiedTree, project: Project, options: ReadOptions
) -> Iterator[Fact]:
    original, here = map(storable, copy)
    detail = f"the build in {here} was made for {original}, so the files there were read, not those here"
    flag = storable(_map_flag(*copy))
    yield Note(f"{detail[0].upper()}{detail[1:]}. Generate it again, or load with {flag}")
    fix = Advice(options).mapping(flag)
    yield Problem("foreign-build", project.show(origin.path), detail, fix, Effect.HIDES)


def _warn_of_other_checkout(origin: BuildOrigin, checkout: str, project: Project) -> Iterator[Fact]:
    root, checkout = storable(project.root), storable(checkout)
    detail = f"the build lies in the checkout {checkout}, but its sources lie in {root}"
    fix = f"If that is meant, load with --root {shlex.quote(root)}"
    yield Note(f"{detail[0].upper()}{detail[1:]}. {fix}, and if not, with {_map_flag(root, checkout)}")
    yield Problem("foreign-build", project.show(origin.path), detail, fix)


def _warn_of_sources_outside_root(
    origin: BuildOrigin, project: Project, options: ReadOptions
) -> Iterator[Fact]:
    outside = [
        source for source in origin.sources if not project.holds(source) and project.disk.is_file(source)
    ]
    if not outside:
        return
    root = storable(shlex.quote(os.path.commonpath([project.root, *map(parent, outside)])))
    detail = f"{counted(len(outside), 'source')} outside the root, such as {storable(outside[0])}"
    all_in_build_folder = all(is_within(path, origin.home) for path in outside)
    if all_in_build_folder and not is_within(project.root, origin.home):
        yield Note(f"Generated, and taken for external: {detail}. To count them in, use --root {root}")
        return
    yield Note(f"Taken for external: {detail}. All lie under --root {root}")
    yield Problem("sources-outside-root", project.show(origin.path), detail, Advice(options).root(root))
