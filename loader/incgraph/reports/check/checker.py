"""Finds the violations of each kind of rule."""

from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from incgraph import globs
from incgraph.errors import InputError
from incgraph.graph.routes import Chain, RouteEdge, RouteGraph
from incgraph.reports.check.baseline import Baseline, ViolationKey
from incgraph.reports.check.checked_graph import CheckedGraph, NeededEdges
from incgraph.reports.check.rules import Budget, Forbidden, Layers, NoCycles, Rule, limits_any
from incgraph.reports.report import Row


@dataclass(frozen=True)
class Violation:
    """One breach of a rule, with the row that reports it."""

    keys: list[ViolationKey]  # What a baseline knows it by. A cycle has a key for each of its includes.
    row: Row
    figure: int | None = None  # For a budget, the value that is over the limit.

    def beyond(self, baseline: Baseline) -> Row | None:
        """Its row, or None if the baseline has all its keys and its figure is within the cap."""
        if not all(key in baseline for key in self.keys):
            return self.row
        cap = baseline[self.keys[0]]
        if cap is None or self.figure is None or cap.allows(self.figure):
            return None
        detail = f"{self.row['detail']}, and has grown from {cap.figure:,}"
        if cap.tolerance:
            detail += f" by more than {float(100 * cap.tolerance):g}%"
        return self.row | {"detail": detail}


