"""The commands `queries` and `browse`, which list, print and run canned queries, and open Neo4j Browser."""

import os
import re
import shlex
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from incgraph import catalogue
from incgraph.catalogue import Query
from incgraph.cli.common import (
    TIMEOUT_SECONDS,
    FormatOption,
    GraphOption,
    LimitOption,
    ParamOption,
    TimeoutOption,
    app,
    database,
    example,
    parse_params,
)
from incgraph.cli.database import describe
from incgraph.cli.output import show, tell, write
from incgraph.cli.query_values import ParameterValues, is_limited
from incgraph.errors import InputError
from incgraph.reports.report import Report, limited
from incgraph.views import guard, paste
from incgraph.views.text import Format, printable

if TYPE_CHECKING:
    from incgraph.api import Graph

FolderOption = Annotated[
    Path | None,
    typer.Option("--queries", metavar="DIR", envvar="INCGRAPH_QUERIES", help="Your own .cypher files."),
]

_FIRST_PICTURE = "picture-overview"
_CONNECT_HINT = (
    "To see only this picture's arrows, turn off \"Connect result nodes\" in Browser's settings.\n"
)
_SCRIPT_HINT = (
    "Browser runs this script at one paste, but shows rows only for a lone statement. "
    "Paste the query once more without the :param lines, or use --inline."
)


@app.command(
    epilog=example(
        "incgraph queries",
        "incgraph queries picture-impact --param path=log.h --inline",
        "incgraph queries hotspots --run --format csv",
        "incgraph queries --export out/",
    )
)
def queries(
    name: Annotated[
        str | None,
        typer.Argument(metavar="[NAME]", help="A query to print. With --export, where to write."),
    ] = None,
    param: ParamOption = None,
    inline: Annotated[
        bool,
        typer.Option("--inline", help="Write the values into the query, so that Browser shows its rows."),
    ] = False,
    run: Annotated[bool, typer.Option("--run", help="Run the query here, read-only.")] = False,
    export: Annotated[
        bool, typer.Option("--export", help="Write all as Browser favourites, with a style sheet.")
    ] = False,
    folder: FolderOption = None,
    graph: GraphOption = None,
    format: FormatOption = Format.TABLE,
    limit: LimitOption = None,
    timeout: TimeoutOption = TIMEOUT_SECONDS,
) -> None:
    """List the canned queries, or print one for Neo4j Browser."""
    if [inline, run, export].count(True) > 1:
        raise InputError("choose one of --inline, --run and --export")
    params = parse_params(param)
    with database() as opened:
        chosen = opened.graph(graph, timeout=timeout)
        if export:
            output: Report | str = _export(chosen, folder, params, limit, Path(name or "."))
        elif name is None:
            if inline or run or params:
                raise InputError("name a query, for example: incgraph queries hotspots --run")
            output = _listing(chosen.name, folder, limit or 0)
        else:
            query = catalogue.find(name, folder)
            if run:
                output = _run(chosen, query, folder, params, limit)
            else:
                values = ParameterValues(chosen, [query], params, limit, run=False).of(query)
                output = _printed(chosen.name, query, values, inline, format)
    if isinstance(output, Report):
        show(output, format, whole=limit == 0)
    else:
        write(output)
        if name and not (export or inline):
            tell("note", _SCRIPT_HINT)


@app.command(
    epilog=example(
        "incgraph browse",
        "incgraph browse picture-impact --param path=log.h --limit 100",
        "incgraph browse 'MATCH (file:Source {graph: $graph}) RETURN file LIMIT 25'",
    )
)
def browse(
    text: Annotated[
        str, typer.Argument(metavar="[QUERY]", help="A canned query's name, or Cypher, for the editor.")
    ] = _FIRST_PICTURE,
    param: ParamOption = None,
    launch: Annotated[
        bool, typer.Option("--open/--no-open", help="Open a web browser, or only print the address.")
    ] = True,
    url: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Where the Browser of NEO4J_URI is served.")
    ] = None,
    folder: FolderOption = None,
    graph: GraphOption = None,
    limit: Annotated[
        int | None,
        typer.Option(min=0, metavar="N", help="How much to draw, 0 for all. [default: the query's]"),
    ] = None,
) -> None:
    """Open Neo4j Browser with a query ready to run."""
    import webbrowser

    from incgraph.views.browser import link

    is_name = len(text.split()) < 2 or text in catalogue.everything(folder)
    query = catalogue.find(text, folder) if is_name else catalogue.parse("query", text, own=True)
    params = parse_params(param)
    if limit and not is_limited(query):
        tell("note", "--limit changes nothing, since the query has no LIMIT $limit.")
    with database() as opened:
        chosen = opened.graph(graph)
        given = ParameterValues(chosen, [query], params, limit, run=False)
        endpoint = opened.connection().endpoint
        opened.connection().ping()  # A server that is down is an error here, not a remark.
        values = given.of(query)
    address = link(endpoint, paste.as_statement(guard.guarded(query), chosen.name, values), url)
    option = f" --graph {shlex.quote(graph)}" if graph else ""
    connect_hint = _CONNECT_HINT if "Connect result nodes" in query.text else ""
    write(
        f"{address}\n\nOpen that address, log in, and press Run beside the editor.\n"
        f"For names, colours and favourites: run `incgraph queries --export{option}`, "
        "and drop its two files on Browser.\n"
        f"{connect_hint}{describe(replace(endpoint, browser_url=None))}"
    )
    if launch and _has_desktop():
        webbrowser.open(address)


