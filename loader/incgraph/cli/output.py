"""Prints what a command has to say: results on stdout, and errors, warnings and notes on stderr."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from incgraph.reports.report import Report
from incgraph.views import text
from incgraph.views.text import Format


def show(report: Report, format: Format, *, whole: bool = False) -> None:
    """Prints a report. Unless `whole`, Markdown is cut to the size of a pull request's comment."""
    match format:
        case Format.TABLE:
            write(text.as_table(report))
        case Format.JSON:
            write(text.as_json(report))
        case Format.MARKDOWN:
            write(text.as_markdown(report, None if whole else text.COMMENT_CHARACTERS))
        case Format.CSV:
            rows = text.as_csv(report)
            write(_printable_lines(rows) if sys.stdout.isatty() else rows)
            show_notes_on_stderr(report)


def show_notes_on_stderr(report: Report) -> None:
    """For the formats that have no place in which a person would read a report's warnings and notes."""
    for warning in report.warnings:
        tell("warning", text.printable(warning))
    for note in text.footnotes(report):
        tell("note", text.printable(note))


def write(output: str) -> None:
    """Writes to stdout, in UTF-8 whatever the locale."""
    sys.stdout.buffer.write(output.encode("utf-8", "backslashreplace"))
    sys.stdout.buffer.flush()


def tell(level: str, message: str) -> None:
    """Writes a message to stderr. `level` is "error", "warning" or "note"."""
    print(f"{level}:", _printable_lines(message), file=sys.stderr)


@contextmanager
def logged_warnings_on_stderr() -> Iterator[None]:
    """Prints the warnings that the API logs inside the `with` block."""
    log = logging.getLogger("incgraph")
    handler = _WarningPrinter()
    log.addHandler(handler)
    try:
        yield
    finally:
        log.removeHandler(handler)


class _WarningPrinter(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # A warning that is also part of the answer would appear twice on a terminal.
        is_shown_already = getattr(record, "in_answer", False) and sys.stdout.isatty()
        if not is_shown_already:
            tell("warning", record.getMessage())


def _printable_lines(lines: str) -> str:
    return "\n".join(text.printable(line) for line in lines.split("\n"))
