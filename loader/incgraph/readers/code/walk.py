"""Follows include lines from the first files to all that they lead to, and works out which units reach each."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from heapq import heapify, heappop, heappush

from incgraph.limits import MAX_NESTING
from incgraph.readers.code.places import Place, Places, Resolver, Units
from incgraph.readers.code.scans import Scans

# Beyond this, units with the same search path share bits, which bounds a file's set at 512 bytes.
UNIT_BITS = 4096


def is_computed(spelling: str) -> bool:
    return spelling[0] not in '"<'


class Walk:
    def __init__(self, places: Places, resolver: Resolver, scans: Scans) -> None:
        self.places = places
        self.resolver = resolver
        self.scans = scans
        self.starts: dict[Place, Units] = {}
        self.computed: list[tuple[Place, int]] = []  # A place, and the index of a computed include in it.
        self.undecided: dict[tuple[Place, int], str] = {}  # Those that cannot be told, and why.

    def settle(
        self, macros: Mapping[str, Units], steps: Sequence[Callable[[], bool]], *, every_unit: bool
    ) -> None:
        """Follows all includes, computed ones too.

        Some answers depend on which units reach a file, and lead to more files in turn. Each of `steps` mends
        such answers and says whether it did.
        """
        computed = None
        for _ in range(MAX_NESTING):
            self.follow()
            self.spread()
            if self.computed and not computed:
                from incgraph.readers.code.computed import ComputedIncludes  # Late: it brings in numpy.

                computed = ComputedIncludes(self, macros, every_unit=every_unit)
                steps = [*steps, computed.decide]
            changed = [step() for step in steps]
            if not any(changed):
                return
        self.follow()
        self.spread()
        cause = f"computed includes nest deeper than the limit of {MAX_NESTING}"
        self.undecided |= {
            (place, index): cause for place, index in self.computed if not place.answers[index]
        }

    def follow(self) -> None:
        """Reads and resolves, a wave at a time, until no place is unread."""
        resolve = self.resolver.resolve
        while wave := self.places.unread:
            self.places.unread = []
            self.scans.read([place.real for place in wave])
            for place in wave:
                if scan := self.scans.of.get(place.real):
                    place.answers = answers = [
                        resolve(place, spelling, is_next) if spelling[0] in '"<' else ()
                        for _, spelling, _, is_next in scan.includes
                    ]
                    if () in answers:
                        self.computed += [
                            (place, index) for index, answer in enumerate(answers) if not answer
                        ]

    def spread(self) -> None:
        """Sets `units` of every place.

        Includers go before what they include, so without cycles each place is visited once. Later sweeps
        change direction each time, so that a long run of mutual includes settles in a few.
        """
        links = {place: list(included(place)) for place in self.places.all.values()}
        order = _includers_first(links)
        rank = {place: index for index, place in enumerate(order)}
        for place in order:
            place.units = self.starts.get(place, 0)
        changed, direction = set(self.starts), 1
        while changed:
            queue = [direction * rank[place] for place in changed]
            heapify(queue)
            while queue:
                turn = heappop(queue)
                place = order[direction * turn]
                changed.remove(place)
                for target, units in links[place]:
                    if (merged := target.units | (place.units & units)) != target.units:
                        target.units = merged
                        if target not in changed:
                            changed.add(target)
                            if direction * rank[target] > turn:
                                heappush(queue, direction * rank[target])
            direction = -direction


def included(place: Place) -> Iterator[tuple[Place, Units]]:
    for answer in (place.forced, *place.answers):
        for target, units in answer:
            if isinstance(target, Place):
                yield target, units


def _includers_first(links: dict[Place, list[tuple[Place, Units]]]) -> list[Place]:
    """Reverse post-order, with a stack of its own, since chains outgrow Python's."""
    finished: list[Place] = []
    seen: set[Place] = set()
    for first in links:
        if first in seen:
            continue
        seen.add(first)
        stack = [(first, iter(links[first]))]
        while stack:
            for target, _ in stack[-1][1]:
                if target not in seen:
                    seen.add(target)
                    stack.append((target, iter(links[target])))
                    break
            else:
                finished.append(stack.pop()[0])
    return finished[::-1]
