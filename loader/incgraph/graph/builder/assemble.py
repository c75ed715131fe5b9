"""Facts in, one graph out: a node for each file and an edge for each pair."""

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
from incgraph.graph.builder import reaches, units
from incgraph.graph.builder.precompiled import with_precompiled
from incgraph.graph.builder.unity import adopt_members
from incgraph.graph.model import IncludeGraph, Includes, Mark, Node, unknown_sources
from incgraph.graph.topology import Edges, Numbers, Topology
from incgraph.graph.variants import Variants
from incgraph.progress import Progress, silent

K = TypeVar("K")

SKIPPED = "skipped-input"
_SEVERAL_RESOLUTIONS = "several-resolutions"

# By (conditional, forced, derived). A table of plain numbers, since enum arithmetic costs 1 µs an edge.
_MARKS = {
    (conditional, forced, derived): int(mark | Mark.FORCED * forced | Mark.STATED * (not derived))
    for conditional, mark in [(None, 0), (True, Mark.CONDITIONAL), (False, Mark.UNCONDITIONAL)]
    for forced in (False, True)
    for derived in (False, True)
}


def build(facts: Iterable[Fact], *, strict: bool = False, progress: Progress = silent) -> IncludeGraph:
    table = _Table()
    problems: dict[Problem, None] = {}
    skipped: dict[Skipped, None] = {}
    notes: dict[str, None] = {}
    targets: list[TargetFact] = []
    root = None
    for fact in facts:
        match fact:
            case Include():
                table.add_include(fact)
            case Taken():
                _add(table.taken, (table[fact.includer], table[fact.included]), fact.units)
            case Opened():
                _add(table.opened, table[fact.key], fact.units)
            case Reach():
                table.reaches.extend((table[fact.includer], table[fact.included]))
            case File():
                table.describe(fact)
            case Compilation():
                table.add_compilation(fact)
            case Timing():
                table.add_timing(fact)
            case ObjectOf():
                table.target_of[fact.object] = fact.target
            case UsesPrecompiled():
                table.precompiled[fact.number] = fact.header
            case ByEnding() | Probe():
                mark = Mark.PROBE if isinstance(fact, Probe) else Mark.BY_ENDING
                table.includes.extend((table[fact.includer], table[fact.included], 0, mark))
            case Problem():
                problems[fact] = None
            case Skipped():
                if strict:
                    raise InputError(f"{fact.path}: {fact.cause}")
                skipped[fact] = None
            case Note():
                notes[storable(fact.text)] = None
            case Root():
                root = storable(fact.path)
            case _ if isinstance(fact, TargetFact):
                targets.append(fact)
    if not table:
        causes = [f"{path}: {cause}" for path, cause in list(skipped)[:10]]
        raise InputError("\n".join(causes) or "the input names no C or C++ file, or --exclude hides them all")
    for path, cause in skipped:
        problems[Problem(SKIPPED, path, cause, "Mend or replace the file, and load again.", Effect.HIDES)] = (
            None
        )

    progress("Counting dependents", 0, None)
    files, renumber = table.finish()
    size = len(files)
    includes = _merge_includes(np.frombuffer(table.includes, np.int32).reshape(-1, 4), renumber)
    adopt_members(files, includes, {table.nodes[number].path for number in table.compiled})
    claimed = Edges(*renumber[np.frombuffer(table.reaches, np.int32).reshape(-1, 2).T]).distinct(size)
    topology = Topology(size, includes.edges + reaches.necessary(size, includes.edges, claimed))
    is_source = np.array([bool(file.source) for file in files])
    claims = table.claims(renumber.tolist())
    built, topology = units.resolve(claims, topology, len(includes.edges), is_source)
    headers = {unit: claims.number[key] for unit, key in table.precompiled.items() if key in claims.number}
    built = with_precompiled(built, headers, topology)
    variants = Variants.of(built.variants or [None] * size, built.skipped_by)
    if built.opened and not unknown_sources(files, built):  # Then each unit has its own resolution.
        problems = {problem: None for problem in problems if problem.problem != _SEVERAL_RESOLUTIONS}
    return IncludeGraph(
        files=files,
        includes=includes,
        reaches=topology.edges[len(includes.edges) :],
        topology=topology,
        counts=variants.count_reach(topology, is_source),
        problems=[*map(table.name_in, problems)],
        notes=[*notes],
        root=root,
        units=built,
        variants=variants,
        targets=targets,
        number=claims.number,
    )


def _add(sets: dict[K, int], key: K, more: int) -> None:
    # `0 | more` would copy it, and a source's includes all share one bitset of up to some kilobytes.
    sets[key] = sets[key] | more if key in sets else more


