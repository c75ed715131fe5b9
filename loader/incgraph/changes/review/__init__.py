"""What a range of commits does to the build. It changes no file, and not the stored graph."""

import re
from fractions import Fraction

from incgraph.changes.review import summary
from incgraph.changes.review.lines import changed_lines
from incgraph.changes.review.reading import RangeReader, incomparable
from incgraph.changes.review.versions import range_overlays
from incgraph.changes.review.violations import Rules
from incgraph.errors import InputError
from incgraph.reports.check import OptionalPath, choose_rule_files, root_in_repository
from incgraph.reports.git_range import changed_in_range
from incgraph.reports.impact import classify_changed, find_rebuild
from incgraph.reports.report import Report, ReportContext, Row, limited, warned
from incgraph.vcs.diff import RangeChanges

_COLUMNS = ("change", "from", "line", "to", "bytes", "seconds", "basis", "marks")
_PERCENT = re.compile(r"\s*(\d{1,9}(?:\.\d{0,20})?|\.\d{1,20})\s*%?\s*")


def review(
    context: ReportContext,
    revisions: str,
    *,
    max_growth: str | float | None = None,
    rules: OptionalPath = None,
    baseline: OptionalPath = None,
    limit: int = 0,
) -> Report:
    """The include lines that `revisions` adds and removes. `max_growth` is in percent, as 2 or "2%"."""
    if limit < 0:
        raise InputError("the limit is a number of rows, or 0 for all")
    bound = None if max_growth is None else _fraction(max_growth)
    rules, baseline = choose_rule_files(rules, baseline)
    rulebook = Rules(rules, baseline) if rules else None
    reader = RangeReader(context)
    changes, git_notes = changed_in_range(context, revisions)
    ends = range_overlays(changes)
    reading = reader.read(
        ends, {str(old): str(new) for old, new in changes.renamed.items()}, whole=bool(rules)
    )
    if reading.left_out and bound is not None:
        raise incomparable(reading.left_out)

    changed = {reader.key(path): path for path in changes.paths.values()}
    renamed = {reader.key(old): reader.key(new) for old, new in changes.renamed.items()}
    rows = [row for row in changed_lines(reading, changed, renamed) if context.keeps(row["from"])]
    broken, idle = rulebook.newly_broken(reading, renamed) if rulebook else ([], [])
    broken = [row for row in broken if context.keeps(row["from"])]
    before, after = (reading.elsewhere + side.size for side in (reading.base, reading.head))
    totals = {
        "bytes_before": before,
        "bytes_after": after,
        "growth": round((after - before) / before, 6) if before else float(after > 0),
        "max_growth": None if bound is None else float(bound),
        "too_much_growth": bound is not None and after - before > bound * before,
        **_rebuilt(context, changes),
        "changed": [path for path in sorted(changed) if not path.startswith("../")],
        "renamed": renamed,
        "violations": len(broken),
        "new_violations": broken,
        **root_in_repository(context),
    }
    info = context.snapshot.info
    notes = [summary.headline(totals), *summary.rebuilds(totals, info)]
    notes += summary.violations(broken, idle) if rulebook else []
    notes += [*summary.caveats(reading, rows, renamed), *git_notes]
    complete = info.complete and reading.base.graph.complete and reading.head.graph.complete
    complete = complete and not ends.not_overlaid and not reading.left_out
    report = Report(info.name, complete, _COLUMNS, rows, notes, totals)
    return warned(
        limited(report, limit),
        *context.scan_warnings(),
        *summary.warnings(reading, rows, ends.not_overlaid, info),
    )


def _rebuilt(context: ReportContext, changes: RangeChanges) -> Row:
    """By the stored graph. Whichever end it holds, each include that differs stands in a changed file."""
    changed = classify_changed(context, on_disk=changes.paths)
    made = find_rebuild(context, changed)
    sources = made.sources
    if not context.snapshot.info.units:
        reaching = context.snapshot.ask("impact", paths=sorted(changed.files), sources_only=True)
        sources = len(reaching) + sum(file["kind"] == "source" for file in changed.files.values())
    totals: Row = {"sources": sources, "objects": made.objects, "anything": made.anything}
    totals |= {"seconds": made.seconds, "untimed_objects": made.untimed}
    if changed.build["targets"]:
        totals["binaries"] = [row["target"] for row in made.binaries]
    if changed.build["tests"] or changed.tests_may_be_missing:
        totals["tests"] = made.tests
    if changed.tests_may_be_missing:
        totals |= {"tests_may_be_missing": True, "unlisted_tests": sorted({*made.unlisted.values()})}
    return totals


def _fraction(percent: str | float) -> Fraction:
    if not (found := _PERCENT.fullmatch(percent if isinstance(percent, str) else f"{percent:f}")):
        raise InputError(f'--max-growth "{percent}" is not a percentage\nFor example: --max-growth 2%')
    return Fraction(found[1]) / 100
