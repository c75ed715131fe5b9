"""Gives the jobs of a plan a precompiled header, where that pays on top of their groups.

Targets whose flags agree share one header. It is first tried on one quick job, which shows its harmful
includes and what it saves for each byte. Only if that promises a gain are the other jobs proved with it.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Sequence

from incgraph.build.compiler import modules_flag
from incgraph.build.units import language
from incgraph.optimise.prover import ForcedHeader, Group, Source
from incgraph.optimise.speedup.plan import Kind, Precompiled, Refusal, files_of
from incgraph.optimise.speedup.precompiled.choice import HeaderChoice
from incgraph.optimise.speedup.precompiled.harm import harmful_includes
from incgraph.optimise.speedup.workbench import Workbench

_FEWEST_JOBS = 3  # Precompiling takes about as long as reading the headers twice.
_MOST_CHOICES = 3
# Less than these shares is lost in the noise of a single run, and is not worth the compiles of its proof.
_LEAST_SAVING_OF_A_JOB = 0.1
_LEAST_SAVING_OF_ALL = 0.02


class HeaderSearch:
    """Adds precompiled headers for `sources` to the workbench's plan. `spell` is as for `HeaderChoice`."""

    def __init__(
        self, bench: Workbench, sources: Collection[Source], spell: Callable[[str], str | None]
    ) -> None:
        self._bench = bench
        self._sources = sources
        self._spell = spell

    def run(self) -> None:
        pools = [pool for pool in self._pools() if len(pool) >= _FEWEST_JOBS]
        for done, pool in enumerate(pools):
            self._bench.show_progress("Trying precompiled headers", done, len(pools))
            self._try(pool)

    def _pools(self) -> list[list[Group]]:
        """The jobs that could share a header. A target has only one, for the flags that take most time."""
        build, times = self._bench.build, self._bench.times
        languages: defaultdict[str, set[str]] = defaultdict(set)
        has_header = set()
        for source in build.sources:
            languages[build.target(source)].add(language(source.unit))
            if source.unit.precompiled:
                has_header.add(build.target(source))
        of_target: defaultdict[str, defaultdict[Hashable, list[Group]]] = defaultdict(
            lambda: defaultdict(list)
        )
        for job in self._bench.plan.jobs(self._sources):
            first = job.sources[0]
            target = build.target(first)
            # GCC does not use a precompiled header while modules are on.
            if target not in has_header and not modules_flag(first.unit):
                of_target[target][language(first.unit), build.flags(first)].append(job)
        pools: defaultdict[Hashable, list[Group]] = defaultdict(list)
        for target, by_flags in of_target.items():
            flags, jobs = max(by_flags.items(), key=lambda item: sum(map(times.of, item[1])))
            # CMake shares the headers of all a target's languages, or none.
            pools[flags, target if len(languages[target]) > 1 else None] += jobs
        return [*pools.values()]

    def _try(self, jobs: list[Group]) -> None:
        bench = self._bench
        found = self._header_and_trial(jobs)
        if not found:
            return
        header, trial, bytes_spared = found
        users = self._users(jobs, header, trial, bytes_spared)
        if not users:
            self._refuse(jobs, "a precompiled header would save too little", header.includes)
            return
        failures = bench.prover.failures([Group(job.sources, header) for job in users])
        for job, mismatches in failures.items():
            self._refuse([job], mismatches[0].reason, header.includes)
        users = [job for job in users if Group(job.sources, header) not in failures]
        for job in users:
            bench.times.note(Group(job.sources, header))
        bench.times.time(bench.times.start_sample([Group(job.sources, header) for job in users]))
        parts = self._parts(users, header)
        if bench.cost(bench.plan.with_parts(parts)) >= bench.cost(bench.plan):
            self._refuse(users, "a precompiled header would save no time", header.includes)
        elif difference := bench.add(parts):
            self._refuse(users, difference, header.includes)

    def _header_and_trial(self, jobs: list[Group]) -> tuple[ForcedHeader, Group, dict[Group, int]] | None:
        """A header, a job that is proved with it, and for each job the bytes that it no longer reads."""
        bench = self._bench
        choice = HeaderChoice(bench, jobs, self._spell)
        barred: dict[str, str] = {}
        for _ in range(_MOST_CHOICES):
            includes = choice.includes(barred)
            if not includes:
                break
            held = set().union(*includes.values())
            spared = {job: sum(bench.build.sizes[path] for path in held & files_of(job)) for job in jobs}
            typical = [job for job in jobs if 2 * spared[job] >= max(spared.values())]
            header = ForcedHeader(tuple(includes))
            # One job that fails may be an exception, so a second is tried before the header is blamed.
            for trial in sorted(typical, key=bench.times.of)[:2]:
                if not bench.prover.failures([Group(trial.sources, header)]):
                    return header, trial, spared
            harmful = harmful_includes(bench.prover, trial, header.includes)
            for include, reason in harmful.items():
                self._refuse([trial], reason, (include,))
            barred |= harmful
        return None

    def _users(
        self, jobs: list[Group], header: ForcedHeader, trial: Group, bytes_spared: dict[Group, int]
    ) -> list[Group]:
        """The jobs that the header is expected to speed up, or none if all together do not repay it."""
        times = self._bench.times
        with_header = Group(trial.sources, header)
        times.note(with_header)
        times.time([trial, with_header])
        seconds_per_byte = (times.of(trial) - times.of(with_header)) / max(bytes_spared[trial], 1)
        savings = {job: seconds_per_byte * bytes_spared[job] for job in jobs}
        users = [job for job in jobs if savings[job] > _LEAST_SAVING_OF_A_JOB * times.of(job)]
        saving = sum(savings[job] for job in users) - times.of_header(with_header)
        return users if saving > _LEAST_SAVING_OF_ALL * sum(map(times.of, jobs)) else []

    def _parts(self, users: list[Group], header: ForcedHeader) -> list[Precompiled]:
        """The others come to depend on the target that compiles the header, so a library is preferred."""
        programs = {link.name for link in self._bench.build.links.programs if not link.is_shared}
        by_target = self._by_target(users)
        targets = sorted(by_target, key=programs.__contains__)
        return [Precompiled(target, header, frozenset(by_target[target]), targets[0]) for target in targets]

    def _refuse(self, jobs: Sequence[Group], reason: str, includes: tuple[str, ...]) -> None:
        for target, its_jobs in self._by_target(jobs).items():
            sources = tuple(source for job in its_jobs for source in job.sources)
            self._bench.refusals.append(Refusal(target, Kind.PCH, sources, reason, includes))

    def _by_target(self, jobs: Sequence[Group]) -> dict[str, list[Group]]:
        by_target = defaultdict(list)
        for job in jobs:
            by_target[self._bench.build.target(job.sources[0])].append(job)
        return by_target
