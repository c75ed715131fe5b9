"""The commands that ask a graph one question and print a report, from `impact` to `cypher`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from incgraph.cli.common import FILE_HELP, ParamOption, parse_params
from incgraph.cli.output import write
from incgraph.cli.report_command import Limit, ScriptReport, report_command
from incgraph.errors import InputError
from incgraph.reports.impact import ALL_TESTS, Grouping, Runner
from incgraph.reports.report import Report
from incgraph.reports.sizes import MIN_SHARE, HotspotOrder, Measure, PchOrder

if TYPE_CHECKING:
    from incgraph.api import Graph

Depth = Annotated[int | None, typer.Option(min=1, max=10**9, metavar="N", help="Follow at most N includes.")]
MeasureOption = Annotated[Measure, typer.Option(help="What to rank by.")]


def _select_all_tests(options: dict[str, Any]) -> None:
    """`ctest -R "$(incgraph …)"` loses the exit status, and with no text it may run nothing and succeed."""
    if runner := options["select"]:
        write(ALL_TESTS[runner] + "\n")


@report_command(
    "incgraph impact base/log.h --sources",
    "incgraph impact --git origin/main...HEAD --by dir --format markdown",
    "git diff --name-only | incgraph impact - --by test",
    "incgraph impact --git origin/main...HEAD --select ctest",
    on_failure=_select_all_tests,
)
def impact(
    graph: "Graph",
    limit: Limit,
    files: Annotated[
        list[str] | None,
        typer.Argument(metavar="[FILE]...", help=FILE_HELP + " With - or none, lines of stdin."),
    ] = None,
    git: Annotated[
        str | None, typer.Option(metavar="RANGE", help="Take the files that this range changes.")
    ] = None,
    sources: Annotated[bool, typer.Option("--sources", help="List only files that are compiled.")] = False,
    depth: Depth = None,
    by: Annotated[
        Grouping | None, typer.Option(help="Count by folder or target; or list the binaries or the tests.")
    ] = None,
    select: Annotated[
        Runner | None,
        typer.Option(help="Print the tests to run, for `ctest -R` or `meson test`. In any doubt, all tests."),
    ] = None,
    name: Annotated[
        str | None,
        typer.Option(
            "--name", metavar="NAME", help="List only the files that this declaration of FILE concerns."
        ),
    ] = None,
) -> Report | ScriptReport:
    """List what a change touches, nearest first."""
    files = files or []
    nothing_given = not files and git is None
    if nothing_given and sys.stdin.isatty():
        raise InputError("no changed file is given\nName files, give --git RANGE, or pipe paths in.")
    changed: list[str] = []
    if nothing_given or "-" in files:
        from incgraph.cli.path_list import parse_path_list

        changed = parse_path_list(sys.stdin.buffer.read())
    named = [file for file in files if file != "-"]
    report = graph.impact(
        *named,
        changed=changed,
        git=git,
        sources=sources,
        depth=depth,
        by=by,
        select=select,
        name=name,
        **limit,
    )
    return ScriptReport(report, report.totals["selection"]) if select else report


@report_command(
    "incgraph hotspots --by cost --external", "incgraph hotspots --by churn --since '6 months ago'"
)
def hotspots(
    graph: "Graph",
    limit: Limit,
    by: Annotated[HotspotOrder, typer.Option(help="What to rank by.")] = HotspotOrder.DEPENDENTS,
    external: Annotated[
        bool, typer.Option("--external", help="Rank headers outside the project too.")
    ] = False,
    since: Annotated[
        str | None, typer.Option(metavar="DATE", help="For churn: count commits from then on.")
    ] = None,
) -> Report:
    """Rank the most shared or most costly headers."""
    return graph.hotspots(by=by, external=external, since=since, **limit)


@report_command("incgraph deps app/main.cpp --depth 2")
def deps(
    graph: "Graph",
    limit: Limit,
    file: Annotated[str, typer.Argument(metavar="FILE", help=FILE_HELP)],
    depth: Depth = None,
) -> Report:
    """List what a file pulls in."""
    return graph.deps(file, depth=depth, **limit)


@report_command("incgraph why app/main.cpp base/log.h")
def why(
    graph: "Graph",
    limit: Limit,
    includer: Annotated[str, typer.Argument(metavar="FROM", help=FILE_HELP)],
    included: Annotated[str, typer.Argument(metavar="TO", help="The file that it pulls in.")],
    every: Annotated[bool, typer.Option("--all", help="List every include on any route.")] = False,
) -> Report:
    """Show a shortest include chain between two files."""
    return graph.why(includer, included, all=every, **limit)


@report_command("incgraph cycles --only 'src/**'")
def cycles(graph: "Graph", limit: Limit) -> Report:
    """List the groups of files that include each other."""
    return graph.cycles(**limit)


@report_command("incgraph cuts --exclude 'third_party/'")
def cuts(
    graph: "Graph",
    limit: Limit,
    by: MeasureOption = Measure.BYTES,
    own_headers: Annotated[
        bool, typer.Option("--own-headers", help="Rank a.cpp's include of a.h like any other, not last.")
    ] = False,
    external: Annotated[bool, typer.Option("--external", help="Rank lines outside the project too.")] = False,
) -> Report:
    """Rank the include lines whose removal saves most."""
    return graph.cuts(by=by, own_headers=own_headers, external=external, **limit)


@report_command("incgraph whatif --remove base/log.h:regex --remove app/ui.h:net/socket.h")
def whatif(
    graph: "Graph",
    limit: Limit,
    remove: Annotated[list[str], typer.Option(metavar="FROM:TO", help="An include to imagine gone.")],
    more: Annotated[list[str] | None, typer.Argument(metavar="[FROM:TO]...", help="Further ones.")] = None,
    by: MeasureOption = Measure.BYTES,
) -> Report:
    """List the sources that would shrink without some includes."""
    return graph.whatif(*remove, *(more or ()), by=by, **limit)


@report_command("incgraph pch --by seconds", "incgraph pch --write pch.h")
def pch(
    graph: "Graph",
    limit: Limit,
    min_share: Annotated[
        float,
        typer.Option(min=0, max=1, metavar="0..1", help="The share of sources that must reach a header."),
    ] = MIN_SHARE,
    write: Annotated[
        Path | None,
        typer.Option("--write", "--output", "-o", metavar="FILE", help="Write the chosen headers."),
    ] = None,
    by: Annotated[
        PchOrder, typer.Option(help="Rank by the sources that reach each, or by what it saves.")
    ] = PchOrder.SOURCES,
) -> Report:
    """Choose what to put in a precompiled header."""
    return graph.pch(min_share=min_share, write=write, by=by, **limit)


@report_command("incgraph unused --exclude 'include/'")
def unused(graph: "Graph", limit: Limit) -> Report:
    """List the project's headers that no source reaches."""
    return graph.unused(**limit)


