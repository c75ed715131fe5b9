"""The commands `check` and `review`, which can fail a CI job."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from incgraph.cli.report_command import GatedReport, Limit, report_command
from incgraph.views import findings

if TYPE_CHECKING:
    from incgraph.api import Graph

Rules = Annotated[
    Path | None, typer.Option(metavar="FILE", help="The rules, in TOML. [default: incgraph.toml's]")
]
Baseline = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Violations to let pass. [default: incgraph.toml's]")
]


@report_command(
    "incgraph check --strict --format github",
    "incgraph check --rules rules.toml --baseline incgraph-baseline.json --update-baseline --ratchet",
    "incgraph check --update-baseline --ratchet --tolerance 1%",
)
def check(
    graph: "Graph",
    limit: Limit,
    rules: Rules = None,
    baseline: Baseline = None,
    update_baseline: Annotated[
        bool, typer.Option("--update-baseline", help="Record today's violations in the baseline.")
    ] = False,
    ratchet: Annotated[
        bool, typer.Option("--ratchet", help="Record budgets' figures too, so that check fails if one grows.")
    ] = False,
    tolerance: Annotated[
        str | None,
        typer.Option(
            metavar="PERCENT", help="How much a figure of --ratchet may grow. [default: as recorded]"
        ),
    ] = None,
    strict: Annotated[
        bool, typer.Option("--strict", help="Fail if the files have changed since the load.")
    ] = False,
    allow_no_rules: Annotated[
        bool, typer.Option("--allow-no-rules", help="Only warn if the project has no rules.")
    ] = False,
) -> GatedReport:
    """Check layers, forbidden includes, cycles and budgets. Exit status 1 on a violation."""
    report = graph.check(
        rules,
        baseline=baseline,
        update_baseline=update_baseline,
        ratchet=ratchet,
        tolerance=tolerance,
        strict=strict,
        allow_no_rules=allow_no_rules,
        **limit,
    )
    failed = report.totals["violations"] > 0 or (strict and report.stale)
    return GatedReport(report, findings.of_check(report), failed)


@report_command(
    "incgraph review origin/main...HEAD --format markdown",
    "incgraph review origin/main...HEAD --max-growth 2% --format github",
    "incgraph review origin/main...HEAD --max-heavier 2% --exclude tests/",
    "incgraph review -- --cached",
)
def review(
    graph: "Graph",
    limit: Limit,
    revisions: Annotated[
        list[str], typer.Argument(metavar="RANGE", help="What to compare, as for git diff.")
    ],
    max_growth: Annotated[
        str | None, typer.Option(metavar="PERCENT", help="Exit with 1 if the expanded size grows by more.")
    ] = None,
    max_heavier: Annotated[
        str | None, typer.Option(metavar="PERCENT", help="The same, not counting new and deleted sources.")
    ] = None,
    rules: Rules = None,
    baseline: Baseline = None,
) -> GatedReport:
    """Show what a branch does to the build. Reports includes, cost, rebuilds, tests and new violations."""
    report = graph.review(
        " ".join(revisions),
        max_growth=max_growth,
        max_heavier=max_heavier,
        rules=rules,
        baseline=baseline,
        **limit,
    )
    failed = report.totals["too_much_growth"] or report.totals["too_heavy"]
    return GatedReport(report, findings.of_review(report), failed, is_comment=True)
