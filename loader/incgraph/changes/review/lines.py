"""The include lines that one version has and the other lacks, and what each costs."""

import posixpath
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from incgraph.changes.review.reading import RangeEnd, RangeGraphs
from incgraph.changes.review.versions import content
from incgraph.graph.model import IncludeGraph, Mark
from incgraph.graph.savings import saved_one_by_one
from incgraph.preprocess.syntax import scan
from incgraph.reports.report import Row
from incgraph.reports.sizes import basis


def changed_lines(reading: RangeGraphs, changed: Mapping[str, Path], renamed: Mapping[str, str]) -> list[Row]:
    """The dearest addition first, and the largest saving last. Paths are as in the graph."""
    earlier = {new: old for old, new in renamed.items()}
    added = _rows("added", reading.head, reading.base, changed, earlier)
    removed = _rows("removed", reading.base, reading.head, changed, renamed)
    return [
        *sorted(added, key=lambda row: (-row["bytes"], row["from"], row["line"], row["to"])),
        *sorted(removed, key=lambda row: (row["bytes"], row["from"], row["line"], row["to"])),
    ]


def _rows(
    change: str, side: RangeEnd, other: RangeEnd, changed: Mapping[str, Path], there: Mapping[str, str]
) -> list[Row]:
    graph = side.graph
    found = dict(_lacking(side, other, changed, there))
    rows = []
    for (edge, marks), price in zip(found.items(), _prices(graph, [*found]), strict=True):
        includes = graph.includes
        rows.append(
            {
                "change": change,
                "from": graph.files[includes.edges.includer[edge]].path,
                "to": graph.files[includes.edges.included[edge]].path,
                "line": int(includes.first_line[edge]),
                **price,
                "marks": marks,
            }
        )
    return rows


def _lacking(
    side: RangeEnd, other: RangeEnd, changed: Mapping[str, Path], there: Mapping[str, str]
) -> Iterator[tuple[int, list[str]]]:
    """The edges of `side` that `other` lacks, where a file has the name that `there` gives it."""
    paths, other_paths = ([file.path for file in each.graph.files] for each in (side, other))
    pairs = {*other.graph.includes.edges.pairs()} - other.probes
    known = {(other_paths[tail], other_paths[head]) for tail, head in pairs}
    # An external file's path gains its folder when another of its name is read too.
    namesakes = {
        (other_paths[tail], posixpath.basename(other_paths[head]))
        for tail, head in pairs
        if other.graph.files[head].external
    }
    read = {other_paths[file] for file in _read(other.graph)}
    includes = side.graph.includes
    spelled: dict[str, tuple[dict[int, str], set[str]]] = {}
    for edge, (tail, head) in enumerate(includes.edges.pairs()):
        includer, included = paths[tail], paths[head]
        twin = there.get(includer, includer)
        if (twin, there.get(included, included)) in known or includer in side.stand_ins:
            continue
        if side.graph.files[tail].external or not includes.first_line[edge] or (tail, head) in side.probes:
            continue
        is_new = False
        if includer in changed:
            if includer not in spelled:
                spelled[includer] = (
                    _spellings(side, changed[includer]),
                    {*_spellings(other, changed[twin]).values()},
                )
            ours, theirs = spelled[includer]
            is_new = ours.get(int(includes.first_line[edge])) not in theirs
        if is_new:
            yield edge, ["conditional"] * bool(includes.marks[edge] & Mark.CONDITIONAL and side.graph.scanned)
        elif twin in read and not (
            side.graph.files[head].external and (twin, posixpath.basename(included)) in namesakes
        ):
            yield edge, ["same line"]  # A macro, or another file of its name, changed what the line does.


def _read(graph: IncludeGraph) -> Iterator[int]:
    includers = set(graph.includes.edges.includer.tolist())
    reached = graph.counts.dependents.tolist()
    return (at for at, file in enumerate(graph.files) if file.source or reached[at] or at in includers)


def _spellings(side: RangeEnd, path: Path) -> dict[int, str]:
    includes = scan(content(side.overlay, str(path)) or b"", str(path)).includes
    return {line: spelling for line, spelling, _, _ in includes}


def _prices(graph: IncludeGraph, edges: Sequence[int]) -> Iterator[Row]:
    """What all sources would lose without each edge alone."""
    for saving in saved_one_by_one(graph, edges):
        yield {
            "bytes": saving.bytes,
            "seconds": None if saving.microseconds is None else saving.microseconds / 1e6,
            "basis": basis(saving.microseconds or 0, saving.estimated),
        }
