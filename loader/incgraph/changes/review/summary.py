"""Puts a review's results into sentences. Each is short, since a pull request's comment has one screen."""

from collections.abc import Iterator, Mapping

from incgraph.changes.review.ends import RangeGraphs
from incgraph.prose import counted, some
from incgraph.reports.report import Row
from incgraph.store.schema import GraphInfo

_VIOLATIONS_SHOWN = 3
# A longer chain of includes is cut down to its first file and its last two.
_LONGEST_CHAIN = 4


def headline(totals: Row) -> str:
    """How the expanded size of all sources changes, and whether that is allowed."""
    before, after = totals["bytes_before"], totals["bytes_after"]
    text = f"All sources expand to {after:,} bytes, "
    if before == after:
        text += "as before"
    else:
        text += f"from {before:,} ({after - before:+,}, {totals['growth']:+.2%})"
    if totals["max_growth"] is not None:
        verdict = "over" if totals["too_much_growth"] else "within"
        text += f": {verdict} the bound of {100 * totals['max_growth']:g}%"
    return text + "."


def rebuilds(totals: Row, info: GraphInfo) -> Iterator[str]:
    """What the range makes the build compile, link and test again."""
    all_sources = counted(info.own_sources, "source")
    if build_files := totals["anything"]:
        text = f"The build system reads {some(build_files)}, so anything may rebuild: up to {all_sources}"
    else:
        text = f"Rebuilds {totals['sources']:,} of {all_sources}"
    untimed = totals["untimed_objects"]
    if totals["seconds"] is not None and untimed < totals["objects"]:
        text += f", which took {totals['seconds']:,.1f} s as the build measured it"
        if untimed:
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


def violations(rows: list[Row], idle_rules: list[str]) -> Iterator[str]:
    """The first few new violations of the rules, and the rules that check nothing."""
    if not rows:
        yield "No new violation of the rules."
    for row in rows[:_VIOLATIONS_SHOWN]:
        chain = row["chain"]
        if len(chain) > _LONGEST_CHAIN:
            chain = [chain[0], "…", *chain[-2:]]
        yield f'New violation of "{row["rule"]}", {row["detail"]}: {" -> ".join(chain)}'
    if len(rows) > _VIOLATIONS_SHOWN:
        yield f"{counted(len(rows), 'new violation')} in all; `incgraph check` lists them."
    if idle_rules:
        yield f"Rules with a glob that matches no file: {some(idle_rules)}."


def explanations(graphs: RangeGraphs, rows: list[Row], renamed: Mapping[str, str]) -> Iterator[str]:
    """What a reader needs to know to understand the table of lines."""
    known = {file.path for end in (graphs.base, graphs.head) for file in end.graph.files}
    if moves := [f"{old} to {new}" for old, new in renamed.items() if old in known or new in known]:
        yield f"Renamed, which alone adds no line: {some(moves)}."
    if rows:
        yield "A line's cost is what only that line brings in, for all sources together."


def warnings(graphs: RangeGraphs, rows: list[Row], not_overlaid: list[str], info: GraphInfo) -> Iterator[str]:
    """What the figures leave out."""
    ends = {"base": graphs.base, "head": graphs.head}
    unsized = {file.path for end in ends.values() for file in end.graph.files if file.bytes is None}
    if unsized_headers := list(dict.fromkeys(row["to"] for row in rows if row["to"] in unsized)):
        yield (
            f"Counted as 0 bytes: {some(unsized_headers)}. They were not found, or are system headers, "
            "which only `load --system` reads."
        )
    if graphs.uncompiled:
        yield f"Added or deleted, but with no compile command, so not counted: {some(graphs.uncompiled)}."
    if graphs.left_out:
        yield f"Left out of both ends: {some(list(graphs.left_out.values()))}."
    if not_overlaid:
        yield f"Links and submodules that differ, and were read as they are on disk: {some(not_overlaid)}."
    for name, end in ends.items():
        if end.gaps:
            first, *others = end.gaps
            cause = f"{first.path}: {first.detail}"
            if others:
                cause += f", and {len(others):,} more"
            yield f"The {name} is incomplete, so its size is a lower bound: {cause}."
    if not info.complete:
        yield "The graph is incomplete, so what rebuilds is a lower bound. See `incgraph doctor`."
