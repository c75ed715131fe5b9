"""Follows an exact build from commit to commit, and preprocesses only the units that a commit can affect.

Most edits change no directive, and then only sizes change. Otherwise a unit is traced again if it opens a
file whose directives changed, or if it looks for a name that a file which came or went has.
"""

import os
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, lru_cache

from incgraph.bitsets import bitset
from incgraph.build.compiler import Overlay
from incgraph.build.units import TranslationUnit, with_source
from incgraph.changes.history.routes import ALL_SOURCES, Layer, Routes, SizedRoutes, SourceBits
from incgraph.changes.history.steps import Step
from incgraph.facts import storable, tidy_path
from incgraph.files.known_names import CODE_SUFFIXES, FRAGMENT_SUFFIXES, HEADER_SUFFIXES, STANDARD_MODULES
from incgraph.files.project import suffix
from incgraph.preprocess.includes import TakenInclude, UnitsByIncludes
from incgraph.preprocess.search import Unresolved
from incgraph.preprocess.tracer import Tracer
from incgraph.readers.builds import OpenBuild


@dataclass
class _TracedLayer:
    """What the tracer has said of one layer's units. Each unit has the number of its source's bit."""

    units: dict[int, TranslationUnit] = field(default_factory=dict)
    taken: UnitsByIncludes = field(default_factory=dict)
    failures: dict[int, str] = field(default_factory=dict)

    def forget(self, sources: int) -> None:
        self.taken = {group: left for group, taking in self.taken.items() if (left := taking & ~sources)}
        self.failures = {
            number: cause for number, cause in self.failures.items() if not sources >> number & 1
        }


