"""One load of a code base: takes its inputs in order of how much they know, and says what was used."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from incgraph.errors import InputError
from incgraph.facts import Compilation, Effect, Fact, Note, Problem, Root, Skipped
from incgraph.prose import counted
from incgraph.readers.code.collect.edges import Edges
from incgraph.readers.code.commands.compiler_folders import FRAMEWORKS
from incgraph.readers.code.commands.search_paths import SearchPaths
from incgraph.readers.code.commands.units import Unit, compiled
from incgraph.readers.code.exact.facts import exact_facts
from incgraph.readers.code.files.disk import Disk, ancestry, child, parent
from incgraph.readers.code.files.project import HEADER_SUFFIXES, Project, choose_root, git_top_level, suffix
from incgraph.readers.code.files.workers import Workers
from incgraph.readers.code.inputs import Inputs, records_in, sort_inputs
from incgraph.readers.code.kinds import DATABASE
from incgraph.readers.code.records.records import Record, Records, record_facts
from incgraph.readers.code.scan.of_build import Build
from incgraph.readers.code.scan.of_tree import Tree
from incgraph.readers.code.syntax.scan_cache import Scans
from incgraph.readers.options import ReadOptions


def facts(paths: Sequence[Path], options: ReadOptions) -> Iterator[Fact]:
    disk = Disk(options.overlay)
    inputs = sort_inputs(disk, paths, options.kind)
    if options.exact and not inputs.databases:
        raise InputError(
            f"--exact runs the commands of a compile database\nLoad a {DATABASE}, or leave --exact out."
        )
    for folder in options.include_dirs:
        if not folder.is_dir():
            raise InputError(f"-I {folder}: no such folder")
    units: list[Unit] = []
    for path in dict.fromkeys(inputs.databases):
        from incgraph.readers.code.commands.database import read_database  # Late: it brings in pydantic.

        for item in read_database(path, disk):
            if isinstance(item, Unit):
                units.append(item._replace(number=len(units)))
            else:
                yield item
    if units and not any(os.path.isfile(unit.source) for unit in units):
        raise InputError(
            f"{inputs.databases[0]}: none of its sources exists, such as {units[0].source}\n"
            "If the project has moved, or was configured on another machine, generate the file again here."
        )
    records = _read_records(inputs, units, disk, options)
    # Sources that are not generated yet say nothing of where the project is.
    folders = [parent(unit.source) for unit in units if os.path.isfile(unit.source)]
    folders += [*inputs.folders, *map(parent, inputs.files)]
    if not units:
        folders += [parent(record.source) for record in records.all]
    if not inputs.folders and not units:
        folders += records.near
    if not folders:
        causes = [f"{path}: {cause}" for path, cause in records.skipped[:10]]
        raise InputError("\n".join(causes) or f"{paths[0]}: it records no compiled C or C++ source")
    project = Project(choose_root(options, folders), disk, options.exclude)
    yield Root(project.root)
    with Workers() as workers:
        yield from _Load(
            inputs, options, Edges(project, Scans(workers, options.progress, options.overlay)), workers
        ).facts(units, records)


def open_build(paths: Sequence[Path], options: ReadOptions) -> tuple[Project, list[Unit]]:
    """The project under `options.root`, and the units that a load of `paths` reads."""
    from incgraph.readers.code.commands.database import read_database

    disk = Disk()
    project = Project(choose_root(options, ()), disk, options.exclude)
    databases = dict.fromkeys(sort_inputs(disk, paths, options.kind).databases)
    units = [item for path in databases for item in read_database(path, disk) if isinstance(item, Unit)]
    numbered = (unit._replace(number=number) for number, unit in enumerate(units))
    return project, [unit for unit in numbered if not project.excludes(unit.source)]


def _read_records(inputs: Inputs, units: list[Unit], disk: Disk, options: ReadOptions) -> Records:
    likely = [*inputs.folders, *([os.path.realpath(options.root)] if options.root else [])]
    records = Records(disk, units, likely)
    for path in dict.fromkeys(inputs.ninja_logs):
        records.add_ninja_log(path)
    for done, path in enumerate(dict.fromkeys(inputs.depfiles)):
        options.progress("Reading depfiles", done, len(inputs.depfiles))
        records.add_depfile(path)
    return records


class _Load:
    def __init__(self, inputs: Inputs, options: ReadOptions, edges: Edges, workers: Workers) -> None:
        self.inputs = inputs
        self.options = options
        self.edges = edges
        self.project = edges.project
        self.workers = workers
        self.given = [os.path.realpath(folder) for folder in options.include_dirs]
        self.searched = set(self.given)
        self.of_tree: set[str] = set()
        self.judges: list[Callable[[str], bool]] = []  # Of whether an unresolved name is the project's.

    def facts(self, units: list[Unit], records: Records) -> Iterator[Fact]:
        edges, project = self.edges, self.project
        if units:
            yield from self._build([unit for unit in units if self._wanted(unit)])
        if self.inputs.folders or self.inputs.files:
            yield from self._tree()
        doubts = list(edges.findings.problems(lambda name: any(judge(name) for judge in self.judges)))
        yield from doubts
        sources = {unit.source for unit in units} | self.of_tree
        yield from self._records(records, sources)
        # Where scanning saw everything, records cost time and can only add what is out of date.
        hidden = any(row.effect is Effect.HIDES for row in doubts)
        if self.inputs.built_in and not self.options.exact and (hidden or self.inputs.several):
            yield from self._records_nearby(units, sources)
        yield from (Skipped(project.show(folder), cause) for folder, cause in project.unlisted.items())
        if units and not self.inputs.folders:
            yield from self._unreached_headers(units)
        yield from edges.files(self.of_tree)
        yield from edges.through_excluded()
        yield from edges.skipped()
        outside = sum(not project.holds(path) for path in edges.keys)
        if units and outside and not (self.options.root or self.options.system):
            yield Note(
                f"External, since they lie outside {project.root}: {counted(outside, 'file')}. See --root."
            )

    def _wanted(self, unit: Unit) -> bool:
        sources = self.options.sources
        return not self.project.excludes(unit.source) and (sources is None or unit.source in sources)

    def _build(self, units: list[Unit]) -> Iterator[Fact]:
        edges, options = self.edges, self.options
        outputs: defaultdict[str, list[str]] = defaultdict(list)
        for unit in units:
            outputs[unit.source].append(unit.output)
        for source, objects in outputs.items():
            edges.key(source)
            yield compiled(self.project, source, objects)
        for unit in units:
            yield Compilation(unit.number, self.project.key(unit.source), self.project.show(unit.output))
        how = "Ran the compiler for" if options.exact else "Scanned"
        yield Note(
            f"{how} {counted(len(units), 'compile command')}. "
            f"Answers count the {counted(len(outputs), 'source')} that the build compiles."
        )
        paths = SearchPaths(self.project, self.given, system=False)
        self.searched.update(*{paths.of(unit).folders for unit in units})
        if options.exact:
            # Compilers do not preprocess `.s`, only `.S`.
            present = [unit for unit in units if os.path.isfile(unit.source) and not unit.path.endswith(".s")]
            units = yield from exact_facts(present, paths, edges, self.workers, options)
        elif options.system:
            yield Note(
                "The system folders are those of this machine's cc or clang; --exact asks the build's own."
            )
        if units:
            build = Build(units, self.given, edges, options.system and not options.exact)
            self.judges.append(build.resolver.is_projects)
            yield from build.facts()

    def _tree(self) -> Iterator[Fact]:
        inputs, disk = self.inputs, self.project.disk
        settled = set(self.edges.keys)
        tree = Tree(inputs.folders, inputs.files, self.given, self.edges, self.options.system)
        self.judges.append(tree.resolver.is_projects)
        self.of_tree = set(map(disk.real, tree.code)) - settled
        yield from tree.facts(settled)
        also = "also " if settled else ""
        yield Note(
            f"Scanned {counted(len(self.of_tree), 'file')} without compile commands. "
            f"Answers {also}count every source of the tree, whether a build compiles it or not."
        )
        for folder in [] if settled else inputs.folders:
            for name in sorted(disk.listing(folder).folders):
                if os.path.isfile(path := child(child(folder, name), DATABASE)):
                    yield Note(f"For the build's own view, load {self.project.show(path)} instead.")

    def _records(self, records: Records, sources: set[str]) -> Iterator[Fact]:
        project = self.project
        yield from (Skipped(project.show(path), cause) for path, cause in records.skipped)
        if sources:
            yield from self._fill_in([record for record in records.all if os.path.isfile(record.source)])
        elif records.all:
            yield from record_facts(records.all, self.edges, None)
            yield Note(
                f"Read what a finished build recorded for {counted(len(records.all), 'object')}. "
                "Answers count the sources that it compiled."
            )
            detail = "a build's records say which files each source reaches, not which file includes which"
            fix = f"Load them together with {DATABASE} or the source tree."
            yield Problem("records-only", project.show(records.all[0].origin), detail, fix, Effect.HIDES)

    def _records_nearby(self, units: list[Unit], sources: set[str]) -> Iterator[Fact]:
        """Records that were not asked for may fill in the sources known already, and add no others."""
        found = records_in(self.project.disk, self.inputs.built_in)
        given = {*self.inputs.depfiles, *self.inputs.ninja_logs}
        found.depfiles = [path for path in found.depfiles if path not in given]
        found.ninja_logs = [path for path in found.ninja_logs if path not in given]
        found.folders = self.inputs.folders
        records = _read_records(found, units, self.project.disk, self.options)
        for path, cause in records.skipped[:3]:
            yield Note(f"Did not use {self.project.show(path)}: {cause}.")
        yield from self._fill_in([record for record in records.all if record.source in sources])

    def _fill_in(self, records: list[Record]) -> Iterator[Fact]:
        if records:
            yield from record_facts(records, self.edges, None if self.options.system else self.searched)
            yield Note(f"Added what a finished build recorded for {counted(len(records), 'object')}.")

    def _unreached_headers(self, units: list[Unit]) -> Iterator[Note]:
        """They become nodes, for `unused`. No unit gives them a search path, so they get no includes."""
        project = self.project
        tops = {project.root}
        # A root that is merely the sources' common folder may be as wide as `/`.
        if not self.options.root and not git_top_level(project.root):
            used = {parent(unit.source) for unit in units} | {
                at.removeprefix(FRAMEWORKS) for at in self.searched
            }
            used = set(filter(project.holds_or_is, used)) - {"/"}
            tops = {top for top in used if not any(above in used for above in ancestry(parent(top)))}
        before = len(self.edges.keys)
        for top in sorted(tops):
            for path in project.files(top):
                if suffix(path) in HEADER_SUFFIXES and project.holds(real := project.disk.real(path)):
                    if real not in self.edges.keys:
                        self.edges.dispensable.add(real)
                    self.edges.key(real)
        if added := len(self.edges.keys) - before:
            yield Note(
                f"Listed {counted(added, 'header')} that the build does not reach, without their includes."
            )
