"""The two ends of a range, once each has been read into an include graph."""

from dataclasses import dataclass
from functools import cached_property

from incgraph.build.compiler import Overlay
from incgraph.facts import Effect, Known, Problem
from incgraph.graph.model import IncludeGraph, Mark
from incgraph.graph.sized import expanded_size


@dataclass(frozen=True)
class RangeEnd:
    """The base or the head of a range."""

    graph: IncludeGraph
    overlay: Overlay  # What makes the disk look like this version.
    # A source that has another name in this version is compiled through a stand-in that includes it.
    # This maps each stand-in to that source. Both are paths of the graph.
    stand_ins: dict[str, str]

    @cached_property
    def probes(self) -> set[tuple[int, int]]:
        """The edges, as pairs of file numbers, that stand for a `__has_include` and for no include line."""
        includes = self.graph.includes
        is_probe = (includes.marks & Mark.PROBE) != 0
        return set(includes.edges[is_probe].pairs())

    @cached_property
    def scanned_units(self) -> set[tuple[str, str]]:
        """The source and the object of each unit whose includes were not followed exactly."""
        inexact = (unit for unit in self.graph.units.all if unit.known is not Known.INCLUDES)
        return {(self.graph.files[unit.source].path, unit.object) for unit in inexact}

    @cached_property
    def gaps(self) -> list[Problem]:
        """The problems that may hide includes from its graph."""
        return [problem for problem in self.graph.problems if problem.effect is Effect.HIDES]

    @cached_property
    def size(self) -> int:
        """The expanded size of the sources that were read, in bytes."""
        return expanded_size(self.graph)


@dataclass(frozen=True)
class RangeGraphs:
    """Both ends, and what their graphs leave out. They hold the same sources, so they can be compared."""

    base: RangeEnd
    head: RangeEnd
    unaffected_size: int  # The expanded size of the sources that were not read, as the range cannot alter it.
    uncompiled: list[str]  # The sources that come or go, and that today's build has no command for.
    left_out: dict[str, str]  # The sources that can be preprocessed at only one end, each with the cause.

    @property
    def complete(self) -> bool:
        return self.base.graph.complete and self.head.graph.complete and not self.left_out
