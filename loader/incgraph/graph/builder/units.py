"""Facts about units in, units out: numbered so that similar ones are neighbours, and sorted into variants."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from incgraph.bitsets import members
from incgraph.facts import Compilation, Known, Timing
from incgraph.graph import variants
from incgraph.graph.builder import openings
from incgraph.graph.builder.openings import Openings
from incgraph.graph.model import NO_UNITS, FileTimes, GraphUnit, Units, UnitSet
from incgraph.graph.topology import Edges, Flags, Numbers, Topology

# Units are sorted by which of this many files they open, which bounds the sort's table.
_SORTING_FILES = 1024


@dataclass(frozen=True)
class Claims:
    """What the facts say, with each file under its final number."""

    compilations: Mapping[int, Compilation]  # By number. Some numbers may be unused.
    timings: Mapping[str, Timing]
    number: dict[str, int]  # By key.
    opened: Mapping[int, int]
    taken: Mapping[tuple[int, int], int]
    targets: Mapping[str, str]  # By object.

    @cached_property
    def makers(self) -> Counter[str]:
        """How many units make each object. A universal binary's has one for each architecture."""
        return Counter(each.object for each in self.compilations.values())


def resolve(claims: Claims, topology: Topology, includes: int, is_source: Flags) -> tuple[Units, Topology]:
    """The units, and the topology with a reach added wherever a unit opens a file by no known route."""
    sources = {number: claims.number[each.source] for number, each in claims.compilations.items()}
    by_name = sorted(sources, key=lambda unit: (sources[unit], claims.compilations[unit].object, unit))
    if all(each.known is Known.NOTHING for each in claims.compilations.values()):
        return Units([_unit(claims, unit, 0) for unit in by_name]), topology
    found = _follow(claims, topology, sources)
    if found.hidden:
        topology = _with_reaches(topology, includes, found)
    return _arrange(claims, topology, _similar_first(by_name, found.opened), found, is_source), topology


def _follow(claims: Claims, topology: Topology, sources: dict[int, int]) -> Openings:
    by_known = dict.fromkeys(Known, 0)
    claimed = [claims.opened.get(file, 0) for file in range(topology.size)]
    for each in claims.compilations.values():
        by_known[each.known] |= 1 << each.number
        claimed[sources[each.number]] |= 1 << each.number
    anywhere, by_files = by_known[Known.NOTHING], by_known[Known.FILES]
    claimed = [units & (by_files | by_known[Known.INCLUDES]) for units in claimed]

    def allowed(includer: int, included: int) -> int:
        units = claims.taken.get((includer, included), 0)
        if by_files:
            units |= by_files & claimed[included]
        return units | anywhere if anywhere else units

    return openings.follow(topology, sources, claimed, allowed)


def _with_reaches(topology: Topology, includes: int, found: Openings) -> Topology:
    """Also puts the new edges into `found`."""
    reaches = {pair: row for row, pair in enumerate(topology.edges[includes:].pairs(), start=includes)}
    added: list[tuple[int, int]] = []
    for pair, units in sorted(found.hidden.items()):
        if (row := reaches.get(pair)) is None:
            row = len(topology.edges) + len(added)
            added.append(pair)
        found.taken[row] = found.taken.get(row, 0) | units
        if found.taken[row] == found.opened[pair[0]]:
            del found.taken[row]
    return Topology(topology.size, topology.edges + Edges(*np.array(added, np.int64).reshape(-1, 2).T))


def _arrange(
    claims: Claims, topology: Topology, order: list[int], found: Openings, is_source: Flags
) -> Units:
    count, includer = max(order) + 1, topology.edges.includer
    skipping = {row: found.opened[includer[row]] & ~units for row, units in sorted(found.taken.items())}
    variant_of = np.zeros(count, np.int64)
    for variant, units in enumerate(
        variants.partition(count, ((found.taken[row], units) for row, units in skipping.items()))
    ):
        variant_of[members(units)] = variant
    place = np.zeros(count, np.int64)
    place[order] = np.arange(len(order))
    arranged = [_unit(claims, unit, int(variant_of[unit])) for unit in order]

    def variants_of(units: int) -> list[int]:
        return np.bincount(variant_of[members(units)]).nonzero()[0].tolist() if units else []

    own: defaultdict[int, set[int]] = defaultdict(set)
    for unit in arranged:
        if is_source[unit.source]:  # Else it is a precompiled header.
            own[unit.source].add(unit.variant)
    by_file = [
        sorted(own[file]) if file in own else variants_of(units) for file, units in enumerate(found.opened)
    ]
    return Units(
        arranged,
        opened=[_ranges(place, units) for units in found.opened],
        taken={row: _ranges(place, units) for row, units in found.taken.items()},
        variants=[each if any(each) else None for each in by_file],
        skipped_by={row: variants_of(units) for row, units in skipping.items()},
    )


def _similar_first(by_name: list[int], opened: list[int]) -> list[int]:
    """Sorted by their files, of which those that split the units most evenly weigh most."""
    count = max(by_name) + 1
    telling = sorted(opened, key=lambda units: abs(2 * units.bit_count() - len(by_name)))[:_SORTING_FILES]
    packed = np.frombuffer(b"".join(units.to_bytes(count // 8 + 1, "little") for units in telling), np.uint8)
    table = np.unpackbits(packed.reshape(len(telling), -1), axis=1, bitorder="little")
    keys = [row.tobytes() for row in np.packbits(table, axis=0).T]
    return sorted(by_name, key=keys.__getitem__)


def _ranges(place: Numbers, units: int) -> UnitSet:
    if not units:
        return NO_UNITS
    ids = np.sort(place[members(units)])
    [gaps] = (ids[1:] - ids[:-1] > 1).nonzero()
    ranges = np.empty(2 * len(gaps) + 2, np.int32)
    ranges[0], ranges[1:-1:2], ranges[2::2], ranges[-1] = ids[0], ids[gaps], ids[gaps + 1], ids[-1]
    return ranges


def _unit(claims: Claims, number: int, variant: int) -> GraphUnit:
    _, source, output, known = claims.compilations[number]
    timing = claims.timings.get(output)
    makers = claims.makers[output]  # They share the object's time, so that no sum counts it twice.
    trace = None
    if timing and timing.files is not None:
        times = sorted((claims.number[key], own) for key, own in timing.files.items() if key in claims.number)
        trace = FileTimes(
            np.array([file for file, _ in times], np.int64),
            np.array([round(own * 1e6 / makers) for _, own in times], np.int64),
        )
    seconds = timing.seconds / makers if timing else None
    return GraphUnit(
        number,
        claims.number[source],
        output,
        known,
        variant,
        seconds,
        trace,
        target=claims.targets.get(output),
    )
