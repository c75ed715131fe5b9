"""Gathers what the page shows, and says how far it can be trusted."""

import os
from collections.abc import Container
from pathlib import Path

from incgraph.prose import counted
from incgraph.reports import routes, sizes
from incgraph.reports.report import Report, ReportContext, Row
from incgraph.views.page import build, declarations, history
from incgraph.views.page.columns import MARKS, GraphColumns

CUTS = 200  # How many of the best cuts the page lists.

_TOTALS = ("files", "externals", "sources", "includes", "reaches", "expanded", "sized")
_CUT_FIGURES = ("saved_bytes", "saved_seconds", "estimated_seconds", "sources")


def gather(context: ReportContext, /, *, fixes: str | os.PathLike[str] | None = None) -> Row:
    """The page's data, which `assets/base/data.js` reads. `fixes` is a file with the JSON of a `fix` run."""
    fix_run = None
    if fixes is not None:
        from incgraph.views.page.fixes import match_verdicts, read_run  # Late, since it needs pydantic.

        fix_run = read_run(Path(fixes))
    # The cuts come before the files, since ranking them stores the files' costs if the load did not.
    # With a fix run all are fetched, as it may have tried some far down the list.
    ranking = sizes.cuts(context, limit=0 if fix_run else CUTS) if context.snapshot.info.sources else None
    info = context.snapshot.info
    columns = GraphColumns(context)
    verdicts, fix_warnings = match_verdicts(fix_run, info.name, columns) if fix_run else (None, [])
    cuts = _cuts(ranking, columns, tried=verdicts or ())
    cycles, foreign_cycles = _cycles(context, columns)
    edges = columns.edges()
    # A cut or a cycle that is listed needs the names of its files, even of those that the filters leave out.
    named = {edges["to"][cut["edge"]] for cut in cuts["rows"]}
    named.update(file for cycle in cycles for file in cycle["files"])
    scan_warnings = context.scan_warnings()
    return {
        "graph": info.name,
        "loaded": context.snapshot.ask("page-loaded")[0]["loaded_at"],
        "complete": info.complete,
        "overstated": info.overstated,
        "timed": info.timed > 0,
        "scanned": bool(scan_warnings),
        "warnings": [*_warnings(context, len(columns.hidden)), *fix_warnings],
        "notices": scan_warnings,
        "notes": _notes(context),
        "totals": {key: getattr(info, key) for key in _TOTALS} | {"foreignCycles": foreign_cycles},
        "files": columns.files(named),
        "edges": edges,
        "marks": MARKS,
        "units": build.units(context, columns),
        "parts": build.parts(context, columns),
        "buildGaps": build.gaps(context),
        "cuts": cuts,
        "fixes": verdicts,
        "cycles": cycles,
        "declarations": declarations.gather(context, columns),
        "history": history.gather(context, columns),
    }


def _cuts(ranking: Report | None, columns: GraphColumns, tried: Container[int | None]) -> Row:
    """The best cuts, and the others whose edges a fix run has `tried`."""
    if ranking is None:
        return {"rows": [], "truncated": False}
    rows = []
    for rank, row in enumerate(ranking.rows):
        edge = columns.edge(row["from"], row["to"])
        if rank < CUTS or edge in tried:
            cut = {key: row.get(key) for key in _CUT_FIGURES}
            # The terminal marks each saving of an incomplete graph as a bound. The page says that once.
            marks = [mark for mark in row["marks"] if "bound" not in mark]
            rows.append(cut | {"marks": marks, "edge": edge})
    return {"rows": rows, "truncated": ranking.truncated or len(rows) < len(ranking.rows)}


def _cycles(context: ReportContext, columns: GraphColumns) -> tuple[list[Row], int]:
    """The cycles that hold a file of the project, and the count of those that are wholly external."""
    every = [
        {key: [columns.number[path] for path in row[key]] for key in ("files", "chain")}
        for row in routes.cycles(context).rows
    ]
    own = [cycle for cycle in every if not all(columns.rows[file]["external"] for file in cycle["files"])]
    return own, len(every) - len(own)


def _warnings(context: ReportContext, filtered: int) -> list[str]:
    """What stands at the top of the page. `filtered` is the number of files that the filters leave out."""
    info, gaps = context.snapshot.info, context.snapshot.ask("gaps")

    def causes(effect: str) -> str:
        kinds = [f"{gap['problem']} ({gap['count']:,})" for gap in gaps if gap["effect"] == effect]
        if effect == "hides" and info.reaches:
            kinds.append(f"unknown routes ({info.reaches:,})")
        return f" Causes: {', '.join(kinds)}. Run `incgraph doctor` for details." if kinds else ""

    warnings = []
    if not info.complete:
        warnings.append(
            "The graph is incomplete, so this page is partial: includes may be missing, counts are lower "
            "bounds, and costs and savings can only be estimated, and could be off either way."
            + causes("hides")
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
    """Notes on what the sizes and the seconds count."""
    # The note with the total size is left out. The summary shows that figure already.
    notes = [note for note in sizes.size_notes(context) if " expand to " not in note]
    notes += sizes.time_notes(context)
    info = context.snapshot.info
    if info.traced < info.timed:
        notes.append("A time marked ≈ is at least in part an estimate.")
    return notes
