"""The commands that hold a project to its rules."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from incgraph.cli.ask import Limit
from incgraph.cli.common import report_command
from incgraph.reports.report import Report

if TYPE_CHECKING:
    from incgraph.api import Graph


@report_command(
    "incgraph check --rules incgraph.toml",
    "incgraph check --rules incgraph.toml --baseline incgraph-baseline.json --update-baseline",
)
def check(
    graph: "Graph",
    limit: Limit,
    rules: Annotated[Path, typer.Option(metavar="FILE", help="The rules, in TOML.")],
    baseline: Annotated[Path | None, typer.Option(metavar="FILE", help="Violations to let pass.")] = None,
    update_baseline: Annotated[
        bool, typer.Option("--update-baseline", help="Record today's violations in the baseline.")
    ] = False,
) -> Report:
    """Check layers, forbidden includes, cycles and budgets. Exit status 1 on a violation."""
    return graph.check(rules, baseline=baseline, update_baseline=update_baseline, **limit)
