"""Weighs the candidates for a precompiled header, and chooses among them.

Precompiling a header saves what all translation units together spend on it and on its transitive includes.
It has a price as well: every unit is rebuilt whenever one of those files changes.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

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
        self._is_read_in = {language: np.zeros(size, np.bool_) for language in ("c", "c++")}
        for unit, files, microseconds in graph.unit_times():
            language = "c" if graph.paths[unit.source].endswith(".c") else "c++"
            self._is_read_in[language][files] = True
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
        """Calls `choose` for the whole graph. `costs` is `self.bytes` or `self.microseconds`."""
        change_rates = np.zeros(len(costs))
        change_rates[[self._number[path] for path in rates]] = [*rates.values()]
        return choose(candidates, self._number, self._brings, costs, total, change_rates)

    def only_language(self, path: str) -> str | None:
        """In a build of C and C++, the one of `c` and `c++` that reads the file, if the other does not."""
        languages = [
            language for language, is_read in self._is_read_in.items() if is_read[self._number[path]]
        ]
        is_mixed = all(is_read.any() for is_read in self._is_read_in.values())
        return languages[0] if is_mixed and len(languages) == 1 else None


def choose(
    candidates: Sequence[PchCandidate],
    number: Mapping[str, int],
    brings: Mapping[str, Numbers],
    costs: Numbers,
    total: float,
    change_rates: NDArray[np.float64],
) -> list[str]:
    """The headers that are worth precompiling. None of them brings in another.

    Each file has a `number`, and a candidate `brings` itself and its transitive includes. By number, `costs`
    has what all units spend on a file, and `change_rates` how often it changes for each build. `total` is the
    cost of the whole build.

    The choice is greedy. A header is taken if the files that it adds save a larger share of the build than
    their changes would rebuild. Inner headers are tried first, so that an outer one is not chosen for what
    its includes alone would save.
    """
    is_held = np.zeros(len(costs), np.bool_)
    chosen: list[str] = []
    for candidate in sorted(candidates, key=lambda each: (len(brings[each.path]), each.path)):
        files = brings[candidate.path]
        added = files[~is_held[files]]
        price = change_rates[added].sum()
        if not candidate.external:
            price += max(0, _FAIR_SHARE - candidate.share)
        # A system header that the load did not read has no size here, though such are among the largest.
        is_unread = candidate.external and not candidate.has_size
        if len(added) and (is_unread or costs[added].sum() > (price + _LEAST_SAVING) * total):
            is_held[files] = True
            inner = set(files.tolist())
            chosen = [path for path in chosen if number[path] not in inner]
            chosen.append(candidate.path)
    return chosen
