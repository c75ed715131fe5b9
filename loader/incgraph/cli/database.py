"""The housekeeping commands: `graphs`, `drop`, and `db` for the server that incgraph runs itself."""

from typing import TYPE_CHECKING, Annotated

import typer

from incgraph.cli.common import FormatOption, LimitOption, app, database, example
from incgraph.cli.meter import ProgressMeter
from incgraph.cli.output import show, write
from incgraph.errors import DatabaseError
from incgraph.views.text import Format, printable

if TYPE_CHECKING:
    from incgraph.server import Endpoint, ManagedServer

db = typer.Typer(
    help="Start, stop or look at the Neo4j that incgraph runs.",
    epilog=example("incgraph db status"),
    no_args_is_help=True,
    rich_markup_mode=None,
)
app.add_typer(db, name="db")


@app.command(epilog=example("incgraph graphs --format json"))
def graphs(format: FormatOption = Format.TABLE, limit: LimitOption = None) -> None:
    """List the loaded graphs."""
    with database() as opened:
        report = opened.graphs(limit=limit or 0)
    show(report, format)


@app.command(epilog=example("incgraph drop feature"))
def drop(name: Annotated[str, typer.Argument(metavar="NAME", help="The graph to delete.")]) -> None:
    """Delete a graph."""
    with database() as opened:
        opened.drop(name)
    write(f'Dropped graph "{name}".\n')


@db.command(epilog=example("incgraph db start"))
def start() -> None:
    """Start it, fetching it first if need be. Any command does this on demand."""
    with ProgressMeter() as meter:
        endpoint = _managed().start(meter.update)
    write("Neo4j is running.\n" + describe(endpoint))


@db.command(epilog=example("incgraph db stop"))
def stop() -> None:
    """Stop it. The graphs stay on disk."""
    write("Neo4j is stopped.\n" if _managed().stop() else "Neo4j was not running.\n")


@db.command(epilog=example("incgraph db status"))
def status() -> None:
    """Say whether it runs, and where. With NEO4J_URI, ask that server. Exit status 3 if it does not run."""
    from incgraph import server

    if server.configured_uri():
        with database() as opened:
            opened.connection().ping()
            write("The Neo4j of NEO4J_URI is running.\n" + describe(opened.connection().endpoint))
    elif running := _managed().status():
        write(f"Neo4j is running as process {running.pid}.\n" + describe(running.endpoint))
    else:
        write("Neo4j is not running. `incgraph db start`, or any other command, starts it.\n")
        raise typer.Exit(DatabaseError.exit_status)


def describe(endpoint: "Endpoint") -> str:
    """Indented lines that say where the server is and how to log in. They never hold the password."""
    facts = {
        "Browser": endpoint.browser_url,
        "Bolt": endpoint.uri,
        "User": endpoint.username,
        "Password": f"in {endpoint.password_file}" if endpoint.password_file else None,
    }
    return "".join(f"  {label + ':':<10}{printable(value)}\n" for label, value in facts.items() if value)


def _managed() -> "ManagedServer":
    from incgraph import server

    return server.ManagedServer(server.default_home())
