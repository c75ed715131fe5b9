"""Ties the results of `check` and `review` to source lines, as SARIF 2.1.0 or as GitHub's annotations."""

import json
import posixpath
from typing import Literal, NamedTuple
from urllib.parse import quote

from incgraph.prose import counted
from incgraph.reports.report import Report, Row
from incgraph.views.text import printable

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
# GitHub's workflow command for each level, and what must be escaped in its message and in its properties.
_COMMANDS = {"error": "error", "warning": "warning", "note": "notice"}
_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


class Finding(NamedTuple):
    """One thing to say about one line. Its level is one of SARIF's."""

    rule: str
    level: Literal["error", "warning", "note"]
    message: str
    path: str | None  # As the graph has it, which is relative to the graph's root.
    line: int | None


def of_check(report: Report) -> list[Finding]:
    """An error for each violation."""
    return [_violation(row, report.totals) for row in report.rows]


def of_review(report: Report) -> list[Finding]:
    """Any growth beyond a bound, the new violations, and the changed include lines.

    The worst come first, since GitHub shows only ten annotations of each level. Each stands on a file that
    the head has.
    """
    totals = report.totals
    found = []
    if totals["too_much_growth"]:
        message = f"The build grows by {totals['growth']:.2%}, over the bound of {totals['max_growth']:.2%}."
        found.append(Finding("max-growth", "error", message, *_place_of_growth(report.rows, totals)))
    if totals["too_heavy"]:
        message = (
            f"The sources that both ends compile grow by {totals['heavier']:.2%}, "
            f"over the bound of {totals['max_heavier']:.2%}."
        )
        rows = [row for row in report.rows if row["change"] != "new source"]
        found.append(Finding("max-heavier", "error", message, *_place_of_growth(rows, totals)))
    found += [_violation(row, totals) for row in totals["new_violations"]]
    for row in report.rows:
        if row["change"] == "added":
            found.append(_added_line(row))
        elif row["change"] == "removed":
            path = totals["renamed"].get(row["from"], row["from"])
            if path not in totals["deleted"]:
                found.append(_removed_line(row, path))
    return found


def as_sarif(report: Report, findings: list[Finding]) -> str:
    """A SARIF log of one run. The report's notes become that run's notifications."""
    from importlib.metadata import version

    rules = [*dict.fromkeys(finding.rule for finding in findings)]
    results = []
    for finding in findings:
        result: Row = {"ruleId": finding.rule, "ruleIndex": rules.index(finding.rule), "level": finding.level}
        result["message"] = {"text": finding.message}
        if path := _in_repository(report, finding):
            place = {"artifactLocation": {"uri": quote(path)}, "region": {"startLine": finding.line or 1}}
            result["locations"] = [{"physicalLocation": place}]
        results.append(result)
    notifications = [
        {"level": "warning" if note in report.warnings else "note", "message": {"text": note}}
        for note in report.notes
    ]
    driver = {
        "name": "incgraph",
        "version": version("incgraph"),
        "rules": [{"id": rule, "shortDescription": {"text": rule}} for rule in rules],
    }
    run = {
        "tool": {"driver": driver},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notifications}],
        "results": results,
        "properties": {"graph": report.graph, "complete": report.complete, "stale": report.stale},
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=1) + "\n"


def as_github(report: Report, findings: list[Finding]) -> str:
    """GitHub's workflow commands, one a line. An action that prints them annotates the pull request."""
    lines = [f"::warning title=incgraph::{_message(warning)}" for warning in report.warnings]
    for finding in findings:
        path = _in_repository(report, finding)
        properties = {"file": path, "line": str(finding.line or 1)} if path else {}
        properties["title"] = finding.rule
        listed = ",".join(
            f"{key}={printable(text.translate(_IN_PROPERTY))}" for key, text in properties.items() if text
        )
        lines.append(f"::{_COMMANDS[finding.level]} {listed}::{_message(finding.message)}")
    return "".join(line + "\n" for line in lines)


def _place_of_growth(rows: list[Row], totals: Row) -> tuple[str | None, int | None]:
    """Growth has no line of its own. It is shown on its largest cause, or else on any changed file."""
    if causes := [row for row in rows if row["from"] and row["growth_bytes"] > 0]:
        largest = max(causes, key=lambda row: row["growth_bytes"])
        return largest["from"], largest["line"]
    return min(set(totals["changed"]) - set(totals["deleted"]), default=None), None


def _violation(row: Row, totals: Row) -> Finding:
    message = f"{row['rule']}: {row['detail']}: {' -> '.join(row['chain'])}"
    if row["external"]:  # The repository has no such file, so the finding stands on the rules.
        return Finding(row["rule"], "error", message, totals.get("rule_file"), None)
    return Finding(row["rule"], "error", message, row["from"], row["line"])


def _added_line(row: Row) -> Finding:
    message = f"Including {row['to']} costs the build {_cost(row)}."
    costs = row["bytes"] > 0
    return Finding("include-added", "warning" if costs else "note", message, row["from"], row["line"])


def _removed_line(row: Row, path_in_head: str) -> Finding:
    """The line's number is the base's, and would mark another line of the head."""
    message = (
        f"No longer including {row['to']} (line {row['line']} of the base) saves the build {_cost(row)}."
    )
    return Finding("include-removed", "note", message, path_in_head, None)


def _cost(row: Row) -> str:
    cost = counted(row["bytes"], "byte")
    if row["seconds"]:
        cost += f" and {row['seconds']:,.2f} s ({row['basis']})"
    return cost


def _in_repository(report: Report, finding: Finding) -> str | None:
    """The finding's path from the top of the repository, which is how both formats name a file."""
    if not finding.path:
        return None
    return posixpath.normpath(posixpath.join(report.totals.get("root_in_repository", ""), finding.path))


def _message(text: str) -> str:
    return printable(text.translate(_IN_MESSAGE))
