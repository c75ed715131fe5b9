"""Reads a finished build's records, and adds what they say to the graph.

A record is a depfile, or an entry in ninja's deps log. What it is used for depends on the other inputs:

- Alone, records are all there is. Each becomes a translation unit, and the graph has no direct includes.
- Beside a compile database or a source tree, they fill in what a scan missed, such as a computed include.
  A scan follows every branch of an `#if`, and does not ask the compiler.
- Beside a database, records that the user asked for also narrow each scanned unit to the files that it really
  opened.
"""

import os
from collections.abc import Iterator, Sequence

from incgraph.build.path_map import PathMap, suggestion
from incgraph.build.units import TranslationUnit
from incgraph.facts import Compilation, Effect, Fact, Note, Problem, Skipped, storable
from incgraph.files.disk import Disk
from incgraph.files.known_names import HEADER_SUFFIXES
from incgraph.files.project import suffix
from incgraph.prose import counted
from incgraph.readers.code.collect.collector import IncludeCollector
from incgraph.readers.code.inputs import CodeInputs, records_in
from incgraph.readers.code.ninja_folders import build_of_log
from incgraph.readers.code.records.facts import out_of_date, reach_facts, stale_row, unit_facts
from incgraph.readers.code.records.narrowing import UnitNarrower, records_of
from incgraph.readers.code.records.reader import BuildRecord, RecordReader
from incgraph.readers.code.steps.includes import FollowedBuild, FollowedTree
from incgraph.readers.kinds import DATABASE
from incgraph.readers.options import ReadOptions


def read_records(
    inputs: CodeInputs, units: list[TranslationUnit], disk: Disk, options: ReadOptions
) -> RecordReader:
    """Read the depfiles and deps logs among `inputs`. `units` help to tell where the compiler ran."""
    source_folders = list(inputs.folders)
    if options.root:
        source_folders.append(os.path.realpath(options.root))
    mapped_folders = [here for _, here in options.path_map]
    path_map = PathMap(options.path_map)
    records = RecordReader(disk, units, [*source_folders, *mapped_folders], path_map)

    compile_folders = sorted({unit.directory for unit in units})
    ninja_folders = [*inputs.ninja_folders, *source_folders, *compile_folders, os.getcwd()]
    for path in dict.fromkeys(inputs.deps_logs):
        folder, outputs = build_of_log(disk, path, ninja_folders, path_map)
        records.add_deps_log(path, folder, outputs)
    for done, path in enumerate(dict.fromkeys(inputs.depfiles)):
        options.progress("Reading depfiles", done, len(inputs.depfiles))
        records.add_depfile(path)
    if not (units or inputs.folders or inputs.files):  # Otherwise a scan follows the imports.
        records.follow_imports()
    return records


def recorded_units(
    records: RecordReader, build: FollowedBuild, tree: FollowedTree, collector: IncludeCollector
) -> dict[int, BuildRecord]:
    """For a load of records alone, the record of each translation unit, by the unit's number.

    That is the newest record of each object, unless its source is excluded or is a header being precompiled.
    Beside a database or a tree, records make no units.
    """
    if build.listed or tree.files:  # A compile database or a source tree was given.
        return {}
    newest = {record.output: record for record in sorted(records.all, key=lambda record: record.mtime)}
    kept = [
        record
        for _, record in sorted(newest.items())
        if suffix(record.source) not in HEADER_SUFFIXES and not collector.project.excludes(record.source)
    ]
    return dict(enumerate(kept))


def add_records(
    inputs: CodeInputs,
    records: RecordReader,
    build: FollowedBuild,
    tree: FollowedTree,
    collector: IncludeCollector,
    options: ReadOptions,
) -> Iterator[Fact]:
    """The facts from the records that the user named."""
    project = collector.project
    yield from (Skipped(project.show(path), cause) for path, cause in records.skipped)
    for path in records.unchecked:
        yield Note(
            f"No ninja file here goes with {project.show(path)}, which may list objects no longer built."
        )
    wanted = [each for each in records.all if options.sources is None or each.source in options.sources]
    if build.listed or tree.files:
        present = [record for record in wanted if project.disk.is_file(record.source)]
        yield from _fill_in(present, build, collector, options, narrow_for=inputs.databases)
    elif wanted:
        yield from _records_alone(wanted, recorded_units(records, build, tree, collector), collector, options)
        for path, module in records.unprovided:
            detail = storable(f"no record that was read is of the interface of the module {module}")
            fix = "Load the depfile of its interface with the rest."
            yield Problem("missing-module", project.show(path), detail, fix, Effect.HIDES)


