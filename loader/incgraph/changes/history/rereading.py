"""Follows a scanned build or a source tree from commit to commit, by reading all of it again where it must.

In a scan, the sources share the includes that any of them finds, so none can be read on its own.
"""

from collections import Counter

from incgraph.bitsets import bitset
from incgraph.changes.history.routes import ALL_SOURCES, Layer, Routes, SizedRoutes, SourceBits
from incgraph.changes.history.steps import Step
from incgraph.changes.reading import read_version
from incgraph.facts import Effect
from incgraph.graph.model import IncludeGraph, Mark
from incgraph.graph.sized import SizedGraph
from incgraph.preprocess.syntax import scan
from incgraph.readers.builds import OpenBuild


class Rereader:
    """The `Follower` of any code base."""

    def __init__(self, build: OpenBuild, bits: SourceBits) -> None:
        self._build = build
        self._bits = bits
        self._last: SizedRoutes | None = None

    def follow(self, step: Step) -> SizedRoutes:
        if self._last and not self._may_change_includes(step, self._last):
            self._last = step.resized(self._last, self._build.project)
        else:
            self._last = self._sized_routes(read_version(self._build, step.after, step.lenders))
        return self._last

    def _may_change_includes(self, step: Step, last: SizedRoutes) -> bool:
        if step.come_or_gone:
            return True
        for path in step.edited:
            key = self._build.project.key(path)
            if key in last.sizes or self._build.project.excludes(path):
                before, after = (scan(text, path)._replace(size=0, lines=0) for text in step.contents(path))
                # Where some units are preprocessed, directives matter that a scan passes over.
                if before != after or self._build.options.exact:
                    return True
        return False

    def _sized_routes(self, graph: IncludeGraph) -> SizedRoutes:
        keys = sorted(graph.number, key=graph.number.__getitem__)
        sized = SizedGraph.of(graph)
        includes = zip(
            graph.includes.edges.pairs(), graph.includes.first_line, graph.includes.marks, strict=True
        )
        routes = Routes(
            self._layers(graph, sized, keys),
            counted=bitset(self._bits.number(keys[root]) for root in sized.roots.tolist()),
            lines={
                (keys[includer], keys[included]): int(line)
                for (includer, included), line, marks in includes
                if line and not marks & Mark.PROBE and not graph.files[includer].external
            },
            names={key: file.path for key, file in zip(keys, graph.files, strict=True) if file.external},
            gaps=[f"{each.path}: {each.detail}" for each in graph.problems if each.effect is Effect.HIDES],
        )
        sizes = {
            key: file.bytes for key, file in zip(keys, graph.files, strict=True) if file.bytes is not None
        }
        return SizedRoutes(routes, sizes)

    def _layers(self, graph: IncludeGraph, sized: SizedGraph, keys: list[str]) -> list[Layer]:
        units = [(unit.source, unit.variant, unit.precompiled) for unit in graph.units.all]
        with_units = {source for source, _, _ in units}
        units += [(root, 0, None) for root in sized.roots.tolist() if root not in with_units]
        units_seen: Counter[int] = Counter()
        layers: list[Layer] = []
        by_variant: list[Counter[int]] = []  # For each layer, the sources in each variant.
        for source, variant, precompiled in units:
            depth, bit = units_seen[source], 1 << self._bits.number(keys[source])
            units_seen[source] += 1
            if depth == len(layers):
                layers.append(Layer())
                by_variant.append(Counter())
            layer = layers[depth]
            layer.sources[keys[source]] = bit
            by_variant[depth][variant] |= bit
            if precompiled is not None:
                layer.precompiled[keys[precompiled]] = layer.precompiled.get(keys[precompiled], 0) | bit
        for layer, sources_in in zip(layers, by_variant, strict=True):
            for row, (includer, included) in enumerate(graph.topology.edges.pairs()):
                skipping = sum(sources_in[variant] for variant in graph.units.skipped_by.get(row, ()))
                layer.includes[keys[includer]][keys[included]] = ALL_SOURCES & ~skipping
        return layers
