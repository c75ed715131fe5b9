"""Adds what the build system knows: targets, tests and compile times."""

from collections.abc import Generator, Mapping, Sequence

from incgraph.build.system import BuildPlan, CompiledObject, RecordedObject
from incgraph.facts import Fact
from incgraph.readers.code.collect.collector import IncludeCollector
from incgraph.readers.code.inputs import CodeInputs
from incgraph.readers.code.records.reader import BuildRecord
from incgraph.readers.code.targets.folders import build_facts
from incgraph.readers.options import ReadOptions
from incgraph.workers import Workers


def add_targets(
    inputs: CodeInputs,
    units: Sequence[CompiledObject],
    recorded: Mapping[int, BuildRecord],
    collector: IncludeCollector,
    workers: Workers,
    options: ReadOptions,
) -> Generator[Fact, None, dict[str, BuildPlan]]:
    """The build system's facts for `units`, or if there are none, for the units that only records show.

    `collector` must know all the graph's files. A load of only some sources asks about includes alone, and
    gets none of these facts. Returns the plan of each build folder.
    """
    built = units or [RecordedObject(each.output, each.source, each.directory) for each in recorded.values()]
    if not built or options.sources is not None:
        return {}
    return (yield from build_facts(built, inputs.times, collector, options, workers))
