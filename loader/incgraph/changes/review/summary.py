"""A review in sentences. Each is short, since the comment has one screen."""

from collections.abc import Iterator, Mapping

from incgraph.changes.review.reading import RangeGraphs
from incgraph.facts import Effect
from incgraph.prose import counted, some
from incgraph.reports.report import Row
from incgraph.store.schema import GraphInfo

_VIOLATIONS = 3


def headline(totals: Row) -> str:
    before, after = totals["bytes_before"], totals["bytes_after"]
    text = f"All sources expand to {after:,} bytes, as before"
    if before != after:
        step = f"{after - before:+,}, {totals['growth']:+.2%}"
        text = f"All sources expand to {after:,} bytes, from {before:,} ({step})"
    if totals["max_growth"] is not None:
        verdict = "over" if totals["too_much_growth"] else "within"
        text += f": {verdict} the bound of {100 * totals['max_growth']:g}%"
    return text + "."


def rebuilds(totals: Row, info: GraphInfo) -> Iterator[str]:
    text = f"Rebuilds {totals['sources']:,} of {counted(info.own_sources, 'source')}"
    if totals["anything"]:
        text = f"The build system reads {some(totals['anything'])}, so anything may rebuild: up to "
        text += counted(info.own_sources, "source")
    if totals["seconds"] is not None and totals["untimed_objects"] < totals["objects"]:
        text += f", which took {totals['seconds']:,.1f} s as the build measured it"
        if untimed := totals["untimed_objects"]:
            text += f" (without {counted(untimed, 'object')} with no record)"
    yield text + "."
    if "binaries" in totals:
        yield f"Relinks {some(totals['binaries']) or 'nothing'}."
    if "tests_may_be_missing" in totals:
        unlisted = [f"those that match {pattern}" for pattern in totals["unlisted_tests"]]
        known = some([*totals["tests"], *unlisted]) or "none that is known"
        yield f"Tests to run: {known}. Some may be missing, and `incgraph doctor` says why."
    elif "tests" in totals:
        yield f"Tests to run: {some(totals['tests']) or 'none'}."


def violations(rows: list[Row], idle: list[str]) -> Iterator[str]:
    if not rows:
        yield "No new violation of the rules."
    for row in rows[:_VIOLATIONS]:
        chain = [row["chain"][0], "…", *row["chain"][-2:]] if row["chain"][4:] else row["chain"]
        yield f'New violation of "{row["rule"]}", {row["detail"]}: {" -> ".join(chain)}'
    if rows[_VIOLATIONS:]:
        yield f"{counted(len(rows), 'new violation')} in all; `incgraph check` lists them."
    if idle:
        yield f"Rules with a glob that matches no file: {some(idle)}."


def caveats(reading: RangeGraphs, rows: list[Row], renamed: Mapping[str, str]) -> Iterator[str]:
    known = {file.path for side in (reading.base, reading.head) for file in side.graph.files}
    if moves := [f"{old} to {new}" for old, new in renamed.items() if old in known or new in known]:
        yield f"Renamed, which alone adds no line: {some(moves)}."
    if rows:
        yield "A line's cost is what only that line brings in, for all sources together."


def warnings(reading: RangeGraphs, rows: list[Row], unread: list[str], info: GraphInfo) -> Iterator[str]:
    """What the figures leave out."""
    sides = reading.base, reading.head
    unsized = {file.path for side in sides for file in side.graph.files if file.bytes is None}
    if free := [*dict.fromkeys(row["to"] for row in rows if row["to"] in unsized)]:
        yield (
            f"Counted as 0 bytes: {some(free)}. They were not found, or are system headers, "
            "which only `load --system` reads."
        )
    if reading.uncompiled:
        yield f"Added or deleted, but with no compile command, so not counted: {some(reading.uncompiled)}."
    if reading.left_out:
        yield f"Left out of both ends: {some(list(reading.left_out.values()))}."
    if unread:
        yield f"Links and submodules that differ, and were read as they are on disk: {some(unread)}."
    for name, side in zip(("base", "head"), sides, strict=True):
        if gaps := [each for each in side.graph.problems if each.effect is Effect.HIDES]:
            more = f", and {len(gaps) - 1:,} more" * (len(gaps) > 1)
            cause = f"{gaps[0].path}: {gaps[0].detail}{more}"
            yield f"The {name} is incomplete, so its size is a lower bound: {cause}."
    if not info.complete:
        yield "The graph is incomplete, so what rebuilds is a lower bound. See `incgraph doctor`."
