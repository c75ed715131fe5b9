"""Finds the files that include the changed ones, and the totals that `impact` reports with them."""

from dataclasses import replace
from typing import NamedTuple

from incgraph.reports.impact.changed import ChangedFiles
from incgraph.reports.impact.rebuild import Rebuild, find_rebuild
from incgraph.reports.report import ReportContext, Row, share
from incgraph.reports.routes.region import IncludersRegion, by_distance, within

# Below this many dependents, one whole search is quicker than several short ones.
_WORTH_DEEPENING = 2_000


class Touched(NamedTuple):
    """What a change touches."""

    rows: list[Row]  # The includers, nearest first, without the changed files.
    rebuild: Rebuild
    totals: Row  # As in the report's JSON.
    changed_sources: int  # How many of the changed files are sources that pass the filters.


class _IncluderCounts(NamedTuple):
    """How many of the project's files include the changed ones, and the sources and objects among them."""

    files: int
    sources: int
    objects: int


def find_touched(
    context: ReportContext, change: ChangedFiles, sources_only: bool, depth: int | None, limit: int
) -> Touched:
    """With a `limit`, the rows may stop after one more than that. The totals are always of all rows."""
    info, paths = context.snapshot.info, sorted(change.files)
    changed_sources = {
        path for path in paths if change.files[path]["kind"] == "source" and context.keeps(path)
    }
    if limit and not depth and (file := _widely_included_file(context, change)):
        rows = _nearest(context, paths, sources_only, limit)
        counts = _IncluderCounts(
            file["sources" if sources_only else "dependents"], file["sources"], objects=0
        )
        # With nothing to say of times or links, the units are not worth a whole search.
        needs_units = info.timed or info.unity_files or _knows_binaries_or_tests(change) or change.inputs
        rebuild = find_rebuild(context, change if needs_units else ChangedFiles(change.build))
    else:
        rows = _includers(context, paths, sources_only, depth)
        if change.generated:
            rows = _with_generated(context, rows, change, sources_only)
        rows = within(rows, depth)
        counts = _IncluderCounts(
            files=sum(not row["external"] for row in rows),
            sources=sum(row["kind"] == "source" for row in rows),
            objects=sum(len(row["objects"] or ()) for row in rows),
        )
        if depth:
            rebuild = _rebuild_within(context, change, changed_sources | {row["path"] for row in rows})
        else:
            rebuild = find_rebuild(context, change, context.keeps)
    totals = _totals(context, change, rebuild, counts, len(changed_sources))
    return Touched(rows, rebuild, totals, len(changed_sources))


def _knows_binaries_or_tests(change: ChangedFiles) -> bool:
    return bool(change.build["targets"] or change.build["runners"])


def _rebuild_within(context: ReportContext, change: ChangedFiles, near_files: set[str]) -> Rebuild:
    """What is compiled again among `near_files`, with the binaries and the tests of the whole change."""
    near = find_rebuild(context, change, near_files.__contains__)
    if not _knows_binaries_or_tests(change):
        return near
    whole = find_rebuild(context, change, context.keeps)
    return replace(
        whole,
        units=near.units,
        sources=near.sources,
        objects=near.objects,
        seconds=near.seconds,
        untimed=near.untimed,
        generated=near.generated,
    )


def _widely_included_file(context: ReportContext, change: ChangedFiles) -> Row | None:
    """The only changed file, if it has very many dependents and its stored counts are the right totals."""
    info = context.snapshot.info
    if len(change.files) != 1 or change.generated or context.filtered or info.reaches or info.inbound:
        return None
    [file] = change.files.values()
    return file if not file["external"] and file["dependents"] > _WORTH_DEEPENING else None


def _includers(
    context: ReportContext, paths: list[str], sources_only: bool, depth: int | None = None, limit: int = 0
) -> list[Row]:
    """The rows of the query `impact` that pass the filters: all, or at least one more than `limit`."""
    if context.snapshot.info.variants == 1:
        return context.select("impact", limit, max_hops=depth, paths=paths, sources_only=sources_only)
    region = IncludersRegion(context.snapshot, paths, depth)
    rows = region.nearest_first("path", "kind", "targets", "objects", "external")
    return [row for row in rows if _is_wanted(context, row, sources_only)]


def _is_wanted(context: ReportContext, file: Row, sources_only: bool) -> bool:
    return (file["kind"] == "source" or not sources_only) and context.keeps(file["path"])


def _nearest(context: ReportContext, paths: list[str], sources_only: bool, limit: int) -> list[Row]:
    """Only the first rows. Near files come first, so a short search that fills the limit is enough."""
    for depth in (1, 2, 4):
        rows = _includers(context, paths, sources_only, depth, limit)
        if len(rows) > limit:
            return rows
    return _includers(context, paths, sources_only, None, limit)


def _with_generated(
    context: ReportContext, rows: list[Row], change: ChangedFiles, sources_only: bool
) -> list[Row]:
    """Adds the files that are generated from the changed inputs, at distance 1, and their includers."""
    generated = change.generated
    more = [file | {"distance": 1} for file in generated.values() if _is_wanted(context, file, sources_only)]
    for row in _includers(context, sorted(generated), sources_only):
        more.append(row if row["distance"] is None else row | {"distance": row["distance"] + 1})
    nearest: dict[str, Row] = {}
    for row in sorted(rows + more, key=by_distance):
        nearest.setdefault(row["path"], row)
    return [row for path, row in nearest.items() if path not in change.files]


def _totals(
    context: ReportContext,
    change: ChangedFiles,
    rebuild: Rebuild,
    counts: _IncluderCounts,
    changed_sources: int,
) -> Row:
    """Like the rows, the totals leave the changed files out, except those that start with `rebuilt_`."""
    info = context.snapshot.info
    files, sources, objects = counts
    rebuilt_sources = max(rebuild.sources, sources + changed_sources)
    if info.unity_files:
        # A unity file is compiled whole, and so are its members that include none of the changed files.
        members = {source for unit in rebuild.units for source in rebuild.own_sources(unit["source"])}
        sources = len(members - change.files.keys())
        rebuilt_sources = rebuild.sources
    if info.units:
        # A row has all the objects of its source, and some of their units may not open the changed files.
        others = (unit for unit in rebuild.units if unit["source"] not in change.files)
        objects = len({(unit["source"], unit["object"]) for unit in others})

    totals: Row = {"files": files, "sources": sources}
    if objects:
        totals["objects"] = objects
    totals["files_share"] = share(files, info.files - info.externals)
    totals["sources_share"] = share(sources, info.own_sources)
    totals["changed"] = sorted(change.files)
    totals["unknown"] = sorted(change.unknown)
    totals["rebuilt_sources"] = rebuilt_sources
    if rebuild.objects:
        totals["rebuilt_objects"] = rebuild.objects
    if info.timed:
        totals |= {"seconds": rebuild.seconds, "untimed_objects": rebuild.untimed}
    if change.build["targets"]:
        totals |= {"binaries": len(rebuild.binaries), "tests": len(rebuild.tests)}
    if rebuild.unlisted:
        totals["unlisted_tests"] = sorted({*rebuild.unlisted.values()})
    if rebuild.tests_may_be_missing:
        totals["tests_may_be_missing"] = True
    if change.inputs:
        totals["inputs"] = sorted(change.inputs)
    if change.test_data:
        totals["test_data"] = sorted(change.test_data)
    if rebuild.anything:
        totals["anything"] = True
    return totals
