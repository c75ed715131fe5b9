"""`review`: what a range of commits does to the build. It changes no file, and not the stored graph.

Git gives each end of the range as an overlay on the files on disk (`versions`). Both are read with today's
compile commands (`reading`, helped by `stored`) into a graph each (`ends`). Comparing those gives the include
lines that came and went (`lines`) and the rules that are newly broken (`violations`), and `summary` says it
all in sentences.
"""

import re
from fractions import Fraction

from incgraph.changes.review import summary
from incgraph.changes.review.ends import RangeGraphs
from incgraph.changes.review.lines import changed_lines
from incgraph.changes.review.reading import RangeReader, unknown_growth
from incgraph.changes.review.versions import range_overlays
from incgraph.changes.review.violations import RuleComparison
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
    """The include lines that the range `revisions` adds and removes, with its growth and what it rebuilds.

    `max_growth` is in percent, as 2 or "2%". The totals say whether the range exceeds it.
    """
    if limit < 0:
        raise InputError("the limit is a number of rows, or 0 for all")
    growth_limit = None if max_growth is None else _parse_percent(max_growth)
    rules, baseline = choose_rule_files(rules, baseline)
    rule_comparison = RuleComparison(rules, baseline) if rules else None

    reader = RangeReader(context)
    changes, git_notes = changed_in_range(context, revisions)
    overlays = range_overlays(changes)
    renamed_on_disk = {str(old): str(new) for old, new in changes.renamed.items()}
    # A rule can be about any file, so checking rules needs the whole graph.
    graphs = reader.read(overlays, renamed_on_disk, whole=rule_comparison is not None)
    if graphs.left_out and growth_limit is not None:
        raise unknown_growth(graphs.left_out)

    # From here on, files are named by their paths in the graph.
    changed = {reader.key(path): path for path in changes.paths.values()}
    renamed = {reader.key(old): reader.key(new) for old, new in changes.renamed.items()}
    rows = [row for row in changed_lines(graphs, changed, renamed) if context.keeps(row["from"])]
    violations: list[Row] = []
    rule_notes: list[str] = []
    if rule_comparison:
        found, idle_rules = rule_comparison.new_violations(graphs, renamed)
        violations = [row for row in found if context.keeps(row["from"])]
        rule_notes = list(summary.violations(violations, idle_rules))
    totals = {
        **_growth_totals(graphs, growth_limit),
        **_rebuild_totals(context, changes),
        "changed": [path for path in sorted(changed) if not path.startswith("../")],
        "renamed": renamed,
        "violations": len(violations),
        "new_violations": violations,
        **root_in_repository(context),
    }

    info = context.snapshot.info
    notes = [
        summary.headline(totals),
        *summary.rebuilds(totals, info),
        *rule_notes,
        *summary.explanations(graphs, rows, renamed),
        *git_notes,
    ]
    warnings = [*context.scan_warnings(), *summary.warnings(graphs, rows, overlays.not_overlaid, info)]
    complete = info.complete and graphs.complete and not overlays.not_overlaid
    report = Report(info.name, complete, _COLUMNS, rows, notes, totals)
    return warned(limited(report, limit), *warnings)


def _growth_totals(graphs: RangeGraphs, growth_limit: Fraction | None) -> Row:
    """The expanded size of all sources at both ends. Growth from nothing counts as 100%."""
    before = graphs.unaffected_size + graphs.base.size
    after = graphs.unaffected_size + graphs.head.size
    return {
        "bytes_before": before,
        "bytes_after": after,
        "growth": round((after - before) / before, 6) if before else float(after > 0),
        "max_growth": None if growth_limit is None else float(growth_limit),
        "too_much_growth": growth_limit is not None and after - before > growth_limit * before,
    }


def _rebuild_totals(context: ReportContext, changes: RangeChanges) -> Row:
    """What the changed files rebuild, as `impact` would say.

    The stored graph can answer whichever end it holds. An include in which the ends differ comes from a
    changed file, so a source that takes it is rebuilt in any case.
    """
    changed = classify_changed(context, on_disk=changes.paths)
    rebuild = find_rebuild(context, changed)
    if context.snapshot.info.units:
        sources = rebuild.sources
    else:  # A graph with no compile commands knows only which sources include a file.
        includers = context.snapshot.ask("impact", paths=sorted(changed.files), sources_only=True)
        sources = len(includers) + sum(file["kind"] == "source" for file in changed.files.values())
    totals: Row = {
        "sources": sources,
        "objects": rebuild.objects,
        "anything": rebuild.anything,
        "seconds": rebuild.seconds,
        "untimed_objects": rebuild.untimed,
    }
    if changed.build["targets"]:
        totals["binaries"] = [row["target"] for row in rebuild.binaries]
    if changed.build["tests"] or changed.tests_may_be_missing:
        totals["tests"] = rebuild.tests
    if changed.tests_may_be_missing:
        totals["tests_may_be_missing"] = True
        totals["unlisted_tests"] = sorted(set(rebuild.unlisted.values()))
    return totals


def _parse_percent(percent: str | float) -> Fraction:
    """A percentage as an exact fraction, so that growth of just the limit is not over it by rounding."""
    text = percent if isinstance(percent, str) else f"{percent:f}"
    found = _PERCENT.fullmatch(text)
    if not found:
        raise InputError(f'--max-growth "{percent}" is not a percentage\nFor example: --max-growth 2%')
    return Fraction(found[1]) / 100
