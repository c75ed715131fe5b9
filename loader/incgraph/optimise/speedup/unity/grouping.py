"""Forms groups of the sources that share most, without compiling any.

A group grows from one source, and always takes the source that lowers the goal's cost most. A source is
expected to add its own time, less that of the files which the group reads already. That saving counts in
each build that compiles both. Against it stand the builds that would have compiled only one of them.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from incgraph.optimise.prover import Group, Source
from incgraph.optimise.speedup.workbench import Workbench

_MOST_SOURCES = 32  # Beyond that a group gains little, and is slow to prove again.
# A group may take this share of a core's time in the plain build. That is about the core's whole time in the
# fast one, so a longer group would be the last to end.
_SHARE_OF_A_CORE = 0.35
_ALWAYS_SHORT_SECONDS = 10.0
_STARTUP_SECONDS = 0.01  # Of a compiler.
_MOST_SHARED = 0.85  # Of a job's time. The rest is for its own code.


class Grouper:
    """Forms groups. The caller fills `apart`: for each source, those that must not share its group."""

    def __init__(self, bench: Workbench, cores: int) -> None:
        self._bench = bench
        self.apart: defaultdict[Source, set[Source]] = defaultdict(set)
        sources = bench.build.sources
        seconds = [bench.times.alone(source) for source in sources]
        self._most_sources = min(_MOST_SOURCES, math.ceil(len(sources) / cores))
        self._most_seconds = max(_ALWAYS_SHORT_SECONDS, _SHARE_OF_A_CORE * sum(seconds) / cores, *seconds)
        self._builds = cache(lambda source: bench.goal.builds_that_compile(source.files))
        self._initialises_after = self._order_of_initialisers()

    def groups(self, sources: Sequence[Source], spare_jobs: int) -> Iterator[Group]:
        """Groups of sources that have the same flags. Together they take away at most `spare_jobs` jobs."""
        if len(sources) < 2:
            return
        sizes = self._bench.build.sizes
        files = sorted({path for source in sources for path in source.files})
        reads = np.array([[path in source.files for path in files] for source in sources])
        file_bytes = np.array([sizes[path] for path in files], float)
        source_bytes = reads @ file_bytes
        seconds = np.array([self._bench.times.alone(source) for source in sources])
        # The sources that are quickest for their size spend nearly all their time on what they include.
        file_seconds = file_bytes * np.quantile(seconds / np.maximum(source_bytes, 1), 0.25)
        even_size = math.ceil(len(sources) / math.ceil(len(sources) / self._most_sources))

        def seed_order(index: int) -> tuple[bool, float]:
            """Sources with static initialisers come first, in link order, and then the largest."""
            source = sources[index]
            if source in self._initialises_after:
                return False, self._bench.links.position(self._bench.build.object(source))
            return True, -source_bytes[index]

        free = sorted(range(len(sources)), key=seed_order)
        while free:
            growing = _GrowingGroup(reads, file_seconds, seconds)
            chosen: int | None = free[0]
            members: list[Source] = []
            while chosen is not None:
                free.remove(chosen)
                members.append(sources[chosen])
                growing.add(chosen, self._builds(sources[chosen]))
                has_room = len(members) < min(even_size, spare_jobs + 1)
                chosen = self._best_addition(growing, members, sources, free) if has_room else None
            if len(members) > 1:
                spare_jobs -= len(members) - 1
                # The group's object takes its first source's place in a link, so initialisers go first.
                members.sort(key=lambda source: source not in self._initialises_after)
                yield Group(tuple(members))

    def _best_addition(
        self, growing: "_GrowingGroup", members: list[Source], sources: Sequence[Source], free: list[int]
    ) -> int | None:
        """The index of the free source with which the group gains most, or None if none gains."""
        barred = set().union(*(self.apart[member] for member in members))
        initialising = [member for member in members if member in self._initialises_after]

        def keeps_order(source: Source) -> bool:
            """A group's initialisers run in a row, so they must do so in the plain build."""
            if not initialising or source not in self._initialises_after:
                return True
            return self._initialises_after[source] is initialising[-1]

        gains = {}
        for index in free:
            source = sources[index]
            is_short_enough = growing.seconds_with(index) <= self._most_seconds
            if is_short_enough and source not in barred and keeps_order(source):
                gains[index] = growing.gain(index, self._builds(source))
        best = max(gains, key=gains.__getitem__, default=None)
        return best if best is not None and gains[best] > 0 else None

    def _order_of_initialisers(self) -> dict[Source, Source | None]:
        """For each source with static initialisers, the one of its target that runs its own just before."""
        build, links = self._bench.build, self._bench.links
        initialising = [source for source in build.sources if links.has_steps(build.object(source))]
        initialising.sort(key=lambda source: links.position(build.object(source)))
        last: dict[str, Source] = {}
        before = {}
        for source in initialising:
            before[source] = last.get(build.target(source))
            last[build.target(source)] = source
        return before


class _GrowingGroup:
    """Foresees a group's time. `reads` has a row for each source, and a column for each file."""

    def __init__(self, reads: np.ndarray, file_seconds: np.ndarray, seconds: np.ndarray) -> None:
        self._reads = reads
        self._file_seconds = file_seconds
        self._alone = seconds
        self._is_read = np.zeros(len(file_seconds), bool)
        self._shared = np.zeros(len(seconds))  # For each source, the time of what the group does anyway.
        self._seconds = 0.0
        self._builds = 0

    def seconds_with(self, index: int) -> float:
        alone = self._alone[index]
        spared = min(self._shared[index], _MOST_SHARED * min(alone, self._seconds))
        return float(self._seconds + alone - spared)

    def gain(self, index: int, builds: int) -> float:
        """How far the cost falls if the source joins. `builds` are those that compile it."""
        apart = self._seconds * self._builds.bit_count() + self._alone[index] * builds.bit_count()
        return float(apart - self.seconds_with(index) * (self._builds | builds).bit_count())

    def add(self, index: int, builds: int) -> None:
        is_first = not self._builds
        self._seconds = self.seconds_with(index)
        self._builds |= builds
        new = self._reads[index] & ~self._is_read
        self._is_read |= new
        startup = _STARTUP_SECONDS if is_first else 0.0
        self._shared += self._reads[:, new] @ self._file_seconds[new] + startup
