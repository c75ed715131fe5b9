"""A report as a table, JSON, CSV or Markdown. In each, a file's name stays plain text."""

import csv
import io
import json
import re
from collections.abc import Iterable
from enum import StrEnum
from typing import Any

from incgraph.reports.report import Report, Row

# GitHub refuses a comment of more than 65,536 characters.
COMMENT_CHARACTERS = 60_000

_SIZE_COLUMNS = {"saved_bytes", "cost", "churn", "bytes"}
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_MORE = "There are more rows; `--limit 0` gives all."
_LONGEST_NOTE = 10_000
_WIDEST_COLUMN = 80
# `_` inside a word marks nothing up. `@` and `#` would mention a person and link an issue.
_MARKUP = re.compile(r"[\\`*\[\]|~$#@]|(?<![^\W_])_|_(?![^\W_])|(?<=:)/(?=/)|(?<=www)\.")
_CODE_HINT = re.compile(r"(`(?:incgraph|load|--limit) [\w -]+`)")


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"
    MARKDOWN = "markdown"


def printable(text: str) -> str:
    """`text` with control characters written as escapes, so that no terminal obeys them."""
    if text.isprintable():
        return text
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def as_json(report: Report) -> str:
    content: Row = {
        "graph": report.graph,
        "complete": report.complete,
        "rows": report.rows,
        "notes": report.notes,
    }
    extras = {"totals": report.totals, "truncated": report.truncated, "stale": report.stale}
    return json.dumps(content | {key: value for key, value in extras.items() if value}) + "\n"


def as_csv(report: Report) -> str:
    """Rows only. An apostrophe goes before text that a spreadsheet would run as a formula."""

    def cell(value: Any) -> Any:
        if isinstance(value, bool | list | dict):
            return json.dumps(value, ensure_ascii=False)
        return "'" + value if isinstance(value, str) and value.startswith(_FORMULA_STARTS) else value

    keys = [*dict.fromkeys([*report.columns, *(report.rows[0] if report.rows else ())])]
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(cell, keys))
    writer.writerows([cell(row.get(key)) for key in keys] for row in report.rows)
    return text.getvalue()


def as_table(report: Report) -> str:
    """Never folded or cut, so that a path can be copied and a row can be found with grep."""
    lines = ["(no rows)"]
    if report.rows:
        columns = [_padded(report, key) for key in _filled(report)]
        lines = ["  ".join(cells).rstrip() for cells in zip(*columns, strict=True)]
    notes = [printable(note) for note in footnotes(report)]
    return "\n".join([*lines, *[""] * bool(notes), *notes]) + "\n"


def as_markdown(report: Report, most: int | None = COMMENT_CHARACTERS) -> str:
    """Notes first. With `most`, rows that would pass that many characters are counted instead of shown."""
    notes = [
        note if not most or len(note) < _LONGEST_NOTE else note[:_LONGEST_NOTE] + " …"
        for note in footnotes(report)
    ]
    parts = [_markdown_note(note) + "\n\n" for note in notes]
    if not report.rows:
        return "".join(parts) + "(no rows)\n"
    keys = _filled(report)
    parts.append(_markdown_row(_escaped(_heading(report, key)) for key in keys))
    parts.append(_markdown_row("---:" if _is_number(report, key) else "---" for key in keys))
    used = sum(map(len, parts))
    for shown, row in enumerate(report.rows):
        line = _markdown_row(_escaped(_cell(report, key, row[key])) for key in keys)
        used += len(line)
        if most and used > most:
            parts.append(
                f"\n{len(report.rows) - shown:,} more rows do not fit a comment; `--limit 0` gives all.\n"
            )
            break
        parts.append(line)
    return "".join(parts)


def footnotes(report: Report) -> list[str]:
    return report.notes + [_MORE] * report.truncated


def _filled(report: Report) -> list[str]:
    """The columns, less the optional ones that are empty in every row."""
    optional = {"line", "marks", "conditional", "bytes"}
    return [
        key for key in report.columns if key not in optional or any(row[key] for row in report.rows)
    ] or list(report.columns)


def _heading(report: Report, key: str) -> str:
    return key if report.in_bytes or key not in _SIZE_COLUMNS else f"{key.removesuffix('_bytes')} (files)"


def _is_number(report: Report, key: str) -> bool:
    return any(type(row[key]) in (int, float) for row in report.rows)


def _cell(report: Report, key: str, value: Any) -> str:
    match value:
        case str():
            return printable(value)
        case None:
            return "?" if key == "distance" else ""
        case bool():
            return "yes" if value else "no"
        case int() if key in _SIZE_COLUMNS:
            return f"{value:,}"
        case float() if key == "share":
            return f"{value:.1%}"
        case list() if all(isinstance(item, str) for item in value):
            return printable((" -> " if key == "chain" else ", ").join(value))
        case _:
            return printable(json.dumps(value, ensure_ascii=False))


def _padded(report: Report, key: str) -> list[str]:
    cells = [printable(_heading(report, key)), *(_cell(report, key, row[key]) for row in report.rows)]
    widths = [*map(_width, cells)]
    width = max([widths[0], *(each for each in widths if each <= _WIDEST_COLUMN)])
    gaps = [" " * (width - each) for each in widths]
    right = _is_number(report, key)
    padded = [gap + cell if right else cell + gap for cell, gap in zip(cells, gaps, strict=True)]
    return [padded[0], "-" * width, *padded[1:]]


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;"))


def _markdown_note(note: str) -> str:
    """Our own hints stay code."""
    parts = _CODE_HINT.split(printable(note))
    return "".join(part if at % 2 else _escaped(part) for at, part in enumerate(parts))


def _markdown_row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |\n"
