"""The reports on a graph as a whole: `unused`, `folders`, `diff` and `doctor`. Each is one canned query."""

from dataclasses import replace

from incgraph.limits import MAX_PATH_BYTES
from incgraph.reports.report import RANKING_ROWS, Report, ReportContext


def unused(context: ReportContext, /, *, limit: int = 0) -> Report:
    """The project's headers that no source reaches."""
    info = context.snapshot.info
    notes = ["Another configuration, or a user of the library, may still need a header listed here."]
    if not info.sources:
        notes.append("The graph has no sources, so every header is listed.")
    return context.report(("path", "direct"), context.select("unused", limit), limit, notes, monotone=False)


def folders(
    context: ReportContext, /, *, depth: int | None = None, external: bool = False, limit: int = RANKING_ROWS
) -> Report:
    """How many includes go from one folder into another. Folders below `depth` count as their ancestor."""
    # No path has more components than bytes, so that depth cuts none.
    pairs = context.snapshot.ask("folders", depth=depth or MAX_PATH_BYTES, external=external)
    rows = [pair for pair in pairs if context.keeps(pair["from"] + "/")]
    return context.report(("from", "to", "includes"), rows, limit)


def diff(context: ReportContext, /, old: ReportContext, *, limit: int = 0) -> Report:
    """The includes added and removed since the graph `old`."""
    before = old.snapshot.info
    rows = context.select("diff", limit, "from", old=before.name)
    report = context.report(("change", "from", "to", "line"), rows, limit, monotone=False)
    if before.complete:
        return report
    caveat = f'The includes of graph "{before.name}" are a lower bound, so an added one may not be new.'
    return replace(report, complete=False, notes=[*report.notes, caveat])


def doctor(context: ReportContext, /, *, limit: int = 0) -> Report:
    """What the graph lacks, and how to mend it."""
    info = context.snapshot.info
    verdict = (
        "The graph is complete." if info.complete else "The graph is incomplete: answers are lower bounds."
    )
    report = context.report(
        ("problem", "path", "line", "detail", "fix"), context.select("doctor", limit), limit
    )
    return replace(report, notes=[verdict])
