"""Reports on a graph as a whole: unused headers, folders, differences and gaps."""

from dataclasses import replace

from incgraph.limits import MAX_PATH_BYTES
from incgraph.reports.report import LOWER_BOUND, RANKING_ROWS, Report, Subject


def unused(subject: Subject, /, *, limit: int = 0) -> Report:
    """The project's headers that no source reaches."""
    info = subject.snapshot.info
    notes = ["Another configuration, or a user of the library, may still need a header listed here."]
    if not info.sources:
        notes.append("The graph has no sources, so every header is listed.")
    if not info.complete:
        notes.append("The graph is incomplete: what sources reach is a lower bound, so these may be in use.")
    report = subject.report(("path", "direct"), subject.select("unused", limit), limit, notes)
    return replace(report, notes=[note for note in report.notes if note != LOWER_BOUND])


def folders(
    subject: Subject, /, *, depth: int | None = None, external: bool = False, limit: int = RANKING_ROWS
) -> Report:
    """How many includes go from one folder into another. Folders below `depth` count as their ancestor."""
    pairs = subject.snapshot.ask("folders", depth=depth or MAX_PATH_BYTES, external=external)
    rows = [pair for pair in pairs if subject.keeps(pair["from"] + "/")]
    return subject.report(("from", "to", "includes"), rows, limit)


def diff(subject: Subject, /, old: Subject, *, limit: int = 0) -> Report:
    """The includes added and removed since the graph `old`."""
    before = old.snapshot.info
    rows = subject.select("diff", limit, "from", old=before.name)
    report = subject.report(("change", "from", "to", "line"), rows, limit)
    if before.complete and report.complete:
        return report
    caveat = "A graph is incomplete and its includes are a lower bound, so a change may only be a gap in it."
    return replace(report, complete=False, notes=[*report.notes, caveat])


def doctor(subject: Subject, /, *, limit: int = 0) -> Report:
    """What the graph lacks, and how to mend it."""
    info = subject.snapshot.info
    verdict = (
        "The graph is complete." if info.complete else "The graph is incomplete: answers are lower bounds."
    )
    report = subject.report(
        ("problem", "path", "line", "detail", "fix"), subject.select("doctor", limit), limit
    )
    return replace(report, notes=[verdict])
