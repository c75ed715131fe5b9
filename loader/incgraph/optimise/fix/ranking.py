"""What each include line of a draft would save if it went with no repair: the most that it can save."""

from collections import Counter
from collections.abc import Iterable
from typing import Any, NamedTuple

from incgraph.graph.dominators import saved_by_each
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
    """What the source would stop reading without each of the project's lines among `steps`."""
    number = {source: 0}
    edges: list[tuple[int, int]] = []
    cuts: dict[Cut, int] = {}  # The index of each one's edge.
    for includer, line, spelling, included in steps:
        if not (isinstance(includer, str) and isinstance(included, str)):
            continue
        if line and patched.build.project.holds(includer):
            original_line = patched.original_line(includer, line)
            if original_line:
                cuts[Cut(includer, original_line, included, spelling)] = len(edges)
        edges.append((number.setdefault(includer, len(number)), number.setdefault(included, len(number))))
    if not cuts:
        return {}
    saved = saved_by_each(edges, [len(patched.content(path)) for path in number])
    return {cut: saved[edge] for cut, edge in cuts.items() if saved[edge]}
