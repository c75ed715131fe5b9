"""Collects a stream of facts, which may come in any order and may repeat, into compact tables.

A file gets a provisional number when its key is first seen. Once all facts are in, `files_in_path_order`
gives each file its path and its final number, and the other methods hand the tables out in those numbers.
"""

from array import array
from collections import Counter
from collections.abc import Iterable
from typing import TypeVar

import numpy as np

from incgraph import limits
from incgraph.errors import InputError
from incgraph.facts import (
    EXTERNAL,
    ByEnding,
    Compilation,
    Effect,
    Fact,
    File,
    Include,
    Note,
    ObjectOf,
    Opened,
    Probe,
    Problem,
    Reach,
    Remedy,
    Root,
    Skipped,
    Taken,
    Timing,
    UsesPrecompiled,
    looks_like_source,
    storable,
    tidy_path,
)
from incgraph.facts.targets import TargetFact
from incgraph.graph.builder.units import UnitFacts
from incgraph.graph.model import Includes, Mark, Node
from incgraph.graph.topology import Edges, Numbers

Key = TypeVar("Key")

SKIPPED = "skipped-input"  # The name of the problem that an unreadable input becomes.
_CAUSES_SHOWN = 10

# By (conditional, forced, derived). A table of plain numbers, since enum arithmetic costs 1 µs an edge.
_MARKS = {
    (conditional, forced, derived): int(
        mark | (Mark.FORCED if forced else 0) | (0 if derived else Mark.STATED)
    )
    for conditional, mark in [(None, 0), (True, Mark.CONDITIONAL), (False, Mark.UNCONDITIONAL)]
    for forced in (False, True)
    for derived in (False, True)
}


class _ProvisionalNumbers(dict[str, int]):
    """Gives a key the next number, and a node, when it is first looked up."""

    def __init__(self) -> None:
        self.nodes: list[Node] = []

    def __missing__(self, key: str) -> int:
        self[key] = number = len(self.nodes)
        self.nodes.append(Node(key, external=key.startswith(EXTERNAL)))
        return number


