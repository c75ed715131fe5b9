"""The commands `uses` and `split`."""

import sys
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from incgraph.cli import INTERRUPTED
from incgraph.cli.common import (
    FILE_HELP,
    TIMEOUT_SECONDS,
    BudgetOption,
    FormatOption,
    GraphOption,
    JobsOption,
    LimitOption,
    TimeoutOption,
    app,
    database,
    example,
)
from incgraph.cli.output import show
from incgraph.cli.report_command import Limit, TwoFormReport, report_command
from incgraph.files.output import STANDARD_OUTPUT
from incgraph.prose import some
from incgraph.reports.report import Report
from incgraph.views.text import Format

if TYPE_CHECKING:
    from incgraph.api import Graph

Header = Annotated[str, typer.Argument(metavar="HEADER", help=FILE_HELP)]


@report_command("incgraph uses util.h", "incgraph uses util.h --only src/net/ --format json")
def uses(graph: "Graph", limit: Limit, header: Header) -> TwoFormReport:
    """List a header's declarations, with the files that need each."""
    report = graph.uses(header, **limit)
    return TwoFormReport(report, _with_short_list(report, "users"))


@app.command(
    epilog=example(
        "incgraph split util.h",
        "incgraph split util.h --parts 3 --patch split.patch && git apply split.patch",
    )
)
def split(
    header: Header,
    parts: Annotated[
        int | None,
        typer.Option(min=2, metavar="N", help="At most so many parts. [default: 4, as far as each pays]"),
    ] = None,
    patch: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the proved split here; - for stdout.")
    ] = None,
    apply: Annotated[bool, typer.Option("--apply", help="Make the proved split in the files.")] = False,
    budget: BudgetOption = None,
    jobs: JobsOption = None,
    graph: GraphOption = None,
    format: FormatOption = Format.TABLE,
    limit: LimitOption = None,
    only: Annotated[
        list[str] | None,
        typer.Option("--only", "--path", metavar="GLOB", help="Edit only includers that match."),
    ] = None,
    exclude: Annotated[
        list[str] | None, typer.Option(metavar="GLOB", help="Edit no includer that matches.")
    ] = None,
    timeout: TimeoutOption = TIMEOUT_SECONDS,
) -> None:
    """Split a header so that its edits rebuild less. The compiler proves that the program stays the same."""
    with database() as opened:
        chosen = opened.graph(graph, only=only or (), exclude=exclude or (), timeout=timeout)
        report = chosen.split(
            header, parts=parts, patch=patch, apply=apply, budget=budget, jobs=jobs, limit=limit or 0
        )
    with redirect_stdout(sys.stderr if patch == STANDARD_OUTPUT else sys.stdout):
        show(
            _with_short_list(report, "names") if format in (Format.TABLE, Format.MARKDOWN) else report, format
        )
    if report.totals["interrupted"]:
        raise typer.Exit(INTERRUPTED)


def _with_short_list(report: Report, key: str) -> Report:
    """With one column cut to its first few names. JSON and CSV have them all."""
    return replace(report, rows=[row | {key: some(row[key])} for row in report.rows])
