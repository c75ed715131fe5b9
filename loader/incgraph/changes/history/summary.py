"""Puts the results of `history` into sentences, and says what they rest on."""

from collections.abc import Iterator, Sequence

from incgraph.changes.history.updating import Updated
from incgraph.prose import counted
from incgraph.reports.report import Row
from incgraph.store.history import ASSUMPTION
from incgraph.vcs.first_parents import CommitLine, abbreviated
from incgraph.vcs.ranges import HOW_TO_DEEPEN

_BARS = "▁▂▃▄▅▆▇█"
_SPARKLINE_WIDTH = 60


def sparkline(values: Sequence[int]) -> str:
    """The values as a row of bars, from the lowest to the highest. Of many, an even sample is shown."""
    width = min(len(values), _SPARKLINE_WIDTH)
    sample = [values[column * (len(values) - 1) // max(width - 1, 1)] for column in range(width)]
    lowest, span = min(sample), max(sample) - min(sample)
    return "".join(_BARS[(value - lowest) * (len(_BARS) - 1) // (span or 1)] for value in sample)


def trend(rows: list[Row], totals: Row, header: str | None) -> Iterator[str]:
    """The headline: how the size has changed over all `rows`, which are oldest first."""
    period = f"Over {counted(len(rows), 'commit')}, from {rows[0]['date'][:10]} to {rows[-1]['date'][:10]}"
    if header:
        costs = [totals["cost_before"], *(row["cost"] for row in rows)]
        yield sparkline(costs)
        yield f"{period}, the cost of {header} went {_change(costs[0], costs[-1])}."
        return
    sizes = [totals["bytes_before"], *(row["bytes"] for row in rows)]
    yield sparkline(sizes)
    yield f"{period}, all sources went {_change(sizes[0], sizes[-1])}."
    of_sources, of_others = totals["source_growth"], totals["growth"] - totals["source_growth"]
    yield f"Of that, {of_sources:+,} is from sources that came or went, and {of_others:+,} from the others."


def _change(before: int, after: int) -> str:
    share = f", {(after - before) / before:+.1%}" if before else ""
    return f"from {before:,} to {after:,} bytes ({after - before:+,}{share})"


def assumptions(updated: Updated) -> Iterator[str]:
    """What the figures of old commits rest on, and what this run did to the stored ones."""
    commits = updated.commits
    yield ASSUMPTION
    if borrowed := max(commit["borrowed"] for commit in commits):
        yield f"Sources that have since been deleted got a neighbour's flags: up to {borrowed:,} in a commit."
    if any(commit.get("seconds") is not None for commit in commits):
        untimed = sum(commit.get("untimed") or 0 for commit in commits)
        lacking = f" {counted(untimed, 'rebuild')} of units with no record count as 0." if untimed else ""
        yield f"Seconds are the times that the graph had for the rebuilt units when it was measured.{lacking}"
    if updated.outdated:
        yield "The build has changed since these commits were stored, so they were measured again."
    if updated.removed:
        yield f"Removed {counted(updated.removed, 'stored commit')} of another branch, or of a rewritten one."


def selection(line: CommitLine) -> Iterator[str]:
    """How the range was understood. Git refuses no date, and takes one that it cannot read as now."""
    if line.since:
        yield f"The period starts at {line.since:%Y-%m-%d %H:%M}."
    if not line.commits:
        yield "There is no commit to measure in that range."


def warnings(line: CommitLine, rows: list[Row], is_exact: bool) -> Iterator[str]:
    """Why the figures may be wrong, or the line too short."""
    if not is_exact:
        yield (
            "Each commit is scanned, which counts #if branches that the build may not take, so these figures "
            "can be several times too high. After `incgraph load BUILD --exact` they are the build's own, "
            "and the run is much faster."
        )
    if line.cut_off_at:
        start = abbreviated(line.cut_off_at)
        yield f"This clone is shallow, so the history starts after {start}. {HOW_TO_DEEPEN}"
    if incomplete := [row for row in rows if row["gap"]]:
        newest = incomplete[-1]
        yield (
            f"The figures of {counted(len(incomplete), 'commit')} may lack includes or sources. "
            f"The newest is {abbreviated(newest['commit'])}, where {newest['gap']}."
        )
