"""Proves a written plan again. It judges what CMake makes of the file today, and not what the file says."""

from pathlib import Path

from incgraph.errors import FileError
from incgraph.optimise.prover import Group, Mismatch
from incgraph.optimise.runs import until_stopped
from incgraph.optimise.speedup.cmake import script
from incgraph.optimise.speedup.finding import Wiring
from incgraph.optimise.speedup.plan import Kind, Part, Refusal, Verdict, sources_of
from incgraph.optimise.speedup.workbench import NOT_LINKED, Workbench


class PlanChecker:
    """Puts the parts that still hold into the workbench's plan, and records a refusal for each other one."""

    def __init__(self, bench: Workbench, wiring: Wiring, path: Path) -> None:
        self._bench = bench
        self._trial = wiring.trial
        self._request = script.read_request(path, wiring.folder)
        self._made = wiring.trial.made_of(str(path.resolve()))
        self._undecided = self._made.plan.parts
        targets = [*(target for target, _ in self._request.groups), *self._request.precompiling]
        if targets and not any(map(self._trial.compiles, targets)):
            raise FileError(path, f"it names no target of the build in {wiring.folder.top}")
        # The sources that the file names and the build no longer has. They do no harm.
        self.gone = [
            bench.build.project.show(source)
            for target, sources in self._request.groups
            for source in sources
            if not self._trial.compiles(target, source)
        ]

    def run(self) -> str | None:
        """Returns why the check ended early, if it did."""
        self._bench.refusals += self._made.faults
        self._report_what_cmake_declines()
        stop_reason = until_stopped(self._prove)
        for part in self._undecided:
            self._bench.refuse_part(part, stop_reason or "", Verdict.UNTRIED)
        return stop_reason

    def _report_what_cmake_declines(self) -> None:
        build = self._bench.build
        made = self._made
        handled = {source for group in made.plan.groups for source in group.sources}
        handled |= {source for fault in made.faults for source in fault.sources}
        source_at = {(build.target(source), source.unit.source): source for source in build.sources}
        for target, paths in self._request.groups:
            present = [source_at[target, path] for path in paths if (target, path) in source_at]
            if len(present) > 1 and (left_out := [source for source in present if source not in handled]):
                self._bench.refuse(
                    left_out, "CMake no longer puts it into its group, as for flags of its own"
                )
        with_header = {part.target for part in made.plan.precompiled}
        with_header |= {fault.target for fault in made.faults if fault.kind is Kind.PCH}
        for target in self._request.precompiling:
            if self._trial.compiles(target) and target not in with_header:
                reason = "CMake no longer gives this target the header"
                self._bench.refusals.append(Refusal(target, Kind.PCH, (), reason))

    def _prove(self) -> None:
        bench, plan = self._bench, self._made.plan
        bench.compile_sources()
        for part in plan.parts:
            if obstacle := self._obstacle(part):
                self._decide(part, obstacle)
        groups = [group for group in plan.groups if group in self._undecided]
        headers = [part for part in plan.precompiled if part in self._undecided]
        jobs = [*groups, *(job for part in headers for job in part.jobs())]
        outcomes: dict[Group, list[Mismatch]] = {}

        def record(job: Group, mismatches: list[Mismatch]) -> None:
            outcomes[job] = mismatches
            if not mismatches:
                bench.times.note(job)
            bench.show_progress("Proving the plan", len(outcomes), len(jobs))

        bench.prover.prove(jobs, record)
        for group in groups:
            if outcomes[group]:
                self._decide(group, self._described(group, outcomes[group][0]))
        for part in headers:
            if failed := next((job for job in part.jobs() if outcomes[job]), None):
                self._decide(part, self._described(failed, outcomes[failed][0]))
        self._prove_links()

    def _prove_links(self) -> None:
        """The parts are judged together, as they are built. Only if that fails is one of them blamed."""
        bench = self._bench
        failed = [part for part in self._made.plan.parts if part not in self._undecided]
        parts = self._made.plan.without(failed).parts
        if bench.add(parts):
            for part in parts:
                if difference := bench.add([part]):
                    bench.refuse_part(part, difference)
        self._undecided = []

    def _obstacle(self, part: Part) -> str | None:
        bench = self._bench
        for source in sources_of(part):
            reason = bench.why_alone(source) if isinstance(part, Group) else bench.unprovable.get(source)
            if not reason and not bench.are_links_known([source]):
                reason = NOT_LINKED
            if reason:
                return f"{bench.build.name(source)}: {reason}"
        if isinstance(part, Group):
            brought = {bench.links.initialisers_brought(bench.build.object(each)) for each in part.sources}
            if len(brought) > 1:
                return "a program that takes one of them from the library would run more static initialisers"
        return None

    def _described(self, job: Group, mismatch: Mismatch) -> str:
        blamed = [index for index in (mismatch.culprit, mismatch.victim) if index is not None]
        names = " and ".join(self._bench.build.name(job.sources[index]) for index in blamed)
        return f"{names}: {mismatch.reason}" if names else mismatch.reason

    def _decide(self, part: Part, reason: str) -> None:
        self._undecided.remove(part)
        self._bench.refuse_part(part, reason)
