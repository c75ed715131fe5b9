"""`review`: what a range of commits does to the build. It changes no file, and not the stored graph.

Git gives each end of the range as an overlay on the files on disk. Both are read with today's
compile commands (`reading`, helped by `sources`, `stored` and `failures`) into a graph each (`ends`).
Comparing those gives the include lines that came and went (`lines`), the causes of the growth (`growth`) and
the rules that are newly broken (`violations`), and `summary` says it all in sentences.
"""

from fractions import Fraction

from incgraph.changes.review import summary
from incgraph.changes.review.failures import require_known_growth
from incgraph.changes.review.growth import Growth, divide_growth
from incgraph.changes.review.lines import changed_lines
from incgraph.changes.review.reading import RangeReader
from incgraph.changes.review.violations import RuleComparison
from incgraph.changes.versions import exists, range_overlays
from incgraph.errors import InputError
from incgraph.reports.check import OptionalPath, annotation_totals, choose_rule_files, parse_percent
from incgraph.reports.git_range import changed_in_range
from incgraph.reports.impact import ChangedFiles, Rebuild, classify_range, find_rebuild
from incgraph.reports.report import Report, ReportContext, Row, limited, warned

_COLUMNS = ("change", "from", "line", "to", "bytes", "seconds", "basis", "marks", "growth_bytes")


def review(
    context: ReportContext,
    revisions: str,
    *,
    max_growth: str | float | None = None,
    max_heavier: str | float | None = None,
    rules: OptionalPath = None,
    baseline: OptionalPath = None,
    limit: int = 0,
) -> Report:
    """The include lines that the range `revisions` adds and removes, with its growth and what it rebuilds.

    `max_growth` bounds the growth of the whole build, and `max_heavier` that of the sources that both ends
    compile. They are in percent, as 2 or "2%", and the totals say whether the range exceeds them.
    """
    if limit < 0:
        raise InputError("the limit is a number of rows, or 0 for all")
    growth_bound = parse_percent("--max-growth", max_growth)
    heavier_bound = parse_percent("--max-heavier", max_heavier)
    rules, baseline = choose_rule_files(rules, baseline)
    rule_comparison = RuleComparison(rules, baseline) if rules else None

    reader = RangeReader(context)
    changes, git_notes = changed_in_range(context, revisions)
    overlays = range_overlays(changes)
    to_the_build = classify_range(context, changes)
    rebuild = find_rebuild(context, to_the_build)
    build_files = [
        str(path)
        for name, path in changes.paths.items()
        if not to_the_build.build_files.isdisjoint((name, reader.key(path)))
    ]
    # A rule can be about any file, so checking rules needs the whole graph.
    graphs = reader.read(changes, overlays, build_files, whole=rule_comparison is not None)
    if growth_bound is not None or heavier_bound is not None:
        require_known_growth(graphs)

    # From here on, files are named by their paths in the graph.
    changed = {reader.key(path): path for path in changes.paths.values()}
    renamed = {reader.key(old): reader.key(new) for old, new in changes.renamed.items()}
    growth = divide_growth(graphs, changed_lines(graphs, changed, renamed), renamed)
    rows = growth.rows(context.keeps)
    violations: list[Row] = []
    rule_notes: list[str] = []
    if rule_comparison:
        found, idle_rules = rule_comparison.new_violations(graphs, renamed)
        violations = [row for row in found if context.keeps(row["from"])]
        rule_notes = list(summary.violations(violations, idle_rules))
    under_root = [path for path in sorted(changed) if not path.startswith("../")]
    totals = {
        **_growth_totals(growth, growth_bound, heavier_bound),
        **_rebuild_totals(context, to_the_build, rebuild),
        "changed": under_root,
        "deleted": [path for path in under_root if not exists(overlays.head, str(changed[path]))],
        "renamed": renamed,
        "violations": len(violations),
        "new_violations": violations,
        **annotation_totals(context, rules),
    }

    info = context.snapshot.info
    notes = [
        *summary.growth(totals, growth, is_filtered=bool(graphs.filtered_out)),
        *summary.rebuilds(totals, info),
        *rule_notes,
        *summary.explanations(graphs, rows, renamed),
        *git_notes,
    ]
    warnings = [
        *context.scan_warnings(),
        *summary.git_warnings(changes, overlays),
        *to_the_build.warnings,
        *summary.warnings(graphs, rows, totals, info),
        *summary.warnings_on_tests(to_the_build, rebuild),
    ]
    complete = info.complete and graphs.complete and not overlays.not_overlaid
    report = Report(info.name, complete, _COLUMNS, rows, notes, totals)
    return warned(limited(report, limit), *warnings)


def _growth_totals(growth: Growth, growth_bound: Fraction | None, heavier_bound: Fraction | None) -> Row:
    """The growth of all sources, and then that of the sources which both ends compile."""
    whole = growth.before, growth.after
    shared = growth.shared_before, growth.shared_after
    return {
        "bytes_before": growth.before,
        "bytes_after": growth.after,
        "growth": _relative_growth(*whole),
        "max_growth": None if growth_bound is None else float(growth_bound),
        "too_much_growth": _is_over(growth_bound, *whole),
        "new_bytes": sum(growth.new.values()),
        "deleted_bytes": sum(growth.deleted.values()),
        "heavier_bytes": growth.shared_after - growth.shared_before,
        "heavier": _relative_growth(*shared),
        "max_heavier": None if heavier_bound is None else float(heavier_bound),
        "too_heavy": _is_over(heavier_bound, *shared),
    }


def _relative_growth(before: int, after: int) -> float:
    """Growth from nothing counts as 100%."""
    return round((after - before) / before, 6) if before else float(after > 0)


def _is_over(bound: Fraction | None, before: int, after: int) -> bool:
    return bound is not None and after - before > bound * before


def _rebuild_totals(context: ReportContext, changed: ChangedFiles, rebuild: Rebuild) -> Row:
    """What the changed files rebuild, as `impact` would say.

    The stored graph can answer whichever end it holds. An include in which the ends differ comes from a
    changed file, so a source that takes it is rebuilt in any case.
    """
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
    if changed.build["tests"] or rebuild.tests_may_be_missing:
        totals["tests"] = rebuild.tests
    if rebuild.tests_may_be_missing:
        totals["tests_may_be_missing"] = True
        totals["unlisted_tests"] = sorted(set(rebuild.unlisted.values()))
    return totals
