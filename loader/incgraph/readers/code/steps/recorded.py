"""Reads a finished build's records, and adds what they say to what is known."""

import os
from collections.abc import Iterator

from incgraph.facts import Effect, Fact, Note, Problem, Skipped
from incgraph.prose import counted
from incgraph.readers.code.collect.edges import Edges
from incgraph.readers.code.commands.units import Unit
from incgraph.readers.code.files.disk import Disk
from incgraph.readers.code.inputs import Inputs, records_in
from incgraph.readers.code.kinds import DATABASE
from incgraph.readers.code.records.records import Record, Records, record_facts
from incgraph.readers.code.steps.includes import FollowedBuild, FollowedTree
from incgraph.readers.options import ReadOptions


def read_records(inputs: Inputs, units: list[Unit], disk: Disk, options: ReadOptions) -> Records:
    likely = [*inputs.folders, *([os.path.realpath(options.root)] if options.root else [])]
    records = Records(disk, units, likely)
    for path in dict.fromkeys(inputs.deps_logs):
        records.add_deps_log(path)
    for done, path in enumerate(dict.fromkeys(inputs.depfiles)):
        options.progress("Reading depfiles", done, len(inputs.depfiles))
        records.add_depfile(path)
    return records


def add_records(
    records: Records, build: FollowedBuild, tree: FollowedTree, edges: Edges, options: ReadOptions
) -> Iterator[Fact]:
    project = edges.project
    yield from (Skipped(project.show(path), cause) for path, cause in records.skipped)
    if build.listed or tree.files:
        present = [record for record in records.all if project.disk.is_file(record.source)]
        yield from _fill_in(present, build, edges, options)
    elif records.all:
        yield from record_facts(records.all, edges, None)
        yield Note(
            f"Read what a finished build recorded for {counted(len(records.all), 'object')}. "
            "Answers count the sources that it compiled."
        )
        detail = "a build's records say which files each source reaches, not which file includes which"
        fix = f"Load them together with {DATABASE} or the source tree."
        yield Problem("records-only", project.show(records.all[0].origin), detail, fix, Effect.HIDES)


def add_nearby_records(
    inputs: Inputs, build: FollowedBuild, tree: FollowedTree, edges: Edges, options: ReadOptions
) -> Iterator[Fact]:
    """Records that were not asked for may fill in the sources known already, and add no others."""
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
    yield from _fill_in([record for record in records.all if record.source in sources], build, edges, options)


def _fill_in(
    records: list[Record], build: FollowedBuild, edges: Edges, options: ReadOptions
) -> Iterator[Fact]:
    if records:
        yield from record_facts(records, edges, None if options.system else build.searched)
        yield Note(f"Added what a finished build recorded for {counted(len(records), 'object')}.")
