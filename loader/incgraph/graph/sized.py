"""Which files each compilation reads, and so how large and how slow it is.

Sizes are sums over the *roots*, which are the files that the compiler is run on. A root's *expanded size* is
the bytes of itself and of its transitive includes, each counted once. Usually the roots are the sources, with
two exceptions:

- The members of a unity file are no roots, since that file is compiled in their place.
- A header that the build precompiles is a root. The units that use it read neither it nor its includes.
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
from incgraph.graph.variants import VariantGraph, Variants

# Sources are visited in order of their variants, so the graphs of only a few variants are needed at once.
_GRAPHS_KEPT = 16


class Reading(NamedTuple):
    """One way in which a root is compiled. Translation units that agree in all this read the same files."""

    root: int
    variant: int
    precompiled: int | None  # The header that it gets in precompiled form.

    @classmethod
    def of(cls, unit: GraphUnit) -> Self:
        return cls(unit.source, unit.variant, unit.precompiled)


@dataclass(frozen=True)
class SizedGraph:
    """The part of an `IncludeGraph` that sizes and times are computed from."""

    paths: list[str]
    is_source: Flags
    weights: Numbers  # Each file's bytes. In a graph that has no sizes at all, every file weighs 1.
    topology: Topology
    includes: int  # So many of the edges, from the first on, are includes. The others are REACHES edges.
    variants: Variants
    units: list[GraphUnit]
    conditional: Numbers  # The rows of the includes that lie under an `#if`.
    unknown: set[int]  # The sources whose own includes are not known, and which so follow every edge.
    roles: Mapping[int, Role]  # Of the few files that have one.

    @classmethod
    def of(cls, graph: IncludeGraph) -> Self:
        sizes = [file.bytes for file in graph.files]
        has_sizes = any(size is not None for size in sizes)
        conditions = graph.includes.marks & (Mark.CONDITIONAL | Mark.UNCONDITIONAL)
        return cls(
            paths=[file.path for file in graph.files],
            is_source=np.array([bool(file.source) for file in graph.files]),
            weights=np.array([size or 0 for size in sizes] if has_sizes else [1] * len(sizes), np.int64),
            topology=graph.topology,
            includes=len(graph.includes.edges),
            variants=graph.variants,
            units=graph.units.all,
            conditional=np.flatnonzero(conditions == Mark.CONDITIONAL),
            unknown=unknown_sources(graph.files, graph.units),
            roles={number: file.role for number, file in enumerate(graph.files) if file.role},
        )

    @property
    def edges(self) -> Edges:
        return self.topology.edges

    def having(self, role: Role) -> list[int]:
        """The files that have that role."""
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
        """The distinct readings of each root. A source with no unit is read once in each of its variants."""
        of_units: defaultdict[int, dict[Reading, None]] = defaultdict(dict)
        for unit in self.units:
            if self.is_root[unit.source]:
                of_units[unit.source][Reading.of(unit)] = None
        readings = {root: [*each] for root, each in of_units.items()}
        for variant, files in enumerate(self.variants.files):
            for root in files[self.is_root[files]].tolist():
                if root not in of_units:
                    readings.setdefault(root, []).append(Reading(root, variant, None))
        return readings

    @cached_property
    def timed(self) -> dict[Reading, list[GraphUnit]]:
        """The units that have a recorded compile time, by their reading."""
        timed = defaultdict(list)
        for unit in self.units:
            if unit.seconds is not None:
                timed[Reading.of(unit)].append(unit)
        return dict(timed)

    @cached_property
    def digraph(self) -> Callable[[int], "rustworkx.PyDiGraph[Any, Any]"]:
        """A function that gives, for a variant, the graph without the edges that it skips."""

        @lru_cache(_GRAPHS_KEPT)
        def of_variant(variant: int) -> "rustworkx.PyDiGraph[Any, Any]":
            skipped = self.variants.skipped[variant].tolist()
            digraph = self.topology.digraph.copy() if skipped else self.topology.digraph
            for row in skipped:
                digraph.remove_edge_from_index(row)
            return digraph

        return of_variant

    def subgraphs(self) -> Iterator[VariantGraph]:
        return self.variants.subgraphs(self.topology.size, self.edges, self.is_source)

    def reached(self, variant: int, file: int) -> Numbers:
        """`file` and its transitive includes in that variant, in ascending order."""
        # Not `facts.closure`: this runs for every unit, and the edges are in rustworkx's hands already.
        return np.array(sorted({file, *rustworkx.descendants(self.digraph(variant), file)}), np.int64)

    def unit_times(self) -> Iterator[tuple[GraphUnit, Numbers, Numbers]]:
        """Each unit, all the files that it reaches, and the microseconds that it spends on each of them.

        In a graph without units, each root stands for one.
        """
        units = self.units or [
            GraphUnit(number, root, object="", known=Known.NOTHING, variant=0, seconds=None, trace=None)
            for number, root in enumerate(self.roots.tolist())
        ]
        for unit in sorted(units, key=lambda unit: unit.variant):
            files = self.reached(unit.variant, unit.source)
            if unit.trace:
                measured = np.zeros(self.topology.size, np.int64)
                measured[unit.trace.files] = unit.trace.microseconds
                yield unit, files, measured[files]
            else:
                sizes = self.weights[files]
                estimated = sizes * untraced_microseconds([unit]) / max(sizes.sum(), 1)
                yield unit, files, np.rint(estimated).astype(np.int64)

    def read_by(self, subgraph: VariantGraph, roots: Numbers) -> dict[int | None, dict[int, int]]:
        """Which of `roots` read each file in one variant, as a bitset in which bit `i` stands for `roots[i]`.

        The result is by precompiled header, and then by file. The roots that use none are under None.
        """
        reaching = subgraph.reached_by(roots)
        if not self.precompiled:
            return {None: reaching}
        bit_of = {root: 1 << position for position, root in enumerate(roots.tolist())}

        def bitset(files: list[int]) -> int:
            return sum(bit_of.get(file, 0) for file in files)

        by_header = {}
        for header, users in self._users.get(subgraph.variant, {}).items():
            user_bits = bitset(users)
            readers = {file: bits & user_bits for file, bits in reaching.items()}
            if header is not None and user_bits:
                # A root whose include of the header was removed from the subgraph reads everything itself.
                into_header = subgraph.files[subgraph.edges.included] == header
                served = bitset(subgraph.files[subgraph.edges.includer[into_header]].tolist())
                for file, is_precompiled in subgraph.reached_by(np.array([header])).items():
                    if is_precompiled:
                        readers[file] &= ~served
            by_header[header] = readers
        return by_header

    @cached_property
    def _users(self) -> dict[int, dict[int | None, list[int]]]:
        """The roots, by variant and then by the precompiled header that they use."""
        users: dict[int, dict[int | None, list[int]]] = {}
        for root, variant, header in chain.from_iterable(self.readings.values()):
            users.setdefault(variant, {}).setdefault(header, []).append(root)
        return users

    def readers(self, roots: Numbers) -> dict[int, int]:
        """Which of `roots` read each file in any variant, as a bitset like those of `read_by`."""
        in_any_reading: defaultdict[int, int] = defaultdict(int)
        for subgraph in self.subgraphs():
            for readers in self.read_by(subgraph, roots).values():
                for file, bits in readers.items():
                    in_any_reading[file] |= bits
        return in_any_reading

    def expanded(self) -> Numbers:
        """By file, the expanded size of each root, and 0 for the others."""
        sizes = np.zeros(self.topology.size, np.int64)
        for roots in chunks(self.roots):
            sizes[roots] = self.totals(self.readers(roots), len(roots))
        return sizes

    def totals(self, bits_by_file: dict[int, int], count: int) -> Numbers:
        """For each of `count` bits, the size of all the files that have it set."""
        totals = np.zeros(count, np.int64)
        for file, bits in bits_by_file.items():
            if bits:
                totals[members(bits)] += self.weights[file]
        return totals


def expanded_size(graph: IncludeGraph) -> int:
    """The expanded size of the whole build."""
    has_roles = any(file.role for file in graph.files)
    if has_roles or any(unit.precompiled is not None for unit in graph.units.all):
        return int(SizedGraph.of(graph).expanded().sum())
    # The roots are just the sources, so the counts already say how many of them read each file.
    files = zip(graph.files, graph.counts.sources.tolist(), strict=True)
    return sum((file.bytes or 0) * (sources + bool(file.source)) for file, sources in files)


def untraced_microseconds(units: Sequence[GraphUnit]) -> float:
    """The compile time of those units that have no time trace. It is shared among their files by size."""
    return 1e6 * sum(unit.seconds or 0 for unit in units if unit.trace is None)
