"""Estimates the CPU time of a plan, from the compiles of its proof.

The proof compiles without debug information, and only as far as assembly. So a sample of the jobs is also
compiled with all the build's flags, and the rest are scaled alike. Where the graph has a source's time from a
real build, that is used, and its job takes the share of it that the proof has measured.
"""

import math
import zlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from enum import Enum, auto
from typing import NamedTuple

from incgraph.optimise.prover import ForcedHeader, Group, GroupProver, Level, Source, is_optimised
from incgraph.optimise.speedup.build import PlainBuild
from incgraph.optimise.speedup.plan import Plan, files_of


class _JobKind(Enum):
    """Each kind has its own factor from a time in the proof to the time with all the flags."""

    SOURCE = auto()
    GROUP = auto()
    WITH_HEADER = auto()

    @classmethod
    def of(cls, job: Group) -> "_JobKind":
        if job.header:
            return cls.WITH_HEADER
        return cls.GROUP if len(job.sources) > 1 else cls.SOURCE


# One job in so many is timed with all the flags.
_JOBS_PER_SAMPLE = {_JobKind.SOURCE: 8, _JobKind.GROUP: 4, _JobKind.WITH_HEADER: 6}


class Work(NamedTuple):
    """One run of the compiler in a build."""

    seconds: float
    files: frozenset[str]  # It runs again when one of them changes.


class BuildTimes:
    """The seconds of each job. `recorded` has the seconds that a real build took for some sources."""

    def __init__(self, build: PlainBuild, prover: GroupProver, recorded: Mapping[Source, float]) -> None:
        self._build = build
        self._prover = prover
        self._recorded = recorded
        self._in_proof: dict[Group, float] = {}
        self._with_all_flags: defaultdict[_JobKind, dict[Group, float]] = defaultdict(dict)
        self._factors: dict[_JobKind, float] = {}
        self._header_seconds: dict[ForcedHeader, float] = {}
        self._header_files: dict[ForcedHeader, frozenset[str]] = {}

    def note(self, job: Group) -> None:
        """Takes the time of a job that the prover has compiled."""
        compiled = self._prover.as_built(job)
        self._in_proof[job] = compiled.seconds
        if job.header:
            self._header_seconds.setdefault(job.header, compiled.header_seconds)
            self._header_files[job.header] = compiled.header_files

    def start_sample(self, jobs: Sequence[Group]) -> list[Group]:
        """Starts to time some of these jobs, which are of one kind. The same ones are drawn in every run."""
        if not jobs:
            return []
        differing = [job for job in jobs if _proof_omits_much(job.sources[0])]
        differing.sort(key=lambda job: zlib.crc32(self._build.name(job.sources[0]).encode()))
        size = math.ceil(len(differing) / _JOBS_PER_SAMPLE[_JobKind.of(jobs[0])])
        sample = differing[:size]
        for job in sample:
            self._prover.start(job, Level.TIMED)
        return sample

    def time(self, sample: Sequence[Group]) -> None:
        """Waits for the times of these jobs with all the build's flags. Each must have been noted."""
        for job in sample:
            if not _proof_omits_much(job.sources[0]) or job not in self._in_proof:
                continue
            timed = self._prover.result(job, Level.TIMED)
            if timed.errors:
                continue
            kind = _JobKind.of(job)
            known = self._with_all_flags[kind]
            known[job] = timed.seconds
            self._factors[kind] = _ratio(sum(known.values()), sum(self._in_proof[each] for each in known))
            if job.header:
                self._header_seconds[job.header] = timed.header_seconds

    def is_known(self, source: Source) -> bool:
        return source in self._recorded or Group((source,)) in self._in_proof

    def alone(self, source: Source) -> float:
        """What the source takes in the plain build."""
        return self._recorded.get(source, self._own_estimate(Group((source,))))

    def of(self, job: Group) -> float:
        """What the job takes. Until it is noted, it is taken to save nothing."""
        if job not in self._in_proof:
            return self.apart(job)
        return self._own_estimate(job) * self._scale(job.sources)

    def apart(self, job: Group) -> float:
        """What the job's sources take in the plain build."""
        return sum(map(self.alone, job.sources))

    def of_header(self, job: Group) -> float:
        """What it takes to precompile the job's header."""
        assert job.header
        return self._header_seconds[job.header] * self._scale(job.sources)

    def work(self, plan: Plan) -> list[Work]:
        """All that a clean build compiles."""
        work = []
        for job in plan.jobs(self._build.sources):
            from_header = self._header_files[job.header] if job.header else frozenset()
            work.append(Work(self.of(job), files_of(job) | from_header))
        for part in plan.precompiled:
            if part.owner == part.target:
                work.append(Work(self.of_header(part.jobs()[0]), self._header_files[part.header]))
        return work

    def _own_estimate(self, job: Group) -> float:
        """The job's time on this machine, with all the build's flags."""
        kind = _JobKind.of(job)
        factor = self._factors.get(kind, self._factors.get(_JobKind.SOURCE, 1.0))
        return self._with_all_flags[kind].get(job, self._in_proof.get(job, 0.0) * factor)

    def _scale(self, sources: Sequence[Source]) -> float:
        """How the recorded times of these sources compare with those of this machine."""
        here = sum(self._own_estimate(Group((source,))) for source in sources)
        return _ratio(sum(map(self.alone, sources)), here)


def _proof_omits_much(source: Source) -> bool:
    """Whether debug information or the assembler counts. Beside optimisation, the assembler does not."""
    has_debug_information = any(argument.startswith("-g") for argument in source.unit.arguments)
    return has_debug_information or not is_optimised(source.unit)


def _ratio(part: float, whole: float) -> float:
    return part / whole if whole else 1.0
