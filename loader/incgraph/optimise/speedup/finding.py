"""Finds a plan: first the groups, then the precompiled headers, and last what CMake makes of them."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable
from typing import NamedTuple

from incgraph.build.units import language
from incgraph.optimise.prover import Group, Source
from incgraph.optimise.runs import until_stopped
from incgraph.optimise.speedup.cmake import script
from incgraph.optimise.speedup.cmake.folder import CMakeFolder, ConfigureError
from incgraph.optimise.speedup.cmake.result import Made, TrialBuild
from incgraph.optimise.speedup.plan import Kind, Part, Plan, sources_of
from incgraph.optimise.speedup.precompiled.search import HeaderSearch
from incgraph.optimise.speedup.unity.search import UnitySearch
from incgraph.optimise.speedup.workbench import NOT_LINKED, Workbench

_NOT_GROUPED = (
    "CMake keeps it apart: it is generated, skips unity builds, has properties of its own or comes from a "
    "generator expression or another target, or its target uses AUTOMOC"
)


class Wiring(NamedTuple):
    """The way into a CMake build."""

    folder: CMakeFolder
    trial: TrialBuild


class PlanFinder:
    """Fills the workbench's plan. It changes only the sources whose names pass `keeps`."""

    def __init__(self, bench: Workbench, wiring: Wiring | None, keeps: Callable[[str], bool]) -> None:
        self._bench = bench
        self._wiring = wiring
        self._keeps = keeps
        self._unity: UnitySearch | None = None

    def run(self, kinds: Collection[Kind], cores: int) -> str | None:
        """Returns why the search ended early, if it did."""
        stop_reason = until_stopped(lambda: self._search(kinds, cores))
        if stop_reason and self._unity:
            self._unity.stop(stop_reason)
        if self._wiring:
            self._keep_what_cmake_makes()
        return stop_reason

    def _search(self, kinds: Collection[Kind], cores: int) -> None:
        self._bench.compile_sources()
        sources = self._changeable_sources()
        if Kind.UNITY in kinds:
            self._unity = UnitySearch(self._bench, self._groupable(sources), cores)
            self._unity.run()
        if Kind.PCH in kinds:
            HeaderSearch(self._bench, sources, self._include_for).run()

    def _changeable_sources(self) -> list[Source]:
        bench = self._bench
        sources = []
        for source in bench.build.sources:
            if self._keeps(bench.build.name(source)):
                if reason := self._why_unchangeable(source):
                    bench.refuse([source], reason)
                else:
                    sources.append(source)
        return sources

    def _why_unchangeable(self, source: Source) -> str | None:
        bench = self._bench
        if source in bench.unprovable:
            return bench.unprovable[source]
        if bench.build.is_compiled_twice(source):
            return "its target compiles it more than once, as for several configurations"
        if not self._wiring:
            return None
        if bench.build.is_in_build_folder(source.unit.source):
            return "it is generated or fetched into the build folder"
        if not script.name_of(source.unit.source, self._wiring.folder):
            return "its name has a character that a CMake list cannot hold"
        if not bench.are_links_known([source]):
            return NOT_LINKED
        return None

    def _groupable(self, sources: list[Source]) -> list[Source]:
        """Asks CMake for the largest groups there could be, to see which sources it leaves out."""
        if not self._wiring:
            return sources
        build = self._bench.build
        alike: defaultdict[Hashable, list[Source]] = defaultdict(list)
        for source in sources:
            alike[build.target(source), language(source.unit), build.flags(source)].append(source)
        asked = [Group(tuple(members)) for members in alike.values() if len(members) > 1]
        made = self._made(Plan(tuple(asked)))
        grouped = {source for group in made.plan.groups for source in group.sources}
        faults = {source: fault.reason for fault in made.faults for source in fault.sources}
        declined = dict.fromkeys(each for group in asked for each in group.sources if each not in grouped)
        for source in declined:
            self._bench.refuse([source], faults.get(source, _NOT_GROUPED))
        return [source for source in sources if source not in declined]

    def _include_for(self, path: str) -> str | None:
        """The include for a header of the project, as CMake will spell it."""
        if not self._wiring:
            return f'"{path}"'
        name = script.name_of(path, self._wiring.folder)
        return f'"{self._wiring.folder.sources}/{name}"' if name else None

    def _keep_what_cmake_makes(self) -> None:
        bench = self._bench
        while bench.plan.parts:
            try:
                declined = _declined(bench.plan, self._made(bench.plan))
            except ConfigureError:
                # A target that takes another's header depends on it, which may close a cycle.
                sharing = [part for part in bench.plan.precompiled if part.owner != part.target]
                if not sharing:
                    raise
                declined = dict.fromkeys(
                    sharing, "CMake cannot make this target depend on the header's owner"
                )
            if not declined:
                return
            for part, reason in declined.items():
                bench.refuse_part(part, reason)
            bench.remove(declined)

    def _made(self, plan: Plan) -> Made:
        assert self._wiring
        return self._wiring.trial.made_of_text(script.as_script(plan, self._bench.build, self._wiring.folder))


def _declined(plan: Plan, made: Made) -> dict[Part, str]:
    """The parts that CMake has not made as they were proved, with the reason."""
    declined: dict[Part, str] = {}
    for fault in made.faults:
        if fault.kind is Kind.PCH:
            at_fault: list[Part] = [part for part in plan.precompiled if part.target == fault.target]
        else:
            at_fault = [
                group for group in plan.groups if not set(fault.sources).isdisjoint(sources_of(group))
            ]
        # If none can be blamed, as when another target borrows a group's file, nothing is safe.
        declined |= dict.fromkeys(at_fault or plan.parts, fault.reason)
    for group in set(plan.groups) - set(made.plan.groups):
        declined.setdefault(group, "CMake does not make this group")
    if not declined:  # Otherwise a header's users are about to change.
        for part in set(plan.precompiled) - set(made.plan.precompiled):
            declined[part] = "CMake does not give the header to just these sources"
    return declined
