"""The command `history`."""

from dataclasses import replace
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from incgraph.cli.common import FILE_HELP
from incgraph.cli.report_command import Limit, TwoFormReport, report_command
from incgraph.reports.report import Report, Row

if TYPE_CHECKING:
    from incgraph.api import Graph

_HASH_LETTERS, _AUTHOR_LETTERS, _SUBJECT_LETTERS = 10, 18, 50


class HistoryOrder(StrEnum):
    GROWTH = "growth"
    DATE = "date"


@report_command(
    "incgraph history --since '2 years ago'",
    "incgraph history v1.0..main --by date",
    "incgraph history --file src/util.h",
)
def history(
    graph: "Graph",
    limit: Limit,
    revisions: Annotated[
        str | None,
        typer.Argument(metavar="[RANGE]", help="As A..B, or the commit to end at. [default: the last 1,000]"),
    ] = None,
    since: Annotated[str | None, typer.Option(metavar="DATE", help="Leave out older commits.")] = None,
    by: Annotated[
        HistoryOrder, typer.Option(help="Rank the commits, or list them in order.")
    ] = HistoryOrder.GROWTH,
    file: Annotated[
        str | None, typer.Option(metavar="HEADER", help=f"Follow its cost and dependents. {FILE_HELP}")
    ] = None,
) -> TwoFormReport:
    """Show which commits made the build heavier. They are stored in the graph."""
    report = graph.history(revisions, since=since, by=by, file=file, **limit)
    return TwoFormReport(report, _for_reading(report))


def _for_reading(report: Report) -> Report:
    """With each row cut to about a line, and the include in one cell. JSON and CSV have the rows whole."""
    if "cost" in report.columns:
        figures = ["cost_growth", "cost", "dependents", "sources"]
    else:
        figures = ["growth", "source_growth", "bytes", "rebuilt", "seconds"]
    include = ["include"] if "from" in report.columns and any(row["from"] for row in report.rows) else []
    columns = ["commit", "date", *figures, "marks", "author", "subject", *include]
    return replace(report, columns=columns, rows=[*map(_shortened, report.rows)])


def _shortened(row: Row) -> Row:
    return row | {
        "commit": row["commit"][:_HASH_LETTERS],
        "date": row["date"].partition("T")[0],
        "author": _clipped(row["author"], _AUTHOR_LETTERS),
        "subject": _clipped(row["subject"], _SUBJECT_LETTERS),
        "marks": ["incomplete"] if row["gap"] else [],
        "include": row["from"] and f"{row['from']}:{row['line']} -> {row['to']} ({row['line_growth']:+,})",
    }


def _clipped(text: str, letters: int) -> str:
    return text if len(text) <= letters else text[: letters - 1] + "…"