class Checker:
    """Applies rules to one graph."""

    def __init__(
        self,
        graph: CheckedGraph,
        rule_file: Path,
        baseline: Container[ViolationKey],
        *,
        lenient: bool = False,
    ) -> None:
        """`rule_file` is named in errors. The `baseline` only decides which include of a cycle is shown.

        A glob that matches no file is an error, since a misspelt one would pass for ever. If `lenient`, it is
        noted in `idle` instead: an earlier version of the code may lack the files that today's rules name.
        """
        self._graph = graph
        self._rule_file = rule_file
        self._baseline = baseline
        self._lenient = lenient
        self.idle: list[str] = []  # The names of the rules that have such a glob.

    def violations(self, rule: Rule) -> Iterator[Violation]:
        """Each row also says whether the file that it starts from is `external`."""
        for violation in self._of_rule(rule):
            is_external = self._graph.files[violation.row["from"]].external
            yield replace(violation, row=violation.row | {"external": is_external})

    def _of_rule(self, rule: Rule) -> Iterator[Violation]:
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
        """Reports each chain from a layer to a higher one that passes only through files of no layer.

        Every longer route upwards contains such a chain, and that is where it has to be mended.
        """
        layer_of: dict[str, int] = {}
        for layer, patterns in enumerate(rule.layers):
            for path in self._matching(rule, patterns):
                if path in layer_of:
                    raise self._error(rule, f"{path} is in layers {layer_of[path] + 1} and {layer + 1}")
                layer_of[path] = layer
        for layer in range(1, len(rule.layers)):
            own = [path for path, other in layer_of.items() if other == layer]
            higher = [path for path, other in layer_of.items() if other < layer]
            for chain in self._chains(own, higher, avoid=[*layer_of]):
                above = rule.layers[layer_of[chain[-1].included]][0]
                yield _of_chain(rule, chain, f"{rule.layers[layer][0]} is below {above}")

    def _forbidden(self, rule: Forbidden) -> Iterator[Violation]:
        starts = self._matching(rule, rule.includers)
        ends = self._matching(rule, rule.to, may_be_absent=rule.allow_absent)
        if rule.direct_only:
            edges = self._edges_between(starts, ends)
            chains = [[edge] for edge in edges if edge.is_direct and not edge.is_probe]
        else:
            chains = self._chains(starts, ends, avoid=[])
        for chain in chains:
            yield _of_chain(rule, chain, "forbidden include" if len(chain) == 1 else "forbidden route")

    def _cycles(self, rule: NoCycles) -> Iterator[Violation]:
        """Reports each cycle once. A baseline knows it by its includes, so it may shrink but not grow."""
        if rule.files:
            watched = set(self._matching(rule, rule.files))
        else:
            watched = {path for path in self._graph.paths if not self._graph.files[path].external}
        for edges in self._edges_of_each_cycle():
            edge_of = {
                ViolationKey(rule.name, edge.includer, edge.included): edge
                for edge in edges
                if edge.includer in watched
            }
            if not edge_of:
                continue
            # The chain that is shown starts with an include that the baseline lacks, if there is one.
            new_keys = [key for key in edge_of if key not in self._baseline]
            first = edge_of[new_keys[0] if new_keys else next(iter(edge_of))]
            [way_back] = RouteGraph(edges, {}).shortest_chains([first.included], [first.includer])
            size = len({edge.includer for edge in edges})
            row = _of_chain(rule, [first, *way_back], f"a cycle of {size:,} files").row
            yield Violation([*edge_of], row | {"to": first.included})

    def _edges_of_each_cycle(self) -> Iterator[list[RouteEdge]]:
        """A cycle is made of the includes of all units together, so no variant skips any of these edges."""
        cycle_of = {path: file.cycle for path, file in self._graph.files.items() if file.cycle}
        by_cycle: defaultdict[int, list[RouteEdge]] = defaultdict(list)
        for edge in self._edges_between([*cycle_of], [*cycle_of]):
            if cycle_of[edge.includer] == cycle_of[edge.included]:
                by_cycle[cycle_of[edge.includer]].append(edge._replace(skipped_by=0))
        for _, edges in sorted(by_cycle.items()):
            includes = [edge for edge in edges if not edge.is_probe]
            if len(includes) < len(edges):
                # A `__has_include` closes no cycle. Keep the includes that lie on a cycle without it.
                below = RouteGraph(includes, {}).transitive_includes
                includes = [edge for edge in includes if edge.includer in below(edge.included)]
            yield includes

    def _budget(self, rule: Budget) -> Iterator[Violation]:
        files = self._graph.files
        headers = [path for path in self._matching(rule, rule.files) if files[path].is_header]
        if not headers:
            self._matches_nothing(rule, "matches no header")
        bounds = rule.bounds
        weights = self._weights(headers) if limits_any([rule], "deps", "expanded") else {}
        for path in headers:
            figures = files[path]._asdict() | weights.get(path, {})
            for name, most in bounds.items():
                if figures[name] > most:
                    detail = f"{name} is {figures[name]:,}, over {most:,}"
                    row = _row(rule, path, None, None, detail, [path])
                    yield Violation([ViolationKey(rule.name, path, name)], row, figures[name])

    def _weights(self, headers: list[str]) -> dict[str, dict[str, int]]:
        """For each header: `deps`, the number of its transitive includes, and its `expanded` size."""
        files = self._graph.files
        if any(file.bytes is not None for file in files.values()):
            size_of = {path: file.bytes or 0 for path, file in files.items()}
        else:  # The input gives no sizes, so the expanded size counts files.
            size_of = dict.fromkeys(files, 1)
        edges = self._graph.edges(NeededEdges(below=headers))
        weights = {}
        for path in headers:
            below = edges.transitive_includes(path)
            weights[path] = {
                "deps": len(below),
                "expanded": size_of[path] + sum(map(size_of.__getitem__, below)),
            }
        return weights

    def _chains(self, starts: list[str], ends: list[str], avoid: list[str]) -> list[Chain]:
        edges = self._graph.edges(NeededEdges(starts=starts, ends=ends, avoid=avoid))
        return edges.without_probes.shortest_chains(starts, ends, avoid)

    def _edges_between(self, includers: list[str], included: list[str]) -> list[RouteEdge]:
        """The edges that lead straight from one of `includers` to one of `included`, in order of paths."""
        edges, wanted = self._graph.edges(NeededEdges(includers=includers, included=included)), set(included)
        found = [edge for path in includers for edge in edges.edges_from(path) if edge.included in wanted]
        return sorted(found, key=lambda edge: edge.order)

    def _matching(self, rule: Rule, patterns: Sequence[str], *, may_be_absent: bool = False) -> list[str]:
        """The paths that these globs match together. Unless `may_be_absent`, each glob must match."""
        paths = self._graph.paths
        matching = [*filter(globs.matcher(patterns), paths)]
        if may_be_absent:
            return matching
        for pattern in patterns:
            if not any(map(globs.matcher([pattern.removeprefix("!")]), paths)):
                cause = f'"{pattern}" matches no file'
                if isinstance(rule, Forbidden) and patterns is rule.to:
                    cause += "\nIf nothing includes it any more, as intended, set allow_absent = true."
                self._matches_nothing(rule, cause)
        if not matching:
            self._matches_nothing(rule, f"{', '.join(patterns)} together match no file")
        return matching

    def _matches_nothing(self, rule: Rule, cause: str) -> None:
        if not self._lenient:
            raise self._error(rule, cause)
        self.idle.append(rule.name)

    def _error(self, rule: Rule, cause: str) -> InputError:
        return InputError(f'{self._rule_file}: rule "{rule.name}": {cause}')


def _of_chain(rule: Rule, chain: Chain, detail: str) -> Violation:
    start, end = chain[0].includer, chain[-1].included
    steps = [f"{edge.includer}:{edge.line}" if edge.line else edge.includer for edge in chain]
    row = _row(rule, start, end, chain[0].line, detail, [*steps, end])
    return Violation([ViolationKey(rule.name, start, end)], row)


def _row(rule: Rule, start: str, end: str | None, line: int | None, detail: str, chain: list[str]) -> Row:
    return {"rule": rule.name, "from": start, "to": end, "line": line, "detail": detail, "chain": chain}
