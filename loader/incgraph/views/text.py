"""Writes a report as a table, JSON, CSV or Markdown. In each, a file's name stays plain text."""

import csv
import io
import json
import re
import textwrap
from collections.abc import Iterable
from enum import StrEnum
from typing import Any

from incgraph.reports.report import Report, Row

# GitHub refuses a comment of more than 65,536 characters.
COMMENT_CHARACTERS = 60_000

_SIZE_COLUMNS = {
    "saved_bytes",
    "cost",
    "churn",
    "bytes",
    "growth_bytes",
    "growth",
    "source_growth",
    "cost_growth",
}
# A table leaves these out if they are empty in every row.
_OPTIONAL = {"line", "marks", "conditional", "bytes", "basis", "reason"}
# What a terminal obeys. Tabs and line ends are left, since quoting keeps them in their cell.
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")
# A spreadsheet runs a cell as a formula if it starts with one of these.
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_MORE = "There are more rows; `--limit 0` gives all."
_LONGEST_NOTE = 10_000
_WIDEST_COLUMN = 80  # A wider cell sticks out, and does not widen its column.
_LONGEST_LIST = 12  # What is shown of a list of over twice as many files. JSON and CSV have them all.
_PROSE_WIDTH = 100
_ADVICE = ("detail", "fix")  # The columns of `doctor` that hold sentences.
# What Markdown would obey. A `_` inside a word is harmless. On GitHub, `@` would mention a person, `#` would
# link an issue, and `://` and `www.` would make a link.
_MARKUP = re.compile(r"[\\`*\[\]|~$#@]|(?<![^\W_])_|_(?![^\W_])|(?<=:)/(?=/)|(?<=www)\.")
# A command that one of our own notes suggests.
_CODE_HINT = re.compile(r"(`(?:incgraph|git|load|--limit) [\w -]+`)")


class Format(StrEnum):
    """The values of `--format` that every report has."""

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
    """One object on one line. `totals`, `truncated`, `stale` and `warnings` are left out where empty."""
    content: Row = {
        "graph": report.graph,
        "complete": report.complete,
        "rows": report.rows,
        "notes": report.notes,
    }
    extras = {key: getattr(report, key) for key in ("totals", "truncated", "stale", "warnings")}
    return json.dumps(content | {key: value for key, value in extras.items() if value}) + "\n"


def as_csv(report: Report) -> str:
    """A heading and the rows, with every key that they have. CSV has no place for the notes."""
    keys = list(dict.fromkeys([*report.columns, *(report.rows[0] if report.rows else ())]))
    return _csv_line(keys) + "".join(_csv_line(map(row.get, keys)) for row in report.rows)


def _csv_line(values: Iterable[Any]) -> str:
    line = io.StringIO()
    # The writer quotes a CR in a cell only if its own line end has one, so the end is changed afterwards.
    csv.writer(line).writerow(map(_csv_cell, values))
    return line.getvalue().removesuffix("\r\n") + "\n"


def _csv_cell(value: Any) -> Any:
    """Booleans, lists and maps become JSON. Text that a spreadsheet would run gets an apostrophe in front."""
    if isinstance(value, bool | list | dict):
        as_text = json.dumps(value, ensure_ascii=False)
        return _CONTROL.sub(lambda found: json.dumps(found[0]).strip('"'), as_text)
    if not isinstance(value, str):
        return value
    text = _CONTROL.sub(lambda found: printable(found[0]), value)
    return "'" + text if value.startswith(_FORMULA_STARTS) else text


def as_table(report: Report) -> str:
    """No name is folded or cut, so that a path can be copied and a row can be found with grep."""
    lines = _table_lines(report) if report.rows else ["(no rows)"]
    above = [f"warning: {printable(warning)}" for warning in report.warnings]
    below = [printable(note) for note in footnotes(report)]
    return "\n\n".join("\n".join(part) for part in (above, lines, below) if part) + "\n"


def _table_lines(report: Report) -> list[str]:
    """The heading and the rows. The sentences of `doctor` go under their row, where they can wrap."""
    keys = _shown_columns(report)
    prose = _ADVICE if {"problem", *_ADVICE}.issubset(keys) else ()
    columns = [_padded_column(report, key) for key in keys if key not in prose]
    heading, rule, *rows = ["  ".join(cells).rstrip() for cells in zip(*columns, strict=True)]
    lines = [heading, rule]
    for line, row in zip(rows, report.rows, strict=True):
        lines.append(line)
        for key in prose:
            lines += textwrap.wrap(
                _cell(key, row[key]),
                _PROSE_WIDTH,
                initial_indent="    fix: " if key == "fix" else "    ",
                subsequent_indent="    ",
                break_long_words=False,
                break_on_hyphens=False,
            )
    return lines


