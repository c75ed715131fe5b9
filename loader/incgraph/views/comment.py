"""Writes a review in Markdown, as a pull request's comment, which fits one screen."""

from dataclasses import replace

from incgraph.reports.report import Report, Row
from incgraph.views import text

_ROWS = 10


def as_comment(report: Report, *, whole: bool) -> str:
    """The warnings, a headline, a table of the include lines that changed, and the other notes as a list.

    Unless `whole`, the table has only the first ten rows, which are the worst.
    """
    headline, *notes = text.footnotes(report)
    rows = report.rows if whole else report.rows[:_ROWS]
    table = replace(
        report, columns=("change", "line", "include", "bytes", "seconds", "basis"), rows=[*map(_row, rows)]
    )
    parts = [*map(text.markdown_warning, report.warnings), f"**{text.markdown_note(headline)}**"]
    parts.append(text.markdown_table(table).rstrip() if rows else "No include line is added or removed.")
    if left_out := len(report.rows) - len(rows):
        notes.insert(0, f"Include lines not shown: {left_out:,}; `--limit 0` gives all.")
    parts.append("\n".join(f"- {text.markdown_note(note)}" for note in notes))
    return "\n\n".join(parts) + "\n"


def _row(row: Row) -> Row:
    """A row of the table, in which a removed include has a negative cost."""
    sign = 1 if row["change"] == "added" else -1
    return {
        "change": ", ".join([row["change"], *row["marks"]]),
        "line": f"{row['from']}:{row['line']}",
        "include": row["to"],
        "bytes": sign * row["bytes"],
        "seconds": row["seconds"] and sign * row["seconds"],
        "basis": row["basis"],
    }
