"""The include graph of some translation units together, in memory."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from incgraph.closure import closure
from incgraph.preprocess.tracer import UnitIncludes


class TakenLine(NamedTuple):
    """An include that a unit takes, from one file to another."""

    includer: str
    line: int  # It is 0 for a forced include.
    spelling: str
    included: str


def taken_lines(traces: Iterable[UnitIncludes]) -> list[TakenLine]:
    """Returns each include of the traces once, in their order, without those that lead to no file."""
    steps = dict.fromkeys(step[:4] for trace in traces for step in trace.steps)
    return [
        TakenLine(includer, line or 0, spelling, included)
        for includer, line, spelling, included in steps
        if isinstance(includer, str) and isinstance(included, str)
    ]


class TracedIncludes:
    """Has an edge for each include that any of the given units takes. Files go by their real paths."""

    def __init__(self, traces: Iterable[UnitIncludes]) -> None:
        # For each includer, each file that it includes and the first line that does.
        self.includes: defaultdict[str, dict[str, int]] = defaultdict(dict)
        for taken in taken_lines(traces):
            self.includes[taken.includer].setdefault(taken.included, taken.line)

    @cached_property
    def included_by(self) -> dict[str, list[str]]:
        includers = defaultdict(list)
        for includer, files in self.includes.items():
            for included in files:
                includers[included].append(includer)
        return dict(includers)

    def transitive_includes(self, *paths: str) -> set[str]:
        """Returns `paths` and all that they include, directly or not."""
        return closure(paths, lambda path: self.includes.get(path, ()))

    def transitive_includers(self, *paths: str) -> set[str]:
        """Returns `paths` and all that include them, directly or not."""
        return closure(paths, lambda path: self.included_by.get(path, ()))

    def line_leading_to(self, path: str, header: str) -> int:
        """Returns the first line of `path` through which it gets `header`, or 0 if no line does."""
        leading_there = self.transitive_includers(header)
        lines = [line for included, line in self.includes.get(path, {}).items() if included in leading_there]
        return min(lines, default=0)
