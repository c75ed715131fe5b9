"""Follows the includes of a build's units, and then those of a tree."""

import os
from collections import defaultdict
from collections.abc import Generator, Iterator
from dataclasses import dataclass, field

from incgraph.build.compiler import FRAMEWORKS
from incgraph.build.include_paths import IncludePaths
from incgraph.build.units import TranslationUnit, compiled
from incgraph.facts import Compilation, Fact, Include, Note, Skipped
from incgraph.files.disk import ancestry, child, parent
from incgraph.files.known_names import MODULE_SUFFIXES
from incgraph.files.project import Project, suffix
from incgraph.prose import counted
from incgraph.readers.code.collect.edges import IncludeCollector
from incgraph.readers.code.collect.unresolved import Scanned
from incgraph.readers.code.exact.facts import exact_facts
from incgraph.readers.code.inputs import Inputs
from incgraph.readers.code.scan.of_build import BuildScan
from incgraph.readers.code.scan.of_tree import TreeScan
from incgraph.readers.kinds import DATABASE
from incgraph.readers.options import ReadOptions
from incgraph.vcs.top_level import git_top_level
from incgraph.workers import Workers


@dataclass(frozen=True)
class FollowedBuild:
    listed: list[TranslationUnit]  # All that the databases list, wanted or not.
    paths: IncludePaths
    searched: set[str]  # The folders on any unit's search path.
    scanned: list[TranslationUnit] = field(default_factory=list)  # The units whose includes a scan gave.
    scan: Scanned | None = None
    includes: list[Include] = field(default_factory=list)  # The scan's, if records are to narrow them.


@dataclass(frozen=True)
class FollowedTree:
    files: set[str] = field(default_factory=set)  # The real paths of the code that no unit had reached.
    scan: Scanned | None = None


def follow_build(
    inputs: Inputs,
    units: list[TranslationUnit],
    listed: list[TranslationUnit],
    edges: IncludeCollector,
    workers: Workers,
    options: ReadOptions,
) -> Generator[Fact, None, FollowedBuild]:
    given = _given_folders(options)
    paths = IncludePaths(edges.project, given, system=False)
    if not listed:
        return FollowedBuild(listed, paths, set(given))
    yield from _unit_facts(units, edges, options)
    searched = set(given).union(*{paths.of(unit).folders for unit in units})
    if options.exact:
        # Compilers do not preprocess `.s`, only `.S`.
        disk = edges.project.disk
        present = [unit for unit in units if disk.is_file(unit.source) and not unit.path.endswith(".s")]
        units = yield from exact_facts(present, paths, edges, workers, options)
    elif options.system:
        yield Note(
            "The system folders are those of this machine's cc or clang; --exact asks the build's own."
        )

    def interfaces() -> list[str]:
        tops = project_folders(edges.project, listed, searched, options)
        found = [path for top in tops for path in edges.project.files(top) if suffix(path) in MODULE_SUFFIXES]
        return [*map(edges.project.disk.real, found), *(unit.source for unit in listed)]

    if not units:
        return FollowedBuild(listed, paths, searched)
    build, includes = BuildScan(units, given, edges, options), []
    keep = inputs.depfiles or inputs.deps_logs or inputs.build_named
    for include in build.includes(interfaces):
        if keep:
            includes.append(include)
        yield include
    return FollowedBuild(listed, paths, searched, units, build.scanned(), includes)


def _unit_facts(
    units: list[TranslationUnit], edges: IncludeCollector, options: ReadOptions
) -> Iterator[Fact]:
    project = edges.project
    by_source: defaultdict[str, list[TranslationUnit]] = defaultdict(list)
    for unit in units:
        by_source[unit.source].append(unit)
    for source, own in by_source.items():
        edges.key(source)
        yield from compiled(project, source, [unit.output for unit in own], [unit.directory for unit in own])
    for unit in units:
        yield Compilation(unit.number, project.key(unit.source), project.show(unit.output))
    how = "Ran the compiler for" if options.ask_compiler else "Preprocessed" if options.exact else "Scanned"
    yield Note(
        f"{how} {counted(len(units), 'compile command')}. "
        f"Answers count the {counted(len(by_source), 'source')} that the build compiles."
    )


def follow_tree(
    inputs: Inputs, edges: IncludeCollector, options: ReadOptions
) -> Generator[Fact, None, FollowedTree]:
    if not (inputs.folders or inputs.files):
        return FollowedTree()
    project, disk = edges.project, edges.project.disk
    settled = set(edges.keys)
    tree = TreeScan(inputs.folders, inputs.files, _given_folders(options), edges, options.system)
    yield from (Skipped(project.show(folder), cause) for folder, cause in project.unlisted.items())
    files = set(map(disk.real, tree.code)) - settled
    scan = yield from tree.facts(settled)
    also = "also " if settled else ""
    yield Note(
        f"Scanned {counted(len(files), 'file')} without compile commands. "
        f"Answers {also}count every source of the tree, whether a build compiles it or not."
    )
    for folder in [] if settled else inputs.folders:
        for name in sorted(disk.listing(folder).folders):
            if disk.is_file(path := child(child(folder, name), DATABASE)):
                yield Note(f"For the build's own view, load {project.show(path)} instead.")
    return FollowedTree(files, scan)


def project_folders(
    project: Project, units: list[TranslationUnit], searched: set[str], options: ReadOptions
) -> list[str]:
    """Where the project's files lie. A root that is merely the sources' common folder may be `/`."""
    if options.root or git_top_level(project.root):
        return [project.root]
    used = {parent(unit.source) for unit in units} | {folder.removeprefix(FRAMEWORKS) for folder in searched}
    used = set(filter(project.holds_or_is, used)) - {"/"}
    return sorted(top for top in used if used.isdisjoint(ancestry(parent(top))))


def _given_folders(options: ReadOptions) -> list[str]:
    return [os.path.realpath(folder) for folder in options.include_dirs]
