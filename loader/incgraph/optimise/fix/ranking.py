"""What each include line of a draft would save if it went with no repair: the most that it can save."""

from collections import Counter
from collections.abc import Iterable
from itertools import pairwise
from typing import Any, NamedTuple

import rustworkx

from incgraph.optimise.fix.build import PatchedTree
from incgraph.preprocess.tracer import UnitIncludes


class Cut(NamedTuple):
    includer: str
    line: int  # In the original file.
    included: str
    spelling: str


class CutRanking:
    """Only the sources that an edit touched are ranked again."""

    def __init__(self) -> None:
        self._known: dict[str, tuple[list[UnitIncludes], dict[Cut, int]]] = {}
        self._total: Counter[Cut] = Counter()

    def savings(self, patched: PatchedTree) -> dict[Cut, int]:
        for source, numbers in patched.build.sources.items():
            traces = [patched.traces[number] for number in numbers]
            known, old = self._known.get(source, ([], {}))
            if list(map(id, known)) != list(map(id, traces)):
                self._known[source] = traces, (new := _savings(patched, source, traces))
                self._total.subtract(old)
                self._total.update(new)
        return +self._total


def _savings(patched: PatchedTree, source: str, traces: list[UnitIncludes]) -> dict[Cut, int]:
    """What the source loses with each line, less what its precompiled header loses, which it never read."""
    steps = {step[:4] for trace in traces for step in trace.steps}
    saved = _dominated(patched, source, steps)
    headers = {patched.build.units[number].precompiled for number in patched.build.sources[source]}
    if None not in headers:
        held = [step for step in steps if step[0] != source or step[3] in headers]
        for cut, size in _dominated(patched, source, held).items():
            saved[cut] = saved.get(cut, 0) - size
    return saved


def _dominated(patched: PatchedTree, source: str, steps: Iterable[tuple[Any, ...]]) -> dict[Cut, int]:
    """Each line of the project becomes a node between its two files, and saves what it dominates."""
    numbers: dict[str | Cut, int] = {source: 0}
    edges: list[tuple[int, int]] = []
    for includer, line, spelling, included in steps:
        if isinstance(includer, str) and isinstance(included, str):
            route: list[str | Cut] = [includer, included]
            if (
                line
                and patched.build.project.holds(includer)
                and (old := patched.original_line(includer, line))
            ):
                route.insert(1, Cut(includer, old, included, spelling))
            nodes = [numbers.setdefault(node, len(numbers)) for node in route]
            edges += pairwise(nodes)
    if not edges:
        return {}
    graph = rustworkx.PyDiGraph()
    graph.extend_from_edge_list(edges)
    above = rustworkx.immediate_dominators(graph, 0)
    below = [0 if isinstance(node, Cut) else len(patched.content(node)) for node in numbers]
    # A breadth-first search meets a node after its dominator.
    for layer in reversed(rustworkx.bfs_layers(graph, [0])[1:]):
        for node in layer:
            below[above[node]] += below[node]
    return {node: below[at] for node, at in numbers.items() if isinstance(node, Cut) and below[at]}
