"""The decorator that turns a question to a graph into a command, with the options that all reports share."""

import inspect
from collections.abc import Callable
from enum import StrEnum
from typing import Annotated, Any, NamedTuple

import typer

from incgraph.cli.common import (
    TIMEOUT_SECONDS,
    ExcludeOption,
    FormatOption,
    GraphOption,
    LimitOption,
    OnlyOption,
    TimeoutOption,
    app,
    database,
    example,
)
from incgraph.cli.output import show, show_notes_on_stderr, write
from incgraph.reports.report import Report
from incgraph.views.comment import as_comment
from incgraph.views.findings import Finding, as_github, as_sarif
from incgraph.views.text import Format

Limit = dict[str, Any]
"""`{"limit": N}` if the user gave `--limit`, and otherwise empty, so that the report's own default holds."""

_GATE_FAILED = 1  # The exit status.


class FindingFormat(StrEnum):
    """The formats of a `GatedReport`: those of any report, and two that mark source lines in CI."""

    TABLE = "table"
    JSON = "json"
    CSV = "csv"
    MARKDOWN = "markdown"
    SARIF = "sarif"
    GITHUB = "github"


_FindingFormatOption = Annotated[
    FindingFormat, typer.Option("--format", "-f", help="How to print the result.")
]


class GatedReport(NamedTuple):
    """A report that can fail a CI job."""

    report: Report
    findings: list[Finding]
    failed: bool
    is_comment: bool = False  # Whether its Markdown has the short form of a review.


class ScriptReport(NamedTuple):
    """A report whose answer is a text for a script, which is printed in place of the table."""

    report: Report
    text: str


class TwoFormReport(NamedTuple):
    """A report whose rows are too wide to read, with a shorter form for a table and for Markdown."""

    report: Report
    for_reading: Report


_ReportFunction = Callable[..., Report | GatedReport | ScriptReport | TwoFormReport]


def report_command(
    *examples: str, on_failure: Callable[[dict[str, Any]], None] = lambda options: None
) -> Callable[[_ReportFunction], Callable[..., None]]:
    """Registers a function `ask(graph, limit, own options…)` as the command of the same name.

    The command opens the graph, calls `ask` and prints what it returns. Its help is the docstring of `ask`
    and the `examples`. If it gets no answer, it calls `on_failure` with its own options before it fails.
    """

    def register(ask: _ReportFunction) -> Callable[..., None]:
        def command(
            *,
            graph: GraphOption = None,
            format: FormatOption = Format.TABLE,
            limit: LimitOption = None,
            only: OnlyOption = None,
            exclude: ExcludeOption = None,
            timeout: TimeoutOption = TIMEOUT_SECONDS,
            **own_options: Any,
        ) -> None:
            try:
                with database() as opened:
                    chosen = opened.graph(graph, only=only or (), exclude=exclude or (), timeout=timeout)
                    answer = ask(chosen, {} if limit is None else {"limit": limit}, **own_options)
            except Exception:
                on_failure(own_options)
                raise
            if isinstance(answer, Report):
                show(answer, format, whole=limit == 0)
            elif isinstance(answer, TwoFormReport):
                is_read = format in (Format.TABLE, Format.MARKDOWN)
                show(answer.for_reading if is_read else answer.report, format, whole=limit == 0)
            elif isinstance(answer, ScriptReport):
                _show_for_script(answer, format, limit)
            else:
                _show_gated(answer, format, limit)
                if answer.failed:
                    raise typer.Exit(_GATE_FAILED)

        # Typer reads a command's options from its signature, so that must show both sets.
        parameters = _own_and_shared_parameters(ask, command)
        command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return app.command(ask.__name__, help=ask.__doc__, epilog=example(*examples))(command)

    return register


def _own_and_shared_parameters(ask: _ReportFunction, command: Callable[..., None]) -> list[inspect.Parameter]:
    signature = inspect.signature(ask)
    _graph, _limit, *own = signature.parameters.values()
    shared = dict(inspect.signature(command).parameters)
    del shared["own_options"]
    if signature.return_annotation is GatedReport:
        shared["format"] = shared["format"].replace(
            annotation=_FindingFormatOption, default=FindingFormat.TABLE
        )
    return [*own, *shared.values()]


def _show_for_script(answer: ScriptReport, format: Format, limit: int | None) -> None:
    if format == Format.TABLE:
        write(answer.text + "\n")
        show_notes_on_stderr(answer.report)
    else:
        show(answer.report, format, whole=limit == 0)


def _show_gated(gated: GatedReport, format: str, limit: int | None) -> None:
    report = gated.report
    if format == FindingFormat.SARIF:
        write(as_sarif(report, gated.findings))
        show_notes_on_stderr(report)
    elif format == FindingFormat.GITHUB:
        write(as_github(report, gated.findings))
        show_notes_on_stderr(report)
    elif format == FindingFormat.MARKDOWN and gated.is_comment:
        write(as_comment(report, whole=limit is not None))
    else:
        show(report, Format(format), whole=limit == 0)
