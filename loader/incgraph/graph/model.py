"""A whole include graph in memory. Files are numbered in path order; edges are arrays of those numbers."""

from dataclasses import dataclass
from enum import IntFlag

import numpy as np

from incgraph.facts import Effect, Problem
from incgraph.graph.topology import Edges, Numbers, ReachCounts, Topology


class Mark(IntFlag):
    """What the facts said of an include. The marks of a repeated one are joined."""

    STATED = 1
    FORCED = 2
    CONDITIONAL = 4
    UNCONDITIONAL = 8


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


@dataclass(frozen=True)
class Includes:
    """One entry for each pair, sorted by includer and then by included."""

    edges: Edges
    marks: Numbers
    first_line: Numbers  # 0 where unknown.
    all_lines: dict[int, list[int]]  # Only for the entries that stand on several lines.


@dataclass(frozen=True)
class Graph:
    files: list[Node]
    includes: Includes
    reaches: Edges
    topology: Topology  # Its edges are the includes, then the reaches.
    counts: ReachCounts
    problems: list[Problem]
    notes: list[str]
    root: str | None

    @property
    def complete(self) -> bool:
        return not len(self.reaches) and not self.has(Effect.HIDES)

    @property
    def derived(self) -> int:
        return int(np.count_nonzero(self.includes.marks & Mark.STATED == 0))

    def has(self, effect: Effect) -> bool:
        return any(problem.effect is effect for problem in self.problems)
