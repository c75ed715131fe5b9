"""Follows the includes of a build's translation units, and then those of source trees.

The build goes first, since its commands give the real include paths. A tree then adds only the files that no
unit reached. Both functions yield facts, and return what the later steps need to know.
"""

import os
from collections import defaultdict
from collections.abc import Generator, Iterator
from dataclasses import dataclass, field

from incgraph.build.compiler import FRAMEWORKS
from incgraph.build.include_paths import IncludePaths
from incgraph.build.objects import compiled
from incgraph.build.units import TranslationUnit
from incgraph.facts import Compilation, Fact, Include, Note, Skipped
from incgraph.files.disk import ancestry, child, parent
from incgraph.files.known_names import MODULE_SUFFIXES
from incgraph.files.project import Project, suffix
from incgraph.prose import counted
from incgraph.readers.code.collect.collector import IncludeCollector
from incgraph.readers.code.collect.unresolved import ScanOutcome
from incgraph.readers.code.exact.facts import exact_facts
from incgraph.readers.code.inputs import CodeInputs
from incgraph.readers.code.scan.of_build import BuildScan
from incgraph.readers.code.scan.of_tree import TreeScan
from incgraph.readers.kinds import DATABASE
from incgraph.readers.options import ReadOptions
from incgraph.vcs.top_level import git_top_level
from incgraph.workers import Workers


@dataclass(frozen=True)
class FollowedBuild:
    """What following a build leaves for the later steps. Without a compile database, its lists are empty."""

    listed: list[TranslationUnit]  # All the units that the databases list, wanted or not.
    paths: IncludePaths
    searched: set[str]  # The folders on any unit's include path.
    scanned: list[TranslationUnit] = field(default_factory=list)  # The units whose includes a scan gave.
    scan: ScanOutcome | None = None
    includes: list[Include] = field(default_factory=list)  # The scan's, if records are to narrow them.


@dataclass(frozen=True)
class FollowedTree:
    """What scanning the source trees leaves for the later steps. It is empty if no tree was given."""

    files: set[str] = field(default_factory=set)  # The real paths of the code that no unit had reached.
    scan: ScanOutcome | None = None


def follow_build(
    inputs: CodeInputs,
    units: list[TranslationUnit],
    listed: list[TranslationUnit],
    collector: IncludeCollector,
    workers: Workers,
    options: ReadOptions,
) -> Generator[Fact, None, FollowedBuild]:
    """Yield the includes of `units`, which are the wanted ones among all that are `listed`.

    With `--exact` they are preprocessed, and only those for which that fails are scanned.
    """
    given = _given_folders(options)
    paths = IncludePaths(collector.project, given, system=False)
    if not listed:
        return FollowedBuild(listed, paths, set(given))
    yield from _unit_facts(units, collector, options)
    searched = set(given).union(*{paths.of(unit).folders for unit in units})
    to_scan = units
    if options.exact:
        disk = collector.project.disk
        present = [unit for unit in units if disk.is_file(unit.source) and unit.is_preprocessed]
        to_scan = yield from exact_facts(present, paths, collector, workers, options)
    elif options.system:
        yield Note(
            "The system folders are those of this machine's cc or clang; --exact asks the build's own."
        )

    def interfaces() -> list[str]:
        """The files that may provide a C++20 module."""
        tops = project_folders(collector.project, listed, searched, options)
        found = [
            path for top in tops for path in collector.project.files(top) if suffix(path) in MODULE_SUFFIXES
        ]
        return [*map(collector.project.disk.real, found), *(unit.source for unit in listed)]

    if not to_scan:
        return FollowedBuild(listed, paths, searched)
    scan = BuildScan(to_scan, given, collector, options)
    # The includes take much memory, so they are kept only if records may narrow them later.
    may_be_narrowed = inputs.depfiles or inputs.deps_logs or inputs.build_named
    kept = []
    for include in scan.includes(interfaces):
        if may_be_narrowed:
            kept.append(include)
        yield include
    return FollowedBuild(listed, paths, searched, to_scan, scan.scanned(), kept)


def _unit_facts(
    units: list[TranslationUnit], collector: IncludeCollector, options: ReadOptions
) -> Iterator[Fact]:
    """The sources and the units themselves, and a note on how they are read."""
    project = collector.project
    by_source: defaultdict[str, list[TranslationUnit]] = defaultdict(list)
    for unit in units:
        by_source[unit.source].append(unit)
    for source, own in by_source.items():
        collector.key(source)
        yield from compiled(project, source, [unit.output for unit in own], [unit.directory for unit in own])
    for unit in units:
        yield Compilation(unit.number, project.key(unit.source), project.show(unit.output))
    if options.ask_compiler:
        how = "Ran the compiler for"
    elif options.exact:
        how = "Preprocessed"
    else:
        how = "Scanned"
    yield Note(
        f"{how} {counted(len(units), 'compile command')}. "
        f"Answers count the {counted(len(by_source), 'source')} that the build compiles."
    )


def follow_tree(
    inputs: CodeInputs, collector: IncludeCollector, options: ReadOptions
) -> Generator[Fact, None, FollowedTree]:
    """Yield the includes of the files in the given trees that the build, if there is one, did not reach."""
    if not (inputs.folders or inputs.files):
        return FollowedTree()
    project, disk = collector.project, collector.project.disk
    settled = set(collector.keys)
    tree = TreeScan(inputs.folders, inputs.files, _given_folders(options), collector, options.system)
    yield from (Skipped(project.show(folder), cause) for folder, cause in project.unlisted.items())
    files = set(map(disk.real, tree.code)) - settled
    scan = yield from tree.facts(settled)
    also = "also " if settled else ""
    yield Note(
        f"Scanned {counted(len(files), 'file')} without compile commands. "
        f"Answers {also}count every source of the tree, whether a build compiles it or not."
    )
    if not settled:
        yield from _suggest_databases(inputs.folders, project)
    return FollowedTree(files, scan)


def _suggest_databases(trees: list[str], project: Project) -> Iterator[Note]:
    """Point out each compile database that lies in a folder directly below one of `trees`."""
    for tree in trees:
        for name in sorted(project.disk.listing(tree).folders):
            database = child(child(tree, name), DATABASE)
            if project.disk.is_file(database):
                yield Note(f"For the build's own view, load {project.show(database)} instead.")


def project_folders(
    project: Project, units: list[TranslationUnit], searched: set[str], options: ReadOptions
) -> list[str]:
    """The folders to search for the project's files.

    That is the root, if the user or git gave it. A root that is merely the sources' common folder may be as
    wide as `/`, so then only the outermost of the folders are taken that hold a source or are on an include
    path.
    """
    if options.root or git_top_level(project.root):
        return [project.root]
    used = {parent(unit.source) for unit in units} | {folder.removeprefix(FRAMEWORKS) for folder in searched}
    used = set(filter(project.holds_or_is, used)) - {"/"}
    return sorted(top for top in used if used.isdisjoint(ancestry(parent(top))))


def _given_folders(options: ReadOptions) -> list[str]:
    return [os.path.realpath(folder) for folder in options.include_dirs]