def add_nearby_records(
    inputs: CodeInputs,
    build: FollowedBuild,
    tree: FollowedTree,
    collector: IncludeCollector,
    options: ReadOptions,
) -> Iterator[Fact]:
    """The facts from records that were not named, but lie in a folder that was.

    They may fill in the sources that are known already, and add no others.
    """
    project = collector.project
    found = records_in(project.disk, inputs.built_in)
    given = {*inputs.depfiles, *inputs.deps_logs}
    found.depfiles = [path for path in found.depfiles if path not in given]
    found.deps_logs = [path for path in found.deps_logs if path not in given]
    found.folders = inputs.folders
    records = read_records(found, build.listed, project.disk, options)
    for path, cause in records.skipped[:3]:
        yield Note(f"Did not use {project.show(path)}: {cause}.")
    sources = {unit.source for unit in build.listed} | tree.files
    if options.sources is not None:
        sources &= options.sources
    known = [record for record in records.all if record.source in sources]
    # Naming the build folder beside its database asks for these records, unless others were named too.
    narrow_for = inputs.databases if inputs.build_named and not given else []
    yield from _fill_in(known, build, collector, options, narrow_for=narrow_for)


def _records_alone(
    records: list[BuildRecord],
    units: dict[int, BuildRecord],
    collector: IncludeCollector,
    options: ReadOptions,
) -> Iterator[Fact]:
    """The whole graph from records, with the warning that it has no direct includes."""
    project = collector.project
    yield from reach_facts(records, collector, searched=None)
    in_graph = {number: record for number, record in units.items() if collector.keys.get(record.source)}
    yield from unit_facts(in_graph, collector)
    if stale := out_of_date(records, project, built_elsewhere=bool(options.path_map)):
        yield stale_row(stale, project)
        lost = sorted(
            path for path in collector.keys if not (project.holds(path) or project.disk.is_file(path))
        )
        if flag := suggestion(lost, [project.root]):
            yield Note(storable(f"Some files that the records name do not exist. They would with {flag}"))
    yield Note(
        f"Read what a finished build recorded for {counted(len(records), 'object')}. "
        "Answers count the sources that it compiled."
    )
    detail = "a build's records say which files each source reaches, not which file includes which"
    fix = f"Load them together with {DATABASE} or the source tree."
    yield Problem("records-only", project.show(records[0].origin), detail, fix, Effect.HIDES)


def _fill_in(
    records: list[BuildRecord],
    build: FollowedBuild,
    collector: IncludeCollector,
    options: ReadOptions,
    *,
    narrow_for: Sequence[str],
) -> Iterator[Fact]:
    """Add the routes that `records` show to a graph that has its includes already.

    If `narrow_for` names the load's compile databases, the records that are up to date also narrow the
    scanned units.
    """
    if options.exact:  # For a source that was preprocessed, a record can only add what is out of date.
        preprocessed = {unit.source for unit in build.listed} - {unit.source for unit in build.scanned}
        records = [record for record in records if record.source not in preprocessed]
    if not records:
        return
    yield from reach_facts(records, collector, None if options.system else build.searched)
    yield Note(f"Added what a finished build recorded for {counted(len(records), 'object')}.")
    stale = out_of_date(records, collector.project, built_elsewhere=bool(options.path_map))
    if stale:
        yield stale_row(stale, collector.project)
    if narrow_for and build.scanned:
        stale_ids = {id(record) for record in stale}  # A record holds a list, so it cannot be hashed.
        by_unit = records_of(build.scanned, records)
        fresh = {number: record for number, record in by_unit.items() if id(record) not in stale_ids}
        yield from _narrow(fresh, narrow_for, build, collector)


def _narrow(
    records: dict[int, BuildRecord],
    databases: Sequence[str],
    build: FollowedBuild,
    collector: IncludeCollector,
) -> Iterator[Fact]:
    """Narrow the units that have `records`, and say for how many that could be done."""
    narrowed = []
    for fact in UnitNarrower(build.scanned, records, build.paths, collector).facts(build.includes):
        if isinstance(fact, Compilation):
            narrowed.append(records[fact.number])
        yield fact
    if narrowed:
        text = f"For {counted(len(narrowed), 'unit')}, answers count only the files that the build recorded."
        # A newer database may have other flags, and no record holds its own to compare. But Bear always
        # writes the database after the build, so this is only worth a hint.
        newest_database = max(os.stat(path).st_mtime_ns for path in databases)
        if newest_database > min(record.mtime for record in narrowed):
            text += " The compile database is newer: if its flags have changed since, build again."
        yield Note(text)
    if rest := len(build.scanned) - len(narrowed):
        yield Note(f"For {counted(rest, 'unit')} with no fresh and whole record, every include counts.")
