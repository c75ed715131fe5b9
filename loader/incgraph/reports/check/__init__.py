"""Holds a stored graph to the project's rules."""

from os import PathLike
from pathlib import Path

from incgraph.errors import InputError
from incgraph.prose import counted
from incgraph.reports.check import rules as rule_files
from incgraph.reports.check.checker import Checker
from incgraph.reports.check.rules import Baseline, Budget
from incgraph.reports.check.stored import Stored
from incgraph.reports.report import Report, ReportContext, Row, warned
from incgraph.reports.sizes.removals import size_notes
from incgraph.vcs.top_level import git_top_level
from incgraph.workspace import settings, staleness

OptionalPath = str | PathLike[str] | None


def check(
    context: ReportContext,
    rules: OptionalPath,
    *,
    baseline: OptionalPath = None,
    update_baseline: bool = False,
    ratchet: bool = False,
    strict: bool = False,
    limit: int = 0,
) -> Report:
    """With `ratchet`, an update records budgets' figures. With `strict`, a stale graph updates nothing."""
    rules, baseline = choose_rule_files(rules, baseline, may_be_new=update_baseline)
    if rules is None:
        raise InputError(
            f"there are no rules to check\nAdd [[rule]] tables to {settings.NAME}, or give --rules FILE."
        )
    if update_baseline and baseline is None:
        raise InputError(
            f"--update-baseline needs --baseline FILE to write to, or `baseline` in {settings.NAME}"
        )
    if update_baseline and strict and staleness.check(context.snapshot.info).changed:
        raise InputError("the graph is stale, so --strict records no baseline from it\nLoad it again.")
    known = rule_files.read_baseline(baseline) if baseline and not update_baseline else {}
    all_rules = rule_files.read_rules(rules)
    checker = Checker(Stored(context), rules, known)
    found = [violation for rule in all_rules for violation in checker.violations(rule)]
    today: Baseline = {key: violation.figure for violation in found for key in violation.keys}
    sized = any(isinstance(rule, Budget) and rule.bounds.keys() & {"cost", "expanded"} for rule in all_rules)
    notes = size_notes(context) if sized else []
    if baseline and update_baseline:
        known = rule_files.write_baseline(baseline, today, ratchet)
        notes.append(f"Wrote {baseline}.")
    new = [row for violation in found if (row := violation.beyond(known))]
    rows = [row for row in new if context.keeps(row["from"])]
    recorded = f", and {len(found) - len(new):,} in the baseline" if baseline else ""
    notes.append(f"{counted(len(all_rules), 'rule')}: {counted(len(rows), 'violation')}{recorded}.")
    if mended := known.keys() - today.keys():
        notes.append(f"Mended, but in the baseline: {len(mended):,}. --update-baseline drops them.")
    budgets = [(figure, known[key]) for key, figure in today.items() if figure is not None and key in known]
    if shrunk := sum(held is not None and figure < held for figure, held in budgets):
        notes.append(f"Smaller than in the baseline: {shrunk:,}. --update-baseline holds them to that.")
    totals = {"violations": len(rows), **root_in_repository(context)}
    report = context.report(("rule", "detail", "chain"), rows, limit, notes, **totals)
    if ratchet and any(held is None for _, held in budgets):
        advice = "Record them with --ratchet --update-baseline."
        return warned(report, f"{baseline} has no figures, so the budget violations in it may grow. {advice}")
    return report


def choose_rule_files(
    rules: OptionalPath, baseline: OptionalPath, *, may_be_new: bool = False
) -> tuple[Path | None, Path | None]:
    """The files given, else the project's. Its baseline goes only with its own rules."""
    own_rules, own_baseline = (None, None) if rules and baseline else settings.rule_files()
    rules = own_rules if rules is None else Path(rules)
    if baseline is not None:
        return rules, Path(baseline)
    theirs = rules and own_rules and rules.resolve() == own_rules.resolve()
    return rules, own_baseline if theirs and own_baseline and (may_be_new or own_baseline.exists()) else None


def root_in_repository(context: ReportContext) -> Row:
    """The root's path in its repository, unless it is the top. An annotation names a file from there."""
    root = context.snapshot.info.root
    top = git_top_level(Path(root)) if root else None
    return (
        {"root_in_repository": Path(root).relative_to(top).as_posix()}
        if root and top and top != Path(root)
        else {}
    )
