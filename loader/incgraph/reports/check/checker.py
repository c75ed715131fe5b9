"""Finds the violations of each kind of rule."""

from collections.abc import Collection, Container, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, zip_longest
from operator import itemgetter
from pathlib import Path
from typing import Protocol

from incgraph import globs
from incgraph.errors import InputError
from incgraph.reports.check.rules import Baseline, Budget, Forbidden, Layers, NoCycles, Rule, ViolationKey
from incgraph.reports.check.web import Hop, Web
from incgraph.reports.report import Row


class Checked(Protocol):
    """A graph, stored or in memory. The rows are those of the `check-` queries."""

    files: list[Row]
    sized: bool

    def routes(self, starts: list[str], ends: list[str], avoid: list[str]) -> list[Row]: ...
    def direct(self, starts: list[str], ends: list[str]) -> list[Row]: ...
    def cycle_hops(self) -> list[Row]: ...
    def figures(self, paths: list[str], wanted: Collection[str]) -> list[Row]: ...


@dataclass(frozen=True)
class Violation:
    keys: list[ViolationKey]  # It is new if any of these is.
    row: Row
    figure: int | None = None  # Of a budget.

    def beyond(self, known: Baseline) -> Row | None:
        """Its row, unless `known` lets it pass."""
        if not all(key in known for key in self.keys):
            return self.row
        held = known[self.keys[0]]
        if held is None or self.figure is None or self.figure <= held:
            return None
        return self.row | {"detail": f"{self.row['detail']}, and has grown from {held:,}"}


class Checker:
    def __init__(
        self, graph: Checked, source: Path, known: Container[ViolationKey], *, lenient: bool = False
    ) -> None:
        """If `lenient`, a glob may match nothing: the rules may be younger than the files."""
        self._graph = graph
        self._source = source
        self._known = known
        self._lenient = lenient
        self._files = graph.files
        self.idle: list[str] = []  # The rules that have such a glob.

    def violations(self, rule: Rule) -> Iterator[Violation]:
        match rule:
            case Layers():
                return self._layers(rule)
            case Forbidden():
                return self._forbidden(rule)
            case NoCycles():
                return self._cycles(rule)
            case Budget():
                return self._budget(rule)

    def _layers(self, rule: Layers) -> Iterator[Violation]:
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
            for route in self._graph.routes(starts, ends, [*layer_of]):
                above = rule.layers[layer_of[route["files"][-1]]][0]
                yield _on_route(rule, route, f"{rule.layers[level][0]} is below {above}")

    def _forbidden(self, rule: Forbidden) -> Iterator[Violation]:
        starts = self._matching(rule, rule.includers)
        ends = self._matching(rule, rule.to, may_be_absent=rule.allow_absent)
        graph = self._graph
        for route in graph.direct(starts, ends) if rule.direct_only else graph.routes(starts, ends, []):
            yield _on_route(
                rule, route, "forbidden include" if len(route["files"]) == 2 else "forbidden route"
            )

    def _cycles(self, rule: NoCycles) -> Iterator[Violation]:
        """A cycle is known by its includes, so that it may shrink but not grow."""
        own = [file["path"] for file in self._files if not file["external"]]
        watched = set(self._matching(rule, rule.files) if rule.files else own)
        for _, group in groupby(self._graph.cycle_hops(), itemgetter("cycle")):
            hops = [*group]
            web = Web((Hop(hop["from"], hop["to"], hop["line"]) for hop in hops if not hop["probe"]), {})
            if any(hop["probe"] for hop in hops):  # A `__has_include` closes no cycle.
                hops = [hop for hop in hops if not hop["probe"] and hop["from"] in web.reached(hop["to"])]
            lines = {
                ViolationKey(rule.name, hop["from"], hop["to"]): hop["line"]
                for hop in hops
                if hop["from"] in watched
            }
            if not lines:
                continue
            key = min(lines, key=self._known.__contains__)
            [back] = web.routes([key.included], [key.includer], [])
            route = {"files": [key.includer, *back["files"]], "lines": [lines[key], *back["lines"]]}
            row = _on_route(rule, route, f"a cycle of {len({hop['from'] for hop in hops}):,} files").row
            yield Violation([*lines], row | {"to": key.included})

    def _budget(self, rule: Budget) -> Iterator[Violation]:
        bounds = rule.bounds
        headers = {file["path"] for file in self._files if file["kind"] == "header"}
        paths = [path for path in self._matching(rule, rule.files) if path in headers]
        if not paths:
            self._matches_nothing(rule, "matches no header")
        for file in self._graph.figures(paths, bounds):
            figures = file if self._graph.sized else file | {"expanded": file["deps"] + 1}
            for figure, most in bounds.items():
                if figures[figure] > most:
                    detail = f"{figure} is {figures[figure]:,}, over {most:,}"
                    row = _on_route(rule, {"files": [file["path"]], "lines": []}, detail).row
                    yield Violation(
                        [ViolationKey(rule.name, file["path"], figure)], row | {"to": None}, figures[figure]
                    )

    def _matching(self, rule: Rule, patterns: Sequence[str], *, may_be_absent: bool = False) -> list[str]:
        """Each glob must match, since a misspelt one would pass for ever."""
        paths = [file["path"] for file in self._files]
        for pattern in patterns:
            if not (may_be_absent or any(map(globs.matcher([pattern.removeprefix("!")]), paths))):
                absent = isinstance(rule, Forbidden) and patterns is rule.to
                advice = "\nIf nothing includes it any more, as intended, set allow_absent = true." * absent
                self._matches_nothing(rule, f'"{pattern}" matches no file{advice}')
        matching = [*filter(globs.matcher(patterns), paths)]
        if not (matching or may_be_absent):
            self._matches_nothing(rule, f"{', '.join(patterns)} together match no file")
        return matching

    def _matches_nothing(self, rule: Rule, cause: str) -> None:
        if not self._lenient:
            raise self._error(rule, cause)
        self.idle.append(rule.name)

    def _error(self, rule: Rule, cause: str) -> InputError:
        return InputError(f'{self._source}: rule "{rule.name}": {cause}')


def _on_route(rule: Rule, route: Row, detail: str) -> Violation:
    files, lines = route["files"], route["lines"]
    row = {
        "rule": rule.name,
        "from": files[0],
        "to": files[-1],
        "line": lines[0] if lines else None,
        "detail": detail,
        "chain": [f"{path}:{line}" if line else path for path, line in zip_longest(files, lines)],
    }
    return Violation([ViolationKey(rule.name, files[0], files[-1])], row)
