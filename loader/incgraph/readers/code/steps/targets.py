"""Adds what the build system knows: targets, tests and compile times."""

from collections.abc import Iterator, Mapping, Sequence

from incgraph.build.system import CompiledObject, RecordedObject
from incgraph.facts import Fact
from incgraph.readers.code.collect.edges import IncludeCollector
from incgraph.readers.code.inputs import Inputs
from incgraph.readers.code.records.records import Record
from incgraph.readers.code.targets.folders import build_facts
from incgraph.readers.options import ReadOptions
from incgraph.workers import Workers


def add_targets(
    inputs: Inputs,
    units: Sequence[CompiledObject],
    recorded: Mapping[int, Record],
    edges: IncludeCollector,
    workers: Workers,
    options: ReadOptions,
) -> Iterator[Fact]:
    """`edges` must know all the graph's files. A load of only some sources asks about includes alone."""
    built = units or [RecordedObject(each.output, each.source, each.directory) for each in recorded.values()]
    if built and options.sources is None:
        yield from build_facts(built, inputs.times, edges, options, workers)
