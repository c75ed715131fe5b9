"""Reads the JSON of a `fix` run, and matches its verdicts to the graph's includes."""

import json
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, ValidationError

from incgraph import limits
from incgraph.errors import FileError, readable
from incgraph.prose import counted
from incgraph.reports.report import Row
from incgraph.views.page.columns import GraphColumns
from incgraph.views.text import printable

_ADVICE = "Make one with: incgraph fix --format json"


class FixRow(BaseModel):
    """What a `fix` run found out about one include."""

    includer: str = Field(alias="from")
    included: str = Field(alias="to")
    verdict: Literal["proved", "rejected", "untried"]
    line: int | None = None
    action: str | None = None
    reason: str | None = None
    saved_bytes: int | None = None


class FixRun(BaseModel):
    """The parts of the JSON of `incgraph fix` that the page uses."""

    rows: list[FixRow]
    graph: str | None = None
    stale: bool = False


def read_run(path: Path) -> FixRun:
    """Raises FileError if the file is not the JSON of a `fix` run."""
    with readable(path):
        limits.check_size(path, path.stat().st_size)
        saved = path.read_bytes()
    try:
        return FixRun.model_validate(json.loads(saved))
    except ValidationError as error:
        first = error.errors()[0]
        cause = f"{'.'.join(map(str, first['loc']))}: {first['msg']}" if first["loc"] else "it is no object"
        raise FileError(path, f"not the answer of a fix run ({cause})\n{_ADVICE}") from None
    except (ValueError, RecursionError) as error:
        raise FileError(path, f"not JSON: {error}\n{_ADVICE}") from None


def match_verdicts(run: FixRun, graph: str, columns: GraphColumns) -> tuple[dict[int, Row], list[str]]:
    """The verdicts by edge number, and warnings if they may be about other code than this graph's."""
    verdicts: dict[int, Row] = {}
    unmatched = moved = 0
    for row in run.rows:
        edge = columns.edge(row.includer, row.included)
        if edge is None:  # `fix` names a system header as it is written, and the graph may not.
            edge = columns.external_at(row.includer, row.line)
        if edge is None:
            unmatched += 1
        elif edge not in verdicts or row.verdict == "proved":
            if row.line is not None and row.line not in columns.lines(edge):
                moved += 1
            verdicts[edge] = {
                "verdict": row.verdict,
                "saved_bytes": row.saved_bytes,
                "action": printable(row.action or ""),
                "reason": printable(row.reason or ""),
            }

    warnings = []
    if run.graph not in (None, graph):
        warnings.append(f'The verdicts are those of a fix run on another graph, "{run.graph}".')
    if run.stale:
        warnings.append("The fix run started from a graph that was stale.")
    if unmatched:
        warnings.append(
            f"Left out: {counted(unmatched, 'verdict')} on includes that this graph does not have."
        )
    if moved:
        warnings.append(
            f"For {counted(moved, 'verdict')} the code has changed: the include is on another line."
        )
    return verdicts, warnings
