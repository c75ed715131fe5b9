"""Writes the header that `pch --write` makes: one `#include` for each of the chosen headers."""

import os
from pathlib import Path

from incgraph.errors import InputError
from incgraph.facts import EXTERNAL
from incgraph.files.output import write_file
from incgraph.reports.outputs import check_output, has_signature
from incgraph.reports.report import ReportContext, Row

_BANNER = "// Written by `incgraph pch`."
_ANGLES, _QUOTES = ("<", ">"), ('"', '"')


def check_target(context: ReportContext, target: Path) -> None:
    """Refuses to overwrite a file, unless it is empty or an earlier run wrote it."""
    if target.is_file() and target.stat().st_size and not has_signature(target, _BANNER):
        raise InputError(
            f"{target}: exists, and incgraph did not write it\nDelete it, or choose another name."
        )
    check_output(context, target, _BANNER)


def write_header(target: Path, headers: list[Row], root: str | None) -> None:
    """External headers come first."""
    folder = target.resolve().parent
    ordered = sorted(headers, key=lambda header: not header["external"])
    lines = [_directive(header, root, folder) for header in ordered]
    write_file(target, ("\n".join([_BANNER, *dict.fromkeys(lines)]) + "\n").encode())


def _directive(header: Row, root: str | None, folder: Path) -> str:
    """The line that includes `header` from a file in `folder`."""
    if header["external"]:
        name = header["spelling"] or header["path"].removeprefix(EXTERNAL)
        delimiters = [_ANGLES, _QUOTES]
    else:
        name = os.path.relpath(Path(root, header["path"]), folder) if root else header["path"]
        delimiters = [_QUOTES, _ANGLES]
    # An include has no escapes, so a name that holds the usual closing delimiter needs the other pair.
    for opening, closing in delimiters:
        if closing not in name and name.isprintable():
            return f"#include {opening}{name}{closing}"
    raise InputError(f"no #include line can name {name}\nLeave it out with --exclude.")
