"""The prover for unity groups and forced headers."""

from collections.abc import Callable, Sequence
from typing import Any, Self

from incgraph.files.project import Project
from incgraph.optimise.prover.groups.command import is_optimised
from incgraph.optimise.prover.groups.comparing import GroupComparison
from incgraph.optimise.prover.groups.compiling import GroupCompiler
from incgraph.optimise.prover.groups.model import Compiled, Group, Level, Mismatch, Source
from incgraph.optimise.prover.originals import OriginalContents
from incgraph.optimise.prover.pool import CompilerPool


class GroupProver:
    """Compiles groups, with up to `jobs` compilers at once, and compares them with their sources.

    Use it in a `with` block. Whatever waits raises `OutOfTime` at the `deadline`, a value of
    `time.monotonic`. To use all cores, start all the work before waiting for any.
    """

    def __init__(
        self, project: Project, originals: OriginalContents, *, jobs: int, deadline: float | None = None
    ) -> None:
        self._show = project.show
        self._pool = CompilerPool(originals, jobs, deadline)
        self._compiler = GroupCompiler(project, originals, self._pool)
        self.counts = self._pool.counts

    def __enter__(self) -> Self:
        self._pool.__enter__()
        return self

    def __exit__(self, *exception: Any) -> None:
        self._pool.__exit__(*exception)

    def start(self, group: Group, level: Level) -> None:
        self._compiler.start(group, level)

    def cancel_queued(self) -> None:
        """Drops the compiles that have not begun."""
        self._pool.cancel_queued()

    def result(self, group: Group, level: Level) -> Compiled:
        return self._pool.wait(self._compiler.start(group, level))

    def alone(self, source: Source) -> Compiled:
        """The source by itself, without optimisation."""
        return self.result(Group((source,)), Level.UNOPTIMISED)

    def as_built(self, group: Group) -> Compiled:
        """The group as the build optimises it."""
        return self.result(group, own_level(group))

    def start_alone(self, source: Source) -> None:
        """Starts the compiles that `alone` and `as_built` wait for."""
        group = Group((source,))
        self.start(group, Level.UNOPTIMISED)
        self.start(group, own_level(group))

    def prove(self, groups: Sequence[Group], done: Callable[[Group, list[Mismatch]], None]) -> None:
        """Calls `done` for each group as soon as it is decided. A group with no mismatch is proved.

        Each of the sources must compile alone. A group is optimised only once its code has passed.
        """
        for group in groups:
            for source in group.sources:
                self.start_alone(source)
            self.start(group, Level.UNOPTIMISED)
        optimised = []
        for group in groups:
            mismatches = self._comparison(group, Level.UNOPTIMISED).of_code()
            if mismatches or own_level(group) is Level.UNOPTIMISED:
                done(group, mismatches or self._comparison(group, Level.UNOPTIMISED).of_own_flags())
            else:
                self.start(group, Level.OPTIMISED)
                optimised.append(group)
        for group in optimised:
            done(group, self._comparison(group, Level.OPTIMISED).of_own_flags())

    def failures(self, groups: Sequence[Group]) -> dict[Group, list[Mismatch]]:
        """Those of the groups that are not proved."""
        outcomes: dict[Group, list[Mismatch]] = {}
        self.prove(groups, outcomes.__setitem__)
        return {group: outcomes[group] for group in groups if outcomes[group]}

    def _comparison(self, group: Group, level: Level) -> GroupComparison:
        alone = [self.result(Group((source,)), level) for source in group.sources]
        return GroupComparison(group, self.result(group, level), alone, self._show)


def own_level(group: Group) -> Level:
    """The level that gives the build's own warnings and symbols."""
    return Level.OPTIMISED if is_optimised(group.sources[0].unit) else Level.UNOPTIMISED
