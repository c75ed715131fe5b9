"""What each header and each include costs, from dominator trees.

A unit loses exactly the files that a header dominates when nothing includes that header. It loses the
same files with one edge only if that edge is the sole way into the header from outside its subtree.
"""

from dataclasses import dataclass, replace

import numpy as np

from incgraph.facts import Known, Role
from incgraph.graph.forest import BridgeFinder, Forest, forests
from incgraph.graph.model import GraphUnit, IncludeGraph
from incgraph.graph.sized import SizedGraph, logged
from incgraph.graph.topology import Flags, Numbers, Topology
from incgraph.graph.variants import Variants
from incgraph.progress import Progress, silent

# Visits of files and edges that take about half a second. Dearer costs wait for their first use.
_CHEAP = 2_000_000
# An exact load is meant to beat the compiler's own scanner, and can spare less.
_PER_UNIT_SHARE = 5


@dataclass(frozen=True)
class TimeCosts:
    """Microseconds, summed over units. An estimate is the part that is a logged time shared out by size."""

    cost: Numbers
    cost_estimated: Numbers
    saved: Numbers
    saved_estimated: Numbers


@dataclass(frozen=True)
class Costs:
    """A loss is negative where the users of a precompiled header would have to read more themselves."""

    cost: Numbers  # By file: what all sources would lose if nothing included it.
    expanded: Numbers  # By root: all the files that it reads.
    is_root: Flags
    rebuild: Numbers  # By file: the expanded size of the other sources that reach it.
    saved: Numbers  # By edge: what all sources would lose without it.
    shrunk: Numbers  # By edge: how many sources would lose something.
    is_cut: Flags  # By edge: whether removing it is worth proposing, if it saves anything.
    times: TimeCosts | None  # If any unit has a recorded time.
    assured: Numbers | None = None  # Of a scan, `saved` if no conditional include were taken.


def effort(topology: Topology, sources_reaching: Numbers) -> int:
    """About how many files and edges `compute` would visit."""
    return int(sources_reaching.sum() + sources_reaching[topology.edges.includer].sum()) + len(topology.edges)


def at_load(graph: IncludeGraph, wanted: bool, progress: Progress = silent) -> Costs | None:
    """The costs, if they are `wanted` or cheap."""
    cheap = _CHEAP // _PER_UNIT_SHARE if graph.units.opened else _CHEAP
    if not wanted and effort(graph.topology, graph.counts.sources) >= cheap:
        return None
    return compute(SizedGraph.of(graph), progress)


def compute(shape: SizedGraph, progress: Progress = silent) -> Costs:
    costs = _compute(shape, progress)
    if not (shape.unknown and len(shape.conditional)):
        return costs
    return replace(costs, assured=_compute(_without_conditions(shape), silent).saved)


def _compute(shape: SizedGraph, progress: Progress) -> Costs:
    size, edges = shape.topology.size, len(shape.edges)
    cost, expanded, rebuild, *by_file = np.zeros((5, size), np.int64)
    saved, shrunk, *by_edge = np.zeros((4, edges), np.int64)
    times = TimeCosts(*by_file, *by_edge) if shape.timed else None
    finder = BridgeFinder(shape)
    done = 0
    for forest in forests(shape):
        roots = len(forest.roots)
        whole = forest.losses(np.arange(roots), forest.sources)
        expanded[whole.source] = whole.bytes
        files = forest.losses(np.arange(roots, len(forest.file)), forest.file[roots:])
        np.add.at(cost, files.label, files.bytes)
        np.add.at(rebuild, files.label, expanded[files.source])
        entries, bridges = finder.bridges(forest)
        lines = forest.losses(entries, bridges)
        np.add.at(saved, lines.label, lines.bytes)
        np.add.at(shrunk, lines.label[lines.bytes > 0], 1)
        if times:
            _add_times(times, shape, forest, entries, bridges)
        done += len(whole.source)
        progress("Computing costs", done, len(shape.readings))
    # The build system writes these includes, and the build cannot do without them.
    is_generated = np.isin(shape.edges.includer, shape.having(Role.UNITY_FILE))
    is_generated |= np.isin(shape.edges.included, shape.having(Role.PCH_WRAPPER))
    return Costs(cost, expanded, shape.is_root, rebuild, saved, shrunk, ~is_generated & (saved >= 0), times)


def _add_times(
    times: TimeCosts, shape: SizedGraph, forest: Forest, entries: Numbers, bridges: Numbers
) -> None:
    roots, own = len(forest.roots), np.zeros(len(forest.file), np.int64)
    timed = [shape.timed.get(root, []) for root in forest.roots]
    for tree, units in enumerate(timed):
        for files, microseconds in (unit.trace for unit in units if unit.trace):
            found = np.minimum(forest.entry(tree, files), len(own) - 1)
            present = (forest.tree[found] == tree) & (forest.file[found] == files)
            own[found[present]] += microseconds[present]
    per_byte = np.array([*map(logged, timed)]) / np.maximum(forest.read_below[:roots], 1)
    estimated = np.rint(forest.read_below * per_byte[forest.tree]).astype(np.int64)
    total = estimated + forest.subtree_sums(own * forest.is_read)
    np.add.at(times.cost, forest.file[roots:], total[roots:])
    np.add.at(times.cost_estimated, forest.file[roots:], estimated[roots:])
    np.add.at(times.saved, bridges, total[entries])
    np.add.at(times.saved_estimated, bridges, estimated[entries])


def _without_conditions(shape: SizedGraph) -> SizedGraph:
    """The sources that follow every edge move to a new variant, which skips the conditional ones."""
    first, *others = shape.variants.files
    moving = np.isin(first, [*shape.unknown])
    variants = Variants(
        [first[~moving], *others, first[moving]], [*shape.variants.skipped, shape.conditional]
    )

    def moved(unit: GraphUnit) -> GraphUnit:
        moves = unit.variant == 0 and (unit.source in shape.unknown or unit.known is Known.NOTHING)
        return unit._replace(variant=len(variants) - 1 if moves else unit.variant, seconds=None)

    return replace(shape, variants=variants, units=[*map(moved, shape.units)])
