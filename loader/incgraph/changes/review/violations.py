"""The violations of the project's rules that the head has and the base lacks."""

from collections.abc import Mapping
from pathlib import Path

from incgraph.changes.review.reading import RangeEnd, RangeGraphs
from incgraph.reports.check import Baseline, CheckedGraph, Checker, ViolationKey, read_baseline, read_rules
from incgraph.reports.report import Row


class Rules:
    """Read before the code is, so that a fault in the files shows at once."""

    def __init__(self, source: Path, baseline: Path | None) -> None:
        self._source = source
        self._rules = read_rules(source)
        self._baseline = read_baseline(baseline) if baseline else {}

    def newly_broken(self, reading: RangeGraphs, renamed: Mapping[str, str]) -> tuple[list[Row], list[str]]:
        """The rows of `check`, and the rules with a glob that matches nothing in the head."""
        before = Checker(self._checked(reading.base), self._source, (), lenient=True)
        known: Baseline = dict(self._baseline)
        for violation in (each for rule in self._rules for each in before.violations(rule)):
            for rule, includer, included in violation.keys:
                key = ViolationKey(rule, renamed.get(includer, includer), renamed.get(included, included))
                held = known.get(key)
                known[key] = None if held is None else max(held, violation.figure or 0)
        after = Checker(self._checked(reading.head), self._source, known, lenient=True)
        found = (each.beyond(known) for rule in self._rules for each in after.violations(rule))
        return [*filter(None, found)], [*dict.fromkeys(after.idle)]

    def _checked(self, end: RangeEnd) -> CheckedGraph:
        return CheckedGraph.in_memory(end.graph, self._rules, end.stand_ins)