def _has_desktop() -> bool:
    """Without one, `webbrowser` would hand the terminal to a text browser, which cannot run the page."""
    variables = ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")
    return sys.platform != "linux" or any(name in os.environ for name in variables)


def _listing(graph: str, folder: Path | None, limit: int) -> Report:
    rows = [_row(query) for query in catalogue.everything(folder).values()]
    notes = ["`incgraph queries NAME` prints one for Neo4j Browser, and with --run runs it."]
    columns = ("name", "parameters", "title")
    return limited(Report(graph, True, columns, rows, notes), limit)


def _row(query: Query) -> dict[str, Any]:
    return {key: getattr(query, key) for key in ("name", "title", "parameters", "examples", "own")}


def _printed(graph: str, query: Query, values: dict[str, Any], inline: bool, format: Format) -> Report | str:
    """The query, ready to be pasted. JSON and CSV get it as a report of one row."""
    render = paste.as_statement if inline else paste.as_script
    text = render(guard.guarded(query), graph, values)
    if format is Format.MARKDOWN:
        # A fence must be longer than any run of backticks inside it.
        fence = "`" * max([3, *(len(ticks) + 1 for ticks in re.findall("`+", text))])
        return f"{fence}cypher\n{text}\n{fence}\n"
    if format is Format.TABLE:
        return text + "\n"
    return Report(graph, True, ("name", "title", "text"), [_row(query) | {"text": text}])


def _run(
    graph: "Graph", query: Query, folder: Path | None, params: dict[str, Any], limit: int | None
) -> Report:
    """Runs the query, and adds notes on an empty answer, on examples that were used, and on its limit."""
    values = ParameterValues(graph, [query], params, limit, run=True).of(query)
    report = graph.query(query.name, values, folder=folder, limit=limit or 0)
    literals = paste.literals(query, graph.name, values)
    notes = []
    if not report.rows and (check := guard.guard_alone(query)):
        asked = replace(query, text=check).filled(literals | {"graph": "$graph"})
        notes += [row["missing"] for row in graph.cypher(asked).rows]
    if not_given := [name for name in query.examples if name not in (*params, "limit", "graph")]:
        taken = ", ".join(f"{name} = {literals[name]}" for name in not_given)
        notes.append(f"Taken from the examples: {taken}. --param sets others.")
    if is_limited(query) and literals.get("limit") == str(len(report.rows)):
        notes.append("The query stopped at its limit, so there may be more rows; `--limit 0` gives all.")
    return replace(report, notes=[*notes, *report.notes])


def _export(
    graph: "Graph", folder: Path | None, params: dict[str, Any], limit: int | None, target: Path
) -> str:
    """Writes the favourites and the style sheet, and returns what to tell the user."""
    from incgraph.views import browser

    everything = catalogue.everything(folder).values()
    values = ParameterValues(graph, everything, params, limit, run=False)
    statements = {
        query.name: paste.as_statement(guard.guarded(query), graph.name, values.of(query))
        for query in everything
    }
    # A graph of schema 1 has no captions. One that is yet to be loaded will.
    captions = values.real_examples is None or graph.read(
        lambda context: context.snapshot.info.schema_version > 1
    )
    written = browser.export(statements, graph.name, target, captions)
    archive, style = (printable(str(path)) for path in written)
    return (
        f'Wrote {len(statements)} favourites for graph "{graph.name}" to {archive}, and a style to {style}.\n'
        "Drop each file on Neo4j Browser's window, one at a time.\n"
    )
