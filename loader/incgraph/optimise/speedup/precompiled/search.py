"""Gives the jobs of a plan a precompiled header, where that pays on top of their groups.

Targets whose flags agree share one header. It is first tried on one quick job, which shows its harmful
includes and what it saves for each byte. Only if that promises a gain are the other jobs proved with it.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Sequence
from typing import NamedTuple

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


class _Trial(NamedTuple):
    """A header that is proved for one job of a pool."""

    header: ForcedHeader
    job: Group  # As it is without the header.
    bytes_spared: dict[Group, int]  # For each job of the pool, what it would no longer read.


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
        for source in build.sources:
            languages[build.target(source)].add(language(source.unit))
        pools: defaultdict[Hashable, list[Group]] = defaultdict(list)
        for target, its_jobs in self._by_target(self._jobs_without_header()).items():
            by_flags: defaultdict[Hashable, list[Group]] = defaultdict(list)
            for job in its_jobs:
                first = job.sources[0]
                by_flags[language(first.unit), build.flags(first)].append(job)
            flags = max(by_flags, key=lambda each: sum(map(times.of, by_flags[each])))
            # CMake shares the headers of all a target's languages, or none.
            only_for = target if len(languages[target]) > 1 else None
            pools[flags, only_for] += by_flags[flags]
        return [*pools.values()]

    def _jobs_without_header(self) -> list[Group]:
        """Those that could get one. GCC does not use a precompiled header while modules are on."""
        build = self._bench.build
        has_header = {build.target(source) for source in build.sources if source.unit.precompiled}
        return [
            job
            for job in self._bench.plan.jobs(self._sources)
            if build.target(job.sources[0]) not in has_header and not modules_flag(job.sources[0].unit)
        ]

    def _try(self, jobs: list[Group]) -> None:
        """Adds a header for those jobs of a pool that it speeds up and leaves the same."""
        bench = self._bench
        trial = self._find_header(jobs)
        if not trial:
            return
        header = trial.header
        users = self._users(jobs, trial)
        if not users:
            self._refuse(jobs, "a precompiled header would save too little", header.includes)
            return
        failures = bench.prover.failures([Group(job.sources, header) for job in users])
        for job, mismatches in failures.items():
            self._refuse([job], mismatches[0].reason, header.includes)
        users = [job for job in users if Group(job.sources, header) not in failures]
        proved = [Group(job.sources, header) for job in users]
        for job in proved:
            bench.times.note(job)
        bench.times.time(bench.times.start_sample(proved))
        parts = self._parts(users, header)
        if bench.cost(bench.plan.with_parts(parts)) >= bench.cost(bench.plan):
            self._refuse(users, "a precompiled header would save no time", header.includes)
        elif difference := bench.add(parts):
            self._refuse(users, difference, header.includes)

    def _find_header(self, jobs: list[Group]) -> _Trial | None:
        """Chooses a header, and chooses again without its harmful includes until a job is proved with it."""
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
            quickest = sorted(typical, key=bench.times.of)[:2]
            for job in quickest:
                if not bench.prover.failures([Group(job.sources, header)]):
                    return _Trial(header, job, spared)
            failed = quickest[-1]
            harmful = harmful_includes(bench.prover, failed, header.includes)
            for include, reason in harmful.items():
                self._refuse([failed], reason, (include,))
            barred |= harmful
        return None

    def _users(self, jobs: list[Group], trial: _Trial) -> list[Group]:
        """The jobs that the header is expected to speed up, or none if all together do not repay it."""
        times = self._bench.times
        with_header = Group(trial.job.sources, trial.header)
        times.note(with_header)
        times.time([trial.job, with_header])
        saved_in_trial = times.of(trial.job) - times.of(with_header)
        seconds_per_byte = saved_in_trial / max(trial.bytes_spared[trial.job], 1)
        savings = {job: seconds_per_byte * trial.bytes_spared[job] for job in jobs}
        users = [job for job in jobs if savings[job] > _LEAST_SAVING_OF_A_JOB * times.of(job)]
        saving = sum(savings[job] for job in users) - times.of_header(with_header)
        return users if saving > _LEAST_SAVING_OF_ALL * sum(map(times.of, jobs)) else []

    def _parts(self, users: list[Group], header: ForcedHeader) -> list[Precompiled]:
        """One for each target. All come to depend on the header's owner, so a library is preferred."""
        programs = {link.name for link in self._bench.build.links.programs if not link.is_shared}
        by_target = self._by_target(users)
        targets = sorted(by_target, key=lambda target: target in programs)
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
