"""Reads a finished build's records, and adds what they say to what is known."""

import os
from collections.abc import Iterator, Sequence

from incgraph.build.path_map import PathMap, suggestion
from incgraph.build.units import TranslationUnit
from incgraph.facts import Compilation, Effect, Fact, Note, Problem, Skipped, storable
from incgraph.files.disk import Disk
from incgraph.files.known_names import HEADER_SUFFIXES
from incgraph.files.project import suffix
from incgraph.prose import counted
from incgraph.readers.code.collect.edges import IncludeCollector
from incgraph.readers.code.inputs import Inputs, records_in
from incgraph.readers.code.ninja_folders import build_of_log
from incgraph.readers.code.records.facts import out_of_date, reach_facts, stale_row, unit_facts
from incgraph.readers.code.records.narrowing import Narrowing, records_of
from incgraph.readers.code.records.records import Record, Records
from incgraph.readers.code.steps.includes import FollowedBuild, FollowedTree
from incgraph.readers.kinds import DATABASE
from incgraph.readers.options import ReadOptions


def read_records(inputs: Inputs, units: list[TranslationUnit], disk: Disk, options: ReadOptions) -> Records:
    likely = [*inputs.folders, *([os.path.realpath(options.root)] if options.root else [])]
    path_map = PathMap(options.path_map)
    records = Records(disk, units, [*likely, *(new for _, new in options.path_map)], path_map)
    ran_in = [*inputs.ninja_folders, *likely, *sorted({unit.directory for unit in units}), os.getcwd()]
    for path in dict.fromkeys(inputs.deps_logs):
        records.add_deps_log(path, *build_of_log(disk, path, ran_in, path_map))
    for done, path in enumerate(dict.fromkeys(inputs.depfiles)):
        options.progress("Reading depfiles", done, len(inputs.depfiles))
        records.add_depfile(path)
    return records


def recorded_units(
    records: Records, build: FollowedBuild, tree: FollowedTree, edges: IncludeCollector
) -> dict[int, Record]:
    """By number, the units that only records show. Beside a database or a tree, records make none."""
    if build.listed or tree.files:
        return {}
    newest = {record.output: record for record in sorted(records.all, key=lambda record: record.mtime)}
    kept = [
        record
        for _, record in sorted(newest.items())
        if suffix(record.source) not in HEADER_SUFFIXES and not edges.project.excludes(record.source)
    ]
    return dict(enumerate(kept))


def add_records(
    inputs: Inputs,
    records: Records,
    build: FollowedBuild,
    tree: FollowedTree,
    edges: IncludeCollector,
    options: ReadOptions,
) -> Iterator[Fact]:
    """The records that the user named."""
    project = edges.project
    yield from (Skipped(project.show(path), cause) for path, cause in records.skipped)
    for path in records.unchecked:
        yield Note(
            f"No ninja file here goes with {project.show(path)}, which may list objects no longer built."
        )
    wanted = [each for each in records.all if options.sources is None or each.source in options.sources]
    if build.listed or tree.files:
        present = [record for record in wanted if project.disk.is_file(record.source)]
        yield from _fill_in(present, inputs.databases, build, edges, options)
    elif wanted:
        yield from _alone(wanted, recorded_units(records, build, tree, edges), edges, options)


def add_nearby_records(
    inputs: Inputs, build: FollowedBuild, tree: FollowedTree, edges: IncludeCollector, options: ReadOptions
) -> Iterator[Fact]:
    """Records that were not named may fill in the sources known already, and add no others."""
    project = edges.project
    found = records_in(project.disk, inputs.built_in)
    given = {*inputs.depfiles, *inputs.deps_logs}
    found.depfiles = [path for path in found.depfiles if path not in given]
    found.deps_logs = [path for path in found.deps_logs if path not in given]
    found.folders = inputs.folders
    records = read_records(found, build.listed, project.disk, options)
    for path, cause in records.skipped[:3]:
        yield Note(f"Did not use {project.show(path)}: {cause}.")
    sources = {unit.source for unit in build.listed} | tree.files
    sources &= sources if options.sources is None else options.sources
    known = [record for record in records.all if record.source in sources]
    yield from _fill_in(
        known, inputs.databases if inputs.build_named and not given else [], build, edges, options
    )


def _alone(
    records: list[Record], units: dict[int, Record], edges: IncludeCollector, options: ReadOptions
) -> Iterator[Fact]:
    project = edges.project
    yield from reach_facts(records, edges, None)
    yield from unit_facts(
        {number: each for number, each in units.items() if edges.keys.get(each.source)}, edges
    )
    if stale := out_of_date(records, project, bool(options.path_map)):
        yield stale_row(stale, project)
        lost = sorted(path for path in edges.keys if not (project.holds(path) or project.disk.is_file(path)))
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
    records: list[Record],
    databases: Sequence[str],
    build: FollowedBuild,
    edges: IncludeCollector,
    options: ReadOptions,
) -> Iterator[Fact]:
    """The records also narrow the scanned units of `databases`."""
    if options.exact:  # Of a source that was preprocessed, a record can only add what is out of date.
        known = {unit.source for unit in build.listed} - {unit.source for unit in build.scanned}
        records = [record for record in records if record.source not in known]
    if not records:
        return
    yield from reach_facts(records, edges, None if options.system else build.searched)
    yield Note(f"Added what a finished build recorded for {counted(len(records), 'object')}.")
    if stale := out_of_date(records, edges.project, bool(options.path_map)):
        yield stale_row(stale, edges.project)
    if databases and build.scanned:
        old = set(map(id, stale))
        own = records_of(build.scanned, records)
        yield from _narrow(
            {n: each for n, each in own.items() if id(each) not in old}, databases, build, edges
        )


def _narrow(
    records: dict[int, Record], databases: Sequence[str], build: FollowedBuild, edges: IncludeCollector
) -> Iterator[Fact]:
    narrowed = []
    for fact in Narrowing(build.scanned, records, build.paths, edges).facts(build.includes):
        if isinstance(fact, Compilation):
            narrowed.append(records[fact.number])
        yield fact
    if narrowed:
        # Neither kind of record holds the flags, and Bear writes its database after the build.
        later = max(os.stat(path).st_mtime_ns for path in databases) > min(each.mtime for each in narrowed)
        yield Note(
            f"For {counted(len(narrowed), 'unit')}, answers count only the files that the build recorded."
            + " The compile database is newer: if its flags have changed since, build again." * later
        )
    if rest := len(build.scanned) - len(narrowed):
        yield Note(f"For {counted(rest, 'unit')} with no fresh and whole record, every include counts.")
