"""Weighs the candidates for a precompiled header, and chooses among them.

Precompiling a header saves what all translation units together spend on it and on its transitive includes.
It has a price as well: every unit is rebuilt whenever one of those files changes.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from incgraph.graph.sized import SizedGraph
from incgraph.graph.topology import Numbers, Topology
from incgraph.graph.variants import Variants

# A header that saves less than this share of the build is only clutter.
_LEAST_SAVING = 0.001
# A project's header that fewer than this share of the sources include would be forced on more units than it
# serves. It must also save the difference: at a share of 0.3, a further 20% of the build.
_FAIR_SHARE = 0.5


class PchCandidate(NamedTuple):
    """A header that might be precompiled."""

    path: str
    external: bool
    share: float  # Of the sources, those that include it transitively.
    has_size: bool


class PchSaving(NamedTuple):
    """What the units would no longer read. The fields are named as the columns of the report."""

    saved_bytes: int
    saved_seconds: float
    estimated_seconds: float  # The part of the seconds that is not measured, but shared out by size.


class PchCostModel:
    """What all units together spend on each file, and which files each candidate brings in."""

    def __init__(self, graph: SizedGraph, candidates: Sequence[str], exact: bool) -> None:
        """Unless the graph is `exact`, a header is not relied on for what it includes under an `#if`."""
        size = len(graph.paths)
        self._number = {path: number for number, path in enumerate(graph.paths)}
        self.bytes, self.microseconds, self._estimated = np.zeros((3, size), np.int64)
        # What a header brings in can differ by variant. Of those that open it, the largest one decides.
        units_in_variant = Counter(unit.variant for unit in graph.units)
        variant_of, units_in_chosen = np.zeros((2, size), np.int64)
        for unit, files, microseconds in graph.unit_times():
            self.bytes[files] += graph.weights[files]
            self.microseconds[files] += microseconds
            if unit.trace is None:
                self._estimated[files] += microseconds
            outvoted = files[units_in_chosen[files] < units_in_variant[unit.variant]]
            variant_of[outvoted] = unit.variant
            units_in_chosen[outvoted] = units_in_variant[unit.variant]
        if not exact:
            certain = graph.edges[np.setdiff1d(np.arange(len(graph.edges)), graph.conditional)]
            graph = replace(graph, topology=Topology(size, certain), variants=Variants.of([None] * size, {}))
            variant_of[:] = 0
        numbers = {path: self._number[path] for path in candidates}
        self._brings = {path: graph.reached(int(variant_of[file]), file) for path, file in numbers.items()}

    def saving(self, paths: Sequence[str]) -> PchSaving:
        """What is saved if these candidates are precompiled together."""
        files = np.unique(np.concatenate([np.zeros(0, np.int64), *(self._brings[path] for path in paths)]))
        return PchSaving(
            saved_bytes=int(self.bytes[files].sum()),
            saved_seconds=int(self.microseconds[files].sum()) / 1e6,
            estimated_seconds=int(self._estimated[files].sum()) / 1e6,
        )

    def choose(
        self, candidates: Sequence[PchCandidate], costs: Numbers, total: float, rates: Mapping[str, float]
    ) -> list[str]:
        """The headers that are worth precompiling. None of them brings in another.

        `costs` is `self.bytes` or `self.microseconds`, and `total` is the whole build's in the same measure.
        `rates` gives the share of commits that change each file.

        The choice is greedy. A header is taken if the files that it adds save a larger share of the build
        than their changes would rebuild. Inner headers are tried first, so that an outer one is not chosen
        for what its includes alone would save.
        """
        change_rate = np.zeros(len(costs))
        change_rate[[self._number[path] for path in rates]] = [*rates.values()]
        is_held = np.zeros(len(costs), np.bool_)
        chosen: list[str] = []
        for candidate in sorted(candidates, key=lambda each: (len(self._brings[each.path]), each.path)):
            brings = self._brings[candidate.path]
            added = brings[~is_held[brings]]
            price = change_rate[added].sum()
            if not candidate.external:
                price += max(0, _FAIR_SHARE - candidate.share)
            # A system header that the load did not read has no size here, though such are among the largest.
            is_unread = candidate.external and not candidate.has_size
            if len(added) and (is_unread or costs[added].sum() > (price + _LEAST_SAVING) * total):
                is_held[brings] = True
                inner = set(brings.tolist())
                chosen = [path for path in chosen if self._number[path] not in inner]
                chosen.append(candidate.path)
        return chosen
