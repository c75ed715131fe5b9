"""The order in which one load reads a code base. Each step has its own module in `steps`.

The inputs are taken in order of how much they know. A compile database gives each unit's flags, so its
sources are followed first. A source tree has no flags, and adds the files that no command covers. The build's
records, which are depfiles and ninja's deps log, know only which files a unit read when it was last built, so
they come last and fill the gaps.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

from incgraph.facts import Effect, Fact, Root
from incgraph.files.disk import Disk
from incgraph.files.project import Project
from incgraph.preprocess.exact import start_workers
from incgraph.preprocess.syntax import Scans
from incgraph.readers.code.collect.collector import IncludeCollector
from incgraph.readers.code.inputs import sort_inputs
from incgraph.readers.code.steps.build_files import track_build_files
from incgraph.readers.code.steps.closing import file_facts, include_problems
from incgraph.readers.code.steps.databases import check_options, check_trust, read_databases, wanted_units
from incgraph.readers.code.steps.generated import generated_facts
from incgraph.readers.code.steps.includes import follow_build, follow_tree
from incgraph.readers.code.steps.origins import check_placement, check_sources_exist, origins_of
from incgraph.readers.code.steps.recorded import add_nearby_records, add_records, read_records, recorded_units
from incgraph.readers.code.steps.root import find_root
from incgraph.readers.code.steps.targets import add_targets
from incgraph.readers.code.steps.ungenerated import with_build_commands
from incgraph.readers.options import ReadOptions
from incgraph.workers import Workers


def read_code_base(paths: Sequence[Path], options: ReadOptions) -> Iterator[Fact]:
    """The facts of the inputs at `paths`. Those that cannot be used raise an `InputError`."""
    disk = Disk(options.overlay)
    inputs = sort_inputs(disk, paths, options.kind)
    check_options(inputs, options)
    with Workers() as workers:
        if options.exact:
            start_workers(workers, inputs.databases)

        # Read what the build says of itself. The root can be chosen only once its sources are known.
        databases = read_databases(inputs, disk, options)
        yield from databases.remarks
        records = read_records(inputs, databases.units, disk, options)
        origins = origins_of(databases, records)
        yield from check_sources_exist(origins, disk, options)

        # Settle which files are the project's, and which commands may run.
        project = Project(find_root(inputs, origins, records, disk, options), disk, options.exclude)
        yield Root(project.root)
        yield from check_placement(origins, project, options)
        units = wanted_units(databases.units, project, options)
        check_trust(units, project, options)

        # Follow the include lines.
        collector = IncludeCollector(project, Scans(workers, options.progress, options.overlay))
        build = yield from follow_build(inputs, units, databases.units, collector, workers, options)
        tree = yield from follow_tree(inputs, collector, options)
        problems = include_problems(inputs, build, tree, collector, options)

        # Add the records that were given, and those that lie near the inputs if they can help. Where a scan
        # saw everything, they would cost time and could only add what is out of date.
        yield from add_records(inputs, records, build, tree, collector, options)
        has_gaps = any(problem.effect is Effect.HIDES for problem in problems)
        if not options.exact and (inputs.several or has_gaps):
            yield from add_nearby_records(inputs, build, tree, collector, options)

        # Describe the files that were reached, and what the build makes of them.
        yield from file_facts(inputs, build, tree, collector, options)
        yield from generated_facts(units, collector)
        recorded = recorded_units(records, build, tree, collector)
        plans = yield from add_targets(inputs, units, recorded, collector, workers, options)
        track_build_files(databases.by_path, plans, project, options)

        # What is missing comes last, since the build may know how to make it.
        yield from with_build_commands([*problems, *collector.skipped()], plans, collector)
