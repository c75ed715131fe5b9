"""Adds what the build system knows: targets, tests and compile times."""

from collections.abc import Iterator, Mapping, Sequence

from incgraph.facts import Fact
from incgraph.readers.code.buildsystem.load import build_facts
from incgraph.readers.code.buildsystem.model import Built, Compiled
from incgraph.readers.code.collect.edges import Edges
from incgraph.readers.code.files.workers import Workers
from incgraph.readers.code.inputs import Inputs
from incgraph.readers.code.records.records import Record
from incgraph.readers.options import ReadOptions


def add_targets(
    inputs: Inputs,
    units: Sequence[Compiled],
    recorded: Mapping[int, Record],
    edges: Edges,
    workers: Workers,
    options: ReadOptions,
) -> Iterator[Fact]:
    """`edges` must know all the graph's files. A load of only some sources asks about includes alone."""
    built = units or [Built(each.output, each.source, each.directory) for each in recorded.values()]
    if built and options.sources is None:
        yield from build_facts(built, inputs.times, edges, options, workers)