class Retracer:
    """The `Follower` of a build whose compilers can all be asked."""

    def __init__(self, build: OpenBuild, tracer: Tracer, bits: SourceBits) -> None:
        self._build = build
        self._tracer = tracer
        self._bits = bits
        self._key = cache(build.project.key)
        self._size_on_disk = cache(os.path.getsize)
        self._units_of: defaultdict[str, list[TranslationUnit]] = defaultdict(list)
        for unit in build.units:
            self._units_of[unit.source].append(unit)
        self._layers = [_TracedLayer() for _ in range(max(map(len, self._units_of.values()), default=0))]
        self._lenders: dict[int, tuple[str, str]] = {}  # By number, a source and its lender.
        self._handed_over = 0  # The sources that went to their compiler, where any edit may matter.
        self._probed: set[str] = set()  # The names that `__has_include` has asked for, as `_name` gives them.
        self._has_modules = False
        self._last = SizedRoutes(Routes([], 0, {}, {}, []), {})

    def follow(self, step: Step) -> SizedRoutes:
        affected = self._update_units(step) | self._affected_by_edits(step) | self._affected_by_names(step)
        if affected:
            self._trace(affected, step.after)
            if self._has_modules:
                self._trace(ALL_SOURCES, step.after)
            self._last = self._sized_routes(step.after)
        else:
            self._last = step.resized(self._last, self._build.project)
        return self._last

    def _update_units(self, step: Step) -> int:
        """Gives the layers the units of the new version. Returns the sources that came, went or moved."""
        lenders = {self._bits.number(self._key(pair[0])): pair for pair in step.lenders.items()}
        changed = {number for number, _ in lenders.items() ^ self._lenders.items()}
        self._lenders = lenders
        for number in changed:
            for layer in self._layers:
                layer.units.pop(number, None)
            if number in lenders:
                source, lender = lenders[number]
                for layer, unit in zip(self._layers, self._units_of[lender], strict=False):
                    layer.units[number] = with_source(unit, source)._replace(number=number)
        return bitset(changed)

    def _affected_by_edits(self, step: Step) -> int:
        failed = bitset(number for layer in self._layers for number in layer.failures)
        affected = 0
        for path in step.edited:
            readers = self._last.routes.opening(self._key(path))
            affected |= readers & self._handed_over
            if suffix(path) in CODE_SUFFIXES | FRAGMENT_SUFFIXES:
                readers |= failed  # What those read is not known.
            if readers & ~affected and not self._tracer.reads_alike(path, *step.contents(path)):
                affected |= readers
        return affected

    def _affected_by_names(self, step: Step) -> int:
        """The sources whose search for a header may end elsewhere, now that files have come or gone."""
        if not step.come_or_gone:
            return 0
        names = set(map(_name, step.come_or_gone))
        if names & self._probed:
            return ALL_SOURCES
        affected = self._handed_over
        for path in step.come_or_gone:  # Through a link, a file is found by another name.
            affected |= self._last.routes.opening(self._key(path))
        for include, taking in self._includes():
            if _name(include.spelling[1:-1]) in names:
                affected |= taking
        return affected

    def _trace(self, sources: int, overlay: Overlay) -> None:
        self._handed_over &= ~sources
        for layer in self._layers:
            layer.forget(sources)
            units = [unit for number, unit in sorted(layer.units.items()) if sources >> number & 1]
            traced = self._tracer.trace_together([unit for unit in units if unit.is_preprocessed], overlay)
            for group, taking in traced.taken.items():
                layer.taken[group] = layer.taken.get(group, 0) | taking
            layer.failures |= traced.failures
            self._handed_over |= bitset(traced.fallback_reasons)
            self._probed.update(map(_name, traced.probed))
            self._has_modules |= traced.has_modules

    def _includes(self) -> Iterator[tuple[TakenInclude, int]]:
        for layer in self._layers:
            for group, taking in layer.taken.items():
                for include in group:
                    yield include, taking

    def _sized_routes(self, overlay: Overlay) -> SizedRoutes:
        """Counts files as a load does."""
        project = self._build.project
        includes = {include for include, _ in self._includes()}
        sources = {source for source, _ in self._lenders.values()}
        hidden = self._build.hidden_files(includes, sources)
        routes = Routes(
            [self._layer(traced, hidden) for traced in self._layers],
            self._counted_sources(),
            self._lines(includes),
            self._names(includes),
            sorted(self._gaps(includes)),
        )
        files = sources | {include.included for include in includes if isinstance(include.included, str)}
        sizes = {
            self._key(path): len(overlay[path] or b"") if path in overlay else self._size_on_disk(path)
            for path in files - hidden
            if not project.excludes(path)
        }
        return SizedRoutes(routes, sizes)

    def _layer(self, traced: _TracedLayer, hidden: set[str]) -> Layer:
        key, layer = self._key, Layer()
        for number, unit in traced.units.items():
            if number not in traced.failures:
                layer.sources[key(unit.source)] = 1 << number
                if unit.precompiled and unit.precompiled != unit.source:
                    header = key(unit.precompiled)
                    layer.precompiled[header] = layer.precompiled.get(header, 0) | 1 << number
        for group, taking in traced.taken.items():
            for includer, _, _, included, _, probes in group:
                if isinstance(included, str) and not (probes and includer in hidden):
                    of_includer = layer.includes[key(includer)]
                    of_includer[key(included)] = of_includer.get(key(included), 0) | taking
        return layer

    def _counted_sources(self) -> int:
        precompiled = {unit.precompiled for layer in self._layers for unit in layer.units.values()}
        return bitset(
            number
            for layer in self._layers
            for number, unit in layer.units.items()
            if number not in layer.failures
            and (suffix(unit.source) not in HEADER_SUFFIXES or unit.source in precompiled)
        )

    def _lines(self, includes: set[TakenInclude]) -> dict[tuple[str, str], int]:
        """The first line of each include that the project has written."""
        holds = self._build.project.holds
        lines: dict[tuple[str, str], int] = {}
        for includer, line, _, included, _, probes in includes:
            if line and not probes and isinstance(included, str) and holds(includer):
                edge = self._key(includer), self._key(included)
                lines[edge] = min(line, lines.get(edge, line))
        return lines

    def _names(self, includes: set[TakenInclude]) -> dict[str, str]:
        """The names by which the project includes external files."""
        holds = self._build.project.holds
        return {
            self._key(included): storable(tidy_path(spelling[1:-1]))
            for includer, _, spelling, included, _, _ in includes
            if isinstance(included, str) and holds(includer) and not holds(included)
        }

    def _gaps(self, includes: set[TakenInclude]) -> set[str]:
        project = self._build.project
        gaps = {
            f"{project.show(layer.units[number].source)} cannot be preprocessed, and is left out: {cause}"
            for layer in self._layers
            for number, cause in layer.failures.items()
        }
        for includer, _, spelling, included, _, _ in includes:
            is_missing = isinstance(included, Unresolved) and included.name not in STANDARD_MODULES
            if is_missing and not project.excludes(includer):
                gaps.add(f"{project.show(includer)} includes {spelling}, which is not found")
        return gaps


@lru_cache(maxsize=1 << 16)
def _name(path: str) -> str:
    """The last part of a path, in a form in which it matches on any file system."""
    return path.replace("\\", "/").rpartition("/")[2].lower()
