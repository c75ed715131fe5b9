"""The findings of `check` and `review` on their lines: as SARIF 2.1.0, and as GitHub's annotations."""

import json
import posixpath
from typing import Literal, NamedTuple
from urllib.parse import quote

from incgraph.prose import counted
from incgraph.reports.report import Report, Row
from incgraph.views.text import printable

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_COMMANDS = {"error": "error", "warning": "warning", "note": "notice"}
_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


class Finding(NamedTuple):
    rule: str
    level: Literal["error", "warning", "note"]
    message: str
    path: str | None  # In the graph.
    line: int | None


def of_check(report: Report) -> list[Finding]:
    return [*map(_violation, report.rows)]


def of_review(report: Report) -> list[Finding]:
    """The worst first, since GitHub shows only ten annotations of a level."""
    lines = [_line(row) for row in report.rows]
    found = [*map(_violation, report.totals["new_violations"]), *lines]
    if report.totals["too_much_growth"]:
        path, line = (
            (lines[0].path, lines[0].line) if lines else (next(iter(report.totals["changed"]), None), None)
        )
        growth, bound = report.totals["growth"], report.totals["max_growth"]
        message = f"The build grows by {growth:.2%}, over the bound of {bound:.2%}."
        found.append(Finding("max-growth", "error", message, path, line))
    return found


def as_sarif(report: Report, findings: list[Finding]) -> str:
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
    """Workflow commands, one a line."""
    lines = [f"::warning title=incgraph::{_message(warning)}" for warning in report.warnings]
    for finding in findings:
        path = _in_repository(report, finding)
        properties = {"file": path, "line": path and str(finding.line or 1), "title": finding.rule}
        listed = ",".join(
            f"{key}={printable(text.translate(_IN_PROPERTY))}" for key, text in properties.items() if text
        )
        lines.append(f"::{_COMMANDS[finding.level]} {listed}::{_message(finding.message)}")
    return "".join(line + "\n" for line in lines)


def _violation(row: Row) -> Finding:
    message = f"{row['rule']}: {row['detail']}: {' -> '.join(row['chain'])}"
    return Finding(row["rule"], "error", message, row["from"], row["line"])


def _line(row: Row) -> Finding:
    cost = counted(row["bytes"], "byte") + (
        f" and {row['seconds']:,.2f} s ({row['basis']})" if row["seconds"] else ""
    )
    if row["change"] == "removed":
        message = f"No longer including {row['to']} (line {row['line']} of the base) saves the build {cost}."
        return Finding("include-removed", "note", message, row["from"], row["line"])
    message = f"Including {row['to']} costs the build {cost}."
    costs = row["bytes"] > 0
    return Finding("include-added", "warning" if costs else "note", message, row["from"], row["line"])


def _in_repository(report: Report, finding: Finding) -> str | None:
    return finding.path and posixpath.join(report.totals.get("root_in_repository", ""), finding.path)


def _message(text: str) -> str:
    return printable(text.translate(_IN_MESSAGE))
