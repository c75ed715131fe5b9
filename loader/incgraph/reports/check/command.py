"""The `check` report: applies the rules to a stored graph, and compares the result with the baseline."""

import os
from collections.abc import Mapping
from os import PathLike
from pathlib import Path

from incgraph.errors import InputError
from incgraph.facts import storable
from incgraph.prose import counted
from incgraph.reports.check.baseline import SIGNATURE, Baseline, ViolationKey, read_baseline, write_baseline
from incgraph.reports.check.checked_graph import CheckedGraph
from incgraph.reports.check.checker import Checker
from incgraph.reports.check.percent import parse_percent
from incgraph.reports.check.rules import limits_any, read_rules
from incgraph.reports.outputs import check_output
from incgraph.reports.report import Report, ReportContext, Row, warned
from incgraph.reports.sizes import size_notes
from incgraph.vcs.top_level import git_top_level
from incgraph.workspace import settings, staleness

OptionalPath = str | PathLike[str] | None

_COLUMNS = ("rule", "detail", "chain")


def check(
    context: ReportContext,
    rules: OptionalPath,
    *,
    baseline: OptionalPath = None,
    update_baseline: bool = False,
    ratchet: bool = False,
    tolerance: str | float | None = None,
    strict: bool = False,
    allow_no_rules: bool = False,
    limit: int = 0,
) -> Report:
    """The violations that the baseline does not excuse.

    `update_baseline` first records all of today's violations in it, and with `ratchet` also the figures of
    the broken budgets. Those may then grow by `tolerance`, which is in percent and implies `ratchet`. With
    `strict`, a stale graph updates nothing. With `allow_no_rules`, a project that has none gets a warning.
    """
    allowed_growth = parse_percent("--tolerance", tolerance)
    ratchet |= allowed_growth is not None
    rules, baseline = choose_rule_files(rules, baseline, may_be_new=update_baseline)
    if rules is None:
        advice = f"Add [[rule]] tables to {settings.NAME}, or give --rules FILE."
        if not allow_no_rules:
            raise InputError(f"there are no rules to check\n{advice}")
        return warned(context.report(_COLUMNS, [], limit, violations=0), f"No rule was checked. {advice}")
    if update_baseline and baseline is None:
        raise InputError(
            f"--update-baseline needs --baseline FILE to write to, or `baseline` in {settings.NAME}"
        )
    if update_baseline and strict:
        staleness.require_fresh(context.snapshot.info)
    if update_baseline and baseline:
        check_output(context, baseline, SIGNATURE)
    accepted = read_baseline(baseline) if baseline and not update_baseline else {}
    if allowed_growth is not None:
        accepted = {key: cap and cap._replace(tolerance=allowed_growth) for key, cap in accepted.items()}
    all_rules = read_rules(rules)
    checker = Checker(CheckedGraph.stored(context, all_rules), rules, accepted)
    violations = [violation for rule in all_rules for violation in checker.violations(rule)]
    today = {key: violation.figure for violation in violations for key in violation.keys}
    notes = size_notes(context) if limits_any(all_rules, "cost", "expanded") else []
    if baseline and update_baseline:
        accepted = write_baseline(baseline, today, ratchet, allowed_growth)
        notes.append(f"Wrote {baseline}.")

    new = [row for violation in violations if (row := violation.beyond(accepted))]
    rows = [row for row in new if context.keeps(row["from"])]
    recorded = f", and {len(violations) - len(new):,} in the baseline" if baseline else ""
    notes.append(f"{counted(len(all_rules), 'rule')}: {counted(len(rows), 'violation')}{recorded}.")
    notes += _improvement_notes(today, accepted)
    totals = {"violations": len(rows), **annotation_totals(context, rules)}
    report = context.report(_COLUMNS, rows, limit, notes, **totals)

    accepted_budgets = [key for key, figure in today.items() if figure is not None and key in accepted]
    if ratchet and any(accepted[key] is None for key in accepted_budgets):
        advice = "Record them with --ratchet --update-baseline."
        return warned(report, f"{baseline} has no figures, so the budget violations in it may grow. {advice}")
    return report


def _improvement_notes(today: Mapping[ViolationKey, int | None], accepted: Baseline) -> list[str]:
    """Says where the code has become better than the baseline demands."""
    notes = []
    if mended := accepted.keys() - today.keys():
        notes.append(f"Mended, but in the baseline: {len(mended):,}. --update-baseline drops them.")
    shrunk = 0
    for key, figure in today.items():
        cap = accepted.get(key)
        if figure is not None and cap and figure < cap.figure:
            shrunk += 1
    if shrunk:
        notes.append(f"Smaller than in the baseline: {shrunk:,}. --update-baseline holds them to that.")
    return notes


def choose_rule_files(
    rules: OptionalPath, baseline: OptionalPath, *, may_be_new: bool = False
) -> tuple[Path | None, Path | None]:
    """The rule file and the baseline to use: those given, and otherwise those of the project's settings.

    The project's baseline goes only with the project's own rules. It must also exist, unless `may_be_new`.
    """
    if rules and baseline:
        return Path(rules), Path(baseline)
    own_rules, own_baseline = settings.rule_files()
    rules = own_rules if rules is None else Path(rules)
    if baseline is not None:
        return rules, Path(baseline)
    are_own_rules = rules and own_rules and rules.resolve() == own_rules.resolve()
    if are_own_rules and own_baseline and (may_be_new or own_baseline.exists()):
        return rules, own_baseline
    return rules, None


def annotation_totals(context: ReportContext, rules: Path | None) -> Row:
    """The totals that a CI annotation needs, since it names a file from the top of the git repository.

    `root_in_repository` is the root's path from there, unless it is the top itself. `rule_file` is the path
    of the rules from the root, if they lie in the repository.
    """
    if not context.snapshot.info.root:
        return {}
    root = Path(context.snapshot.info.root)
    top = git_top_level(root) or root
    totals = {}
    if top != root:
        totals["root_in_repository"] = root.relative_to(top).as_posix()
    if rules and rules.resolve().is_relative_to(top):
        totals["rule_file"] = storable(os.path.relpath(rules.resolve(), root))
    return totals
