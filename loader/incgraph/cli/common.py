"""What the commands share: the Typer app, the usual options, and the way to open the database."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Any

import typer

from incgraph.cli.meter import ProgressMeter
from incgraph.cli.overview import CommandsByJob, program
from incgraph.errors import InputError
from incgraph.views.text import Format

if TYPE_CHECKING:
    from incgraph.api import Database

# Plain help: rich would double the time that `--help` takes, and would read `[red]` in a name as markup.
app = typer.Typer(
    cls=CommandsByJob,
    callback=program,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    no_args_is_help=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)

GraphOption = Annotated[
    str | None,
    typer.Option("--graph", "-g", metavar="NAME", help="The graph. [default: $INCGRAPH_GRAPH or default]"),
]
FormatOption = Annotated[Format, typer.Option("--format", "-f", help="How to print the result.")]
LimitOption = Annotated[
    int | None,
    typer.Option(min=0, metavar="N", help="Rows to show, 0 for all. [default: 20 of a ranking, else all]"),
]
OnlyOption = Annotated[
    list[str] | None,
    typer.Option("--only", "--path", metavar="GLOB", help="Keep only rows whose path matches."),
]
ExcludeOption = Annotated[list[str] | None, typer.Option(metavar="GLOB", help="Leave out paths that match.")]
TimeoutOption = Annotated[
    float,
    typer.Option(min=0, max=1e6, metavar="SECONDS", help="End a query that runs longer; 0 for no bound."),
]
BudgetOption = Annotated[
    float | None, typer.Option(min=0, metavar="SECONDS", help="Stop after this long, with what is proved.")
]
JobsOption = Annotated[
    int | None,
    typer.Option("--jobs", "-j", min=1, metavar="N", help="Compiles at once. [default: all cores]"),
]
ParamOption = Annotated[
    list[str] | None,
    typer.Option("--param", metavar="K=V", help="Sets $K. V is JSON if it can be, else text."),
]

FILE_HELP = "A path in the graph, the end of one, or a path on disk."
TIMEOUT_SECONDS = 300.0


def example(*lines: str) -> str:
    """The end of a command's help, which shows these command lines."""
    heading = "Example:" if len(lines) == 1 else "Examples:"
    # Click refolds a paragraph unless it starts with a backspace.
    return "\b\n" + "\n  ".join([heading, *lines])


@contextmanager
def database() -> Iterator["Database"]:
    """The database, with its progress shown on stderr."""
    from incgraph.api import connect

    with ProgressMeter() as meter, connect(progress=meter.update) as opened:
        yield opened


def parse_params(params: list[str] | None) -> dict[str, Any]:
    """The values of `--param K=V`. Each V is read as JSON if it can be, and otherwise as text."""
    parsed = {}
    for param in params or ():
        key, equals, value = param.partition("=")
        if not (key and equals):
            raise InputError(f'--param "{param}" is not K=V\nFor example: --param path=src/log.h')
        try:
            parsed[key] = json.loads(value, parse_constant=str)
        except ValueError:
            parsed[key] = value
    return parsed
