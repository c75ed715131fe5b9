"""Finds the violations of the project's rules that the head of a range has and its base lacks.

The base's violations are added to the project's baseline, and the head is checked against that. So a change
is not blamed for what was broken before it.
"""

from collections.abc import Mapping
from pathlib import Path

from incgraph.changes.review.ends import RangeEnd, RangeGraphs
from incgraph.reports.check import Baseline, CheckedGraph, Checker, ViolationKey, read_baseline, read_rules
from incgraph.reports.report import Row


class RuleComparison:
    """Checks both ends by today's rules. It reads its files at once, so that a fault in them shows early."""

    def __init__(self, rule_file: Path, baseline_file: Path | None) -> None:
        self._rule_file = rule_file
        self._rules = read_rules(rule_file)
        self._baseline = read_baseline(baseline_file) if baseline_file else {}

    def new_violations(self, graphs: RangeGraphs, renamed: Mapping[str, str]) -> tuple[list[Row], list[str]]:
        """The new violations as rows of `check`, and the rules with a glob that matches no file now."""
        accepted = self._accepted(graphs.base, renamed)
        checker = self._checker(graphs.head, accepted)
        rows = []
        for rule in self._rules:
            for violation in checker.violations(rule):
                if row := violation.beyond(accepted):
                    rows.append(row)
        return rows, list(dict.fromkeys(checker.idle))

    def _accepted(self, base: RangeEnd, renamed: Mapping[str, str]) -> Baseline:
        """The project's baseline together with the base's violations, under the head's file names."""
        accepted = dict(self._baseline)
        checker = self._checker(base, {})
        for rule in self._rules:
            for violation in checker.violations(rule):
                for rule_name, includer, included in violation.keys:
                    key = ViolationKey(
                        rule_name, renamed.get(includer, includer), renamed.get(included, included)
                    )
                    # Where the baseline caps a figure, it may stay as large as it is in the base.
                    cap = accepted.setdefault(key, None)
                    if cap and violation.figure and not cap.allows(violation.figure):
                        accepted[key] = cap._replace(figure=violation.figure)
        return accepted

    def _checker(self, end: RangeEnd, baseline: Baseline) -> Checker:
        graph = CheckedGraph.in_memory(end.graph, self._rules)
        return Checker(graph, self._rule_file, baseline, lenient=True)
