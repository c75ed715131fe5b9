"""Which file includes which, in some traces together."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from incgraph.graph.transitive import closure
from incgraph.preprocess.tracer import UnitIncludes


class TracedIncludes:
    def __init__(self, traces: Iterable[UnitIncludes]) -> None:
        # For each includer, each file that it includes and the first line that does.
        self.includes: defaultdict[str, dict[str, int]] = defaultdict(dict)
        for step in dict.fromkeys(step for trace in traces for step in trace.steps):
            if isinstance(step.includer, str) and isinstance(step.included, str):
                self.includes[step.includer].setdefault(step.included, step.line or 0)

    @cached_property
    def included_by(self) -> dict[str, list[str]]:
        reverse = defaultdict(list)
        for includer, files in self.includes.items():
            for included in files:
                reverse[included].append(includer)
        return dict(reverse)

    def below(self, *paths: str) -> set[str]:
        return closure(paths, lambda path: self.includes.get(path, ()))

    def above(self, *paths: str) -> set[str]:
        return closure(paths, lambda path: self.included_by.get(path, ()))

    def through(self, path: str, header: str) -> int:
        """The first line of `path` that leads to `header`, or 0."""
        routes = self.above(header)
        return min((line for file, line in self.includes.get(path, {}).items() if file in routes), default=0)
