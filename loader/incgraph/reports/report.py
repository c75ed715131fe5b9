"""What every report takes, a `ReportContext`, and what it gives, a `Report`.

The context also adds the notes that keep an answer honest: that the graph is incomplete, that it joins what
no single compilation does, or that it comes from a scan.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from incgraph import globs
from incgraph.catalogue import ALL_ROWS
from incgraph.errors import InputError
from incgraph.progress import Progress
from incgraph.prose import counted

if TYPE_CHECKING:  # The driver is slow to import, and `--help` needs only this package's enums.
    from incgraph.store.snapshot import Snapshot

Row = dict[str, Any]

RANKING_ROWS = 20  # The default limit of a ranking.
_LOWER_BOUND = "The graph is incomplete, so {} is a lower bound{}. `incgraph doctor` says what it lacks."
_SCAN_LACKS = "The graph is incomplete, so it may also lack includes. `incgraph doctor` says which."
_UPPER_BOUND = (
    "Some include lines lead to different files for different sources, and the graph holds them all, "
    "so {} is an upper bound{}. `incgraph doctor` lists the lines."
)


@dataclass(frozen=True)
class Report:
    """An answer. `columns` are the keys that a table shows; a row may have more."""

    graph: str | None
    complete: bool  # Whether the graph has every include.
    columns: Sequence[str]
    rows: list[Row]
    notes: list[str] = field(default_factory=list)
    totals: Row = field(default_factory=dict)
    truncated: bool = False  # The limit left rows out.
    in_bytes: bool = True  # If not, the size columns count files.
    stale: bool = False  # The files have changed since the load, in a way that can change the answer.
    warnings: list[str] = field(default_factory=list)  # Those of the notes that are shown above the rows.


def limited(report: Report, limit: int) -> Report:
    """`report` with its first `limit` rows, or all for 0."""
    return replace(report, rows=report.rows[: limit or None], truncated=0 < limit < len(report.rows))


def warned(report: Report, *warnings: str) -> Report:
    """`report` with these first among its notes, and above its rows."""
    return replace(report, notes=[*warnings, *report.notes], warnings=[*warnings, *report.warnings])


class ReportContext:
    """One version of a stored graph, with the filters that the user chose."""

    def __init__(
        self, snapshot: "Snapshot", only: Sequence[str], exclude: Sequence[str], progress: Progress
    ) -> None:
        self.snapshot = snapshot
        self.progress = progress
        self.warnings: list[str] = []  # That the graph is stale, or foreign. The API adds them to the answer.
        self.filtered = bool(only or exclude)
        self._only = globs.matcher(only) if only else lambda path: True
        self._excluded = globs.matcher(exclude)

    def keeps(self, path: str) -> bool:
        """Whether a row about that file passes `--only` and `--exclude`."""
        return self._only(path) and not self._excluded(path)

    def select(self, query: str, limit: int, key: str = "path", /, **params: Any) -> list[Row]:
        """The query's rows whose `key` passes the filters: all, or enough to show whether `limit` cuts."""
        if limit > 0 and not self.filtered:
            return self.snapshot.ask(query, limit=min(limit + 1, ALL_ROWS), **params)
        return [row for row in self.snapshot.ask(query, **params) if self.keeps(row[key])]

    def report(
        self,
        columns: Sequence[str],
        rows: list[Row],
        limit: int,
        notes: Iterable[str] = (),
        *,
        monotone: bool = True,
        sizes: bool = False,
        **totals: Any,
    ) -> Report:
        """A report of the first `limit` rows, with a note if the graph makes the answer only a bound.

        An answer is `monotone` if it can only grow with more includes, so that an incomplete graph gives a
        lower bound of it. A saving is not, since a second route undoes it.

        An answer about `sizes` opens with a warning if the graph is a scan, which counts too much.
        """
        if limit < 0:
            raise InputError("the limit is a number of rows, or 0 for all")
        info = self.snapshot.info
        warnings = self.scan_warnings() if sizes else []
        bounded = ("this answer", "") if monotone else ("what a file reaches", ", and this answer may err")
        all_notes = [*notes]
        if not info.complete:
            all_notes.append(_SCAN_LACKS if warnings else _LOWER_BOUND.format(*bounded))
        if info.overstated:
            all_notes.append(_UPPER_BOUND.format(*bounded))
        whole = Report(info.name, info.complete, columns, rows, all_notes, totals, in_bytes=info.sized)
        return limited(warned(whole, *warnings), limit)

    def scan_warnings(self) -> list[str]:
        """The warning that opens an answer about sizes, if any source was scanned and not preprocessed."""
        info = self.snapshot.info
        is_scan = info.scanned
        if is_scan is None:  # A graph of schema 1 does not say, but only a scan has conditional includes.
            is_scan = self.snapshot.ask("conditional")[0]["found"]
        if not is_scan:
            return []
        subject = (
            f"For {info.scanned:,} of {counted(info.sources, 'source')}, this" if info.per_unit else "This"
        )
        return [
            f"{subject} is a scan: it counts #if branches that the build may not take, so these figures "
            "can be several times too high. `incgraph load BUILD --exact` gives the build's own."
        ]


def share(part: int, whole: int) -> float:
    """`part` as a fraction of `whole`, rounded for a report."""
    return round(part / whole, 4) if whole else 0.0


def ranked(rows: Iterable[Row], by: str, tie: str = "path") -> list[Row]:
    """The rows with the largest value of `by` first, and equal ones in order of `tie`."""
    return sorted(rows, key=lambda row: (-row[by], row[tie]))
