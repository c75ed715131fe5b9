"""Candidates for a precompiled header, and the header itself."""

import os
from pathlib import Path

from incgraph.errors import InputError
from incgraph.facts import EXTERNAL
from incgraph.reports.report import RANKING_ROWS, Report, Row, Subject

MIN_SHARE = 0.25
_BANNER = "// Written by `incgraph pch`."


def pch(
    subject: Subject,
    /,
    *,
    min_share: float = MIN_SHARE,
    write: Path | str | None = None,
    limit: int = RANKING_ROWS,
) -> Report:
    """The headers that at least `min_share` of the sources reach. `write` names a header to make of them."""
    rows = subject.select("pch", limit, min_share=min_share)
    notes = ["A change to a precompiled header rebuilds every source, so prefer those that rarely change."]
    if write is not None:
        _write(Path(write), rows[: limit or None], subject.snapshot.info.root)
        notes.append(f"Wrote {write}.")
    return subject.report(("path", "sources", "share", "external"), rows, limit, notes)


def _write(target: Path, rows: list[Row], root: str | None) -> None:
    if target.exists() and target.stat().st_size and not target.read_bytes().startswith(_BANNER.encode()):
        raise InputError(
            f"{target}: exists, and incgraph did not write it\nDelete it, or choose another name."
        )
    folder = target.resolve().parent
    others = [row for row in rows if not root or Path(root, row["path"]) != target.resolve()]
    lines = [_directive(row, root, folder) for row in sorted(others, key=lambda row: not row["external"])]
    target.write_text("\n".join([_BANNER, *dict.fromkeys(lines)]) + "\n", "utf-8")


def _directive(row: Row, root: str | None, folder: Path) -> str:
    if row["external"]:
        name, delimiters = row["spelling"] or row["path"].removeprefix(EXTERNAL), [("<", ">"), ('"', '"')]
    else:
        name = os.path.relpath(Path(root, row["path"]), folder) if root else row["path"]
        delimiters = [('"', '"'), ("<", ">")]
    for opening, closing in delimiters:
        if closing not in name and name.isprintable():
            return f"#include {opening}{name}{closing}"
    raise InputError(f"no #include line can name {name}\nLeave it out with --exclude.")
