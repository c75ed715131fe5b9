"""Includes in memory, for the chains that rules show. A set of the build's variants is a bitset."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from incgraph.reports.report import Row

_EVERY = -1


class Hop(NamedTuple):
    includer: str
    included: str
    line: int | None
    skipped_by: int = 0


def bits(variants: Iterable[int]) -> int:
    return sum(1 << variant for variant in variants)


class Web:
    """A route counts if one of its first file's variants takes all of it, and so one unit does."""

    def __init__(self, hops: Iterable[Hop], variants: Mapping[str, Sequence[int] | None]) -> None:
        self._variants = variants
        self._from: defaultdict[str, list[Hop]] = defaultdict(list)
        for hop in sorted(hops, key=lambda hop: hop.included):
            self._from[hop.includer].append(hop)

    def reached(self, start: str) -> set[str]:
        seen = {start: self._of(start)}
        pending = [start]
        while pending:
            for hop in self._from[pending.pop()]:
                if new := seen[hop.includer] & ~hop.skipped_by & ~seen.get(hop.included, 0):
                    seen[hop.included] = seen.get(hop.included, 0) | new
                    pending.append(hop.included)
        return seen.keys() - {start}

    def routes(self, starts: Collection[str], ends: Collection[str], avoid: Collection[str]) -> list[Row]:
        """For each pair, the shortest chain whose paths sort first. None passes through a file of `avoid`."""
        starts, avoid = set(starts), set(avoid)
        into = self._below(starts, avoid)
        found = []
        for end in into.keys() & ends:
            done = {end}
            levels: list[dict[str, int]] = []
            for level in _levels(into, end, avoid):
                levels.append(level)
                for start in (level.keys() & starts) - done:
                    if variants := level[start] & self._of(start):
                        done.add(start)
                        found.append(self._chain(start, end, variants, levels[-2::-1], avoid))
        return sorted(found, key=lambda route: (route["files"][0], route["files"][-1]))

    def _of(self, path: str) -> int:
        return bits(self._variants.get(path) or [0])

    def _below(self, starts: set[str], avoid: set[str]) -> dict[str, list[Hop]]:
        """The hops that lead on from `starts`, by the file that they lead to."""
        into: dict[str, list[Hop]] = {}
        pending = [*starts]
        while pending:
            for hop in self._from[pending.pop()]:
                if hop.included not in into and hop.included not in avoid and hop.included not in starts:
                    pending.append(hop.included)
                into.setdefault(hop.included, []).append(hop)
        return into

    def _chain(
        self, start: str, end: str, variants: int, levels: list[dict[str, int]], avoid: set[str]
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


def _levels(into: Mapping[str, list[Hop]], end: str, avoid: set[str]) -> Iterator[dict[str, int]]:
    """For each distance from `end`, the files at it, each with the variants for which that is so."""
    level, seen = {end: _EVERY}, {end: _EVERY}
    while level:
        yield level
        nearer, level = level, {}
        for path, variants in nearer.items():
            for hop in into.get(path, ()) if path == end or path not in avoid else ():
                if new := variants & ~hop.skipped_by & ~seen.get(hop.includer, 0):
                    seen[hop.includer] = seen.get(hop.includer, 0) | new
                    level[hop.includer] = level.get(hop.includer, 0) | new