def as_markdown(report: Report, max_characters: int | None = COMMENT_CHARACTERS) -> str:
    """The warnings and notes, and then a table. Rows that would pass `max_characters` are only counted."""
    paragraphs = [markdown_warning(warning) for warning in report.warnings]
    for note in footnotes(report):
        is_too_long = max_characters and len(note) >= _LONGEST_NOTE
        paragraphs.append(markdown_note(note[:_LONGEST_NOTE] + " …" if is_too_long else note))
    above = "".join(paragraph + "\n\n" for paragraph in paragraphs)
    if not report.rows:
        return above + "(no rows)\n"
    room = None if max_characters is None else max_characters - len(above)
    return above + markdown_table(report, room)


def markdown_warning(warning: str) -> str:
    return f"> **Warning:** {markdown_note(warning)}"


def markdown_table(report: Report, max_characters: int | None = None) -> str:
    """The rows alone. Those that would pass `max_characters` are only counted."""
    keys = _shown_columns(report)
    parts = [_markdown_row(_markdown_escaped(_heading(report, key)) for key in keys)]
    parts.append(_markdown_row("---:" if _is_number(report, key) else "---" for key in keys))
    used = sum(map(len, parts))
    for shown, row in enumerate(report.rows):
        line = _markdown_row(_markdown_escaped(_cell(key, row[key])) for key in keys)
        used += len(line)
        if max_characters is not None and used > max_characters:
            parts.append(
                f"\n{len(report.rows) - shown:,} more rows do not fit a comment; `--limit 0` gives all.\n"
            )
            break
        parts.append(line)
    return "".join(parts)


def footnotes(report: Report) -> list[str]:
    """The notes that are not shown as warnings."""
    notes = [note for note in report.notes if note not in report.warnings]
    if report.truncated:
        notes.append(_MORE)
    return notes


def _shown_columns(report: Report) -> list[str]:
    """The report's columns, without the optional ones and the times that are empty in every row."""

    def shown(key: str) -> bool:
        if "seconds" in key:
            return any(row[key] is not None for row in report.rows)
        return key not in _OPTIONAL or any(row[key] for row in report.rows)

    return [*filter(shown, report.columns)] or list(report.columns)


def _heading(report: Report, key: str) -> str:
    """A graph without file sizes counts files instead of bytes, and the heading then says so."""
    return key if report.in_bytes or key not in _SIZE_COLUMNS else f"{key.removesuffix('_bytes')} (files)"


def _is_number(report: Report, key: str) -> bool:
    return any(type(row[key]) in (int, float) for row in report.rows)


def _cell(key: str, value: Any) -> str:
    """A value as a table or Markdown shows it."""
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
        case float() if "seconds" in key:
            return f"{value:,.2f}" if abs(value) >= 0.1 or not value else f"{value:.3f}"
        case list() if all(isinstance(item, str) for item in value):
            names = _shortened(value) if key in ("chain", "files") else value
            return printable((" -> " if key == "chain" else ", ").join(names))
        case _:
            return printable(json.dumps(value, ensure_ascii=False))


def _shortened(names: list[str]) -> list[str]:
    if len(names) <= 2 * _LONGEST_LIST:
        return names
    return [*names[: _LONGEST_LIST - 2], f"… {len(names) - _LONGEST_LIST:,} more …", *names[-2:]]


def _padded_column(report: Report, key: str) -> list[str]:
    """The column's heading, a rule and its cells, all of one width. Numbers are aligned to the right."""
    cells = [printable(_heading(report, key)), *(_cell(key, row[key]) for row in report.rows)]
    widths = [*map(_width, cells)]
    width = max([widths[0], *(each for each in widths if each <= _WIDEST_COLUMN)])
    gaps = [" " * (width - each) for each in widths]
    right = _is_number(report, key)
    padded = [gap + cell if right else cell + gap for cell, gap in zip(cells, gaps, strict=True)]
    return [padded[0], "-" * width, *padded[1:]]


def _width(text: str) -> int:
    """How many cells of a terminal the text fills."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def _markdown_escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;"))


def markdown_note(note: str) -> str:
    """The note with its markup escaped, except that a command which it suggests is still shown as code."""
    parts = _CODE_HINT.split(printable(note))  # The commands are at the odd positions.
    return "".join(part if at % 2 else _markdown_escaped(part) for at, part in enumerate(parts))


def _markdown_row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |\n"
