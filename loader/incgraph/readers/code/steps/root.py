"""Chooses the folder that a load's paths are relative to."""

import os
from collections import Counter
from collections.abc import Collection, Sequence

from incgraph.build.folders import BUILD_FILES, declared_sources
from incgraph.build.path_map import PathMap
from incgraph.errors import InputError
from incgraph.files.disk import Disk, ancestry, is_within, parent
from incgraph.readers.code.inputs import Inputs
from incgraph.readers.code.records.records import Records
from incgraph.readers.code.steps.origins import Origin
from incgraph.readers.options import ReadOptions
from incgraph.vcs.top_level import git_top_level

# A folder of such a name, beside a build folder, is a part of a project and not the whole.
_PARTS = frozenset({"src", "source", "sources", "lib", "libs", "app", "apps", "test", "tests", "include"})


def find_root(
    inputs: Inputs, origins: Sequence[Origin], records: Records, disk: Disk, options: ReadOptions
) -> str:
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
        folders += [] if inputs.folders else sorted(records.near)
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
    folders: list[str], origins: Sequence[Origin], disk: Disk, options: ReadOptions
) -> str:
    """What a build outside the tree generates must not drag the root up to the folder that holds both."""
    root = choose_root(options, folders)
    homes = {origin.home for origin in origins}
    ran_in = homes.union(*(origin.directories for origin in origins))
    declared = {
        build for at in ran_in if (build := declared_sources(at, disk, PathMap(options.path_map).path))
    }
    builds = {build.folder for build in declared} or {home for home in homes if not is_within(root, home)}
    generated = {folder for folder in set(folders) if not builds.isdisjoint(ancestry(folder))}
    written = [folder for folder in folders if folder not in generated]
    if not generated or not (written or declared):
        return root
    if declared:
        return choose_root(options, [*written, *sorted(build.sources for build in declared)])
    narrow = choose_root(options, written)
    if git_top_level(narrow):
        return narrow
    if not disk.listing(root).files.isdisjoint(BUILD_FILES) or git_top_level(root):
        return root
    return _top_of_the_tree(narrow, root, origins, disk)


def _top_of_the_tree(narrow: str, wide: str, origins: Sequence[Origin], disk: Disk) -> str:
    """With no word from the build system: the folder from `narrow` up to `wide` that looks like a project."""
    between = [folder for folder in ancestry(narrow) if folder != wide and is_within(folder, wide)]
    if marked := [folder for folder in between if not disk.listing(folder).files.isdisjoint(BUILD_FILES)]:
        return marked[-1]
    if not between:
        return wide
    named = {
        (unit.directory, name)
        for origin in origins
        for unit in origin.units
        for _, name in unit.flags.folders
    }
    searched = [folder for pair in named if (folder := disk.folder(*pair)) and is_within(folder, between[-1])]
    top = os.path.commonpath([narrow, *searched])
    while top != wide and top.rpartition("/")[2].lower() in _PARTS:
        top = parent(top)
    return top
