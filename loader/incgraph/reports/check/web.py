"""Includes in memory, for the chains that rules show. A set of the build's variants is a bitset."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from incgraph.graph import transitive
from incgraph.reports.report import Row


class Hop(NamedTuple):
    includer: str
    included: str
    line: int | None
    skipped_by: int = 0


class Web:
    """A route counts if one of its first file's variants takes all of it, and so one unit does."""

    def __init__(self, hops: Iterable[Hop], variants: Mapping[str, Sequence[int] | None]) -> None:
        self._of = cache(lambda path: transitive.own_variants(variants.get(path)))
        self._from: defaultdict[str, list[Hop]] = defaultdict(list)
        for hop in sorted(hops, key=lambda hop: hop.included):
            self._from[hop.includer].append(hop)

    @cached_property
    def _links(self) -> transitive.Links[str]:
        return {path: [(hop.included, hop.skipped_by) for hop in hops] for path, hops in self._from.items()}

    def reached(self, start: str) -> set[str]:
        return transitive.reached(self._links, {start: self._of(start)}).keys() - {start}

    def routes(self, starts: Collection[str], ends: Collection[str], avoid: Collection[str]) -> list[Row]:
        """For each pair, the shortest chain whose paths sort first. None passes through a file of `avoid`."""
        starts, avoid = set(starts), set(avoid)
        into = self._below(starts, avoid)
        links = {path: steps for path, steps in into.items() if path not in avoid}
        found = []
        for end in into.keys() & ends:
            links[end] = into[end]
            done = {end}
            levels: list[Mapping[str, int]] = []
            for level in transitive.levels(links, {end: transitive.EVERY_VARIANT}):
                levels.append(level)
                for start in (level.keys() & starts) - done:
                    if variants := level[start] & self._of(start):
                        done.add(start)
                        found.append(self._chain(start, end, variants, levels[-2::-1], avoid))
            if end in avoid:
                del links[end]
        return sorted(found, key=lambda route: (route["files"][0], route["files"][-1]))

    def _below(self, starts: set[str], avoid: set[str]) -> dict[str, list[tuple[str, int]]]:
        """The hops that lead on from `starts`, as links from the included file back to its includer."""
        into: dict[str, list[tuple[str, int]]] = {}
        pending = [*starts]
        while pending:
            for hop in self._from[pending.pop()]:
                if hop.included not in into and hop.included not in avoid and hop.included not in starts:
                    pending.append(hop.included)
                into.setdefault(hop.included, []).append((hop.includer, hop.skipped_by))
        return into

    def _chain(
        self, start: str, end: str, variants: int, levels: list[Mapping[str, int]], avoid: set[str]
    ) -> Row:
        files, lines = [start], []
        for level in levels:
            for hop in self._from[files[-1]]:
                taking = variants & ~hop.skipped_by & level.get(hop.included, 0)
                if taking and (hop.included == end or hop.included not in avoid):
                    files.append(hop.included)
                    lines.append(hop.line)
                    variants = taking
                    break
        return {"files": files, "lines": lines}
