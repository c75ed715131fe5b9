"""`history`: what each commit of a branch did to the expanded size of all sources. Nothing is checked out.

`updating` decides which commits are not in the database yet, and stores them. `measuring` goes through those
one by one: git gives each as an overlay, `sources` says what it compiles, and a *follower* works out what
each source then reads. The follower is that of `retracing` for an exact build, and else that of `rereading`.
Both give `routes`, which are compared with the parent's for the growth and the line to `blame`.
"""

from dataclasses import replace

from incgraph.changes.history import summary
from incgraph.changes.history.header import HEADER_KEYS
from incgraph.changes.history.updating import Updater
from incgraph.changes.reading import require_code
from incgraph.errors import InputError
from incgraph.reports.files import FileIndex
from incgraph.reports.report import RANKING_ROWS, Report, ReportContext, Row, warned
from incgraph.vcs.first_parents import select_line
from incgraph.workspace.graph_repository import choose_checkout

_USUAL_COMMITS = 1_000
_ORDERS = ("growth", "date")
_ABOUT_COMMIT = ("date", "author", "subject")
_FIGURES = ("bytes", "growth", "source_growth", "from", "line", "to", "line_growth", "rebuilt", "seconds")


def history(
    context: ReportContext,
    revisions: str | None = None,
    *,
    since: str | None = None,
    by: str = "growth",
    file: str | None = None,
    limit: int | None = None,
) -> Report:
    """The commits of the first-parent line, ranked by growth or in order. They are stored with the graph.

    `file` adds the cost and the dependents of one header, and the ranking is then by the growth of its cost.
    """
    if by not in _ORDERS:
        raise InputError(f'history is sorted by growth or by date, not by "{by}"')
    if limit is None:
        limit = RANKING_ROWS if by == "growth" else 0
    elif limit < 0:
        raise InputError("the limit is a number of rows, or 0 for all")
    info = context.snapshot.info
    is_exact = require_code(context, "history").exact
    if info.unity_files:
        raise InputError(
            "history cannot follow a unity build, whose generated sources list today's files\n"
            "Load a build folder that compiles each source alone."
        )
    header = _own_file(context, file) if file else None
    checkout, git_notes = choose_checkout(info.root)
    line = select_line(checkout.repository, revisions, since, _USUAL_COMMITS)

    updated = Updater(context, checkout, line, header).run()
    figures = (*_FIGURES, *HEADER_KEYS) if header else _FIGURES
    rows = [_row(commit, figures) for commit in updated.commits]
    totals = {"commits": len(rows), "added": updated.added, **_totals(rows, header)}
    notes = [*summary.trend(rows, totals, header), *summary.assumptions(updated)] if rows else []
    notes += [*summary.selection(line), *git_notes]
    warnings = list(summary.warnings(line, rows, is_exact))
    complete = info.complete and not any(row["gap"] for row in rows)

    if context.filtered:
        pairs = zip(rows, updated.commits, strict=True)
        rows = [row for row, commit in pairs if any(map(context.keeps, commit["paths"]))]
        notes.append(
            "The filters choose the commits that change a matching file. Figures are of all sources."
        )
    if by == "growth":
        rows.sort(key=lambda row: -row["cost_growth" if header else "growth"])
    columns = ("commit", *_ABOUT_COMMIT, *(HEADER_KEYS if header else _FIGURES))
    report = context.report(columns, rows, limit, notes, monotone=False, **totals)
    return warned(replace(report, complete=complete), *warnings)


def _own_file(context: ReportContext, name: str) -> str:
    file = FileIndex(context, [name]).meant(name)
    if file["external"]:
        raise InputError(f"{file['path']} is external, and --file follows a file of the project")
    return str(file["path"])


def _row(commit: Row, figures: tuple[str, ...]) -> Row:
    return {"commit": commit["hash"], **{key: commit.get(key) for key in (*_ABOUT_COMMIT, *figures, "gap")}}


def _totals(rows: list[Row], header: str | None) -> Row:
    """The whole change, of `rows` that are oldest first."""
    if not rows:
        return {}
    first, last = rows[0], rows[-1]
    totals = {
        "bytes_before": first["bytes"] - first["growth"],
        "bytes_after": last["bytes"],
        "growth": sum(row["growth"] for row in rows),
        "source_growth": sum(row["source_growth"] for row in rows),
    }
    if header:
        totals |= {
            "file": header,
            "cost_before": first["cost"] - first["cost_growth"],
            "cost_after": last["cost"],
        }
    return totals
