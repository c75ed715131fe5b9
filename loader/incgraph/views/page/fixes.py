"""Reads the JSON of a `fix` run, and matches its verdicts to the graph's includes."""

import json
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, ValidationError

from incgraph import limits
from incgraph.errors import FileError, readable
from incgraph.prose import counted
from incgraph.reports.report import Row
from incgraph.views.page.columns import Columns
from incgraph.views.text import printable

_ADVICE = "Make one with: incgraph fix --format json"


class Trial(BaseModel):
    includer: str = Field(alias="from")
    included: str = Field(alias="to")
    verdict: Literal["proved", "rejected", "untried"]
    line: int | None = None
    action: str | None = None
    reason: str | None = None
    saved_bytes: int | None = None


class Run(BaseModel):
    rows: list[Trial]
    graph: str | None = None
    stale: bool = False


def read(path: Path) -> Run:
    with readable(path):
        limits.check_size(path, path.stat().st_size)
        saved = path.read_bytes()
    try:
        return Run.model_validate(json.loads(saved))
    except ValidationError as error:
        first = error.errors()[0]
        cause = f"{'.'.join(map(str, first['loc']))}: {first['msg']}" if first["loc"] else "it is no object"
        raise FileError(path, f"not the answer of a fix run ({cause})\n{_ADVICE}") from None
    except (ValueError, RecursionError) as error:
        raise FileError(path, f"not JSON: {error}\n{_ADVICE}") from None


def verdicts(run: Run, graph: str, columns: Columns) -> tuple[dict[int, Row], list[str]]:
    """The verdicts by edge, and warnings on those that may be about other code."""
    found: dict[int, Row] = {}
    lost = moved = 0
    for trial in run.rows:
        edge = columns.edge(trial.includer, trial.included)
        if edge is None:  # `fix` names a system header as it is written, and the graph may not.
            edge = columns.external_at(trial.includer, trial.line)
        if edge is None:
            lost += 1
        elif edge not in found or trial.verdict == "proved":
            moved += trial.line is not None and trial.line not in columns.lines(edge)
            texts = {"action": printable(trial.action or ""), "reason": printable(trial.reason or "")}
            found[edge] = {"verdict": trial.verdict, "saved_bytes": trial.saved_bytes, **texts}
    doubts = {
        f'The verdicts are those of a fix run on another graph, "{run.graph}".': run.graph
        not in (None, graph),
        "The fix run started from a graph that was stale.": run.stale,
        f"Left out: {counted(lost, 'verdict')} on includes that this graph does not have.": lost,
        f"For {counted(moved, 'verdict')} the code has changed: the include is on another line.": moved,
    }
    return found, [text for text, holds in doubts.items() if holds]
