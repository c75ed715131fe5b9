"""A whole include graph in memory, as a load builds it and the store writes it.

Files are numbered in the order of their paths. Edges are arrays of those numbers, and an edge is known by its
*row* in them. There are two kinds: an include, and a REACHES edge, which says that one file includes another
by a route that the input does not show.
"""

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

# A set of translation units, as ranges of their ids: [0, 2, 7, 7] holds 0, 1, 2 and 7.
UnitSet = NDArray[np.int32]
NO_UNITS: UnitSet = np.empty(0, np.int32)


class Mark(IntFlag):
    """What the facts said of an include. The marks of a repeated one are joined."""

    STATED = 1  # The input names it. Otherwise it was derived from the layout of a Doxygen map.
    FORCED = 2  # It comes from `-include` or `/FI`.
    CONDITIONAL = 4  # One of its lines is under an `#if`.
    UNCONDITIONAL = 8  # One of its lines is under none.
    BY_ENDING = 16  # No include path leads to its file, which was found by the end of its path.
    PROBE = 32  # It stands for a `__has_include`.


@dataclass(slots=True)
class Node:
    """One file of the graph. The fields mean the same as those of the fact `File`."""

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
    """The direct includes, one for each pair of files, sorted by includer and then by included."""

    edges: Edges
    marks: Numbers  # By row, the bits of `Mark`.
    first_line: Numbers  # By row. It is 0 where the line is unknown.
    all_lines: dict[int, list[int]]  # By row, only for the includes that stand on several lines.


class FileTimes(NamedTuple):
    """From a time trace: the time that a unit spent in each file itself, without its includes."""

    files: Numbers  # In ascending order.
    microseconds: Numbers


class GraphUnit(NamedTuple):
    """A translation unit: one run of the compiler on one file. Its *id* is its index in `Units.all`."""

    number: int  # Its number in the facts.
    source: int
    object: str  # The object file that it makes.
    known: Known
    variant: int
    seconds: float | None  # Its compile time, if the build recorded one.
    trace: FileTimes | None
    precompiled: int | None = None  # The header that it gets in precompiled form.
    target: str | None = None


@dataclass(frozen=True)
class Units:
    """The translation units of a build, and which of them open each file and take each edge.

    If the input shows nothing of what any unit opens, as in a scan, only `all` is filled.
    """

    all: list[GraphUnit]
    # By file:
    opened: list[UnitSet] = field(default_factory=list)
    variants: list[list[int] | None] = field(default_factory=list)  # None means only variant 0.
    # By row, only for the edges that some unit skips although it opens the includer:
    taken: dict[int, UnitSet] = field(default_factory=dict)
    skipped_by: dict[int, list[int]] = field(default_factory=dict)  # The variants that skip it.


@dataclass(frozen=True)
class IncludeGraph:
    """The files and edges of one input, with its translation units and what is known to be missing."""

    files: list[Node]
    includes: Includes
    reaches: Edges
    topology: Topology  # Its edges are the includes, then the reaches.
    counts: ReachCounts
    problems: list[Problem]
    notes: list[str]
    root: str | None  # The folder that paths are relative to.
    units: Units
    variants: Variants
    targets: list[TargetFact]
    number: dict[str, int]  # Each file's, by the key that the facts gave it.

    @property
    def complete(self) -> bool:
        """Whether every include is known."""
        return not len(self.reaches) and not self.has(Effect.HIDES)

    @property
    def objects(self) -> int:
        """How many object files the build makes. The members of a unity file share that file's."""
        shared = {name for file in self.files if file.role is Role.UNITY_FILE for name in file.objects}
        return len(shared) + sum(name not in shared for file in self.files for name in file.objects)

    @property
    def derived(self) -> int:
        """How many includes the input does not name, but only proves."""
        return int(np.count_nonzero((self.includes.marks & Mark.STATED) == 0))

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
        """Whether any problem has that effect on answers."""
        return any(problem.effect is effect for problem in self.problems)

    def route_graph(self) -> RouteGraph:
        """All the edges by path, in the form in which chains are searched."""
        paths = [file.path for file in self.files]
        lines = self.includes.first_line.tolist()
        is_probe = ((self.includes.marks & Mark.PROBE) != 0).tolist()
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
