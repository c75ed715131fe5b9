"""The canned queries, and Neo4j Browser."""

import os
import re
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from incgraph import catalogue
from incgraph.catalogue import ALL_ROWS, Query
from incgraph.cli.common import (
    TIMEOUT_SECONDS,
    FormatOption,
    GraphOption,
    LimitOption,
    ParamOption,
    TimeoutOption,
    app,
    complain,
    database,
    example,
    parse_params,
    show,
    write,
)
from incgraph.cli.database import describe
from incgraph.errors import IncgraphError, InputError
from incgraph.reports.report import Report, limited
from incgraph.views import examples, paste
from incgraph.views.text import Format, printable

if TYPE_CHECKING:
    from incgraph.api import Graph

FolderOption = Annotated[
    Path | None,
    typer.Option("--queries", metavar="DIR", envvar="INCGRAPH_QUERIES", help="Your own .cypher files."),
]

_FIRST_PICTURE = "picture-overview"
_SCRIPT_HINT = (
    "Browser runs this script at one paste, but shows rows only for a lone statement. "
    "Paste the query once more without the :param lines, or use --inline."
)


@app.command(
    epilog=example(
        "incgraph queries",
        "incgraph queries picture-impact --param path=include/base/log.h --inline",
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
    if inline + run + export > 1:
        raise InputError("choose one of --inline, --run and --export")
    params = parse_params(param)
    with database() as opened:
        chosen = opened.graph(graph, timeout=timeout)
        if export:
            output: Report | str = _export(chosen, folder, params, Path(name or "."))
        elif name is None:
            if inline or run or params:
                raise InputError("name a query, for example: incgraph queries hotspots --run")
            output = _listing(chosen.name, folder, limit or 0)
        else:
            query = catalogue.find(name, folder)
            _check_params(params, query.parameters)
            if limit is not None and _is_limited(query):
                params = {"limit": min(limit or ALL_ROWS, ALL_ROWS), **params}
            if run:
                output = _run(chosen, query, folder, params, limit or 0)
            else:
                output = _printed(chosen, query, params, inline, format)
    if isinstance(output, Report):
        show(output, format, whole=limit == 0)
    else:
        write(output)
        if name and not (export or inline):
            complain("note", _SCRIPT_HINT)


@app.command(
    epilog=example(
        "incgraph browse",
        "incgraph browse picture-impact --param path=include/base/log.h",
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
) -> None:
    """Open Neo4j Browser with a query ready to run."""
    import webbrowser

    from incgraph.views.browser import link

    is_name = len(text.split()) < 2 or text in catalogue.everything(folder)
    query = catalogue.find(text, folder) if is_name else catalogue.parse("query", text)
    params = parse_params(param)
    _check_params(params, query.parameters)
    with database() as opened:
        chosen, endpoint = opened.graph(graph), opened.connection().endpoint
        opened.connection().ping()  # A server that is down is an error here, not a remark.
        values = _values(query, _real_files(chosen), params)
    address = link(endpoint, paste.as_statement(query, chosen.name, values), url)
    write(
        f"{address}\n\nOpen that address, log in, and press Run beside the editor.\n"
        + describe(replace(endpoint, browser_url=None))
    )
    # Without a desktop, `webbrowser` would hand the terminal to a text browser, which cannot run the page.
    if launch and (sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY", "BROWSER"} & {*os.environ}):
        webbrowser.open(address)


def _listing(graph: str, folder: Path | None, limit: int) -> Report:
    rows = [_row(query) for query in catalogue.everything(folder).values()]
    notes = ["`incgraph queries NAME` prints one for Neo4j Browser, and with --run runs it."]
    columns = ("name", "parameters", "title")
    return limited(Report(graph, True, columns, rows, notes), limit)


def _row(query: Query) -> dict[str, Any]:
    return {key: getattr(query, key) for key in ("name", "title", "parameters", "examples", "own")}


def _printed(
    graph: "Graph", query: Query, params: dict[str, Any], inline: bool, format: Format
) -> Report | str:
    values = _values(query, _real_files(graph), params)
    text = (paste.as_statement if inline else paste.as_script)(query, graph.name, values)
    if format is Format.MARKDOWN:
        fence = "`" * max([3, *(len(ticks) + 1 for ticks in re.findall("`+", text))])
        return f"{fence}cypher\n{text}\n{fence}\n"
    if format is Format.TABLE:
        return text + "\n"
    return Report(graph.name, True, ("name", "title", "text"), [_row(query) | {"text": text}])


def _run(graph: "Graph", query: Query, folder: Path | None, params: dict[str, Any], limit: int) -> Report:
    open_names = [name for name in query.examples if name not in (*params, "limit", "graph")]
    real = graph.read(examples.swaps) if open_names and "$graph" in query.text else {}
    values = _values(query, real, params)
    report = graph.query(query.name, values, folder=folder, limit=limit)
    literals, notes = paste.literals(query, graph.name, values), []
    if open_names:
        taken = ", ".join(f"{name} = {literals[name]}" for name in open_names)
        notes.append(f"Taken from the examples: {taken}. --param sets others.")
    if _is_limited(query) and literals.get("limit") == str(len(report.rows)):
        notes.append("The query stopped at its limit, so there may be more rows; `--limit 0` gives all.")
    return replace(report, notes=[*notes, *report.notes])


def _export(graph: "Graph", folder: Path | None, params: dict[str, Any], target: Path) -> str:
    from incgraph.views import browser

    everything = catalogue.everything(folder).values()
    _check_params(params, sorted({name for query in everything for name in query.parameters}))
    real, statements = _real_files(graph), {}
    for query in everything:
        text = paste.as_statement(query, graph.name, _values(query, real, params))
        # Browser takes a favourite's title from its first line.
        statements[query.name] = text if text.startswith("//") else f"// {printable(query.name)}\n{text}"
    archive, style = (printable(str(path)) for path in browser.export(statements, graph.name, target))
    return (
        f'Wrote {len(statements)} favourites for graph "{graph.name}" to {archive}, and a style to {style}.\n'
        "Drop each file on Neo4j Browser's window, one at a time.\n"
    )


def _real_files(graph: "Graph") -> examples.Swaps:
    """Printing a query needs no graph, so it starts no server, and only remarks on one that fails."""
    from incgraph import server

    if server.configured_uri() or server.ManagedServer(server.default_home()).status():
        try:
            return graph.read(examples.swaps)
        except IncgraphError as error:
            complain("note", str(error))
    return {}


def _values(query: Query, real: examples.Swaps, params: dict[str, Any]) -> dict[str, Any]:
    if missing := [name for name in query.parameters if name not in query.examples and name not in params]:
        complain("note", f"{query.name} has no example for: {', '.join(missing)}. --param gives a value.")
    return examples.swapped(query, real) | params


def _check_params(params: dict[str, Any], known: list[str]) -> None:
    for name in params:
        if name == "graph":
            raise InputError("--graph sets $graph, not --param")
        if name not in known:
            raise InputError(
                f'there is no parameter "{name}"\nThe parameters are: {", ".join(known) or "none"}'
            )


def _is_limited(query: Query) -> bool:
    return bool(re.search(r"\bLIMIT\s+\$limit\b", query.text, re.IGNORECASE))
