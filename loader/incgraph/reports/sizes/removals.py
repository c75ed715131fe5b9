"""What headers and include lines cost, and what removing them saves."""

from enum import StrEnum

from incgraph.errors import InputError
from incgraph.prose import counted
from incgraph.reports.files import FileIndex, resolve
from incgraph.reports.report import RANKING_ROWS, Report, ReportContext, Row, ranked
from incgraph.reports.sizes.times import basis, need_times, time_notes, time_totals, with_times

_HONESTY = "The includer may need the line, and files that relied on it may need includes of their own."
_HANGS = "hangs on a conditional"
# A hidden include can only undo a saving, unless a reach hides a route that runs through the cut.
_AT_MOST, _NO_BOUND = "upper bound on known files", "no bound: routes unknown"


class Measure(StrEnum):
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
        row["marks"] = _marks(context, row)
    notes = _saving_notes(context)
    if any(_HANGS in row["marks"] for row in rows[: limit or None]):
        notes.append(f'"{_HANGS}": part of the saving is there only if the build takes an include under #if.')
    times = with_times(context, rows, "saved_seconds")
    columns = ("from", "line", "to", "saved_bytes", *times, "sources", "marks")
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
    rows = ranked(_losers(context, [_include(context, include) for include in remove]), key)
    size = sum(row["saved_bytes"] for row in rows)
    gains = [-row["saved_bytes"] for row in rows if row["saved_bytes"] < 0]
    sources = len(rows) - len(gains)
    totals: Row = {"saved_bytes": size, "sources": sources, **time_totals(context)}
    summary = f"{counted(sources, 'source')} would lose {size + sum(gains):,} {_unit(context)} in all"
    if times := with_times(context, rows, "saved_seconds"):
        for part in "saved_seconds", "estimated_seconds":
            totals[part] = round(sum(row[part] for row in rows), 6)
        if how := basis(totals["saved_seconds"], totals["estimated_seconds"]):
            summary += f", and {totals['saved_seconds']:,.2f} s ({how})"
    notes = [summary + "."]
    if gains:
        notes.append(
            f"But {counted(len(gains), 'source')} would gain {sum(gains):,} {_unit(context)}, which a "
            "precompiled header holds for them now." + (" No seconds are counted for that." if times else "")
        )
    notes += _saving_notes(context)
    return context.report(
        ("path", "saved_bytes", *times), rows, limit, notes, monotone=False, sizes=True, **totals
    )


def _losers(context: ReportContext, includes: list[tuple[str, str]]) -> list[Row]:
    import numpy as np

    from incgraph.graph.savings import savings
    from incgraph.store.read_back import read_sized_graph

    shape = read_sized_graph(context.snapshot)
    direct, removed = shape.edges[: shape.includes], np.zeros(len(shape.edges), np.bool_)
    for includer, included in includes:
        rows = (direct.includer == shape.paths.index(includer)) & (
            direct.included == shape.paths.index(included)
        )
        if not rows.any():
            raise InputError(
                f"{includer} does not include {included} directly\n`incgraph why` shows a chain."
            )
        removed[: shape.includes] |= rows
    return [
        {"path": path, "saved_bytes": size, "saved_seconds": time / 1e6, "estimated_seconds": estimate / 1e6}
        for path, (size, time, estimate) in zip(
            shape.paths, np.transpose(savings(shape, removed)).tolist(), strict=True
        )
        if (size or time) and context.keeps(path)
    ]


def _in_seconds(context: ReportContext, by: Measure | str) -> bool:
    if by not in [*Measure]:
        raise InputError(f'cannot rank by "{by}"\nThe choices are: {", ".join(Measure)}')
    if by == Measure.SECONDS:
        need_times(context)
    return by == Measure.SECONDS


def _marks(context: ReportContext, cut: Row) -> list[str]:
    info = context.snapshot.info
    marks = [mark.replace("_", " ") for mark in ("conditional", "forced", "own_header") if cut[mark]]
    if cut["unconditional_bytes"] is not None and not cut["conditional"]:
        marks.append(_HANGS)
    if len(cut["lines"]) > 1:
        marks.append("on lines " + " and ".join(map(str, cut["lines"])))
    if not info.complete:
        marks.append(_NO_BOUND if info.reaches else _AT_MOST)
    return marks


def need_costs(context: ReportContext) -> int:
    """Computes the graph's costs unless it has them, and returns the expanded size of all sources."""
    if not context.snapshot.info.costs:
        from incgraph.store.costs import add_costs

        add_costs(context.snapshot, context.progress)
    return context.snapshot.info.expanded or 0


def size_notes(context: ReportContext) -> list[str]:
    info = context.snapshot.info
    notes = []
    if not info.sized:
        notes.append("The input gives no sizes, so these figures count files instead of bytes.")
    elif info.unsized:
        notes.append(
            f"Files with no size, counted as 0: {info.unsized:,}. They were not found, or are system "
            "headers, which only `load --system` reads."
        )
    if not info.sources:
        notes.append("The graph has no sources, so nothing in it has a cost.")
    elif info.expanded is not None:
        notes.append(
            f"All {counted(info.own_sources, 'source')} expand to {info.expanded:,} {_unit(context)}."
        )
    if info.unity_files:
        notes.append(
            f"The build has {counted(info.unity_files, 'unity file')}. "
            "A header counts once for each, however many of its members include it."
        )
    if info.precompiled:
        notes.append(
            "The files of a precompiled header count once, where it is built, "
            f"and not for the {counted(info.precompiled, 'unit')} using it."
        )
    return notes + time_notes(context)


def _saving_notes(context: ReportContext) -> list[str]:
    info = context.snapshot.info
    measure = "the files' own bytes" if info.sized else "files"
    return [
        f"A saving is in {measure}{'' if info.timed else ', not seconds'}. {_HONESTY}",
        *size_notes(context),
    ]


def _unit(context: ReportContext) -> str:
    return "bytes" if context.snapshot.info.sized else "files"


def _include(context: ReportContext, include: tuple[str, str] | str) -> tuple[str, str]:
    includer, included = resolve(
        context, *(_split(context, include) if isinstance(include, str) else include)
    )
    return includer, included


def _split(context: ReportContext, text: str) -> tuple[str, str]:
    """A path may hold a colon too, so with several the graph decides."""
    splits = [(text[:at], text[at + 1 :]) for at, letter in enumerate(text) if letter == ":"]
    if len(splits) > 1:
        index = FileIndex(context, [name for split in splits for name in split])
        splits = [split for split in splits if all(map(index.lookup, split))]
    if len(splits) != 1:
        raise InputError(
            f'"{text}" does not name one include\nWrite it as FROM:TO, for example: main.c:log.h'
        )
    return splits[0]
