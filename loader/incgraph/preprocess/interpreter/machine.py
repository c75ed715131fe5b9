"""The replay loop: takes a unit through its files, replaying the effects it knows and asking for the rest.

`native_machine.cpp` is a twin of this class, and is used wherever it could be built. Both have to stay: once
the effects are known, a load spends its time in this loop, which is far quicker in C++, but incgraph must
also install where there is no C++ compiler. Neither twin knows anything of the language, so they seldom
change, and the tests compare both with the real compilers.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from incgraph.preprocess.interpreter.macro_table import MacroTable
from incgraph.preprocess.interpreter.segments import ResolvedHeader, ResolvedIncludes, Segment, SegmentEffect
from incgraph.preprocess.search import UnitBits

Interpret = Callable[[Segment, int], tuple[SegmentEffect, Iterable[bytes] | None]]
"""Interprets a segment at an include depth. It gives the effect, and the names that it read, in order.

In place of the names it gives None if the effect must not be replayed.
"""
Resolve = Callable[[SegmentEffect], ResolvedIncludes]
"""Resolves an effect's lines on the include path of the unit at hand."""

DEEPEST = 199  # The compilers stop at 200 nested includes.


@dataclass(slots=True)
class _KnownEffects:
    """The effects of one segment. When it turns out to read a further name, they are learnt afresh."""

    reads: tuple[bytes, ...] = ()  # Every name that the segment has been seen to read.
    by_values: dict[tuple[object, ...], SegmentEffect] = field(default_factory=dict)


class Machine:
    """Holds the macro table of the unit at hand, and the effects learnt from all units so far.

    For each unit, call `begin`, `restore` and `follow`, and then `keep` if the reading is to count. `take`
    gives the result of all the units kept.
    """

    def __init__(self) -> None:
        self._macros: MacroTable = {}
        self._known: dict[Segment, _KnownEffects] = {}
        self._resolved_by_search: dict[object, dict[SegmentEffect, ResolvedIncludes]] = {}
        self._resolved: dict[SegmentEffect, ResolvedIncludes] = {}  # The entry of the current search.
        self._met: list[ResolvedIncludes] = []  # Since `begin`.
        self._units: dict[ResolvedIncludes, UnitBits] = {}

    def begin(self, search: object) -> None:
        """Starts a unit. An effect's lines are resolved only once for the same `search`."""
        self._resolved = self._resolved_by_search.setdefault(search, {})
        self._met.clear()

    def restore(self, macros: MacroTable) -> None:
        """Replaces the whole macro table."""
        self._macros.clear()
        self._macros.update(macros)

    def macros(self) -> MacroTable:
        """A copy of the macro table."""
        return {**self._macros}

    def get(self, name: bytes) -> Any:
        return self._macros.get(name)

    def follow(self, header: ResolvedHeader, depth: int, interpret: Interpret, resolve: Resolve) -> None:
        """Reads a file and all that it includes, unless its `stop` is set.

        Raises RecursionError if includes nest deeper than `DEEPEST`.
        """
        get, update, meet = self._macros.get, self._macros.update, self._met.append
        all_known, resolved = self._known, self._resolved

        def enter(segment: Segment | None, depth: int) -> None:
            if depth > DEEPEST:
                raise RecursionError("includes nest too deep")
            while segment:
                known = all_known.get(segment)
                effect = known.by_values.get(tuple(map(get, known.reads))) if known else None
                if effect is None:
                    effect = self._learn(segment, depth, interpret)
                if effect.writes:
                    update(effect.writes)
                if effect.lines:
                    if (includes := resolved.get(effect)) is None:
                        includes = resolved[effect] = resolve(effect)
                    meet(includes)
                    for target in includes.targets:
                        if not get(target.stop):
                            enter(target.first, depth + 1)
                segment = effect.next

        if not get(header.stop):
            enter(header.first, depth)

    def _learn(self, segment: Segment, depth: int, interpret: Interpret) -> SegmentEffect:
        effect, reads = interpret(segment, depth)
        if reads is not None:
            known = self._known.setdefault(segment, _KnownEffects())
            if further := set(reads).difference(known.reads):
                known.reads += tuple(further)
                known.by_values.clear()
            known.by_values[tuple(map(self._macros.get, known.reads))] = effect
        return effect

    def reopen(self, header: ResolvedHeader) -> None:
        """Hears that a header's `stop` and `first` have changed. Only the C++ twin keeps copies of them."""

    def keep(self, bit: int) -> None:
        """Records that the unit with this bit number takes all the includes met since `begin`."""
        unit, units = 1 << bit, self._units
        for includes in self._met:
            units[includes] = units.get(includes, 0) | unit

    def take(self) -> list[tuple[ResolvedIncludes, UnitBits]]:
        """Each group of includes, with the units kept on it since the last call."""
        taken = [*self._units.items()]
        self._units = {}
        return taken
