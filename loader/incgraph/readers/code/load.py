"""One load of a code base: takes its inputs in order of how much they know, and says what was used."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from incgraph.facts import Effect, Fact, Root
from incgraph.files.disk import Disk
from incgraph.files.project import Project
from incgraph.preprocess.exact import start_workers
from incgraph.preprocess.syntax import Scans
from incgraph.readers.code.collect.collector import IncludeCollector
from incgraph.readers.code.inputs import sort_inputs
from incgraph.readers.code.steps.closing import file_facts, include_problems
from incgraph.readers.code.steps.databases import check_options, check_trust, read_databases, wanted_units
from incgraph.readers.code.steps.generated import generated_facts
from incgraph.readers.code.steps.includes import follow_build, follow_tree
from incgraph.readers.code.steps.origins import check_placement, check_sources_exist, origins_of
from incgraph.readers.code.steps.recorded import add_nearby_records, add_records, read_records, recorded_units
from incgraph.readers.code.steps.root import find_root
from incgraph.readers.code.steps.targets import add_targets
from incgraph.readers.options import ReadOptions
from incgraph.workers import Workers


def facts(paths: Sequence[Path], options: ReadOptions) -> Iterator[Fact]:
    disk = Disk(options.overlay)
    inputs = sort_inputs(disk, paths, options.kind)
    check_options(inputs, options)
    with Workers() as workers:
        if options.exact:
            start_workers(workers, inputs.databases)
        databases = read_databases(inputs, disk, options)
        yield from databases.remarks
        records = read_records(inputs, databases.units, disk, options)
        origins = origins_of(databases, records)
        yield from check_sources_exist(origins, disk, options)

        project = Project(find_root(inputs, origins, records, disk, options), disk, options.exclude)
        yield Root(project.root)
        yield from check_placement(origins, project, options)
        units = wanted_units(databases.units, project, options)
        check_trust(units, project, options)

        collector = IncludeCollector(project, Scans(workers, options.progress, options.overlay))
        build = yield from follow_build(inputs, units, databases.units, collector, workers, options)
        tree = yield from follow_tree(inputs, collector, options)
        problems = include_problems(inputs, build, tree, collector, options)
        yield from problems
        yield from add_records(inputs, records, build, tree, collector, options)
        # Where scanning saw everything, records cost time and can only add what is out of date.
        if not options.exact and (inputs.several or any(row.effect is Effect.HIDES for row in problems)):
            yield from add_nearby_records(inputs, build, tree, collector, options)
        yield from file_facts(inputs, build, tree, collector, options)
        yield from generated_facts(units, collector)
        yield from add_targets(
            inputs, units, recorded_units(records, build, tree, collector), collector, workers, options
        )
