"""What sizes and times are computed from. A load has it in memory, and a report reads it back.

Sizes are sums over the *roots*: the files that the compiler is run on. A root counts each file that it
reads once. The members of a unity file are no roots, since that file is compiled for them. A header that
the build precompiles is one, and the units that use it do not read it, or any file that it includes.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain
from typing import Any, NamedTuple, Self

import numpy as np
import rustworkx

from incgraph.bitsets import members
from incgraph.facts import Known, Role
from incgraph.graph.model import GraphUnit, IncludeGraph, Mark, unknown_sources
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


class Reading(NamedTuple):
    """One way in which a root is compiled. Units that agree in all of this read the same files."""

    root: int
    variant: int
    precompiled: int | None


@dataclass(frozen=True)
class SizedGraph:
    paths: list[str]
    is_source: Flags
    weights: Numbers
    topology: Topology
    includes: int  # How many of the edges, from the first on. The others are reaches.
    variants: Variants
    units: list[GraphUnit]
    conditional: Numbers  # The rows of the includes that lie under a condition.
    unknown: set[int]  # The sources that are taken to follow every edge.
    roles: Mapping[int, Role]  # Of the few files that have one.

    @classmethod
    def of(cls, graph: IncludeGraph) -> Self:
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
            roles={number: file.role for number, file in enumerate(graph.files) if file.role},
        )

    @property
    def edges(self) -> Edges:
        return self.topology.edges

    def having(self, role: Role) -> list[int]:
        return [file for file, own in self.roles.items() if own is role]

    @cached_property
    def precompiled(self) -> set[int]:
        """The headers that some unit gets in precompiled form."""
        return {unit.precompiled for unit in self.units if unit.precompiled is not None}

    @cached_property
    def is_root(self) -> Flags:
        is_root = self.is_source.copy()
        is_root[self.having(Role.UNITY_MEMBER)] = False
        is_root[[unit.source for unit in self.units if unit.source in self.precompiled]] = True
        return is_root

    @property
    def roots(self) -> Numbers:
        return np.flatnonzero(self.is_root)

    @cached_property
    def readings(self) -> dict[int, list[Reading]]:
        """By root. A source that has no unit is read once in each of its variants."""
        of_units: defaultdict[int, dict[Reading, None]] = defaultdict(dict)
        for unit in self.units:
            if self.is_root[unit.source]:
                of_units[unit.source][_reading(unit)] = None
        readings = {root: [*each] for root, each in of_units.items()}
        for variant, files in enumerate(self.variants.files):
            for root in files[self.is_root[files]].tolist():
                if root not in of_units:
                    readings.setdefault(root, []).append(Reading(root, variant, None))
        return readings

    @cached_property
    def timed(self) -> dict[Reading, list[GraphUnit]]:
        """The units that have a recorded time."""
        timed = defaultdict(list)
        for unit in self.units:
            if unit.seconds is not None:
                timed[_reading(unit)].append(unit)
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

    def openings(self) -> Iterator[tuple[GraphUnit, Numbers, Numbers]]:
        """Each unit, all its files, and the microseconds of each. With no units, each root stands for one."""
        units = self.units or [
            GraphUnit(number, source, "", Known.NOTHING, 0, None, None)
            for number, source in enumerate(self.roots.tolist())
        ]
        for unit in sorted(units, key=lambda unit: unit.variant):
            files = self.reached(unit.variant, unit.source)
            if unit.trace:
                times = np.zeros(self.topology.size, np.int64)
                times[unit.trace.files] = unit.trace.microseconds
                yield unit, files, times[files]
            else:
                sizes = self.weights[files]
                yield (
                    unit,
                    files,
                    np.rint(sizes * untraced_microseconds([unit]) / max(sizes.sum(), 1)).astype(np.int64),
                )

    def read_by(self, view: View, seeds: Numbers) -> dict[int | None, dict[int, int]]:
        """By precompiled header and then by file, the roots that read the file in the view's variant.

        Bit `i` stands for `seeds[i]`. The roots that use no precompiled header are under None.
        """
        reaching = view.reached_by(seeds)
        if not self.precompiled:
            return {None: reaching}
        bit_of = {root: 1 << at for at, root in enumerate(seeds.tolist())}
        found = {}
        for header, roots in self._users.get(view.variant, {}).items():
            users = sum(bit_of.get(root, 0) for root in roots)
            read = {file: bits & users for file, bits in reaching.items()}
            if header is not None and users:
                # The view may lack a root's include of the header, and then that root reads all its files.
                includers = view.files[view.edges.includer[view.files[view.edges.included] == header]]
                served = sum(bit_of.get(root, 0) for root in includers.tolist())
                for file, is_held in view.reached_by(np.array([header])).items():
                    if is_held:
                        read[file] &= ~served
            found[header] = read
        return found

    @cached_property
    def _users(self) -> dict[int, dict[int | None, list[int]]]:
        """The roots, by variant and then by precompiled header."""
        users: dict[int, dict[int | None, list[int]]] = {}
        for root, variant, header in chain.from_iterable(self.readings.values()):
            users.setdefault(variant, {}).setdefault(header, []).append(root)
        return users

    def expanded(self) -> Numbers:
        """By root, the size of all the files that it reads."""
        sizes = np.zeros(self.topology.size, np.int64)
        for seeds in chunks(self.roots):
            reading: defaultdict[int, int] = defaultdict(int)
            for view in self.views():
                for read in self.read_by(view, seeds).values():
                    for file, bits in read.items():
                        reading[file] |= bits
            sizes[seeds] = self.totals(reading, len(seeds))
        return sizes

    def totals(self, bits_by_file: dict[int, int], count: int) -> Numbers:
        """For each of `count` bits, the size of the files that have it set."""
        totals = np.zeros(count, np.int64)
        for file, bits in bits_by_file.items():
            if bits:
                totals[members(bits)] += self.weights[file]
        return totals


def expanded_size(graph: IncludeGraph) -> int:
    """The expanded size of the whole build. Without unity files or precompiled headers it needs no search."""
    if any(file.role for file in graph.files) or any(
        unit.precompiled is not None for unit in graph.units.all
    ):
        return int(SizedGraph.of(graph).expanded().sum())
    files = zip(graph.files, graph.counts.sources.tolist(), strict=True)
    return sum((file.bytes or 0) * (sources + bool(file.source)) for file, sources in files)


def _reading(unit: GraphUnit) -> Reading:
    return Reading(unit.source, unit.variant, unit.precompiled)


def untraced_microseconds(units: Sequence[GraphUnit]) -> float:
    """The microseconds of those that have no trace. They are shared among their files by size."""
    return 1e6 * sum(unit.seconds or 0 for unit in units if unit.trace is None)