@report_command("incgraph folders --depth 1")
def folders(
    graph: "Graph",
    limit: Limit,
    depth: Annotated[
        int | None, typer.Option(min=1, max=10**9, metavar="N", help="Join folders below level N.")
    ] = None,
    external: Annotated[
        bool, typer.Option("--external", help="Count includes of external headers too.")
    ] = False,
) -> Report:
    """Count the includes between folders."""
    return graph.folders(depth=depth, external=external, **limit)


@report_command("incgraph diff main feature")
def diff(
    graph: "Graph",
    limit: Limit,
    old: Annotated[str, typer.Argument(metavar="OLD", help="The earlier graph's name.")],
    new: Annotated[
        str | None, typer.Argument(metavar="[NEW]", help="The later one's. [default: --graph]")
    ] = None,
) -> Report:
    """List the includes added and removed between two graphs."""
    return graph.sibling(new or graph.name).diff(old, **limit)


@report_command("incgraph doctor --format csv")
def doctor(graph: "Graph", limit: Limit) -> Report:
    """Say what the graph lacks, and how to mend it."""
    return graph.doctor(**limit)


@report_command(
    "incgraph cypher 'MATCH (f:Header {graph: $graph}) WHERE f.lines > $n RETURN f.path' --param n=999"
)
def cypher(
    graph: "Graph",
    limit: Limit,
    text: Annotated[str, typer.Argument(metavar="TEXT", help="The query. $graph is bound.")],
    param: ParamOption = None,
) -> Report:
    """Run any Cypher query that only reads."""
    return graph.cypher(text, parse_params(param), **limit)
