"""What sizes and times are computed from. A load has it in memory, and a report reads it back."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, Self

import numpy as np
import rustworkx

from incgraph.facts import Known
from incgraph.graph.model import Graph, Mark, Unit, unknown_sources
from incgraph.graph.openings import members
from incgraph.graph.topology import Edges, Flags, Numbers, Topology, chunks
from incgraph.graph.variants import Variants, View

Digraph = rustworkx.PyDiGraph

# Sources are visited in order of their variants, so few graphs are needed at once.
_GRAPHS_KEPT = 16


def weigh(sizes: Sequence[int | None]) -> Numbers:
    """Each file's bytes, or 1 each in a graph that has no sizes at all."""
    if all(size is None for size in sizes):
        return np.ones(len(sizes), np.int64)
    return np.array([size or 0 for size in sizes], np.int64)


@dataclass(frozen=True)
class Shape:
    paths: list[str]
    is_source: Flags
    weights: Numbers
    topology: Topology
    includes: int  # How many of the edges, from the first on. The others are reaches.
    variants: Variants
    units: list[Unit]
    conditional: Numbers  # The rows of the includes that lie under a condition.
    unknown: set[int]  # The sources that are taken to follow every edge.

    @classmethod
    def of(cls, graph: Graph) -> Self:
        marks = graph.includes.marks & (Mark.CONDITIONAL | Mark.UNCONDITIONAL)
        return cls(
            paths=[file.path for file in graph.files],
            is_source=np.array([bool(file.source) for file in graph.files]),
            weights=weigh([file.bytes for file in graph.files]),
            topology=graph.topology,
            includes=len(marks),
            variants=graph.variants,
            units=graph.units.all,
            conditional=np.flatnonzero(marks == Mark.CONDITIONAL),
            unknown=unknown_sources(graph.files, graph.units),
        )

    @property
    def edges(self) -> Edges:
        return self.topology.edges

    @property
    def sources(self) -> Numbers:
        return np.flatnonzero(self.is_source)

    @cached_property
    def starts(self) -> dict[int, list[int]]:
        """Each source's variants."""
        starts = defaultdict(list)
        for variant, files in enumerate(self.variants.files):
            for source in files[self.is_source[files]].tolist():
                starts[source].append(variant)
        return starts

    @cached_property
    def timed(self) -> dict[tuple[int, int], list[Unit]]:
        """The units that have a recorded time, by source and variant."""
        timed = defaultdict(list)
        for unit in self.units:
            if unit.seconds is not None:
                timed[unit.source, unit.variant].append(unit)
        return dict(timed)

    @cached_property
    def digraph(self) -> Callable[[int], "Digraph[Any, Any]"]:
        """For a variant, the graph without the edges that it skips."""

        @lru_cache(_GRAPHS_KEPT)
        def of(variant: int) -> "Digraph[Any, Any]":
            skipped = self.variants.skipped[variant].tolist()
            digraph = self.topology.digraph.copy() if skipped else self.topology.digraph
            for row in skipped:
                digraph.remove_edge_from_index(row)
            return digraph

        return of

    def views(self) -> Iterator[View]:
        return self.variants.views(self.topology.size, self.edges, self.is_source)

    def reached(self, variant: int, file: int) -> Numbers:
        """`file` and what it brings into the units of that variant, in rising order."""
        return np.array(sorted({file, *rustworkx.descendants(self.digraph(variant), file)}), np.int64)

    def openings(self) -> Iterator[tuple[Unit, Numbers, Numbers]]:
        """Each unit, its files, and the microseconds of each. With no units, each source stands for one."""
        units = self.units or [
            Unit(number, source, "", Known.NOTHING, 0, None, None)
            for number, source in enumerate(self.sources.tolist())
        ]
        for unit in sorted(units, key=lambda unit: unit.variant):
            files = self.reached(unit.variant, unit.source)
            if unit.trace:
                times = np.zeros(self.topology.size, np.int64)
                times[unit.trace.files] = unit.trace.microseconds
                yield unit, files, times[files]
            else:
                sizes = self.weights[files]
                yield unit, files, np.rint(sizes * logged([unit]) / max(sizes.sum(), 1)).astype(np.int64)

    def expanded(self) -> Numbers:
        """By source, the size of itself and all that it reaches."""
        sizes = np.zeros(self.topology.size, np.int64)
        for seeds in chunks(self.sources):
            reaching: defaultdict[int, int] = defaultdict(int)
            for view in self.views():
                for file, bits in view.reached_by(seeds).items():
                    reaching[file] |= bits
            sizes[seeds] = self.totals(reaching, len(seeds))
        return sizes

    def totals(self, bits_by_file: dict[int, int], count: int) -> Numbers:
        """For each of `count` bits, the size of the files that have it set."""
        totals = np.zeros(count, np.int64)
        for file, bits in bits_by_file.items():
            if bits:
                totals[members(bits)] += self.weights[file]
        return totals


def logged(units: Sequence[Unit]) -> float:
    """The microseconds of those that have no trace. They are shared among their files by size."""
    return 1e6 * sum(unit.seconds or 0 for unit in units if unit.trace is None)
