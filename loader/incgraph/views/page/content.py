"""Gathers what the page shows, and says how far it can be trusted."""

import os
from pathlib import Path

from incgraph.prose import counted
from incgraph.reports import routes, sizes
from incgraph.reports.report import ReportContext, Row
from incgraph.views.page import build
from incgraph.views.page.columns import MARKS, Columns

CUTS = 200

_TOTALS = ("files", "externals", "sources", "includes", "reaches", "expanded", "sized")


def gather(context: ReportContext, /, *, fixes: str | os.PathLike[str] | None = None) -> Row:
    """The page's data. `fixes` is a file with the JSON of a `fix` run."""
    run = None
    if fixes is not None:
        from incgraph.views.page.fixes import read, verdicts

        run = read(Path(fixes))
    # Before the files, since it computes their costs. A run may have tried cuts far down the list.
    ranked = sizes.cuts(context, limit=0 if run else CUTS) if context.snapshot.info.sources else None
    info, columns = context.snapshot.info, Columns(context)
    tried, doubts = verdicts(run, info.name, columns) if run else (None, [])

    cuts = [
        _cut(row) | {"edge": edge}
        for rank, row in enumerate(ranked.rows if ranked else ())
        if (edge := columns.edge(row["from"], row["to"])) in (tried or ()) or rank < CUTS
    ]
    every_cycle = [
        {key: [columns.number[path] for path in row[key]] for key in ("files", "chain")}
        for row in routes.cycles(context).rows
    ]
    cycles = [
        each for each in every_cycle if not all(columns.rows[file]["external"] for file in each["files"])
    ]
    edges = columns.edges()
    named = {edges["to"][cut["edge"]] for cut in cuts}.union(*(each["files"] for each in cycles))
    scan = context.scan_warnings()
    return {
        "graph": info.name,
        "loaded": context.snapshot.ask("page-loaded")[0]["loaded_at"],
        "complete": info.complete,
        "overstated": info.overstated,
        "timed": info.timed > 0,
        "scanned": bool(scan),
        "warnings": [*_warnings(context, len(columns.hidden)), *doubts],
        "notices": scan,
        "notes": _notes(context),
        "totals": {key: getattr(info, key) for key in _TOTALS}
        | {"foreignCycles": len(every_cycle) - len(cycles)},
        "files": columns.files(named),
        "edges": edges,
        "marks": MARKS,
        "units": build.units(context, columns),
        "parts": build.parts(context, columns),
        "buildGaps": build.gaps(context),
        "cuts": {
            "rows": cuts,
            "truncated": bool(ranked and (ranked.truncated or len(ranked.rows) > len(cuts))),
        },
        "fixes": tried,
        "cycles": cycles,
    }


def _cut(row: Row) -> Row:
    """The page says of a partial graph's savings as a whole what the terminal marks on each."""
    figures = {key: row.get(key) for key in ("saved_bytes", "saved_seconds", "estimated_seconds", "sources")}
    return figures | {"marks": [mark for mark in row["marks"] if "bound" not in mark]}


def _warnings(context: ReportContext, filtered: int) -> list[str]:
    info, gaps = context.snapshot.info, context.snapshot.ask("gaps")

    def causes(effect: str) -> str:
        kinds = [f"{gap['problem']} ({gap['count']:,})" for gap in gaps if gap["effect"] == effect]
        kinds += [f"unknown routes ({info.reaches:,})"] * (effect == "hides" and info.reaches > 0)
        return f" Causes: {', '.join(kinds)}. Run `incgraph doctor` for details." if kinds else ""

    warnings = []
    if not info.complete:
        warnings.append(
            "The graph is incomplete, so this page is partial: includes may be missing, counts are lower "
            f"bounds, and costs and savings, which could be off either way, are withheld.{causes('hides')}"
        )
    if info.overstated:
        warnings.append(
            "Some include lines lead to different files for different sources, and the graph holds them all, "
            f"so counts may be too high.{causes('overstates')}"
        )
    if filtered:
        warnings.append(
            f"The filters leave out {counted(filtered, 'file')}. "
            "The totals, and each file's figures, still count the whole graph."
        )
    return warnings


def _notes(context: ReportContext) -> list[str]:
    """What the sizes and the seconds count. The total is left to its tile, which has its sign."""
    notes = [note for note in sizes.size_notes(context) if " expand to " not in note]
    info = context.snapshot.info
    return notes + ["A time marked ≈ is at least in part an estimate."] * (info.traced < info.timed)
