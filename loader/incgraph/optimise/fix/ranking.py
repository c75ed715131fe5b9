"""Counts what each include line would save if it were removed, and nothing added to make up for it.

That gross saving is the size of the files that a source gets through this line alone, summed over all
sources. It is an upper bound on the line's net gain, which is why the search takes cuts in this order.
"""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from incgraph.graph.dominators import saved_by_each
from incgraph.optimise.editing.build import PatchedTree
from incgraph.preprocess.traced_includes import TakenLine, taken_lines
from incgraph.preprocess.tracer import UnitIncludes


class Cut(NamedTuple):
    """An include line that might be removed."""

    includer: str
    line: int  # In the original file.
    included: str
    spelling: str  # With its quotes or angle brackets.

    @property
    def location(self) -> tuple[str, int]:
        return self.includer, self.line


class _RankedSource(NamedTuple):
    traces: list[UnitIncludes]
    savings: dict[Cut, int]


class CutRanking:
    """Keeps the savings up to date as edits give new `PatchedTree`s. Only affected sources are recounted."""

    def __init__(self) -> None:
        self._sources: dict[str, _RankedSource] = {}
        self._total: Counter[Cut] = Counter()

    def gross_savings(self, tree: PatchedTree) -> dict[Cut, int]:
        """Returns the bytes for each of the project's lines that saves any."""
        for source, numbers in tree.build.units_of_source.items():
            traces = [tree.traces[number] for number in numbers]
            earlier = self._sources.get(source)
            if earlier:
                # Trees share the trace of a unit that no edit between them affects.
                if all(old is new for old, new in zip(earlier.traces, traces, strict=True)):
                    continue
                self._total.subtract(earlier.savings)
            savings = _savings_of_source(tree, source, traces)
            self._sources[source] = _RankedSource(traces, savings)
            self._total.update(savings)
        return {cut: saved for cut, saved in self._total.items() if saved > 0}


def _savings_of_source(tree: PatchedTree, source: str, traces: list[UnitIncludes]) -> dict[Cut, int]:
    """Returns the bytes that removing each line saves this source, its precompiled header's files aside."""
    includes = taken_lines(traces)
    savings = _savings(tree, source, includes)
    precompiled = {tree.build.units[number].precompiled for number in tree.build.units_of_source[source]}
    if None not in precompiled:
        of_precompiled = [
            each for each in includes if each.includer != source or each.included in precompiled
        ]
        for cut, saved in _savings(tree, source, of_precompiled).items():
            savings[cut] = savings.get(cut, 0) - saved
    return savings


def _savings(tree: PatchedTree, source: str, includes: Iterable[TakenLine]) -> dict[Cut, int]:
    """Returns what the source would stop reading without each of the project's lines among `includes`."""
    file_numbers = {source: 0}
    edges: list[tuple[int, int]] = []
    edge_of: dict[Cut, int] = {}
    for includer, line, spelling, included in includes:
        if line and tree.build.project.holds(includer):
            original_line = tree.original_line(includer, line)
            if original_line:  # A line that a repair added is never cut.
                edge_of[Cut(includer, original_line, included, spelling)] = len(edges)
        tail = file_numbers.setdefault(includer, len(file_numbers))
        head = file_numbers.setdefault(included, len(file_numbers))
        edges.append((tail, head))
    if not edge_of:
        return {}
    saved = saved_by_each(edges, [len(tree.content(path)) for path in file_numbers])
    return {cut: saved[edge] for cut, edge in edge_of.items() if saved[edge]}
