"""Puts a review's results into sentences. Each is short, since a pull request's comment has one screen."""

import os
from collections.abc import Iterator, Mapping

from incgraph.changes.review.ends import RangeGraphs
from incgraph.changes.review.growth import Growth
from incgraph.changes.versions import RangeOverlays
from incgraph.facts import storable
from incgraph.prose import counted, some
from incgraph.reports.impact import ChangedFiles, Rebuild
from incgraph.reports.report import Row
from incgraph.store.schema import GraphInfo
from incgraph.vcs.diff import RangeChanges

_VIOLATIONS_SHOWN = 3
# A longer chain of includes is cut down to its first file and its last two.
_LONGEST_CHAIN = 4


def growth(totals: Row, parts: Growth, *, is_filtered: bool) -> Iterator[str]:
    """The headline: how the expanded size changes, and whether that is allowed. Then the parts of that."""
    subject = "The sources that the filters keep" if is_filtered else "All sources"
    change = _change(parts.before, parts.after, totals["growth"])
    yield f"{subject} expand to {change}{_verdict(totals['max_growth'], totals['too_much_growth'])}."
    if parts.new or parts.deleted or totals["max_heavier"] is not None:
        change = _change(parts.shared_before, parts.shared_after, totals["heavier"])
        verdict = _verdict(totals["max_heavier"], totals["too_heavy"])
        yield f"The sources that both ends compile expand to {change}{verdict}."
    for label, sizes in (("New", parts.new), ("Deleted", parts.deleted)):
        if sizes:
            yield f"{label}: {counted(len(sizes), 'source')} of {counted(sum(sizes.values()), 'byte')}."


def _change(before: int, after: int, fraction: float) -> str:
    if before == after:
        return f"{after:,} bytes, as before"
    return f"{after:,} bytes, from {before:,} ({after - before:+,}, {fraction:+.2%})"


def _verdict(bound: float | None, is_over: bool) -> str:
    if bound is None:
        return ""
    return f": {'over' if is_over else 'within'} the bound of {100 * bound:g}%"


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
        yield f"Tests to run: {known}. There may be others."
    elif "tests" in totals:
        yield f"Tests to run: {some(totals['tests']) or 'none'}."


def warnings_on_tests(changed: ChangedFiles, rebuild: Rebuild) -> Iterator[str]:
    """Why the range may affect more tests than are listed."""
    yield from rebuild.notes_on_tests()
    if changed.load_missed_tests:
        yield "The list of tests may be incomplete, and `incgraph doctor` says why."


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
    if any(row["line"] for row in rows):
        yield "A line's bytes are what it alone brings in. The last column adds up to the whole change."


def git_warnings(changes: RangeChanges, overlays: RangeOverlays) -> Iterator[str]:
    """What git could not give as it is in the range."""
    if links := overlays.not_overlaid:
        yield f"Links and submodules that differ, and were read as they are on disk: {some(links)}."
    if lacking := overlays.lacking_in_base | overlays.lacking_in_head:
        names = sorted(storable(os.path.relpath(path, changes.checkout.home)) for path in lacking)
        yield f"Not in this clone, and taken as empty, since no source reads them: {some(names)}."
    if changes.range.exact_renames_only:
        yield "This partial clone lacks some files, so one that is both renamed and edited counts as new."


def warnings(graphs: RangeGraphs, rows: list[Row], totals: Row, info: GraphInfo) -> Iterator[str]:
    """What the figures leave out."""
    if build_files := totals["anything"]:
        yield (
            f"The range changes {some(build_files)}, but both ends are read with today's compile commands. "
            "Other flags or targets are not measured."
        )
    if graphs.added_to_build:
        yield f"Taken for new, since only the head's build files list them: {some(graphs.added_to_build)}."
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
    for name, end in ends.items():
        if end.gaps:
            first, *others = end.gaps
            cause = f"{first.path}: {first.detail}"
            if others:
                cause += f", and {len(others):,} more"
            yield f"The {name} is incomplete, so its size may be too low or too high: {cause}."
    if not info.complete:
        yield "The graph is incomplete, so what rebuilds is a lower bound. See `incgraph doctor`."
