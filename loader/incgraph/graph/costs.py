"""What every header and every include costs the build, each taken on its own.

A header's cost is what all sources together would stop reading if nothing included it. An include's saving
is the same for that one edge. Both are sums over the sources' dominator trees: `dominators` explains the
idea, and `forest` how it applies to a build. For several includes that go together, see `savings`.
"""

from dataclasses import dataclass, replace

import numpy as np

from incgraph.facts import Known, Role
from incgraph.graph.forest import SoleIncludeFinder, SourceForest, forests
from incgraph.graph.model import GraphUnit, IncludeGraph
from incgraph.graph.sized import SizedGraph, untraced_microseconds
from incgraph.graph.topology import Flags, Numbers
from incgraph.graph.variants import Variants
from incgraph.progress import Progress, silent

# So many visits of files and edges take about half a second. Dearer costs wait for their first use.
_CHEAP = 2_000_000
# An exact load is meant to beat the compiler's own dependency scanner, so it spends only a fifth of that.
_EXACT_LOAD_DIVISOR = 5


@dataclass(frozen=True)
class TimeCosts:
    """Costs in microseconds of compile time, summed over the translation units.

    A unit with a time trace has a measured time for each file. The time of any other unit is shared among
    its files by size, and the `_estimated` arrays hold the part of each figure that comes from that.
    """

    cost: Numbers  # By file.
    cost_estimated: Numbers
    saved: Numbers  # By edge.
    saved_estimated: Numbers


@dataclass(frozen=True)
class Costs:
    """Costs in bytes, as arrays by file and by edge.

    A cost or a saving is negative if the users of a precompiled header would have to read more themselves.
    """

    cost: Numbers  # By file: what all sources would lose if nothing included it.
    expanded: Numbers  # By file, for the roots: the size of all the files that it reads.
    is_root: Flags  # By file: whether the compiler is run on it.
    rebuild: Numbers  # By file: the expanded size of the other sources that reach it.
    saved: Numbers  # By edge: what all sources would lose without it.
    shrunk: Numbers  # By edge: how many sources would lose something.
    is_cut: Flags  # By edge: whether its removal may be proposed, if it saves anything.
    times: TimeCosts | None  # None unless some unit has a recorded time.
    assured: Numbers | None = None  # By edge, for a scan: `saved` if no conditional include were taken.


def at_load(graph: IncludeGraph, wanted: bool, progress: Progress = silent) -> Costs | None:
    """The costs, if they are `wanted` or are cheap to compute. Otherwise None."""
    allowance = _CHEAP // _EXACT_LOAD_DIVISOR if graph.units.opened else _CHEAP
    if not wanted and _effort(graph) >= allowance:
        return None
    return compute(SizedGraph.of(graph), progress)


def _effort(graph: IncludeGraph) -> int:
    """About how many files and edges `compute` would visit: each one once for each source that reaches it."""
    sources, edges = graph.counts.sources, graph.topology.edges
    return int(sources.sum() + sources[edges.includer].sum()) + len(edges)


def compute(graph: SizedGraph, progress: Progress = silent) -> Costs:
    """The costs. A scan is priced twice, to show which savings depend on an include under an `#if`."""
    costs = _sum_over_trees(graph, progress)
    if not (graph.unknown and len(graph.conditional)):
        return costs
    return replace(costs, assured=_sum_over_trees(_without_conditional_includes(graph), silent).saved)


def _sum_over_trees(graph: SizedGraph, progress: Progress) -> Costs:
    file_count, edge_count = graph.topology.size, len(graph.edges)
    cost, expanded, rebuild = np.zeros((3, file_count), np.int64)
    saved, shrunk = np.zeros((2, edge_count), np.int64)
    times = None
    if graph.timed:
        times = TimeCosts(*np.zeros((2, file_count), np.int64), *np.zeros((2, edge_count), np.int64))
    finder = SoleIncludeFinder(graph)
    sources_done = 0
    for forest in forests(graph):
        # A source's expanded size is what it would lose without itself.
        without_source = forest.losses(np.arange(forest.tree_count), forest.sources)
        expanded[without_source.source] = without_source.bytes

        headers = np.arange(forest.tree_count, len(forest))
        without_header = forest.losses(headers, forest.file[headers])
        np.add.at(cost, without_header.removed, without_header.bytes)
        np.add.at(rebuild, without_header.removed, expanded[without_header.source])

        entries, sole_edges = finder.find(forest)
        without_edge = forest.losses(entries, sole_edges)
        np.add.at(saved, without_edge.removed, without_edge.bytes)
        np.add.at(shrunk, without_edge.removed[without_edge.bytes > 0], 1)

        if times:
            total, estimated = _time_below(graph, forest)
            np.add.at(times.cost, forest.file[headers], total[headers])
            np.add.at(times.cost_estimated, forest.file[headers], estimated[headers])
            np.add.at(times.saved, sole_edges, total[entries])
            np.add.at(times.saved_estimated, sole_edges, estimated[entries])
        sources_done += len(without_source.source)
        progress("Computing costs", sources_done, len(graph.readings))
    is_cut = ~_written_by_build_system(graph) & (saved >= 0)
    return Costs(cost, expanded, graph.is_root, rebuild, saved, shrunk, is_cut, times)


def _time_below(graph: SizedGraph, forest: SourceForest) -> tuple[Numbers, Numbers]:
    """By entry, the microseconds that its units spend on its subtree, and the estimated part of them."""
    units_by_tree = [graph.timed.get(reading, []) for reading in forest.readings]
    measured = np.zeros(len(forest), np.int64)
    for tree, units in enumerate(units_by_tree):
        for files, microseconds in (unit.trace for unit in units if unit.trace):
            in_tree = forest.contains(tree, files)
            measured[forest.entries(tree, files[in_tree])] += microseconds[in_tree]
    bytes_by_tree = np.maximum(forest.bytes_read_below[: forest.tree_count], 1)
    time_per_byte = np.array([*map(untraced_microseconds, units_by_tree)]) / bytes_by_tree
    estimated = np.rint(forest.bytes_read_below * time_per_byte[forest.tree]).astype(np.int64)
    return estimated + forest.subtree_sums(measured * forest.is_read), estimated


def _written_by_build_system(graph: SizedGraph) -> Flags:
    """The includes in a unity file, and those of a precompiled header's wrapper. The build needs them."""
    in_unity_file = np.isin(graph.edges.includer, graph.having(Role.UNITY_FILE))
    return in_unity_file | np.isin(graph.edges.included, graph.having(Role.PCH_WRAPPER))


def _without_conditional_includes(graph: SizedGraph) -> SizedGraph:
    """Moves the scanned sources from variant 0, which skips nothing, to a new variant that skips them."""
    in_variant_0, *in_others = graph.variants.files
    is_scanned = np.isin(in_variant_0, [*graph.unknown])
    variants = Variants(
        files=[in_variant_0[~is_scanned], *in_others, in_variant_0[is_scanned]],
        skipped=[*graph.variants.skipped, graph.conditional],
    )
    new_variant = len(variants) - 1

    def moved(unit: GraphUnit) -> GraphUnit:
        moves = unit.variant == 0 and (unit.source in graph.unknown or unit.known is Known.NOTHING)
        # Only bytes are wanted of this graph, so the times are dropped.
        return unit._replace(variant=new_variant if moves else unit.variant, seconds=None)

    return replace(graph, variants=variants, units=[*map(moved, graph.units)])
