"""Holds a graph against rules."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, zip_longest
from operator import itemgetter
from os import PathLike
from pathlib import Path

from incgraph import globs
from incgraph.errors import InputError
from incgraph.prose import counted
from incgraph.reports import rules as rule_files
from incgraph.reports.report import Report, Row, Subject
from incgraph.reports.rules import Budget, Forbidden, Key, Layers, NoCycles, Rule
from incgraph.reports.sizes import need_costs, size_notes


@dataclass(frozen=True)
class _Violation:
    keys: list[Key]  # It is new if any of these is.
    row: Row


def check(
    subject: Subject,
    rules: str | PathLike[str] | None,
    *,
    baseline: str | PathLike[str] | None = None,
    update_baseline: bool = False,
    limit: int = 0,
) -> Report:
    if rules is None:
        raise InputError("name the rules with --rules FILE")
    rules, baseline = Path(rules), None if baseline is None else Path(baseline)
    if update_baseline and baseline is None:
        raise InputError("--update-baseline needs --baseline FILE to write to")
    known = rule_files.read_baseline(baseline) if baseline and not update_baseline else set()
    checker, all_rules = _Checker(subject, rules, known), rule_files.read_rules(rules)
    found = [violation for rule in all_rules for violation in checker.violations(rule)]
    keys = {key for violation in found for key in violation.keys}
    notes = checker.notes
    if baseline and update_baseline:
        rule_files.write_baseline(baseline, keys)
        notes.append(f"Wrote {baseline}.")
        known = keys
    new = [violation.row for violation in found if not known.issuperset(violation.keys)]
    rows = [row for row in new if subject.keeps(row["from"])]
    recorded = f", and {len(found) - len(new):,} in the baseline" if baseline else ""
    notes.append(f"{counted(len(all_rules), 'rule')}: {counted(len(rows), 'violation')}{recorded}.")
    if mended := known - keys:
        notes.append(f"Mended, but in the baseline: {len(mended):,}. --update-baseline drops them.")
    return subject.report(("rule", "detail", "chain"), rows, limit, notes, violations=len(rows))


class _Checker:
    def __init__(self, subject: Subject, source: Path, known: set[Key]) -> None:
        self._subject = subject
        self._ask = subject.snapshot.ask
        self._source = source
        self._known = known
        self._files = self._ask("paths")
        self.notes: list[str] = []

    def violations(self, rule: Rule) -> Iterator[_Violation]:
        match rule:
            case Layers():
                return self._layers(rule)
            case Forbidden():
                return self._forbidden(rule)
            case NoCycles():
                return self._cycles(rule)
            case Budget():
                return self._budget(rule)

    def _layers(self, rule: Layers) -> Iterator[_Violation]:
        """A route upwards has one step up between two layered files, and that step is the violation."""
        layer_of: dict[str, int] = {}
        for level, patterns in enumerate(rule.layers):
            members = self._matching(rule, patterns)
            if twice := next((path for path in members if path in layer_of), None):
                raise self._error(rule, f"{twice} is in layers {layer_of[twice] + 1} and {level + 1}")
            layer_of |= dict.fromkeys(members, level)
        for level in range(1, len(rule.layers)):
            starts = [path for path, at in layer_of.items() if at == level]
            ends = [path for path, at in layer_of.items() if at < level]
            for route in self._ask("check-routes", starts=starts, ends=ends, avoid=[*layer_of]):
                above = rule.layers[layer_of[route["files"][-1]]][0]
                yield _on_route(rule, route, f"{rule.layers[level][0]} is below {above}")

    def _forbidden(self, rule: Forbidden) -> Iterator[_Violation]:
        starts = self._matching(rule, rule.includers)
        ends = self._matching(rule, rule.to, may_be_absent=rule.allow_absent)
        query = "check-direct" if rule.direct_only else "check-routes"
        for route in self._ask(query, starts=starts, ends=ends, avoid=[]):
            yield _on_route(
                rule, route, "forbidden include" if len(route["files"]) == 2 else "forbidden route"
            )

    def _cycles(self, rule: NoCycles) -> Iterator[_Violation]:
        """A cycle is known by its includes, so that it may shrink but not grow."""
        own = [file["path"] for file in self._files if not file["external"]]
        watched = set(self._matching(rule, rule.files) if rule.files else own)
        for _, group in groupby(self._ask("check-cycles"), itemgetter("cycle")):
            hops = [*group]
            lines = {
                Key(rule.name, hop["from"], hop["to"]): hop["line"] for hop in hops if hop["from"] in watched
            }
            if not lines:
                continue
            key = min(lines, key=self._known.__contains__)
            back = self._ask("why", start=key.included, end=key.includer)
            route = {
                "files": [key.includer, key.included, *(hop["to"] for hop in back)],
                "lines": [lines[key], *(hop["line"] for hop in back)],
            }
            row = _on_route(rule, route, f"a cycle of {len({hop['from'] for hop in hops}):,} files").row
            yield _Violation([*lines], row | {"to": key.included})

    def _budget(self, rule: Budget) -> Iterator[_Violation]:
        bounds, sized = rule.bounds, self._subject.snapshot.info.sized
        if "cost" in bounds:
            need_costs(self._subject)
        if bounds.keys() & {"cost", "expanded"}:
            self.notes[:] = size_notes(self._subject)
        headers = {file["path"] for file in self._files if file["kind"] == "header"}
        paths = [path for path in self._matching(rule, rule.files) if path in headers]
        if not paths:
            raise self._error(rule, "matches no header")
        for file in self._ask("check-budgets", paths=paths, weigh=bool(bounds.keys() & {"deps", "expanded"})):
            figures = file if sized else file | {"expanded": file["deps"] + 1}
            for figure, most in bounds.items():
                if figures[figure] > most:
                    detail = f"{figure} is {figures[figure]:,}, over {most:,}"
                    row = _on_route(rule, {"files": [file["path"]], "lines": []}, detail).row
                    yield _Violation([Key(rule.name, file["path"], figure)], row | {"to": None})

    def _matching(self, rule: Rule, patterns: Sequence[str], *, may_be_absent: bool = False) -> list[str]:
        """Each glob must match, since a misspelt one would pass for ever."""
        paths = [file["path"] for file in self._files]
        for pattern in patterns:
            if not (may_be_absent or any(map(globs.matcher([pattern.removeprefix("!")]), paths))):
                absent = isinstance(rule, Forbidden) and patterns is rule.to
                advice = "\nIf nothing includes it any more, as intended, set allow_absent = true." * absent
                raise self._error(rule, f'"{pattern}" matches no file{advice}')
        matching = [*filter(globs.matcher(patterns), paths)]
        if not (matching or may_be_absent):
            raise self._error(rule, f"{', '.join(patterns)} together match no file")
        return matching

    def _error(self, rule: Rule, cause: str) -> InputError:
        return InputError(f'{self._source}: rule "{rule.name}": {cause}')


def _on_route(rule: Rule, route: Row, detail: str) -> _Violation:
    files, lines = route["files"], route["lines"]
    row = {
        "rule": rule.name,
        "from": files[0],
        "to": files[-1],
        "line": lines[0] if lines else None,
        "detail": detail,
        "chain": [f"{path}:{line}" if line else path for path, line in zip_longest(files, lines)],
    }
    return _Violation([Key(rule.name, files[0], files[-1])], row)
