"""Candidates for a precompiled header, and the header itself."""

import os
from enum import StrEnum
from pathlib import Path

from incgraph.errors import InputError, readable
from incgraph.facts import EXTERNAL
from incgraph.prose import counted, some
from incgraph.reports.report import RANKING_ROWS, Report, ReportContext, Row, ranked
from incgraph.reports.sizes.times import basis, need_times, time_notes, with_times

MIN_SHARE = 0.25
_BANNER = "// Written by `incgraph pch`."
_RECENT_COMMITS = 1000


class PchOrder(StrEnum):
    SOURCES = "sources"
    BYTES = "bytes"
    SECONDS = "seconds"


def pch(
    context: ReportContext,
    /,
    *,
    min_share: float = MIN_SHARE,
    write: Path | str | None = None,
    by: PchOrder | str = PchOrder.SOURCES,
    limit: int = RANKING_ROWS,
) -> Report:
    """The headers that at least `min_share` of the sources reach, and those of them worth precompiling.

    `write` names a header to make of the latter, whatever the `limit`.
    """
    from incgraph.graph.pch_choice import PchCostModel
    from incgraph.store.read_back import read_sized_graph

    if by not in [*PchOrder]:
        raise InputError(f'cannot rank by "{by}"\nThe choices are: {", ".join(PchOrder)}')
    if by == PchOrder.SECONDS:
        need_times(context)
    info, rows = context.snapshot.info, context.select("pch", 0, min_share=min_share)
    scales = PchCostModel(
        read_sized_graph(context.snapshot), [row["path"] for row in rows], info.scanned == 0
    )
    rates, notes = (
        _change_rates(context) if info.sized and not all(row["external"] for row in rows) else ({}, [])
    )
    # An earlier run's header may be part of the graph by now.
    itself = Path(write).resolve() if write is not None and info.root else None
    others = [row for row in rows if Path(info.root or "", row["path"]) != itself]
    if not info.sized:
        chosen = [row["path"] for row in others]
    elif by == PchOrder.SECONDS or (by != PchOrder.BYTES and 2 * info.timed > info.units):
        chosen = scales.choose(others, scales.microseconds, 1e6 * (info.seconds or 0), rates)
    else:
        chosen = scales.choose(others, scales.bytes, scales.bytes.sum(), rates)
    for row in rows:
        row |= scales.saving([row["path"]]) | {"chosen": row["path"] in chosen}
        row["change_rate"] = round(rates.get(row["path"], 0.0), 4) if rates else None
    totals = scales.saving(chosen)
    picked = ranked([row for row in rows if row["chosen"]], "saved_bytes")
    notes = [_summary(context, picked, totals, int(scales.bytes.sum())), *notes, *_unweighed(context, picked)]
    if info.precompiled:
        notes.append("The build precompiles headers already. These figures weigh it as if it did not.")
    times = with_times(context, rows, "saved_seconds")
    with_times(context, [totals], "saved_seconds")
    notes += time_notes(context)
    if write is not None:
        _write(Path(write), [row for row in rows if row["chosen"]], info.root)
        notes.append(f"Wrote {write}.")
    columns = ("path", "sources", "share", "external", "saved_bytes", *times, "chosen")
    rows = rows if by == PchOrder.SOURCES else ranked(rows, f"saved_{by}")
    return context.report(
        columns, rows, limit, notes, monotone=False, sizes=True, chosen=sorted(chosen), **totals
    )


def _change_rates(context: ReportContext) -> tuple[dict[str, float], list[str]]:
    """The share of recent commits that change each file, and what to say of that."""
    from incgraph.reports.churn import commits_by_file
    from incgraph.vcs.log import recent_commit_dates
    from incgraph.workspace.graph_repository import choose_checkout

    try:
        repository = choose_checkout(context.snapshot.info.root).checkout.repository
        dates = recent_commit_dates(repository, _RECENT_COMMITS)
        history = commits_by_file(context, dates[-1] if len(dates) == _RECENT_COMMITS else None)
    except InputError:
        return {}, [
            "With no git history, the choice does not know which of the project's headers change often."
        ]
    # The commit that adds a file is no change to it.
    rates = {path: min(1, (commits - 1) / len(dates)) for path, commits in history.commits.items()}
    note = (
        "A change to a precompiled header rebuilds every source, so the choice weighs how often each "
        f"changed in the last {counted(len(dates), 'commit')}."
    )
    return rates, [note, *history.warnings]


def _summary(context: ReportContext, picked: list[Row], totals: Row, all_bytes: int) -> str:
    if not picked:
        return "No header is worth precompiling."
    names = f"{counted(len(picked), 'header')}: {some([row['path'] for row in picked])}"
    if not context.snapshot.info.sized:
        return f"The input gives no sizes to choose by, so the choice is all {names}."
    part = totals["saved_bytes"] / max(all_bytes, 1)
    text = f"Chose {names}. They hold {part:.0%} of the bytes that the units read"
    if how := basis(totals["saved_seconds"], totals["estimated_seconds"]):
        text += f", and {totals['saved_seconds']:,.2f} s of their time ({how})"
    return text + "."


def _unweighed(context: ReportContext, picked: list[Row]) -> list[str]:
    unread = sum(row["bytes"] is None for row in picked)
    note = f"Chosen without a size: {counted(unread, 'system header')}. `incgraph load --system` reads them."
    return [note] if unread and context.snapshot.info.sized else []


def _write(target: Path, rows: list[Row], root: str | None) -> None:
    with readable(target):
        if target.exists() and target.stat().st_size and not target.read_bytes().startswith(_BANNER.encode()):
            raise InputError(
                f"{target}: exists, and incgraph did not write it\nDelete it, or choose another name."
            )
        folder = target.resolve().parent
        lines = [_directive(row, root, folder) for row in sorted(rows, key=lambda row: not row["external"])]
        target.write_text("\n".join([_BANNER, *dict.fromkeys(lines)]) + "\n", "utf-8")


def _directive(row: Row, root: str | None, folder: Path) -> str:
    if row["external"]:
        name, delimiters = row["spelling"] or row["path"].removeprefix(EXTERNAL), [("<", ">"), ('"', '"')]
    else:
        name = os.path.relpath(Path(root, row["path"]), folder) if root else row["path"]
        delimiters = [('"', '"'), ("<", ">")]
    for opening, closing in delimiters:
        if closing not in name and name.isprintable():
            return f"#include {opening}{name}{closing}"
    raise InputError(f"no #include line can name {name}\nLeave it out with --exclude.")
