"""Chooses the project's root: the folder that the graph's paths are relative to.

Files outside the root count as external, so it must hold the whole project, and should hold little else.
`--root` decides if it is given. Otherwise the root is the git checkout of the sources, or else their common
folder. The hard case is a build folder beside the project: the sources that it generates would drag the
common folder up to the one that holds both.
"""

import os
from collections import Counter
from collections.abc import Collection, Sequence

from incgraph.build.folders import BUILD_FILES, declared_sources
from incgraph.build.path_map import PathMap
from incgraph.errors import InputError
from incgraph.files.disk import Disk, ancestry, is_within, parent
from incgraph.readers.code.inputs import CodeInputs
from incgraph.readers.code.records.reader import RecordReader
from incgraph.readers.code.steps.origins import BuildOrigin
from incgraph.readers.options import ReadOptions
from incgraph.vcs.top_level import git_top_level

# A folder of such a name, beside a build folder, is a part of a project and not the whole.
_PARTS_OF_A_PROJECT = frozenset(
    {"src", "source", "sources", "lib", "libs", "app", "apps", "test", "tests", "include"}
)


def find_root(
    inputs: CodeInputs,
    origins: Sequence[BuildOrigin],
    records: RecordReader,
    disk: Disk,
    options: ReadOptions,
) -> str:
    """The root for a load. Raises `InputError` if the inputs name no source at all."""
    databases = [origin for origin in origins if origin.units]
    # Sources that are not generated yet say nothing of where the project is.
    folders = [
        parent(unit.source)
        for origin in databases
        for unit in origin.units
        if unit.source in disk.overlay or disk.is_file(unit.source)
    ]
    folders += [*inputs.folders, *map(parent, inputs.files)]
    if not databases:
        folders += [parent(record.source) for record in records.all]
        if not inputs.folders:  # A header that a record names by a relative path is the project's too.
            folders += sorted(records.relative_folders)
    if not folders:
        causes = [f"{path}: {cause}" for path, cause in records.skipped[:10]]
        first = [*inputs.databases, *inputs.deps_logs, *inputs.depfiles][0]
        raise InputError("\n".join(causes) or f"{first}: it records no compiled C or C++ source")
    if options.root:
        return choose_root(options, folders)
    return _without_generated(folders, databases or origins, disk, options)


def choose_root(options: ReadOptions, folders: Collection[str]) -> str:
    """`--root`, else the git top level of most of `folders`, else the folder common to them."""
    if options.root:
        options.check_root()
        return os.path.realpath(options.root)
    common = os.path.commonpath(list(folders))
    if top := git_top_level(common):
        return top
    # A build outside the checkout generates a few sources there, which must not drag the root upwards.
    tops: Counter[str | None] = Counter()
    for folder, count in Counter(folders).items():
        tops[git_top_level(folder)] += count
    top, count = tops.most_common(1)[0]
    return top if top and 2 * count > len(folders) else common


def _without_generated(
    folders: list[str], origins: Sequence[BuildOrigin], disk: Disk, options: ReadOptions
) -> str:
    """The root for the sources in `folders`, leaving out those that a build generated outside the project."""
    wide = choose_root(options, folders)
    homes = {origin.home for origin in origins}
    path_map = PathMap(options.path_map)
    declared = set()  # The builds whose own files, such as CMakeCache.txt, name their source folder.
    for folder in homes.union(*(origin.directories for origin in origins)):
        if build := declared_sources(folder, disk, path_map.path):
            declared.add(build)
    if declared:
        build_folders = {build.folder for build in declared}
    else:
        build_folders = {home for home in homes if not is_within(wide, home)}
    generated = {folder for folder in set(folders) if not build_folders.isdisjoint(ancestry(folder))}
    handwritten = [folder for folder in folders if folder not in generated]

    if not generated:
        return wide
    if declared:
        return choose_root(options, [*handwritten, *sorted(build.sources for build in declared)])
    if not handwritten:
        return wide
    narrow = choose_root(options, handwritten)
    if git_top_level(narrow):
        return narrow
    if _has_build_file(wide, disk) or git_top_level(wide):
        return wide
    return _likeliest_top(narrow, wide, origins, disk)


def _likeliest_top(narrow: str, wide: str, origins: Sequence[BuildOrigin], disk: Disk) -> str:
    """The folder from `narrow` up to `wide` that looks most like the top of a project.

    That is the outermost one below `wide` with a build file. Failing that, it is the folder that holds both
    the sources and their include folders, unless it has a name such as `src`.
    """
    between = [folder for folder in ancestry(narrow) if folder != wide and is_within(folder, wide)]
    if not between:
        return wide
    for folder in reversed(between):
        if _has_build_file(folder, disk):
            return folder

    outermost = between[-1]
    named_in_commands = {
        (unit.directory, name)
        for origin in origins
        for unit in origin.units
        for _, name in unit.flags.folders
    }
    include_folders = []
    for directory, name in named_in_commands:
        found = disk.folder(directory, name)
        if found and is_within(found, outermost):
            include_folders.append(found)
    top = os.path.commonpath([narrow, *include_folders])
    while top != wide and top.rpartition("/")[2].lower() in _PARTS_OF_A_PROJECT:
        top = parent(top)
    return top


def _has_build_file(folder: str, disk: Disk) -> bool:
    """Whether `folder` holds a file such as CMakeLists.txt."""
    return not disk.listing(folder).files.isdisjoint(BUILD_FILES)
