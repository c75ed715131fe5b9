"""Adds what the build system knows: targets, tests and compile times."""

from collections.abc import Iterator, Mapping, Sequence

from incgraph.build.system import CompiledObject, RecordedObject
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
) -> Iterator[Fact]:
    """The build system's facts for `units`, or if there are none, for the units that only records show.

    `collector` must know all the graph's files. A load of only some sources asks about includes alone, and
    gets none of these facts.
    """
    built = units or [RecordedObject(each.output, each.source, each.directory) for each in recorded.values()]
    if built and options.sources is None:
        yield from build_facts(built, inputs.times, collector, options, workers)
