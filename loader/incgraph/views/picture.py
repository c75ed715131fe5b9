"""Chooses what a picture shows: a file's neighbourhood, or the whole graph."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from incgraph.errors import InputError
from incgraph.prose import counted
from incgraph.reports.files import resolve
from incgraph.reports.report import ReportContext, Row
from incgraph.reports.routes import IncludersRegion, IncludesRegion

DEFAULT_DEPTH = 1


class Direction(StrEnum):
    BOTH = "both"
    INCLUDES = "includes"
    INCLUDERS = "includers"


class Arrow(NamedTuple):
    includer: str
    included: str
    evidence: str  # "reaches" for a route that the input does not show.
    line: int | None
    conditional: bool | None
    forced: bool | None
    saved_bytes: int | None
    skipped_by: frozenset[int]  # The variants of the build that open the includer and pass this by.


@dataclass(frozen=True)
class Picture:
    graph: str
    complete: bool
    title: str
    notes: list[str]  # Why it is not the whole truth. Every format shows them.
    files: list[Row]
    edges: list[Arrow]
    focus: str | None


def choose(
    context: ReportContext,
    /,
    file: str | None = None,
    *,
    depth: int | None = None,
    direction: Direction | str = Direction.BOTH,
    external: bool = True,
    limit: int = 0,
) -> Picture:
    """The files, and every edge between them. `limit` keeps the nearest, or the most shared."""
    info = context.snapshot.info
    if direction not in [*Direction]:
        raise InputError(f"the direction is one of: {', '.join(Direction)}")
    if limit < 0 or (depth is not None and depth < 1):
        raise InputError("the depth is at least 1, and the limit is a number of files, or 0 for all")
    if file is None:
        if depth or direction != Direction.BOTH:
            raise InputError(
                "--depth and --direction go with a FILE\nFor example: incgraph draw log.h --depth 2"
            )
        focus, title = None, f'Includes of graph "{info.name}"'
        found = sorted(context.snapshot.ask("details", paths=None), key=lambda row: -row["dependents"])
    else:
        [focus] = resolve(context, file)
        depth = depth or DEFAULT_DEPTH
        about = "Includers and includes" if direction == Direction.BOTH else direction.capitalize()
        title = f"{about} of {focus}, to depth {depth}"
        found = _around(context, focus, depth, Direction(direction))

    kept = [
        row
        for row in found
        if row["path"] == focus or (context.keeps(row["path"]) and (external or not row["external"]))
    ]
    files = sorted(kept[: limit or None], key=lambda row: row["path"])
    notes = []
    if not info.complete:
        notes.append("The graph is incomplete, so this picture is partial: includes may be missing.")
    if info.overstated:
        notes.append("Some include lines lead to different files for different sources; all are drawn.")
    if len(kept) < len(found):
        notes.append(f"The filters leave out {counted(len(found) - len(kept), 'file')}.")
    if len(files) < len(kept):
        notes.append(f"The limit leaves out {counted(len(kept) - len(files), 'file')}.")
    among = _edges_among(files)
    edges = among if focus is None else _taken_with(focus, among, {row["path"]: row for row in found})
    if foreign := len(among) - len(edges):
        notes.append(f"Not drawn: {counted(foreign, 'include')} that no unit with {focus} takes.")
    return Picture(info.name, info.complete, title, notes, files, edges, focus)


def _taken_with(focus: str, edges: list[Arrow], files: dict[str, Row]) -> list[Arrow]:
    """Another unit's include between two of these files would show a route that `focus` is no part of."""
    own = set(files[focus]["variants"] or [0])

    def is_taken(edge: Arrow) -> bool:
        shared = own.intersection(files[edge.includer]["variants"] or [0]) or own
        return not shared <= edge.skipped_by

    return [*filter(is_taken, edges)]


def _edges_among(files: list[Row]) -> list[Arrow]:
    """From rows of the query `details`."""
    paths = {row["path"] for row in files}
    edges = (
        Arrow._make([row["path"], *hop[:6], frozenset(hop[6] or ())])
        for row in files
        for hop in row["includes"]
        if hop[0] in paths
    )
    return sorted(edges, key=lambda edge: edge[:2])


def _around(context: ReportContext, focus: str, depth: int, direction: Direction) -> list[Row]:
    snapshot = context.snapshot
    includers, includes = direction != Direction.INCLUDES, direction != Direction.INCLUDERS
    hops = {focus: 0}
    if snapshot.info.variants == 1:
        near = snapshot.ask(
            "neighbourhood", max_hops=depth, path=focus, includers=includers, includes=includes
        )
        hops |= {row["path"]: row["hops"] for row in near}
    else:
        above = IncludersRegion(snapshot, [focus], depth).hops() if includers else {}
        below = IncludesRegion(snapshot, [focus], depth).hops() if includes else {}
        hops |= above | below
        hops |= {path: min(above[path], below[path]) for path in above.keys() & below.keys()}
    return sorted(snapshot.ask("details", paths=[*hops]), key=lambda row: hops[row["path"]])
