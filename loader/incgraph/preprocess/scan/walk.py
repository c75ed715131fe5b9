"""Follows include lines to all the files that they lead to, and works out which units reach each file."""

from collections.abc import Collection, Iterable, Iterator
from heapq import heapify, heappop, heappush
from itertools import chain

from incgraph.closure import closure
from incgraph.preprocess.scan.headers import Answer, Resolver, ScannedHeader, ScannedHeaders
from incgraph.preprocess.scan.modules import ModuleProviders
from incgraph.preprocess.search import EVERY_UNIT, UnitBits
from incgraph.preprocess.syntax import Scans, is_computed
from incgraph.preprocess.syntax.directives import EMBED, MODULE, NEXT

# With more units than this, some share a bit, which keeps a file's set of units within 2 KB.
UNIT_BITS = 16_384
# Boost has files with one computed include, of 400 targets, on 1,000 lines that share the one answer.
_MANY_LINES = 100


class Walk:
    """The include graph of a scan, while it grows and when it is done.

    It has two steps. `follow` resolves each header's lines once, for all units. `spread` then passes sets of
    units down those answers. A unit takes an include if its bit is in both the includer's `units` and the
    answer's. Computed includes have an empty answer until `ComputedIncludes` fills it in.
    """

    def __init__(
        self, headers: ScannedHeaders, resolver: Resolver, scans: Scans, modules: ModuleProviders
    ) -> None:
        self.headers = headers
        self.resolver = resolver
        self.scans = scans
        self.starts: dict[ScannedHeader, UnitBits] = {}  # The sources, with the units that begin at each.
        # For each header, the indexes of its computed includes, by their spelling and form.
        self.computed: dict[ScannedHeader, dict[tuple[str, str], list[int]]] = {}
        # By header and index: why a computed include's targets cannot all be told.
        self.undecided: dict[tuple[ScannedHeader, int], str] = {}
        self._modules = modules
        self._by_rank: list[ScannedHeader] = []

    def resolve(self, includer: ScannedHeader, spelling: str, form: str) -> Answer:
        """Where `"name"` or `<name>` leads, in a line of the given `Directive` form."""
        if form == MODULE:
            return self._modules.resolve(spelling[1:-1])
        if form == EMBED:
            return self.resolver.embed(includer, spelling)
        return self.resolver.resolve(includer, spelling, form == NEXT)

    def follow(self) -> None:
        """Reads the unread headers and resolves their lines, then those that these lead to, and so on."""
        resolve = self.resolve
        while wave := self.headers.unread:
            self.headers.unread = []
            for header, scan in zip(wave, self.scans.each([header.real for header in wave]), strict=True):
                if not scan:
                    continue
                header.answers = answers = [
                    () if is_computed(spelling) else resolve(header, spelling, form)
                    for _, spelling, _, form in scan.includes
                ]
                if () in answers:
                    lines = self.computed[header] = {}
                    for index, (_, spelling, _, form) in enumerate(scan.includes):
                        if not answers[index]:
                            lines.setdefault((spelling, form), []).append(index)

    def start(self, starts: dict[ScannedHeader, UnitBits]) -> None:
        """Adds sources at which units begin, and passes those units on."""
        self.starts |= starts
        for source, units in starts.items():
            source.units |= units
        self.spread(starts)

    def restart(self) -> None:
        """Works out every header's units afresh. That is needed when an answer has lost a file or a unit."""
        for header in self._by_rank:
            header.units = 0
        self.start(self.starts)

    def spread(self, grown: Iterable[ScannedHeader]) -> None:
        """Passes the `units` of some headers on to all that they include, transitively.

        Headers are ranked so that includers come before what they include, and without cycles one sweep in
        that order is enough. A cycle changes a header that the sweep has passed, which then waits for the
        next. The sweeps alternate in direction, so that a long chain of mutual includes settles in a few.
        """
        self.follow()
        unranked = [header for header in self.headers.all.values() if header.rank is None]
        for header in _includers_first(unranked):
            header.rank = len(self._by_rank)
            self._by_rank.append(header)
        changed = set(grown)
        direction = 1
        while changed:
            self._sweep(changed, direction)
            direction = -direction

    def _sweep(self, changed: set[ScannedHeader], direction: int) -> None:
        """Visits the `changed` headers by rising (1) or falling (-1) rank. Those missed stay in the set."""
        queue = [direction * (header.rank or 0) for header in changed]
        heapify(queue)
        while queue:
            turn = heappop(queue)
            header = self._by_rank[direction * turn]
            changed.remove(header)
            for target, holds_for in included(header):
                passed = header.units if holds_for == EVERY_UNIT else header.units & holds_for
                merged = target.units | passed
                if merged == target.units:
                    continue
                target.units = merged
                if target not in changed:
                    changed.add(target)
                    if (its_turn := direction * (target.rank or 0)) > turn:
                        heappush(queue, its_turn)

    def only_conditional(self, sources: Iterable[ScannedHeader]) -> set[str]:
        """The files that these sources include transitively, but only through some conditional include."""
        sources = list(sources)
        return self._reached(sources, with_conditional=True) - self._reached(sources, with_conditional=False)

    def _reached(self, sources: list[ScannedHeader], with_conditional: bool) -> set[str]:
        def includes_of(header: ScannedHeader) -> list[ScannedHeader]:
            scan = self.scans.of.get(header.real)
            lines = zip(scan.includes if scan else (), header.answers, strict=False)
            distinct = {
                id(answer): answer
                for (_, _, conditional, _), answer in lines
                if with_conditional or not conditional
            }
            targets = chain(header.forced, *distinct.values())
            return [target for target, _ in targets if isinstance(target, ScannedHeader)]

        return {header.real for header in closure(sources, includes_of)}


def included(header: ScannedHeader) -> list[tuple[ScannedHeader, UnitBits]]:
    """The files that a header includes directly, each with the units for which a line leads there."""
    answers = header.answers
    if len(answers) > _MANY_LINES:
        answers = list({id(answer): answer for answer in answers}.values())
    return [
        (target, units)
        for answer in (header.forced, *answers)
        for target, units in answer
        if type(target) is ScannedHeader
    ]


def _includers_first(headers: Collection[ScannedHeader]) -> Iterator[ScannedHeader]:
    """The headers in reverse post-order. It keeps its own stack, since include chains outgrow Python's."""
    finished: list[ScannedHeader] = []
    unseen = set(headers)
    for first in headers:
        if first not in unseen:
            continue
        unseen.remove(first)
        stack = [(first, iter(included(first)))]
        while stack:
            header, targets = stack[-1]
            for target, _ in targets:
                if target in unseen:
                    unseen.remove(target)
                    stack.append((target, iter(included(target))))
                    break
            else:
                finished.append(header)
                stack.pop()
    return reversed(finished)
