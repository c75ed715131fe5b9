"""What the commands share: the app, the options of every report, and the terminal."""

import inspect
import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import typer

from incgraph.cli.meter import Meter
from incgraph.errors import InputError
from incgraph.reports.report import Report
from incgraph.views import text
from incgraph.views.comment import as_comment
from incgraph.views.findings import Finding, as_github, as_sarif
from incgraph.views.text import Format

if TYPE_CHECKING:
    from incgraph.api import Database

# Plain help: rich would double the time that `--help` takes, and would read `[red]` in a name as markup.
app = typer.Typer(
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
ParamOption = Annotated[
    list[str] | None,
    typer.Option("--param", metavar="K=V", help="Sets $K. V is JSON if it can be, else text."),
]

TIMEOUT_SECONDS = 300.0


class FindingFormat(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"
    MARKDOWN = "markdown"
    SARIF = "sarif"
    GITHUB = "github"


FindingFormatOption = Annotated[
    FindingFormat, typer.Option("--format", "-f", help="How to print the result.")
]


class GatedReport(NamedTuple):
    """A report that can fail a CI job."""

    report: Report
    findings: list[Finding]
    failed: bool
    is_comment: bool = False


def example(*lines: str) -> str:
    """An epilog. Click refolds a paragraph unless it starts with a backspace."""
    return "\n  ".join(["\b\nExample:" if len(lines) == 1 else "\b\nExamples:", *lines])


@contextmanager
def database() -> Iterator["Database"]:
    from incgraph.api import connect

    with Meter() as meter, connect(progress=meter.update) as opened:
        yield opened


def report_command(*examples: str) -> Callable[[Callable[..., Report | GatedReport]], Callable[..., None]]:
    """Makes a command of `ask(graph, limit, own options…)`, and adds the options that all reports share.

    `limit` is a dict to pass on as keywords, empty unless the user gave one. An `ask` that returns a
    `GatedReport` has the formats for findings too.
    """

    def register(ask: Callable[..., Report | GatedReport]) -> Callable[..., None]:
        def command(
            *,
            graph: GraphOption = None,
            format: FormatOption = Format.TABLE,
            limit: LimitOption = None,
            only: OnlyOption = None,
            exclude: ExcludeOption = None,
            timeout: TimeoutOption = TIMEOUT_SECONDS,
            **own: Any,
        ) -> None:
            with database() as opened:
                chosen = opened.graph(graph, only=only or (), exclude=exclude or (), timeout=timeout)
                answer = ask(chosen, {} if limit is None else {"limit": limit}, **own)
            if isinstance(answer, GatedReport):
                _pronounce(answer, format, limit)
            else:
                show(answer, format, whole=limit == 0)

        parameters = [*inspect.signature(ask).parameters.values()][2:]
        parameters += [*inspect.signature(command).parameters.values()][:-1]
        if inspect.signature(ask).return_annotation is GatedReport:
            parameters = [
                each.replace(annotation=FindingFormatOption, default=FindingFormat.TABLE)
                if each.name == "format"
                else each
                for each in parameters
            ]
        command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return app.command(ask.__name__, help=ask.__doc__, epilog=example(*examples))(command)

    return register


def _pronounce(verdict: GatedReport, format: str, limit: int | None) -> None:
    report = verdict.report
    if format == FindingFormat.SARIF:
        write(as_sarif(report, verdict.findings))
        _tell(report)
    elif format == FindingFormat.GITHUB:
        write(as_github(report, verdict.findings))
        _tell(report)
    elif format == FindingFormat.MARKDOWN and verdict.is_comment:
        write(as_comment(report, whole=limit is not None))
    else:
        show(report, Format(format), whole=limit == 0)
    if verdict.failed:
        raise typer.Exit(1)


def show(report: Report, format: Format, *, whole: bool = False) -> None:
    match format:
        case Format.TABLE:
            write(text.as_table(report))
        case Format.JSON:
            write(text.as_json(report))
        case Format.MARKDOWN:
            write(text.as_markdown(report, None if whole else text.COMMENT_CHARACTERS))
        case Format.CSV:
            rows = text.as_csv(report)
            write("\n".join(map(text.printable, rows.split("\n"))) if sys.stdout.isatty() else rows)
            _tell(report)


def _tell(report: Report) -> None:
    """For the formats that have no place for a person to read notes in."""
    for warning in report.warnings:
        complain("warning", text.printable(warning))
    for note in text.footnotes(report):
        complain("note", text.printable(note))


def write(output: str) -> None:
    sys.stdout.buffer.write(output.encode("utf-8", "backslashreplace"))
    sys.stdout.buffer.flush()


def complain(level: str, message: str) -> None:
    print(f"{level}:", "\n".join(map(text.printable, message.split("\n"))), file=sys.stderr)


def parse_params(params: list[str] | None) -> dict[str, Any]:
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
