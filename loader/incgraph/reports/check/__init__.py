"""Holds an include graph to the project's rules on layers, forbidden includes, cycles and budgets.

`rules` and `baseline` read the two files. `checker` finds the violations in a `CheckedGraph`, which is made
from the database for the `check` command, and from a graph in memory for `review`.
"""

from incgraph.reports.check.baseline import Baseline, ViolationKey, read_baseline
from incgraph.reports.check.checked_graph import CheckedGraph
from incgraph.reports.check.checker import Checker
from incgraph.reports.check.command import OptionalPath, annotation_totals, check, choose_rule_files
from incgraph.reports.check.percent import parse_percent
from incgraph.reports.check.rules import read_rules

__all__ = [
    "Baseline",
    "CheckedGraph",
    "Checker",
    "OptionalPath",
    "ViolationKey",
    "annotation_totals",
    "check",
    "choose_rule_files",
    "parse_percent",
    "read_baseline",
    "read_rules",
]
