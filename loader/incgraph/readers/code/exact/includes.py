"""Turns the includes that the units took into edges, each with the units that take it.

The preprocessor reports everything, down to the includes within the C library. Without `--system` the graph
stops at the first system header: `<vector>` becomes one external node, known by that name, and the files
behind it are *hidden*. Where a route leads through hidden or excluded files and back to a file of the graph,
it is kept as a `Reach`.
"""

from collections import defaultdict
from collections.abc import Iterator

from incgraph.facts import Fact, Include, Probe, Reach, Taken
from incgraph.preprocess.includes import FoundIn, Module, TakenInclude
from incgraph.preprocess.search import UnitBits, Unresolved
from incgraph.preprocess.syntax import Directive, is_computed
from incgraph.readers.code.collect.collector import IncludeCollector
from incgraph.readers.code.collect.findings import unresolved_key
from incgraph.readers.code.exact.left_out import routes_through


class ExactIncludes:
    """Makes the edges of one exact load."""

    def __init__(
        self,
        taken: dict[TakenInclude, UnitBits],
        hidden: set[str],
        collector: IncludeCollector,
        opened: defaultdict[str, UnitBits],
    ) -> None:
        """`taken` has the units that take each include, and is changed in place.

        `hidden` are the real paths of the system's files. `facts` adds to `opened` the units that include
        each file, by its key.
        """
        self._taken = taken
        self._hidden = hidden
        self._collector = collector
        self._opened = opened
        self._units_by_edge: dict[tuple[str, str], UnitBits] = {}

    def facts(self) -> Iterator[Fact]:
        """The `Include`, `Probe` and `Reach` facts, and then a `Taken` for each edge."""
        self._drop_redundant_probes()
        self._name_included_files()
        by_includer: defaultdict[str, list[TakenInclude]] = defaultdict(list)
        for include in self._taken:
            if include.includer not in self._hidden and not self._is_implicit(include):
                by_includer[include.includer].append(include)
        self._collector.scans.read(by_includer)
        for includer, includes in sorted(by_includer.items()):
            yield from self._includes_of(includer, includes)
        yield from self._routes_through_left_out_files()
        for (includer, included), units in self._units_by_edge.items():
            self._opened[included] |= units
            yield Taken(includer, included, units)

    def _drop_redundant_probes(self) -> None:
        """Keep a `__has_include` only for the units that depend on its file in no other way.

        Clang rebuilds a unit when a file that it probed for changes, so that needs an edge. But a probe does
        not read the file, so where a real include does, the probe must not appear as a route to it.
        """
        taken = self._taken
        probes = {include: units for include, units in taken.items() if include.probes}
        if not probes:
            return
        for probe in probes:
            del taken[probe]
        readers = {probe.included: 0 for probe in probes}  # The units that really read each probed file.
        for include, units in taken.items():
            for path in (include.includer, include.included):
                if path in readers:
                    readers[path] |= units
        for probe, units in probes.items():
            only_probing = units & ~readers[probe.included]
            if only_probing and self._hidden.isdisjoint((probe.includer, probe.included)):
                taken[probe] = only_probing

    def _name_included_files(self) -> None:
        """Make each included file a node, and choose the spelling by which an external one is shown.

        That is the shortest by which a search of the include path found it, so that the choice does not
        depend on which worker process met the file first.
        """
        best: dict[str, tuple[bool, int, str]] = {}
        for include in self._taken:
            path = include.included
            if isinstance(path, str) and path not in self._hidden:
                rank = (include.origin is FoundIn.BESIDE, len(include.spelling), include.spelling[1:-1])
                best[path] = min(rank, best.get(path, rank))
        for path, (_, _, name) in sorted(best.items()):
            self._collector.key(path, name)

    def _includes_of(self, includer: str, includes: list[TakenInclude]) -> Iterator[Include | Probe]:
        """The edges that start at one file."""
        collector = self._collector
        includer_key = collector.key(includer)
        scan = collector.scans.of.get(includer)
        lines = _IncludeLines(scan.includes if scan else [])
        files_by_line: defaultdict[Directive, set[str]] = defaultdict(set)
        for include in includes:
            target = self._target(include)
            forced = include.line is None and not include.probes
            line, conditional = include.line, not forced  # Unless the file's text tells better.
            if line is not None and not include.probes and (directive := lines.find(line, include.spelling)):
                line, _, conditional, _ = directive
                if isinstance(target, str) and target != includer:
                    files_by_line[directive].add(target)

            if edge := collector.include(includer, target, line, conditional, forced):
                self._add_units(edge.includer, edge.included, self._taken[include])
                yield edge
                if include.probes and not any(
                    each.included == target and not each.probes for each in includes
                ):
                    yield Probe(edge.includer, edge.included)
            elif isinstance(target, str) and (included := collector.keys[target]):
                # The includer is excluded, so there is no edge. The units still open the file.
                self._opened[included] |= self._taken[include]

        for (number, spelling, _, _), paths in files_by_line.items():
            if includer_key and len(paths) > 1:
                collector.findings.add_several_resolutions(includer_key, number, spelling, paths)

    def _routes_through_left_out_files(self) -> Iterator[Reach]:
        """A `Reach` for each route that leaves the graph and comes back, as <cstring> may to
        `compat/string.h`.
        """
        keys, hidden = self._collector.keys, self._hidden

        def is_left_out(path: str) -> bool:
            return path in hidden or (path in keys and keys[path] is None)

        for way_out, way_back, units in routes_through(self._taken, is_left_out):
            if way_out.included in hidden and not self._is_implicit(way_out):
                start: str | None = unresolved_key(way_out.spelling[1:-1])  # The system header has a node.
            else:
                start = keys[way_out.includer]
            path = way_back.included
            if not start or not isinstance(path, str):
                continue
            # Behind an excluded file, only the project's own files are of interest.
            is_wanted = way_back.includer in hidden or self._collector.project.holds(path)
            if is_wanted and (end := keys[path]):
                self._add_units(start, end, units)
                yield Reach(start, end)

    def _target(self, include: TakenInclude) -> str | Unresolved:
        """What the edge for `include` leads to: a real path, or for a hidden file its name as written."""
        assert not isinstance(include.included, Module)  # The tracer has tied each module to its file.
        if include.included in self._hidden:
            return Unresolved(include.spelling[1:-1], quoted=False, exists=True)
        return include.included

    def _is_implicit(self, include: TakenInclude) -> bool:
        """Whether this is a header that the compiler reads unasked before every source, as stdc-predef.h."""
        return include.line is None and include.spelling[0] == "<" and include.included in self._hidden

    def _add_units(self, includer: str, included: str, units: UnitBits) -> None:
        # Most edges come from one include only, and then share its integer rather than copy it.
        edge = includer, included
        known = self._units_by_edge.get(edge)
        self._units_by_edge[edge] = units if known is None else known | units


class _IncludeLines:
    """The include lines in a file's text, to check the compiler's line numbers, which `#line` can shift."""

    def __init__(self, directives: list[Directive]) -> None:
        self._by_line = {directive[0]: directive for directive in directives}
        self._first_by_spelling = {directive[1]: directive for directive in reversed(directives)}
        self._computed = [directive for directive in directives if is_computed(directive[1])]

    def find(self, line: int, spelling: str) -> Directive | None:
        """The line for an include of `spelling` that was reported at `line`, or None if none fits."""
        directive = self._by_line.get(line)
        if directive and (directive[1] == spelling or is_computed(directive[1])):
            return directive
        if spelling in self._first_by_spelling:
            return self._first_by_spelling[spelling]
        return self._computed[0] if len(self._computed) == 1 else None
