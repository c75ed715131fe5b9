"""Proves unity groups in rounds.

A group that fails names the sources that it has changed. The rest of it is tried again in the next round, and
so gets smaller each time. In the first few rounds, the sources that were turned away form new groups.
"""

import os
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from itertools import chain, count

from incgraph.build.units import language
from incgraph.optimise.prover import Group, Mismatch, Source
from incgraph.optimise.speedup.plan import Verdict, files_of
from incgraph.optimise.speedup.unity.clashes import ClashFinder
from incgraph.optimise.speedup.unity.grouping import Grouper
from incgraph.optimise.speedup.workbench import Workbench

_ROUNDS_WITH_NEW_GROUPS = 3
# The share of the machine's memory that all its compilers may take in the proof, which leaves room for debug
# information and for the system.
_MEMORY_SHARE = 0.5
_NOISE = 1.5  # Each job is timed once, and on a busy machine the same work may then take that much longer.


class UnitySearch:
    """Adds groups of `sources` to the workbench's plan. They leave a job and memory for each of `cores`."""

    def __init__(self, bench: Workbench, sources: Sequence[Source], cores: int) -> None:
        self._bench = bench
        self._sources = sources
        self._cores = cores
        self._grouper = Grouper(bench, cores)
        self._undecided: list[Group] = []
        self._to_try_again: list[Sequence[Source]] = []
        self._suspects: set[Source] = set()  # A group has changed them, and no other source could be blamed.
        self._alone: set[Source] = set()  # They are tried in no further group.
        self._decided = 0

    def run(self) -> None:
        pools = self._pools()
        self._foresee_clashes(pools)
        for round_number in count():
            for sources in self._to_try_again:
                self._plan(sources)
            self._to_try_again = []
            if round_number < _ROUNDS_WITH_NEW_GROUPS:
                for pool in pools:
                    self._plan(self._free(pool))
            elif not self._undecided:
                break
            self._bench.prover.prove(self._undecided.copy(), self._decide)
        self._bench.times.time(self._bench.times.start_sample(self._bench.plan.groups))
        self._explain_the_rest(pools)

    def stop(self, reason: str) -> None:
        """Records the groups that an early end leaves undecided."""
        for group in self._undecided:
            if group not in self._bench.plan.groups:
                self._bench.refuse(group.sources, reason, Verdict.UNTRIED)

    def _pools(self) -> list[list[Source]]:
        """Sorts the sources so that only those of one pool can share a group. The slowest pool is first."""
        bench, build = self._bench, self._bench.build
        by_flags: defaultdict[Hashable, list[Source]] = defaultdict(list)
        for source in self._sources:
            if reason := bench.why_alone(source):
                bench.refuse([source], reason)
            else:
                flags = self._target_and_language(source), build.flags(source), source.unit.environment
                by_flags[flags].append(source)
        pools: list[list[Source]] = []
        for sources in by_flags.values():
            # Members of a static library can share a group only if the same programs take them.
            by_company: defaultdict[Hashable, list[Source]] = defaultdict(list)
            for source in sources:
                by_company[bench.links.company(build.object(source))].append(source)
            pools += by_company.values()
        return sorted(pools, key=lambda pool: -sum(map(bench.times.alone, pool)))

    def _target_and_language(self, source: Source) -> tuple[str, str]:
        return self._bench.build.target(source), language(source.unit)

    def _foresee_clashes(self, pools: list[list[Source]]) -> None:
        finder = ClashFinder(self._bench)
        for pool in pools:
            if len(pool) < 2:
                continue
            for these, those, reason in finder.among(pool):
                self._keep_apart(these, those)
                self._bench.refuse(dict.fromkeys([*these, *those]), reason)

    def _keep_apart(self, these: Sequence[Source], those: Sequence[Source]) -> None:
        for one_side, other_side in ((these, those), (those, these)):
            for source in one_side:
                self._grouper.apart[source].update(other_side)

    def _free(self, sources: Iterable[Source]) -> list[Source]:
        """Those of the sources that are in no group, and may still join one."""
        groups = [*self._bench.plan.groups, *self._undecided]
        taken = self._alone.union(*(group.sources for group in groups))
        return [source for source in sources if source not in taken]

    def _plan(self, sources: Sequence[Source]) -> None:
        """Forms groups for the next proof. A source that a link bars from one may join a later one."""
        while True:
            jobs = self._bench.plan.with_parts(self._undecided).jobs(self._bench.build.sources)
            for group in self._grouper.groups(self._free(sources), spare_jobs=len(jobs) - self._cores):
                linkable = self._linkable_part(group)
                if len(linkable.sources) > 1:
                    self._undecided.append(linkable)
                if linkable != group:
                    break
            else:
                return

    def _linkable_part(self, group: Group) -> Group:
        """The group without the sources that would change a link. This takes no compile."""

        def difference(tried: Group) -> str | None:
            planned = [*self._undecided, tried]
            return self._bench.link_difference(self._bench.plan.with_parts(planned), [tried], planned)

        if not difference(group):
            return group
        kept = group.sources[:1]
        for source in group.sources[1:]:
            if reason := difference(Group((*kept, source))):
                self._keep_apart([source], kept)
                self._bench.refuse([kept[0], source] if len(kept) == 1 else [source], reason)
            else:
                kept += (source,)
        return Group(kept)

    def _decide(self, group: Group, mismatches: list[Mismatch]) -> None:
        """Adds a proved group to the plan, or learns from a failed one."""
        bench = self._bench
        if mismatches:
            self._learn(group, mismatches)
        else:
            bench.times.note(group)
            if reason := self._why_not_worth_it(group) or bench.add([group]):
                self._split(group, reason)
        self._undecided.remove(group)
        self._decided += 1
        bench.show_progress("Proving groups", self._decided, self._decided + len(self._undecided))

    def _why_not_worth_it(self, group: Group) -> str | None:
        bench = self._bench
        memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
        alone = max(bench.prover.as_built(Group((source,))).peak_bytes for source in group.sources)
        peak = bench.prover.as_built(group).peak_bytes
        if peak > max(_MEMORY_SHARE * memory / self._cores, alone):
            return f"the group needs {peak / 1e6:,.0f} MB, which is too much for each of {self._cores} cores"

        def cost(job: Group) -> float:
            return bench.times.of(job) * bench.goal.builds_that_compile(files_of(job)).bit_count()

        if cost(group) > _NOISE * sum(cost(Group((source,))) for source in group.sources):
            return "the group would be slower than its sources"
        return None

    def _split(self, group: Group, reason: str) -> None:
        """For a fault of the whole group: each half is tried by itself."""
        middle = len(group.sources) // 2
        halves = group.sources[:middle], group.sources[middle:]
        self._keep_apart(*halves)
        self._to_try_again += halves
        self._bench.refuse(group.sources, reason)

    def _learn(self, group: Group, mismatches: list[Mismatch]) -> None:
        """Keeps each changed source away from what changed it, and has the rest of the group tried again."""
        sources = group.sources
        victims = set()
        for reason, victim, culprit in mismatches:
            if victim is None:
                continue
            source = sources[victim]
            victims.add(source)
            if culprit is None and victim == 1:
                culprit = 0  # No other source comes before it.
            if culprit is not None:
                self._keep_apart([source], [sources[culprit]])
                self._bench.refuse([sources[culprit], source], reason)
                continue
            # With no culprit, the source gets one more try, away from all that came before it.
            if victim == 0 or source in self._suspects:
                self._alone.add(source)
            self._suspects.add(source)
            self._keep_apart([source], sources[:victim])
            self._bench.refuse([source], reason)
        if victims:
            self._to_try_again.append([source for source in sources if source not in victims])
        else:
            self._split(group, mismatches[0].reason)

    def _explain_the_rest(self, pools: list[list[Source]]) -> None:
        """Gives a reason for each source that stays alone and has none yet, unless it is the only one."""
        explained = {source for refusal in self._bench.refusals for source in refusal.sources}
        of_target: defaultdict[tuple[str, str], list[Source]] = defaultdict(list)
        for source in chain.from_iterable(pools):
            of_target[self._target_and_language(source)].append(source)
        for pool in pools:
            for source in self._free(pool):
                others = [each for each in of_target[self._target_and_language(source)] if each is not source]
                if others and source not in explained:
                    self._bench.refuse([source], self._why_left_over(source, pool, others))

    def _why_left_over(self, source: Source, pool: list[Source], others: list[Source]) -> str:
        """The likeliest cause, since the grouper records none. `others` have its target and language."""
        bench, build = self._bench, self._bench.build
        if all(build.flags(other) != build.flags(source) for other in others):
            return "it has flags of its own"
        if len(pool) == 1:  # Others have its flags, so the links have parted it from them.
            return "a program that takes a group from the static library would get more than it does now"
        if bench.goal.for_edits and bench.goal.commits_that_edit(source.files):
            return "in a group, the recent commits would take longer to rebuild"
        if bench.links.has_steps(build.object(source)):
            return "no group with room keeps its static initialisers in their order"
        return f"no group has room for it, with {self._cores} cores to keep busy"