class FactTable:
    """All that the facts of one load say."""

    def __init__(self, facts: Iterable[Fact], *, strict: bool) -> None:
        self.root: str | None = None
        self.targets: list[TargetFact] = []
        # These three dicts are sets that keep their order.
        self.notes: dict[str, None] = {}
        self._problems: dict[Problem, None] = {}
        self._skipped: dict[Skipped, None] = {}
        self._remedies: dict[str, str] = {}  # By the path of a skipped file.
        self._number = _ProvisionalNumbers()
        self._nodes = self._number.nodes
        # There can be millions of edges, so they are kept as flat arrays and not as objects.
        self._includes = array("i")  # Rows of includer, included, line, marks.
        self._reaches = array("i")  # Rows of includer, included.
        self._opened: dict[int, int] = {}  # By file, a bitset of units.
        self._taken: dict[tuple[int, int], int] = {}  # By includer and included, a bitset of units.
        self._compilations: dict[int, Compilation] = {}  # By unit.
        self._compiled: set[int] = set()  # The files that are the source of a unit.
        self._precompiled: dict[int, str] = {}  # By unit, the key of the header that it gets precompiled.
        self._target_of: dict[str, str] = {}  # By object file.
        self._timings: dict[str, Timing] = {}  # By object file.
        self._add_all(facts, strict)
        if not self._nodes:
            causes = [f"{path}: {cause}" for path, cause in [*self._skipped][:_CAUSES_SHOWN]]
            raise InputError(
                "\n".join(causes) or "the input names no C or C++ file, or --exclude hides them all"
            )

    def _add_all(self, facts: Iterable[Fact], strict: bool) -> None:
        number = self._number
        for fact in facts:
            match fact:  # The commonest kinds come first.
                case Include():
                    includer, included, line, conditional, forced, derived = fact
                    marks = _MARKS[conditional, forced, derived]
                    self._includes.extend((number[includer], number[included], line or 0, marks))
                case Taken():
                    _add_units(self._taken, (number[fact.includer], number[fact.included]), fact.units)
                case Opened():
                    _add_units(self._opened, number[fact.key], fact.units)
                case Reach():
                    self._reaches.extend((number[fact.includer], number[fact.included]))
                case File():
                    self._add_file(fact)
                case Compilation():
                    self._add_compilation(fact)
                case Timing():
                    self._add_timing(fact)
                case ObjectOf():
                    self._target_of[fact.object] = fact.target
                case UsesPrecompiled():
                    self._precompiled[fact.number] = fact.header
                case ByEnding() | Probe():
                    # A row without a line, which is merged with the include's own and only adds the mark.
                    mark = Mark.PROBE if isinstance(fact, Probe) else Mark.BY_ENDING
                    self._includes.extend((number[fact.includer], number[fact.included], 0, mark))
                case Problem():
                    self._problems[fact] = None
                case Skipped():
                    if strict:
                        raise InputError(f"{fact.path}: {fact.cause}")
                    self._skipped[fact] = None
                case Remedy():
                    self._remedies[fact.path] = fact.fix
                case Note():
                    self.notes[storable(fact.text)] = None
                case Root():
                    self.root = storable(fact.path)
                case _ if isinstance(fact, TargetFact):
                    self.targets.append(fact)

    def _add_file(self, file: File) -> None:
        node = self._nodes[self._number[file.key]]
        if file.source is not None:
            node.source = node.source or file.source
        if file.bytes is not None:
            node.bytes = file.bytes
        if file.lines is not None:
            node.lines = file.lines
        if file.spelling and not node.spelling:
            node.spelling = storable(file.spelling)
        if file.url and not node.url:
            node.url = storable(file.url)
        node.role = node.role or file.role
        if file.objects or file.targets:
            node.objects = tuple(sorted({*node.objects, *map(storable, file.objects)}))
            node.targets = tuple(sorted({*node.targets, *map(storable, file.targets)}))

    def _add_compilation(self, compilation: Compilation) -> None:
        self._compiled.add(self._number[compilation.source])
        earlier = self._compilations.get(compilation.number)
        if earlier is None or compilation.known > earlier.known:
            self._compilations[compilation.number] = compilation

    def _add_timing(self, timing: Timing) -> None:
        """If an object has a logged time and a trace, the log gives the whole and the trace its parts."""
        earlier = self._timings.get(timing.object)
        if earlier and (earlier.files is None) != (timing.files is None):
            log, trace = (earlier, timing) if earlier.files is None else (timing, earlier)
            timing = trace._replace(seconds=log.seconds)
        self._timings[timing.object] = timing

    def files_in_path_order(self) -> tuple[list[Node], Numbers]:
        """The finished files, and for each provisional number the file's index among them.

        An external file's path is its name as written, such as `vector`. If several files would then have
        the same path, each keeps its key instead.
        """
        wanted = [_wanted_path(node) for node in self._nodes]
        claimants = Counter(wanted)
        for number, (node, path) in enumerate(zip(self._nodes, wanted, strict=True)):
            node.path = storable(path if path and claimants[path] == 1 else node.path)
            limits.check_path(node.path)
            if node.source is None:
                node.source = number in self._compiled or (not node.external and looks_like_source(node.path))
        order = sorted(range(len(self._nodes)), key=lambda number: self._nodes[number].path)
        return [self._nodes[number] for number in order], np.argsort(order)

    def compiled_paths(self) -> set[str]:
        return {self._nodes[number].path for number in self._compiled}

    def merged_includes(self, final_number: Numbers) -> Includes:
        """One include for each pair of different files, with the lines and marks of all its repeats."""
        rows = np.frombuffer(self._includes, np.int32).reshape(-1, 4)
        includer, included, line, marks = rows[rows[:, 0] != rows[:, 1]].T
        edges = Edges(final_number[includer], final_number[included])
        pair = edges.codes(len(final_number))
        # Sort by pair, and then by line, with the unknown line 0 last.
        order = np.lexsort((line, line == 0, pair))
        lines = line[order].astype(np.int64)
        starts_pair = np.diff(pair[order], prepend=-1) != 0
        firsts = np.flatnonzero(starts_pair)

        further = np.flatnonzero(~starts_pair & (np.diff(lines, prepend=0) > 0))
        merged_row = np.cumsum(starts_pair)[further] - 1
        all_lines: dict[int, list[int]] = {}
        for row, further_line in zip(merged_row.tolist(), lines[further].tolist(), strict=True):
            all_lines.setdefault(row, [int(lines[firsts[row]])]).append(further_line)
        merged_marks = np.bitwise_or.reduceat(marks[order], firsts).astype(np.int64)
        return Includes(edges[order[firsts]], merged_marks, lines[firsts], all_lines)

    def distinct_reaches(self, final_number: Numbers) -> Edges:
        includer, included = np.frombuffer(self._reaches, np.int32).reshape(-1, 2).T
        return Edges(final_number[includer], final_number[included]).distinct(len(final_number))

    def unit_facts(self, final_number: Numbers) -> UnitFacts:
        final = final_number.tolist()
        by_key = {key: final[number] for key, number in self._number.items()}
        return UnitFacts(
            compilations=self._compilations,
            timings=self._timings,
            number=by_key,
            opened={final[file]: units for file, units in self._opened.items()},
            taken={(final[tail], final[head]): units for (tail, head), units in self._taken.items()},
            targets=self._target_of,
            precompiled={unit: by_key[key] for unit, key in self._precompiled.items() if key in by_key},
        )

    def problems(self) -> list[Problem]:
        """The problems, and one for each unreadable input. They name files by path, and no longer by key."""
        advice = "Mend or replace the file, and load again."
        unreadable = (
            Problem(SKIPPED, path, cause, self._remedies.get(path, advice), Effect.HIDES)
            for path, cause in self._skipped
        )
        return [
            each._replace(path=self._path(each.path), detail=storable(each.detail), fix=storable(each.fix))
            for each in self._problems | dict.fromkeys(unreadable)
        ]

    def _path(self, key: str) -> str:
        return self._nodes[self._number[key]].path if key in self._number else storable(key)


def _add_units(bitsets: dict[Key, int], key: Key, units: int) -> None:
    # `0 | units` would copy the bitset, and a source's includes all share one of up to some kilobytes.
    bitsets[key] = bitsets[key] | units if key in bitsets else units


def _wanted_path(node: Node) -> str:
    if node.external:
        return tidy_path(node.spelling or node.path.removeprefix(EXTERNAL))
    return node.path
