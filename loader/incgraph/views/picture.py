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
    """Which way a picture goes from its file."""

    BOTH = "both"
    INCLUDES = "includes"
    INCLUDERS = "includers"


class Arrow(NamedTuple):
    """An edge of a picture."""

    includer: str
    included: str
    evidence: str  # "reaches" for a route that the input does not show.
    line: int | None
    conditional: bool | None
    forced: bool | None
    saved_bytes: int | None
    skipped_by: frozenset[int]  # The variants of the build that open the includer but skip this include.


@dataclass(frozen=True)
class Picture:
    """What to draw, in no format yet."""

    graph: str
    complete: bool
    title: str
    notes: list[str]  # Why it is not the whole truth. Every format shows them.
    files: list[Row]  # Rows of the query `details`, sorted by path.
    edges: list[Arrow]
    focus: str | None  # The file that the picture is about, if it is about one.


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
    """The files around `file`, or all files, with the edges between them.

    `limit` keeps the files that are nearest to `file`. Without a `file`, it keeps the most shared.
    """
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
    if not_taken := len(among) - len(edges):
        notes.append(f"Not drawn: {counted(not_taken, 'include')} that no unit with {focus} takes.")
    return Picture(info.name, info.complete, title, notes, files, edges, focus)


def _taken_with(focus: str, edges: list[Arrow], files: dict[str, Row]) -> list[Arrow]:
    """The edges that some translation unit takes which also opens `focus`.

    An include that only other units take would suggest a route that `focus` is no part of. Units that take
    the same includes form a variant, so the test is made on variants.
    """

    def variants_opening(path: str) -> set[int]:
        return set(files[path]["variants"] or [0])

    with_focus = variants_opening(focus)

    def is_taken(edge: Arrow) -> bool:
        with_both = with_focus & variants_opening(edge.includer)
        return bool((with_both or with_focus) - edge.skipped_by)

    return [edge for edge in edges if is_taken(edge)]


def _edges_among(files: list[Row]) -> list[Arrow]:
    """The edges that have both ends among these rows of the query `details`."""
    paths = {row["path"] for row in files}
    edges = []
    for row in files:
        for included, evidence, line, conditional, forced, saved_bytes, skipped_by, *_ in row["includes"]:
            if included in paths:
                skipping = frozenset(skipped_by or ())
                edges.append(
                    Arrow(row["path"], included, evidence, line, conditional, forced, saved_bytes, skipping)
                )
    return sorted(edges, key=lambda edge: (edge.includer, edge.included))


def _around(context: ReportContext, focus: str, depth: int, direction: Direction) -> list[Row]:
    """The `details` of the files within `depth` includes of `focus`, nearest first."""
    snapshot = context.snapshot
    includers = direction != Direction.INCLUDES
    includes = direction != Direction.INCLUDERS
    hops = {focus: 0}
    if snapshot.info.variants == 1:
        near = snapshot.ask(
            "neighbourhood", max_hops=depth, path=focus, includers=includers, includes=includes
        )
        hops |= {row["path"]: row["hops"] for row in near}
    else:  # A route counts only if one unit takes all of it, which plain Cypher cannot search for.
        above = IncludersRegion(snapshot, [focus], depth).hops() if includers else {}
        below = IncludesRegion(snapshot, [focus], depth).hops() if includes else {}
        hops |= above | below
        hops |= {path: min(above[path], below[path]) for path in above.keys() & below.keys()}
    return sorted(snapshot.ask("details", paths=list(hops)), key=lambda row: hops[row["path"]])
