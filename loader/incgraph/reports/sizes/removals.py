"""What removing include lines would save: `cuts` ranks single lines, and `whatif` tries several together."""

from enum import StrEnum

from incgraph.errors import InputError
from incgraph.prose import counted
from incgraph.reports.files import FileIndex, resolve
from incgraph.reports.report import RANKING_ROWS, Report, ReportContext, Row, ranked
from incgraph.reports.sizes.figures import need_costs, size_notes, size_unit
from incgraph.reports.sizes.times import basis, need_times, time_notes, time_totals, with_times

_MAY_BE_NEEDED = "The includer may need the line, and files that relied on it may need includes of their own."
_HANGS = "hangs on a conditional"
# The marks of a saving in an incomplete graph. An include that the graph lacks can only undo a saving. But a
# REACHES edge may stand for a route through the very line that is cut, and then the saving may be larger.
_AT_MOST = "upper bound on known files"
_NO_BOUND = "no bound: routes unknown"


class Measure(StrEnum):
    """What savings are ranked by."""

    BYTES = "bytes"
    SECONDS = "seconds"


def cuts(
    context: ReportContext,
    /,
    *,
    by: Measure | str = Measure.BYTES,
    own_headers: bool = False,
    external: bool = False,
    limit: int = RANKING_ROWS,
) -> Report:
    """The include lines whose removal saves most. `external` adds lines in files outside the project."""
    query = "cuts-by-seconds" if _in_seconds(context, by) else "cuts"
    expanded = need_costs(context)
    rows = context.select(query, limit, "from", own_headers=own_headers, external=external)
    for row in rows:
        if files := row.pop("saved_files", None):  # In a report the key stays, and a note gives the unit.
            row["saved_bytes"] = files
        row["marks"] = _marks(context, row)
    notes = _saving_notes(context)
    if any(_HANGS in row["marks"] for row in rows[: limit or None]):
        notes.append(f'"{_HANGS}": part of the saving is there only if the build takes an include under #if.')
    time_columns = with_times(context, rows, "saved_seconds")
    columns = ("from", "line", "to", "saved_bytes", *time_columns, "sources", "marks")
    totals = {"expanded": expanded, **time_totals(context)}
    return context.report(columns, rows, limit, notes, monotone=False, sizes=True, **totals)


def whatif(
    context: ReportContext,
    /,
    *remove: tuple[str, str] | str,
    by: Measure | str = Measure.BYTES,
    limit: int = 0,
) -> Report:
    """The sources that would shrink without these includes, each a pair or "FROM:TO". Changes nothing."""
    if not remove:
        raise InputError("name at least one include to remove, as FROM:TO")
    key = "saved_seconds" if _in_seconds(context, by) else "saved_bytes"
    includes = [_named_include(context, include) for include in remove]
    rows = ranked(_savings_by_source(context, includes), key)
    net_bytes = sum(row["saved_bytes"] for row in rows)
    # A source grows if it must now read files that a precompiled header no longer holds.
    gains = [-row["saved_bytes"] for row in rows if row["saved_bytes"] < 0]
    shrinking, unit = len(rows) - len(gains), size_unit(context)
    totals: Row = {"saved_bytes": net_bytes, "sources": shrinking, **time_totals(context)}
    summary = f"{counted(shrinking, 'source')} would lose {net_bytes + sum(gains):,} {unit} in all"
    time_columns = with_times(context, rows, "saved_seconds")
    if time_columns:
        for column in "saved_seconds", "estimated_seconds":
            times = [row[column] for row in rows if row[column] is not None]
            is_unknown = rows and not times
            totals[column] = None if is_unknown else round(sum(times), 6)
        if how := basis(totals["saved_seconds"], totals["estimated_seconds"]):
            summary += f", and {totals['saved_seconds']:,.2f} s ({how})"
    notes = [summary + "."]
    if gains:
        untimed = " No seconds are counted for that." if time_columns else ""
        notes.append(
            f"But {counted(len(gains), 'source')} would gain {sum(gains):,} {unit}, which a "
            f"precompiled header holds for them now.{untimed}"
        )
    notes += _saving_notes(context)
    columns = ("path", "saved_bytes", *time_columns)
    return context.report(columns, rows, limit, notes, monotone=False, sizes=True, **totals)


def _savings_by_source(context: ReportContext, includes: list[tuple[str, str]]) -> list[Row]:
    """A row for each source whose size or time would change without all of these includes."""
    import numpy as np

    from incgraph.graph.savings import savings
    from incgraph.store.read_back import read_sized_graph

    graph = read_sized_graph(context.snapshot)
    direct = graph.edges[: graph.includes]
    removed = np.zeros(len(graph.edges), np.bool_)
    for includer, included in includes:
        tail, head = graph.paths.index(includer), graph.paths.index(included)
        matches = (direct.includer == tail) & (direct.included == head)
        if not matches.any():
            raise InputError(
                f"{includer} does not include {included} directly\n`incgraph why` shows a chain."
            )
        removed[: graph.includes] |= matches
    by_file = np.transpose(savings(graph, removed)).tolist()
    return [
        {"path": path, "saved_bytes": size, "saved_seconds": time / 1e6, "estimated_seconds": estimate / 1e6}
        for path, (size, time, estimate) in zip(graph.paths, by_file, strict=True)
        if (size or time) and context.keeps(path)
    ]


def _in_seconds(context: ReportContext, by: Measure | str) -> bool:
    """Whether to rank by time. Raises if the measure is unknown, or the graph has no times for it."""
    if by not in [*Measure]:
        raise InputError(f'cannot rank by "{by}"\nThe choices are: {", ".join(Measure)}')
    if by == Measure.SECONDS:
        need_times(context)
    return by == Measure.SECONDS


def _marks(context: ReportContext, cut: Row) -> list[str]:
    """The short cautions that go with a row of `cuts`."""
    info = context.snapshot.info
    marks = [mark.replace("_", " ") for mark in ("conditional", "forced", "own_header") if cut[mark]]
    if cut["unconditional_bytes"] is not None and not cut["conditional"]:
        marks.append(_HANGS)
    if len(cut["lines"]) > 1:
        marks.append("on lines " + " and ".join(map(str, cut["lines"])))
    if not info.complete:
        marks.append(_NO_BOUND if info.reaches else _AT_MOST)
    return marks


def _saving_notes(context: ReportContext) -> list[str]:
    info = context.snapshot.info
    measure = "the files' own bytes" if info.sized else "files"
    return [
        f"A saving is in {measure}{'' if info.timed else ', not seconds'}. {_MAY_BE_NEEDED}",
        *size_notes(context),
        *time_notes(context),
    ]


def _named_include(context: ReportContext, include: tuple[str, str] | str) -> tuple[str, str]:
    """The graph's paths for the two ends of an include that a user named."""
    names = _split(context, include) if isinstance(include, str) else include
    includer, included = resolve(context, *names)
    return includer, included


def _split(context: ReportContext, text: str) -> tuple[str, str]:
    """Splits FROM:TO. A path may hold a colon too, so of several it takes the one that leaves two files."""
    splits = [(text[:at], text[at + 1 :]) for at, letter in enumerate(text) if letter == ":"]
    if len(splits) > 1:
        index = FileIndex(context, [name for split in splits for name in split])
        splits = [split for split in splits if all(map(index.lookup, split))]
    if len(splits) != 1:
        raise InputError(
            f'"{text}" does not name one include\nWrite it as FROM:TO, for example: main.c:log.h'
        )
    return splits[0]