class _Table(dict[str, int]):
    """Numbers the keys as they come, and holds what the facts say of them."""

    def __init__(self) -> None:
        self.nodes: list[Node] = []
        self.includes = array("i")  # Rows of includer, included, line, marks.
        self.reaches = array("i")  # Rows of includer, included.
        self.opened: dict[int, int] = {}
        self.taken: dict[tuple[int, int], int] = {}
        self.compilations: dict[int, Compilation] = {}
        self.compiled: set[int] = set()
        self.target_of: dict[str, str] = {}  # By object.
        self.precompiled: dict[int, str] = {}  # By unit's number, the header's key.
        self.timings: dict[str, Timing] = {}

    def __missing__(self, key: str) -> int:
        self[key] = number = len(self.nodes)
        self.nodes.append(Node(key, external=key.startswith(EXTERNAL)))
        return number

    def add_include(self, include: Include) -> None:
        includer, included, line, conditional, forced, derived = include
        self.includes.extend(
            (self[includer], self[included], line or 0, _MARKS[conditional, forced, derived])
        )

    def add_compilation(self, compilation: Compilation) -> None:
        self.compiled.add(self[compilation.source])
        earlier = self.compilations.get(compilation.number)
        if earlier is None or compilation.known > earlier.known:
            self.compilations[compilation.number] = compilation

    def add_timing(self, timing: Timing) -> None:
        """Of a log and a trace of one object, the log has the whole time and the trace its parts."""
        earlier = self.timings.get(timing.object)
        if earlier and (earlier.files is None) != (timing.files is None):
            log, trace = (earlier, timing) if earlier.files is None else (timing, earlier)
            timing = trace._replace(seconds=log.seconds)
        self.timings[timing.object] = timing

    def claims(self, final: list[int]) -> units.Claims:
        return units.Claims(
            compilations=self.compilations,
            timings=self.timings,
            number={key: final[number] for key, number in self.items()},
            opened={final[file]: each for file, each in self.opened.items()},
            taken={(final[tail], final[head]): each for (tail, head), each in self.taken.items()},
            targets=self.target_of,
        )

    def describe(self, file: File) -> None:
        node = self.nodes[self[file.key]]
        if file.source is not None:
            node.source = node.source or file.source
        if file.bytes is not None:
            node.bytes = file.bytes
        if file.lines is not None:
            node.lines = file.lines
        node.spelling = node.spelling or (file.spelling and storable(file.spelling))
        node.url = node.url or (file.url and storable(file.url))
        node.role = node.role or file.role
        if file.objects or file.targets:
            node.objects = tuple(sorted({*node.objects, *map(storable, file.objects)}))
            node.targets = tuple(sorted({*node.targets, *map(storable, file.targets)}))

    def finish(self) -> tuple[list[Node], Numbers]:
        """The files in path order, and for each number given out so far the file's place in that order."""
        wanted = [_wanted_path(node) for node in self.nodes]
        rivals = Counter(wanted)
        for number, (node, path) in enumerate(zip(self.nodes, wanted, strict=True)):
            node.path = storable(path if rivals[path] == 1 and path else node.path)
            if len(node.path.encode()) > limits.MAX_PATH_BYTES:
                raise InputError(f"{node.path[:80]}…: a name over the limit of {limits.MAX_PATH_BYTES} bytes")
            if node.source is None:
                node.source = number in self.compiled or (not node.external and looks_like_source(node.path))
        order = sorted(range(len(self.nodes)), key=lambda number: self.nodes[number].path)
        return [self.nodes[number] for number in order], np.argsort(order)

    def name_in(self, problem: Problem) -> Problem:
        """`problem` with its file's final path in place of the key."""
        path = self.nodes[self[problem.path]].path if problem.path in self else storable(problem.path)
        return problem._replace(path=path, detail=storable(problem.detail), fix=storable(problem.fix))


def _wanted_path(node: Node) -> str:
    if node.external:
        return tidy_path(node.spelling or node.path.removeprefix(EXTERNAL))
    return node.path


def _merge_includes(rows: np.ndarray[tuple[int, int], np.dtype[np.int32]], renumber: Numbers) -> Includes:
    rows = rows[rows[:, 0] != rows[:, 1]]
    edges = Edges(renumber[rows[:, 0]], renumber[rows[:, 1]])
    codes = edges.codes(len(renumber))
    # By pair, then by line, with unknown lines last.
    order = np.lexsort((rows[:, 2], rows[:, 2] == 0, codes))
    lines = rows[order, 2].astype(np.int64)
    opens_pair = np.diff(codes[order], prepend=-1) != 0
    starts = np.flatnonzero(opens_pair)
    further = np.flatnonzero(~opens_pair & (np.diff(lines, prepend=0) > 0))
    all_lines: dict[int, list[int]] = {}
    for entry, line in zip(
        (np.cumsum(opens_pair)[further] - 1).tolist(), lines[further].tolist(), strict=True
    ):
        all_lines.setdefault(entry, [int(lines[starts[entry]])]).append(line)
    marks = np.bitwise_or.reduceat(rows[order, 3], starts).astype(np.int64)
    return Includes(edges[order[starts]], marks, lines[starts], all_lines)
