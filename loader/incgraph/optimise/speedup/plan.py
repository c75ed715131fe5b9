"""A plan's parts, and the record of what was left out of it."""

from collections.abc import Collection, Iterable
from enum import StrEnum
from typing import NamedTuple

from incgraph.optimise.prover import ForcedHeader, Group, Source


class Kind(StrEnum):
    """The two ways to make a build faster."""

    UNITY = "unity"
    PCH = "pch"


class Verdict(StrEnum):
    PROVED = "proved"
    UNPROVED = "unproved"  # The code is the same, but the build does not say how it is linked.
    REJECTED = "rejected"
    UNTRIED = "untried"  # The run stopped first.


class Precompiled(NamedTuple):
    """One target's use of a precompiled header."""

    target: str
    header: ForcedHeader
    users: frozenset[Group]  # The target's jobs that get it, each as it is without it.
    owner: str  # The target that compiles the header, which may be this one.

    def jobs(self) -> list[Group]:
        """The users with the header, in a fixed order."""
        ordered = sorted(self.users, key=lambda job: job.sources[0].unit.number)
        return [Group(job.sources, self.header) for job in ordered]


Part = Group | Precompiled


class Plan(NamedTuple):
    """The groups here have two sources or more, and no header."""

    groups: tuple[Group, ...] = ()
    precompiled: tuple[Precompiled, ...] = ()

    @property
    def parts(self) -> list[Part]:
        return [*self.groups, *self.precompiled]

    def with_parts(self, parts: Collection[Part]) -> "Plan":
        groups = [part for part in parts if isinstance(part, Group)]
        precompiled = [part for part in parts if isinstance(part, Precompiled)]
        return Plan((*self.groups, *groups), (*self.precompiled, *precompiled))

    def without(self, parts: Collection[Part]) -> "Plan":
        """A group that goes no longer uses a header, and a header that nothing uses goes too."""
        kept = [part for part in self.precompiled if part not in parts]
        kept = [part._replace(users=part.users.difference(parts)) for part in kept]
        groups = tuple(group for group in self.groups if group not in parts)
        return Plan(groups, tuple(part for part in kept if part.users))

    def jobs(self, sources: Iterable[Source]) -> list[Group]:
        """All that is compiled for these sources, each job with its header."""
        grouped = {source for group in self.groups for source in group.sources}
        alone = [Group((source,)) for source in sources if source not in grouped]
        header_of = {job: part.header for part in self.precompiled for job in part.users}
        return [Group(job.sources, header_of.get(job)) for job in (*self.groups, *alone)]


class Refusal(NamedTuple):
    """Why sources do not share a group, or do not get a precompiled header."""

    target: str
    kind: Kind
    sources: tuple[Source, ...]
    reason: str
    headers: tuple[str, ...] = ()  # As in `ForcedHeader.includes`.
    verdict: Verdict = Verdict.REJECTED


def sources_of(part: Part) -> tuple[Source, ...]:
    if isinstance(part, Group):
        return part.sources
    return tuple(source for job in part.jobs() for source in job.sources)


def files_of(job: Group) -> frozenset[str]:
    """What the job's sources read, whatever its header adds."""
    return frozenset().union(*(source.files for source in job.sources))
