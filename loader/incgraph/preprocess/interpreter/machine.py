"""The hot loop: takes a unit through its files, replaying what is remembered and asking for the rest.

`native_machine.cpp` is the same class in C++, used where it was built. Neither knows the language.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from incgraph.preprocess.interpreter.headers import ResolvedHeader, ResolvedIncludes, Segment, SegmentEffect

Interpret = Callable[[Segment, int], tuple[SegmentEffect, Iterable[bytes] | None]]
"""From a segment and its depth: its effect, and the macros that decided it in order, or None if more did."""
Resolve = Callable[[SegmentEffect], ResolvedIncludes]

DEEPEST = 199  # The compilers stop at 200.


@dataclass(slots=True)
class _Memory:
    reads: tuple[bytes, ...] = ()  # All that the segment has been seen to depend on.
    effects: dict[tuple[object, ...], SegmentEffect] = field(default_factory=dict)  # By their values.


class Machine:
    def __init__(self) -> None:
        self._macros: dict[bytes, Any] = {}
        self._memories: dict[Segment, _Memory] = {}
        self._batches: dict[object, dict[SegmentEffect, ResolvedIncludes]] = {}
        self._resolved: dict[SegmentEffect, ResolvedIncludes] = {}
        self._met: list[ResolvedIncludes] = []
        self._units: dict[ResolvedIncludes, int] = {}

    def begin(self, search: object) -> None:
        """Starts a unit. Effects resolve alike for the same `search`."""
        self._resolved = self._batches.setdefault(search, {})
        self._met.clear()

    def restore(self, macros: dict[bytes, Any]) -> None:
        self._macros.clear()
        self._macros.update(macros)

    def macros(self) -> dict[bytes, Any]:
        return {**self._macros}

    def get(self, name: bytes) -> Any:
        return self._macros.get(name)

    def follow(self, place: ResolvedHeader, depth: int, interpret: Interpret, resolve: Resolve) -> None:
        """Reads the file, unless its `stop` is set. Raises RecursionError past the deepest level."""
        get, update, meet = self._macros.get, self._macros.update, self._met.append
        memories, resolved = self._memories, self._resolved

        def learn(segment: Segment, depth: int) -> SegmentEffect:
            effect, reads = interpret(segment, depth)
            if reads is not None:
                memory = memories.setdefault(segment, _Memory())
                if further := set(reads).difference(memory.reads):
                    memory.reads += tuple(further)
                    memory.effects.clear()
                memory.effects[tuple(map(get, memory.reads))] = effect
            return effect

        def enter(segment: Segment | None, depth: int) -> None:
            if depth > DEEPEST:
                raise RecursionError("includes nest too deep")
            while segment:
                memory = memories.get(segment)
                effect = (memory and memory.effects.get(tuple(map(get, memory.reads)))) or learn(
                    segment, depth
                )
                if effect.writes:
                    update(effect.writes)
                if effect.lines:
                    meet(batch := resolved.get(effect) or resolved.setdefault(effect, resolve(effect)))
                    for target in batch.targets:
                        if not get(target.stop):
                            enter(target.first, depth + 1)
                segment = effect.next

        if not get(place.stop):
            enter(place.first, depth)

    def reopen(self, place: ResolvedHeader) -> None:
        """Its `stop` and `first` have changed."""

    def keep(self, number: int) -> None:
        """Notes this unit on the batches met since `begin`."""
        bit, units = 1 << number, self._units
        for batch in self._met:
            units[batch] = units.get(batch, 0) | bit

    def take(self) -> list[tuple[ResolvedIncludes, int]]:
        """Each batch with the units kept on it since the last call."""
        taken, self._units = [*self._units.items()], {}
        return taken
