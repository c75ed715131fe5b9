"""The violations of the project's rules that the head has and the base lacks."""

from collections.abc import Collection, Mapping
from functools import cached_property
from pathlib import Path

import numpy as np

from incgraph.changes.review.reading import RangeEnd, RangeGraphs
from incgraph.graph import costs
from incgraph.graph.transitive import variant_bits
from incgraph.reports.check import rules as rule_files
from incgraph.reports.check.checker import Checker
from incgraph.reports.check.rules import Baseline, ViolationKey
from incgraph.reports.check.web import Hop, Web
from incgraph.reports.report import Row


class Rules:
    """Read before the code is, so that a fault in the files shows at once."""

    def __init__(self, source: Path, baseline: Path | None) -> None:
        self._source = source
        self._rules = rule_files.read_rules(source)
        self._baseline = rule_files.read_baseline(baseline) if baseline else {}

    def newly_broken(self, reading: RangeGraphs, renamed: Mapping[str, str]) -> tuple[list[Row], list[str]]:
        """The rows of `check`, and the rules with a glob that matches nothing in the head."""
        before = Checker(_InMemory(reading.base), self._source, (), lenient=True)
        known: Baseline = dict(self._baseline)
        for violation in (each for rule in self._rules for each in before.violations(rule)):
            for rule, includer, included in violation.keys:
                key = ViolationKey(rule, renamed.get(includer, includer), renamed.get(included, included))
                held = known.get(key)
                known[key] = None if held is None else max(held, violation.figure or 0)
        after = Checker(_InMemory(reading.head), self._source, known, lenient=True)
        found = (each.beyond(known) for rule in self._rules for each in after.violations(rule))
        return [*filter(None, found)], [*dict.fromkeys(after.idle)]


class _InMemory:
    """Answers as the `check-` queries would, were the graph stored."""

    sized = True

    def __init__(self, side: RangeEnd) -> None:
        self._graph = graph = side.graph
        self._paths = paths = [file.path for file in graph.files]
        sources = {*side.stand_ins.values()}
        self.files: list[Row] = [
            {
                "path": file.path,
                "kind": "source" if file.source or file.path in sources else "header",
                "external": file.external,
            }
            for file in graph.files
            if file.path not in side.stand_ins
        ]
        self._probes = {(paths[tail], paths[head]) for tail, head in side.probes}
        lines = graph.includes.first_line.tolist() + [0] * len(graph.reaches)
        self._hops = [
            Hop(paths[tail], paths[head], line or None, variant_bits(graph.units.skipped_by.get(edge, ())))
            for edge, ((tail, head), line) in enumerate(zip(graph.topology.edges.pairs(), lines, strict=True))
        ]

        variants = dict(zip(paths, graph.units.variants, strict=False))
        self._web = Web((hop for hop in self._hops if hop[:2] not in self._probes), variants)
        self._weighed = Web(self._hops, variants) if self._probes else self._web

    @cached_property
    def _cost(self) -> list[int]:
        found = costs.at_load(self._graph, True)
        return found.cost.tolist() if found else []

    def routes(self, starts: list[str], ends: list[str], avoid: list[str]) -> list[Row]:
        return self._web.routes(starts, ends, avoid)

    def direct(self, starts: list[str], ends: list[str]) -> list[Row]:
        tails, heads = set(starts), set(ends)
        return [
            {"files": [hop.includer, hop.included], "lines": [hop.line]}
            for hop in self._hops[: len(self._graph.includes.edges)]
            if hop.includer in tails and hop.included in heads and hop[:2] not in self._probes
        ]

    def cycle_hops(self) -> list[Row]:
        cycle = dict(zip(self._paths, self._graph.topology.cycle_numbers().tolist(), strict=True))
        inner = (hop for hop in self._hops if cycle[hop.includer] == cycle[hop.included] != 0)
        return [
            {
                "cycle": cycle[hop.includer],
                "from": hop.includer,
                "to": hop.included,
                "line": hop.line,
                "probe": hop[:2] in self._probes,
            }
            for hop in sorted(inner, key=lambda hop: (cycle[hop.includer], hop.includer, hop.included))
        ]

    def figures(self, paths: list[str], wanted: Collection[str]) -> list[Row]:
        graph = self._graph
        number = {path: at for at, path in enumerate(self._paths)}
        direct = np.bincount(graph.includes.edges.included, minlength=len(number))
        rows = []
        for path in paths:
            at = number[path]
            reached = self._weighed.reached(path) if "deps" in wanted or "expanded" in wanted else set()
            rows.append(
                {
                    "path": path,
                    "dependents": int(graph.counts.dependents[at]),
                    "sources": int(graph.counts.sources[at]),
                    "direct": int(direct[at]),
                    "cost": self._cost[at] if "cost" in wanted else None,
                    "deps": len(reached),
                    "expanded": sum(graph.files[number[each]].bytes or 0 for each in [path, *reached]),
                }
            )
        return rows
