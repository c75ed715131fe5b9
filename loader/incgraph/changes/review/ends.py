"""The two ends of a range, once each has been read into an include graph."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from incgraph.build.compiler import Overlay
from incgraph.facts import Effect, Known, Problem, Role
from incgraph.graph.model import IncludeGraph, Mark
from incgraph.graph.sized import SizedGraph, expanded_size


@dataclass(frozen=True)
class RangeEnd:
    """The base or the head of a range."""

    graph: IncludeGraph
    overlay: Overlay  # What makes the disk look like this version.
    todays_names: dict[str, str]  # Of the sources that have another name at this end, by that name.

    @cached_property
    def probes(self) -> set[tuple[int, int]]:
        """The edges, as pairs of file numbers, that stand for a `__has_include` and for no include line."""
        includes = self.graph.includes
        is_probe = (includes.marks & Mark.PROBE) != 0
        return set(includes.edges[is_probe].pairs())

    @cached_property
    def scanned_sources(self) -> set[str]:
        """The sources of the units whose includes were not followed exactly."""
        inexact = (unit for unit in self.graph.units.all if unit.known is not Known.INCLUDES)
        return {self.graph.files[unit.source].path for unit in inexact}

    def todays_name(self, path: str) -> str:
        return self.todays_names.get(path, path)

    @cached_property
    def files_read(self) -> set[str]:
        """The files whose lines were followed: the sources, and whatever includes or is included."""
        includers = set(self.graph.includes.edges.includer.tolist())
        dependents = self.graph.counts.dependents.tolist()
        return {
            file.path
            for number, file in enumerate(self.graph.files)
            if file.source or dependents[number] or number in includers
        }

    @cached_property
    def gaps(self) -> list[Problem]:
        """The problems that may hide includes from its graph."""
        return [problem for problem in self.graph.problems if problem.effect is Effect.HIDES]

    @cached_property
    def size(self) -> int:
        """The expanded size of the sources that were read, in bytes."""
        return expanded_size(self.graph)

    @cached_property
    def sized(self) -> SizedGraph:
        return SizedGraph.of(self.graph)

    def files_read_by(self, source: str) -> set[str]:
        """A source and all that it may include."""
        paths = self.sized.paths
        return {paths[file] for file in self.sized.reached(0, paths.index(source)).tolist()}

    def compiled(self, is_wanted: Callable[[str], bool] = lambda path: True) -> set[str]:
        """The wanted files that the compiler is run on.

        A unity file is wanted if one of its members is, and a precompiled header if one of its users is.
        """
        sized = self.sized
        includers_of = sized.topology.digraph.predecessor_indices
        wanted = {root for root in sized.roots.tolist() if is_wanted(self.todays_name(sized.paths[root]))}
        for member in sized.having(Role.UNITY_MEMBER):
            if is_wanted(sized.paths[member]):
                wanted.update(
                    file for file in includers_of(member) if sized.roles.get(file) is Role.UNITY_FILE
                )
        header_of = {unit.source: unit.precompiled for unit in sized.units if unit.precompiled is not None}
        for header in {header_of[source] for source in wanted & header_of.keys()}:
            wanted.add(header)
            if sized.roles.get(header) is Role.PCH_WRAPPER:  # CMake compiles it through an empty source.
                wanted.update(file for file in includers_of(header) if file not in header_of)
        return {sized.paths[file] for file in wanted if sized.is_root[file]}


@dataclass(frozen=True)
class RangeGraphs:
    """Both ends, and what their graphs leave out. They hold the same sources, so they can be compared."""

    base: RangeEnd
    head: RangeEnd
    unaffected_size: int  # The expanded size of the sources that were not read, as the range cannot alter it.
    filtered_out: set[str]  # The sources that `--only` and `--exclude` take out of the figures.
    uncompiled: list[str]  # The sources that come or go, and that today's build has no command for.
    added_to_build: list[str]  # The sources that the base has, and that its build files do not list.
    left_out: dict[str, str]  # The sources that cannot be preprocessed at some end, each with the cause.
    unknown_growth: list[str]  # The causes of those among them that count, and that the range may change.
    read_from_disk: list[str]  # The changed links and submodules with code, which both ends take from disk.

    @property
    def complete(self) -> bool:
        return self.base.graph.complete and self.head.graph.complete and not self.left_out
