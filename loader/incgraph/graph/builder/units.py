"""Turns the facts about translation units into the graph's `Units`.

It finds the files and edges of each unit (see `openings`), and groups the units into variants. It also gives
them new ids, so that units which open the same files are neighbours. A set of units is stored as ranges of
ids, and is then short: a header that a whole library includes needs one range instead of hundreds of ids.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from incgraph.bitsets import members
from incgraph.facts import Compilation, Known, Timing
from incgraph.graph.builder.openings import Openings, follow_units
from incgraph.graph.model import NO_UNITS, FileTimes, GraphUnit, Units, UnitSet
from incgraph.graph.topology import Edges, Flags, Numbers, Topology
from incgraph.graph.variants import Disagreement, partition

# Units are sorted by which of at most so many files they open. That bounds the memory of the sort.
_SORTING_FILES = 1024


@dataclass(frozen=True)
class UnitFacts:
    """What the facts say of units. A file has its final number, and a set of units is a bitset."""

    compilations: Mapping[int, Compilation]  # By the unit's number. Some numbers may be unused.
    timings: Mapping[str, Timing]  # By object file.
    number: dict[str, int]  # Each file's, by its key.
    opened: Mapping[int, int]  # By file.
    taken: Mapping[tuple[int, int], int]  # By includer and included.
    targets: Mapping[str, str]  # By object file.
    precompiled: Mapping[int, int]  # By the unit's number, the header that it gets in precompiled form.

    @cached_property
    def units_per_object(self) -> Counter[str]:
        """Usually 1, but the object of a universal binary has a unit for each architecture."""
        return Counter(each.object for each in self.compilations.values())


def build_units(
    facts: UnitFacts, topology: Topology, include_count: int, is_source: Flags
) -> tuple[Units, Topology]:
    """The units, and the topology with a REACHES edge added wherever a unit opens a file by no known route.

    The first `include_count` edges of the topology are the includes.
    """
    sources = {unit: facts.number[each.source] for unit, each in facts.compilations.items()}
    by_name = sorted(sources, key=lambda unit: (sources[unit], facts.compilations[unit].object, unit))
    if all(each.known is Known.NOTHING for each in facts.compilations.values()):
        return Units([_graph_unit(facts, unit, variant=0) for unit in by_name]), topology
    openings = _openings(facts, topology, sources)
    if openings.hidden:
        topology = _with_hidden_routes(topology, include_count, openings)
    order = _similar_together(by_name, openings.opened)
    return _arrange(facts, topology, order, openings, is_source), topology


def _openings(facts: UnitFacts, topology: Topology, sources: dict[int, int]) -> Openings:
    """Allows each unit the edges that fit what is known of it, as `Known` describes."""
    units_by_known = dict.fromkeys(Known, 0)
    claimed = [facts.opened.get(file, 0) for file in range(topology.size)]
    for each in facts.compilations.values():
        units_by_known[each.known] |= 1 << each.number
        claimed[sources[each.number]] |= 1 << each.number
    scanned, known_by_files = units_by_known[Known.NOTHING], units_by_known[Known.FILES]
    with_file_lists = known_by_files | units_by_known[Known.INCLUDES]
    claimed = [units & with_file_lists for units in claimed]

    def allowed(includer: int, included: int) -> int:
        # The tests for 0 save copying a long bitset at every edge.
        units = facts.taken.get((includer, included), 0)
        if known_by_files:
            units |= known_by_files & claimed[included]
        if scanned:
            units |= scanned
        return units

    return follow_units(topology, sources, claimed, allowed)


def _with_hidden_routes(topology: Topology, include_count: int, openings: Openings) -> Topology:
    """Makes sure of a REACHES edge for each hidden route, and notes in `openings` which units take it."""
    reaches = topology.edges[include_count:].pairs()
    row_of = {pair: row for row, pair in enumerate(reaches, start=include_count)}
    added: list[tuple[int, int]] = []
    for (source, file), units in sorted(openings.hidden.items()):
        row = row_of.get((source, file))
        if row is None:
            row = len(topology.edges) + len(added)
            added.append((source, file))
        openings.taken[row] = openings.taken.get(row, 0) | units
        if openings.taken[row] == openings.opened[source]:
            del openings.taken[row]
    return Topology(topology.size, topology.edges + Edges(*np.array(added, np.int64).reshape(-1, 2).T))


def _similar_together(by_name: list[int], opened: list[int]) -> list[int]:
    """Sorts the units like words, in which each letter says whether the unit opens a certain file.

    The first letters are the files that about half of the units open, since those could need most ranges.
    """
    width = (max(by_name) + 1) // 8 + 1
    letters = sorted(opened, key=lambda units: abs(2 * units.bit_count() - len(by_name)))[:_SORTING_FILES]
    packed = np.frombuffer(b"".join(units.to_bytes(width, "little") for units in letters), np.uint8)
    file_by_unit = np.unpackbits(packed.reshape(len(letters), -1), axis=1, bitorder="little")
    words = [column.tobytes() for column in np.packbits(file_by_unit, axis=0).T]
    return sorted(by_name, key=words.__getitem__)


def _arrange(
    facts: UnitFacts, topology: Topology, order: list[int], openings: Openings, is_source: Flags
) -> Units:
    """Gives the units their variants, and their ids in that `order`."""
    count = max(order) + 1
    disagreements = {
        row: Disagreement(taking, skipping=openings.opened[topology.edges.includer[row]] & ~taking)
        for row, taking in sorted(openings.taken.items())
    }
    variant_of = np.zeros(count, np.int64)
    for variant, units in enumerate(partition(count, disagreements.values())):
        variant_of[members(units)] = variant
    id_of = np.zeros(count, np.int64)
    id_of[order] = np.arange(len(order))
    graph_units = [_graph_unit(facts, unit, int(variant_of[unit])) for unit in order]

    def variants_of(units: int) -> list[int]:
        return np.bincount(variant_of[members(units)]).nonzero()[0].tolist() if units else []

    # A source is in the variants of its own units alone, even if other units include it.
    of_sources: defaultdict[int, set[int]] = defaultdict(set)
    for unit in graph_units:
        if is_source[unit.source]:  # Otherwise the unit precompiles a header.
            of_sources[unit.source].add(unit.variant)
    by_file = [
        sorted(of_sources[file]) if file in of_sources else variants_of(units)
        for file, units in enumerate(openings.opened)
    ]
    return Units(
        graph_units,
        opened=[_id_ranges(id_of, units) for units in openings.opened],
        taken={row: _id_ranges(id_of, units) for row, units in openings.taken.items()},
        variants=[variants if any(variants) else None for variants in by_file],
        skipped_by={row: variants_of(each.skipping) for row, each in disagreements.items()},
    )


def _id_ranges(id_of: Numbers, units: int) -> UnitSet:
    """For example, the ids 0, 1, 2 and 7 give [0, 2, 7, 7]."""
    if not units:
        return NO_UNITS
    ids = np.sort(id_of[members(units)])
    [before_gaps] = (ids[1:] - ids[:-1] > 1).nonzero()
    ranges = np.empty(2 * len(before_gaps) + 2, np.int32)
    ranges[0] = ids[0]
    ranges[1:-1:2] = ids[before_gaps]
    ranges[2::2] = ids[before_gaps + 1]
    ranges[-1] = ids[-1]
    return ranges


def _graph_unit(facts: UnitFacts, number: int, variant: int) -> GraphUnit:
    compilation = facts.compilations[number]
    timing = facts.timings.get(compilation.object)
    # The units of one object share its time, so that no sum counts it twice.
    sharers = facts.units_per_object[compilation.object]
    trace = None
    if timing and timing.files is not None:
        times = sorted((facts.number[key], own) for key, own in timing.files.items() if key in facts.number)
        trace = FileTimes(
            np.array([file for file, _ in times], np.int64),
            np.array([round(seconds * 1e6 / sharers) for _, seconds in times], np.int64),
        )
    return GraphUnit(
        number=number,
        source=facts.number[compilation.source],
        object=compilation.object,
        known=compilation.known,
        variant=variant,
        seconds=timing.seconds / sharers if timing else None,
        trace=trace,
        target=facts.targets.get(compilation.object),
    )
