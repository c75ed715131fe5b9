"""Follows include lines to all the files that they lead to, and works out which units reach each."""

from collections.abc import Collection, Iterable, Iterator
from heapq import heapify, heappop, heappush
from itertools import chain

from incgraph.preprocess.scan.headers import Answer, Resolver, ScannedHeader, ScannedHeaders
from incgraph.preprocess.scan.modules import Modules
from incgraph.preprocess.search import EVERY_UNIT, UnitBits
from incgraph.preprocess.syntax import Scans
from incgraph.preprocess.syntax.directives import EMBED, MODULE, NEXT

# Beyond this, units with the same search path share bits, which bounds a file's set at 2 KB.
UNIT_BITS = 16_384


class Walk:
    def __init__(self, places: ScannedHeaders, resolver: Resolver, scans: Scans, modules: Modules) -> None:
        self._modules = modules
        self.headers = places
        self.resolver = resolver
        self.scans = scans
        self.starts: dict[ScannedHeader, UnitBits] = {}
        # The indexes of each place's computed includes, by spelling and form.
        self.computed: dict[ScannedHeader, dict[tuple[str, str], list[int]]] = {}
        self.undecided: dict[tuple[ScannedHeader, int], str] = {}  # Those that cannot be told, and why.
        self._order: list[ScannedHeader] = []

    def resolve(self, includer: ScannedHeader, spelling: str, form: str) -> Answer:
        if form == MODULE:
            return self._modules.resolve(spelling[1:-1])
        if form == EMBED:
            return self.resolver.embed(includer, spelling)
        return self.resolver.resolve(includer, spelling, form == NEXT)

    def follow(self) -> None:
        """Reads and resolves, a wave at a time, until no place is unread."""
        resolve = self.resolve
        while wave := self.headers.unread:
            self.headers.unread = []
            for place, scan in zip(wave, self.scans.each([place.real for place in wave]), strict=True):
                if scan:
                    place.answers = answers = [
                        resolve(place, spelling, form) if spelling[0] in '"<' else ()
                        for _, spelling, _, form in scan.includes
                    ]
                    if () in answers:
                        lines = self.computed[place] = {}
                        for index, (_, spelling, _, form) in enumerate(scan.includes):
                            if not answers[index]:
                                lines.setdefault((spelling, form), []).append(index)

    def start(self, starts: dict[ScannedHeader, UnitBits]) -> None:
        """Adds the places where units begin."""
        self.starts |= starts
        for place, units in starts.items():
            place.units |= units
        self.spread(starts)

    def restart(self) -> None:
        """For when an answer has lost a file or a unit."""
        for place in self._order:
            place.units = 0
        self.start(self.starts)

    def spread(self, grown: Iterable[ScannedHeader]) -> None:
        """Passes the `units` of some places on to all that they reach.

        Includers go before what they include, so without cycles each place is visited once. Later sweeps
        change direction each time, so that a long run of mutual includes settles in a few.
        """
        self.follow()
        order = self._order
        for place in _includers_first([place for place in self.headers.all.values() if place.rank is None]):
            place.rank = len(order)
            order.append(place)
        changed, direction = set(grown), 1
        while changed:
            queue = [direction * (place.rank or 0) for place in changed]
            heapify(queue)
            while queue:
                turn = heappop(queue)
                place = order[direction * turn]
                changed.remove(place)
                for target, units in included(place):
                    units = place.units if units == EVERY_UNIT else place.units & units
                    if (merged := target.units | units) != target.units:
                        target.units = merged
                        if target not in changed:
                            changed.add(target)
                            if (later := direction * (target.rank or 0)) > turn:
                                heappush(queue, later)
            direction = -direction

    def only_conditional(self, sources: Iterable[ScannedHeader]) -> set[str]:
        """The files that these sources reach, but by no route that is free of conditions."""
        sources = list(sources)
        return self._reached(sources, conditional=True) - self._reached(sources, conditional=False)

    def _reached(self, sources: list[ScannedHeader], conditional: bool) -> set[str]:
        pending, seen = [*sources], set(sources)
        while pending:
            place = pending.pop()
            scan = self.scans.of.get(place.real)
            lines = zip(scan.includes if scan else (), place.answers, strict=False)
            answers = {id(answer): answer for line, answer in lines if conditional or not line[2]}
            for target, _ in chain(place.forced, *answers.values()):
                if isinstance(target, ScannedHeader) and target not in seen:
                    seen.add(target)
                    pending.append(target)
        return {place.real for place in seen}


def included(place: ScannedHeader) -> list[tuple[ScannedHeader, UnitBits]]:
    answers = place.answers
    if len(answers) > 100:  # Boost has files with one computed include, of 400 answers, on 1,000 lines.
        answers = list({id(answer): answer for answer in answers}.values())
    return [
        (target, units)
        for answer in (place.forced, *answers)
        for target, units in answer
        if type(target) is ScannedHeader
    ]


def _includers_first(places: Collection[ScannedHeader]) -> Iterator[ScannedHeader]:
    """Reverse post-order, with a stack of its own, since chains outgrow Python's."""
    finished: list[ScannedHeader] = []
    unseen = set(places)
    for first in places:
        if first not in unseen:
            continue
        unseen.remove(first)
        stack = [(first, iter(included(first)))]
        while stack:
            for target, _ in stack[-1][1]:
                if target in unseen:
                    unseen.remove(target)
                    stack.append((target, iter(included(target))))
                    break
            else:
                finished.append(stack.pop()[0])
    return reversed(finished)
