"""Writes a review in Markdown, as a pull request's comment, which fits one screen."""

from dataclasses import replace

from incgraph.reports.report import Report, Row
from incgraph.views import text

_ROWS = 10
_COLUMNS = ("change", "file", "include", "bytes", "seconds", "basis", "growth_bytes")


def as_comment(report: Report, *, whole: bool) -> str:
    """The warnings, a headline, a table of what changed, and the other notes as a list.

    Unless `whole`, the table has only the ten rows that matter most, and then one for all the others.
    """
    headline, *notes = text.footnotes(report)
    rows = [*map(_row, report.rows)]
    if not whole and len(rows) > _ROWS:
        notes.append(f"Rows not shown: {len(rows) - _ROWS:,}; `--limit 0` gives all.")
        rows = _largest(rows)
    parts = [*map(text.markdown_warning, report.warnings), f"**{text.markdown_note(headline)}**"]
    table = replace(report, columns=_COLUMNS, rows=rows)
    parts.append(text.markdown_table(table).rstrip() if rows else "No include line is added or removed.")
    parts.append("\n".join(f"- {text.markdown_note(note)}" for note in notes))
    return "\n\n".join(parts) + "\n"


def _row(row: Row) -> Row:
    """A row of the table, in which a removed include has a negative cost."""
    sign = -1 if row["change"] == "removed" else 1
    return {
        "change": ", ".join([row["change"], *row["marks"]]),
        "file": f"{row['from']}:{row['line']}" if row["line"] else row["from"],
        "include": row["to"],
        "bytes": row["bytes"] and sign * row["bytes"],
        "seconds": row["seconds"] and sign * row["seconds"],
        "basis": row["basis"],
        "growth_bytes": row["growth_bytes"],
    }


def _largest(rows: list[Row]) -> list[Row]:
    """The ten rows that change the size most, in their order, and one with the growth of the rest."""
    by_size = sorted(range(len(rows)), key=lambda at: -abs(rows[at]["growth_bytes"]))
    shown = [rows[at] for at in sorted(by_size[:_ROWS])]
    rest = sum(rows[at]["growth_bytes"] for at in by_size[_ROWS:])
    return [*shown, dict.fromkeys(_COLUMNS) | {"change": "the rest", "growth_bytes": rest}]
