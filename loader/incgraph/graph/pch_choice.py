"""Weighs the candidates for a precompiled header."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from incgraph.graph.sized import SizedGraph
from incgraph.graph.topology import Numbers, Topology
from incgraph.graph.variants import Variants
from incgraph.reports.report import Row

# A header that saves less than this share of the build is only clutter.
_LEAST_SAVING = 0.001
# A project's header with a smaller share is forced on more units than it serves, and must save the more.
_FAIR_SHARE = 0.5


class PchCostModel:
    """By file, what all units together spend on it, and what each candidate brings in."""

    def __init__(self, shape: SizedGraph, candidates: Sequence[str], exact: bool) -> None:
        size = len(shape.paths)
        self._number = {path: number for number, path in enumerate(shape.paths)}
        self.bytes, self.microseconds, self.estimated, variant = (np.zeros(size, np.int64) for _ in range(4))
        followers, peers = Counter(unit.variant for unit in shape.units), np.zeros(size, np.int64)
        for unit, files, microseconds in shape.openings():
            self.bytes[files] += shape.weights[files]
            self.microseconds[files] += microseconds
            if unit.trace is None:
                self.estimated[files] += microseconds
            # What a header brings in can differ by unit, so take the commonest kind of unit that opens it.
            outvoted = files[peers[files] < followers[unit.variant]]
            variant[outvoted], peers[outvoted] = unit.variant, followers[unit.variant]
        if not exact:  # A header cannot be relied on for what it includes under a condition.
            sure = shape.edges[np.setdiff1d(np.arange(len(shape.edges)), shape.conditional)]
            shape = replace(shape, topology=Topology(size, sure), variants=Variants.of([None] * size, {}))
            variant[:] = 0
        numbers = {path: self._number[path] for path in candidates}
        self._brings = {path: shape.reached(int(variant[file]), file) for path, file in numbers.items()}

    def saving(self, paths: Sequence[str]) -> Row:
        """What the units no longer read if these are precompiled."""
        files = np.unique(np.concatenate([np.zeros(0, np.int64), *map(self._brings.__getitem__, paths)]))
        return {
            "saved_bytes": int(self.bytes[files].sum()),
            "saved_seconds": int(self.microseconds[files].sum()) / 1e6,
            "estimated_seconds": int(self.estimated[files].sum()) / 1e6,
        }

    def choose(
        self, rows: Sequence[Row], costs: Numbers, total: float, rates: Mapping[str, float]
    ) -> list[str]:
        """The headers worth precompiling, of which none brings in another.

        `costs` are by file, and `total` is the whole build's. `rates` are the shares of commits that change
        each file. Inner headers go first, so that one is not chosen for what its includes alone would save.
        """
        rate = np.zeros(len(costs))
        rate[[self._number[path] for path in rates]] = [*rates.values()]
        taken = np.zeros(len(costs), np.bool_)
        chosen: list[str] = []
        for row in sorted(rows, key=lambda row: (len(self._brings[row["path"]]), row["path"])):
            brings = self._brings[row["path"]]
            new = brings[~taken[brings]]
            risk = rate[new].sum() + (0 if row["external"] else max(0, _FAIR_SHARE - row["share"]))
            # A system header that the load did not read has no weight, and is among the heaviest.
            unweighed = row["external"] and row["bytes"] is None
            if len(new) and (unweighed or costs[new].sum() > (risk + _LEAST_SAVING) * total):
                taken[brings] = True
                inner = set(brings.tolist())
                chosen = [*(path for path in chosen if self._number[path] not in inner), row["path"]]
        return chosen
