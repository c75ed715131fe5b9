"""The command `speedup`. It can fail a CI job and can be interrupted, so it is no `report_command`."""

from dataclasses import replace
from enum import StrEnum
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
from incgraph.reports.report import Report, Row
from incgraph.views.text import Format

_FAILED = 1  # The exit status.


class Goal(StrEnum):
    CLEAN = "clean"
    EDITS = "edits"


class Means(StrEnum):
    UNITY = "unity"
    PCH = "pch"


@app.command(
    epilog=example(
        "incgraph speedup --write speedup.cmake",
        "cmake -B build-fast -DCMAKE_PROJECT_INCLUDE=speedup.cmake",
        "incgraph speedup --check speedup.cmake",
    )
)
def speedup(
    write: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the plan for CMake here.")] = None,
    check: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Prove a written plan again; exit 1 if it fails.")
    ] = None,
    goal: Annotated[
        Goal, typer.Option("--for", help="Speed up a clean build, or the rebuilds after recent commits.")
    ] = Goal.CLEAN,
    use: Annotated[Means | None, typer.Option(help="Use only one of the two. [default: both]")] = None,
    cores: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Cores that the build has. [default: as here]")
    ] = None,
    budget: BudgetOption = None,
    jobs: JobsOption = None,
    measure: Annotated[
        bool, typer.Option("--measure", help="Build and test with the plan and without, and time both.")
    ] = False,
    graph: GraphOption = None,
    format: FormatOption = Format.TABLE,
    limit: Annotated[int, typer.Option(min=0, metavar="N", help="Rows to show, 0 for all.")] = 0,
    only: Annotated[
        list[str] | None,
        typer.Option("--only", "--path", metavar="GLOB", help="Plan only for sources that match."),
    ] = None,
    exclude: Annotated[
        list[str] | None, typer.Option(metavar="GLOB", help="Leave sources that match as they are.")
    ] = None,
    timeout: TimeoutOption = TIMEOUT_SECONDS,
) -> None:
    """Find unity groups and precompiled headers. The compiler proves that the program stays the same."""
    with database() as opened:
        chosen = opened.graph(graph, only=only or (), exclude=exclude or (), timeout=timeout)
        report = chosen.speedup(
            write=write,
            check=check,
            goal=goal,
            use=use,
            cores=cores,
            budget=budget,
            jobs=jobs,
            measure=measure,
            limit=limit,
        )
    show(_for_reading(report) if format in (Format.TABLE, Format.MARKDOWN) else report, format)
    if report.totals["interrupted"]:
        raise typer.Exit(INTERRUPTED)
    if report.totals["failed"]:
        raise typer.Exit(_FAILED)


def _for_reading(report: Report) -> Report:
    """With each list of sources cut to what fits a line. JSON and CSV have them whole."""

    def shortened(row: Row) -> Row:
        names, reason = row["sources"], row["reason"]
        sources = ", ".join(names) if len(names) <= 2 else f"{names[0]} and {len(names) - 1:,} more"
        if reason and len(row["headers"]) == 1:
            reason = f"with {row['headers'][0]}: {reason}"
        return row | {"sources": sources, "reason": reason}

    has_reasons = any(row["reason"] for row in report.rows)
    columns = [column for column in report.columns if has_reasons or column != "reason"]
    return replace(report, columns=columns, rows=[*map(shortened, report.rows)])
