"""A whole include graph in memory. Files are numbered in path order; edges are arrays of those numbers."""

from dataclasses import dataclass, field
from enum import IntFlag
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from incgraph.facts import Effect, Known, Problem, Role
from incgraph.facts.targets import TargetFact
from incgraph.graph.routes import RouteEdge, RouteGraph
from incgraph.graph.topology import Edges, Numbers, ReachCounts, Topology
from incgraph.graph.transitive import variant_bits
from incgraph.graph.variants import Variants

UnitSet = NDArray[np.int32]  # Ranges of ids, as first, last, first, last and so on.
NO_UNITS: UnitSet = np.empty(0, np.int32)


class Mark(IntFlag):
    """What the facts said of an include. The marks of a repeated one are joined."""

    STATED = 1
    FORCED = 2
    CONDITIONAL = 4
    UNCONDITIONAL = 8
    BY_ENDING = 16
    PROBE = 32


@dataclass(slots=True)
class Node:
    path: str
    external: bool
    source: bool | None = None
    bytes: int | None = None
    lines: int | None = None
    spelling: str | None = None
    url: str | None = None
    objects: tuple[str, ...] = ()
    targets: tuple[str, ...] = ()
    role: Role | None = None


@dataclass(frozen=True)
class Includes:
    """One entry for each pair, sorted by includer and then by included."""

    edges: Edges
    marks: Numbers
    first_line: Numbers  # 0 where unknown.
    all_lines: dict[int, list[int]]  # Only for the entries that stand on several lines.


class FileTimes(NamedTuple):
    """The time that a unit spent in each file itself, without its includes."""

    files: Numbers  # Rising.
    microseconds: Numbers


class GraphUnit(NamedTuple):
    number: int  # As in the facts. Its id is its place among the graph's units.
    source: int
    object: str
    known: Known
    variant: int
    seconds: float | None
    trace: FileTimes | None
    precompiled: int | None = None  # The header that it gets in precompiled form.
    target: str | None = None


@dataclass(frozen=True)
class Units:
    """Where nothing is known of any unit, all but the list of them is empty."""

    all: list[GraphUnit]
    opened: list[UnitSet] = field(default_factory=list)  # By file.
    taken: dict[int, UnitSet] = field(default_factory=dict)  # By edge, where it differs from its includer's.
    variants: list[list[int] | None] = field(default_factory=list)  # By file. None is variant 0 alone.
    skipped_by: dict[int, list[int]] = field(default_factory=dict)  # The variants, for the same edges.


@dataclass(frozen=True)
class IncludeGraph:
    files: list[Node]
    includes: Includes
    reaches: Edges
    topology: Topology  # Its edges are the includes, then the reaches.
    counts: ReachCounts
    problems: list[Problem]
    notes: list[str]
    root: str | None
    units: Units
    variants: Variants
    targets: list[TargetFact]
    number: dict[str, int]  # Each file's, by the key that the facts gave it.

    @property
    def complete(self) -> bool:
        return not len(self.reaches) and not self.has(Effect.HIDES)

    @property
    def objects(self) -> int:
        """How many object files the build makes. The members of a unity file share that file's."""
        shared = {name for file in self.files if file.role is Role.UNITY_FILE for name in file.objects}
        return len(shared) + sum(name not in shared for file in self.files for name in file.objects)

    @property
    def derived(self) -> int:
        return int(np.count_nonzero(self.includes.marks & Mark.STATED == 0))

    @property
    def direct(self) -> Numbers:
        """By file, how many others include it directly. An include that every unit skips does not count."""
        skipped = [
            row
            for row, units in self.units.taken.items()
            if not len(units) and row < len(self.includes.edges)
        ]
        return np.bincount(np.delete(self.includes.edges.included, skipped), minlength=len(self.files))

    @property
    def scanned(self) -> int:
        """How many sources are taken to follow every branch that a scan of the code found."""
        if not (self.includes.marks & (Mark.CONDITIONAL | Mark.UNCONDITIONAL)).any():
            return 0
        return len(unknown_sources(self.files, self.units))

    def has(self, effect: Effect) -> bool:
        return any(problem.effect is effect for problem in self.problems)

    def route_graph(self) -> RouteGraph:
        """All the edges by path, in the form in which chains are searched."""
        paths = [file.path for file in self.files]
        lines = self.includes.first_line.tolist()
        is_probe = (self.includes.marks & Mark.PROBE != 0).tolist()
        edges = []
        for row, (includer, included) in enumerate(self.topology.edges.pairs()):
            is_direct = row < len(lines)
            skipped_by = variant_bits(self.units.skipped_by.get(row))
            details = (lines[row] or None, is_probe[row]) if is_direct else (None, False)
            edges.append(RouteEdge(paths[includer], paths[included], is_direct, skipped_by, *details))
        return RouteGraph(edges, dict(zip(paths, self.units.variants, strict=False)))


def unknown_sources(files: list[Node], units: Units) -> set[int]:
    """The sources of which the input does not show what each compilation opens."""
    unknown = {unit.source for unit in units.all if unit.known is Known.NOTHING and files[unit.source].source}
    sources = (number for number, file in enumerate(files) if file.source)
    return unknown.union(file for file in sources if not units.opened or not len(units.opened[file]))
