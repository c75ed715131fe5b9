"""The command `fix`. Its `--limit` and filters choose the cuts to try, so it is no `report_command`."""

import sys
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from incgraph.cli import INTERRUPTED
from incgraph.cli.common import (
    TIMEOUT_SECONDS,
    BudgetOption,
    FormatOption,
    GraphOption,
    JobsOption,
    TimeoutOption,
    app,
    database,
    example,
)
from incgraph.cli.output import show
from incgraph.files.output import STANDARD_OUTPUT
from incgraph.views.text import Format


@app.command(
    epilog=example(
        "incgraph fix --patch faster.patch && git apply faster.patch",
        "incgraph fix --apply --budget 600 --exclude third_party/",
    )
)
def fix(
    patch: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the proved edits here; - for stdout.")
    ] = None,
    apply: Annotated[bool, typer.Option("--apply", help="Make the proved edits in the files.")] = False,
    budget: BudgetOption = None,
    jobs: JobsOption = None,
    graph: GraphOption = None,
    format: FormatOption = Format.TABLE,
    limit: Annotated[
        int | None,
        typer.Option(min=0, metavar="N", help="Cuts to try, 0 for all. [default: 20; all with --budget]"),
    ] = None,
    only: Annotated[
        list[str] | None, typer.Option("--only", "--path", metavar="GLOB", help="Edit only files that match.")
    ] = None,
    exclude: Annotated[
        list[str] | None, typer.Option(metavar="GLOB", help="Edit no file that matches.")
    ] = None,
    edit_installed: Annotated[
        bool, typer.Option("--edit-installed", help="Edit installed headers too. That can break their users.")
    ] = False,
    timeout: TimeoutOption = TIMEOUT_SECONDS,
) -> None:
    """Cut the includes that cost most. The compiler proves that the program stays the same."""
    with database() as opened:
        chosen = opened.graph(graph, only=only or (), exclude=exclude or (), timeout=timeout)
        report = chosen.fix(
            patch=patch, apply=apply, budget=budget, jobs=jobs, limit=limit, edit_installed=edit_installed
        )
    if format in (Format.TABLE, Format.MARKDOWN):
        # An early stop can leave thousands of cuts untried. A note counts them.
        stop_reason = report.totals["stop_reason"]
        report = replace(report, rows=[row for row in report.rows if row["reason"] != stop_reason])
    with redirect_stdout(sys.stderr if patch == STANDARD_OUTPUT else sys.stdout):
        show(report, format, whole=limit == 0)
    if report.totals["interrupted"]:
        raise typer.Exit(INTERRUPTED)
