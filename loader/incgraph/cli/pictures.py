"""The commands `draw` and `report`, which write a picture of a graph and the offline report page."""

from pathlib import Path
from typing import Annotated

import typer

from incgraph.cli.common import (
    FILE_HELP,
    TIMEOUT_SECONDS,
    ExcludeOption,
    GraphOption,
    OnlyOption,
    TimeoutOption,
    app,
    database,
    example,
)
from incgraph.cli.output import tell, write
from incgraph.errors import InputError
from incgraph.files.output import STANDARD_OUTPUT, write_file
from incgraph.prose import counted
from incgraph.reports.outputs import check_output
from incgraph.reports.report import ReportContext
from incgraph.views import drawing, picture
from incgraph.views.drawing import PictureFormat
from incgraph.views.picture import Direction
from incgraph.views.text import printable


@app.command(
    epilog=example(
        "incgraph draw base/log.h --depth 2 -o log.svg",
        "incgraph draw --only 'src/net/' --format mermaid",
    )
)
def draw(
    file: Annotated[
        str | None, typer.Argument(metavar="[FILE]", help=FILE_HELP + " Without it, the whole graph.")
    ] = None,
    depth: Annotated[
        int | None,
        typer.Option(min=1, max=10**9, metavar="N", help="Follow N includes from FILE. [default: 1]"),
    ] = None,
    direction: Annotated[Direction, typer.Option(help="Which way to go from FILE.")] = Direction.BOTH,
    external: Annotated[bool, typer.Option(help="Draw files outside the project too.")] = True,
    format: Annotated[
        PictureFormat | None, typer.Option("--format", "-f", help="[default: by the suffix of -o, else dot]")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write there, not to stdout.")
    ] = None,
    graph: GraphOption = None,
    limit: Annotated[
        int, typer.Option(min=0, metavar="N", help="Only the N nearest or most shared files; 0 for all.")
    ] = 0,
    only: OnlyOption = None,
    exclude: ExcludeOption = None,
    timeout: Annotated[
        float,
        typer.Option(min=0, max=1e6, metavar="SECONDS", help="End a longer query or layout; 0 for no bound."),
    ] = drawing.LAYOUT_SECONDS,
) -> None:
    """Draw a file's neighbourhood, or the whole graph."""
    if output == STANDARD_OUTPUT:
        output = None
    if format is None:
        format = drawing.format_of(output) if output else PictureFormat.DOT

    def choose(context: ReportContext) -> picture.Picture:
        if output:
            check_output(context, output)
        return picture.choose(context, file, depth=depth, direction=direction, external=external, limit=limit)

    with database() as opened:
        chosen = opened.graph(graph, only=only or (), exclude=exclude or (), timeout=timeout).read(choose)
    text = drawing.render(chosen, format, timeout or None)
    if output:
        write_file(output, text.encode())  # Each format is UTF-8 in any locale.
        sizes = f"{counted(len(chosen.files), 'file')} and {counted(len(chosen.edges), 'include')}"
        write(f"Wrote {sizes} to {printable(str(output))}.\n")
    else:
        write(text)
    for note in chosen.notes:
        tell("note", note)
    if format is PictureFormat.MERMAID and len(chosen.edges) > drawing.MERMAID_EDGES:
        tell("note", f"Mermaid draws at most {drawing.MERMAID_EDGES} arrows unless its maxEdges is raised.")


@app.command(epilog=example("incgraph report includes.html --exclude 'third_party/'"))
def report(
    output: Annotated[Path, typer.Argument(metavar="OUT.html", help="The page to write.")],
    fixes: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Show the verdicts of this `fix --format json` run on the cuts."),
    ] = None,
    graph: GraphOption = None,
    only: OnlyOption = None,
    exclude: ExcludeOption = None,
    timeout: TimeoutOption = TIMEOUT_SECONDS,
) -> None:
    """Write one page on the graph, which works offline."""
    if output.suffix.lower() not in (".html", ".htm"):  # `report log.h` must not overwrite that header.
        raise InputError(
            f"{output}: the page's name must end in .html\nFor example: incgraph report out.html"
        )
    with database() as opened:
        chosen = opened.graph(graph, only=only or (), exclude=exclude or (), timeout=timeout)
        warnings = chosen.report(output, fixes=fixes)
    write(f"Wrote {printable(str(output))}.\n")
    for warning in warnings:
        tell("note", warning)
