"""Decides computed includes (`#include MACRO`) from the definitions that each unit sees."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

from incgraph.readers.code.definitions import Definitions
from incgraph.readers.code.macros import Choices, Expander, Macro, header_name, parse_definition
from incgraph.readers.code.places import EVERY_UNIT, Answer, Place, Units, Unresolved
from incgraph.readers.code.system_headers import STANDARD

if TYPE_CHECKING:
    from incgraph.readers.code.walk import Walk


class _Expansion(NamedTuple):
    names: dict[str, Units]
    consulted: dict[str, Choices]
    verbatim: set[str | None]  # The names that a definition spells out whole.
    gave_up: str | None


class ComputedIncludes:
    def __init__(self, walk: "Walk", given: Mapping[str, Units], *, every_unit: bool) -> None:
        """`given` are the definitions from `-D`. With `every_unit`, an include must be decided for each unit."""
        self._walk = walk
        self._every_unit = every_unit
        self._definitions = Definitions(walk.scans.of)
        self._given: defaultdict[str, list[tuple[str, Units]]] = defaultdict(list)
        for text, units in given.items():
            self._given[text.partition(" ")[0].partition("(")[0]].append((text, units))
        self._reached_by: defaultdict[str, Units] = defaultdict(int)
        self._choices: dict[str, Choices] = {}
        self._expansions: dict[str, _Expansion] = {}
        self._current: set[str] = set()

    def decide(self) -> bool:
        """Answers each computed include by what is known so far, and says whether any answer grew."""
        walk = self._walk
        self._definitions.update()
        self._choices.clear()
        self._current.clear()
        for place in walk.places.all.values():
            self._reached_by[place.real] |= place.units
        changed = False
        answers: dict[tuple[int, str, bool], tuple[_Expansion, Answer, Units]] = {}
        for place, index in walk.computed:
            if not place.units:
                continue
            _, spelling, _, is_next = walk.scans.of[place.real].includes[index]
            expansion = self._expansion(place, index, spelling)
            key = (id(expansion), place.real if is_next else place.folder, is_next)
            if key not in answers:
                answers[key] = (expansion, *self._answer(place, expansion, is_next))
            _, answer, decided = answers[key]
            merged = dict(place.answers[index])
            for target, units in answer:
                if (units & place.units) & ~merged.get(target, 0):
                    merged[target] = merged.get(target, 0) | units
                    changed = True
            place.answers[index] = tuple(merged.items())
            open_units = place.units & ~decided
            if expansion.gave_up or (open_units if self._every_unit else open_units == place.units):
                walk.undecided[place, index] = expansion.gave_up or _cause(expansion, open_units)
            else:
                walk.undecided.pop((place, index), None)
        return changed

    def _answer(self, place: Place, expansion: _Expansion, is_next: bool) -> tuple[Answer, Units]:
        """A name put together from several macros counts only if it exists: the pieces may never meet."""
        answer, decided = [], 0
        for name, units in expansion.names.items():
            for target, these in self._walk.resolver.resolve(place, name, is_next):
                pieced = name not in expansion.verbatim and name[1:-1] not in STANDARD
                if not (isinstance(target, Unresolved) and pieced and not target.candidates):
                    answer.append((target, units & these))
                    decided |= units & these
        return tuple(answer), decided

    def _expansion(self, place: Place, index: int, spelling: str) -> _Expansion:
        """Hundreds of files have the same line, so it is expanded apart only where the file's own order matters."""
        shared = self._expansions.get(spelling)
        if spelling not in self._current:
            self._current.add(spelling)
            if shared is None or (
                not shared.gave_up
                and any(self._anywhere(name) != was for name, was in shared.consulted.items())
            ):
                shared = self._expansions[spelling] = self._expand(spelling, None, 0)
        assert shared
        scan = self._walk.scans.of[place.real]
        if scan.scopes and any(self._in_order(name, place, index) for name in self._defined(shared, place)):
            return self._expand(spelling, place, index)
        return shared

    def _defined(self, expansion: _Expansion, place: Place) -> list[str]:
        return [
            name
            for name, was in expansion.consulted.items()
            if was and place.real in self._definitions.of(name)
        ]

    def _expand(self, spelling: str, place: Place | None, index: int) -> _Expansion:
        consulted: dict[str, Choices] = {}

        def choices(name: str) -> Choices:
            if name not in consulted:
                found = (place and self._in_order(name, place, index)) or self._anywhere(name)
                if place:
                    found = [(macro, units) for macro, units in found if units & place.units]
                consulted[name] = found
            return consulted[name]

        expander = Expander(choices)
        names = expander.names(spelling)
        verbatim = {
            header_name(macro.body)
            for found in consulted.values()
            for macro, _ in found
            if macro and macro.body
        }
        return _Expansion(names, consulted, verbatim, expander.gave_up)

    def _anywhere(self, name: str) -> Choices:
        if name not in self._choices:
            found = self._seen(name, None) if name[0].isalpha() or name[0] in "_$" else {}
            given = 0
            for text, units in self._given.get(name, ()):
                macro = parse_definition(text)
                found[macro] = found.get(macro, 0) | units
                given |= units
            defined = 0
            for units in found.values():
                defined |= units
            # A word of a path, such as `irq`, may be a macro at some other point of the unit and not at this one.
            plain = ~defined if name.isupper() else ~given
            # Short ones first, so that they are not lost if a long one uses up the steps.
            ordered = sorted(found.items(), key=lambda item: len(item[0].body))
            self._choices[name] = [(None, plain), *ordered] if found else ()
        return self._choices[name]

    def _seen(self, name: str, but_in: str | None) -> dict[Macro, Units]:
        found: dict[Macro, Units] = {}
        for path, definitions in self._definitions.of(name).items():
            if path != but_in and (units := self._reached_by[path]):
                for _, macro in definitions:
                    found[macro] = found.get(macro, 0) | units
        return found

    def _in_order(self, name: str, place: Place, index: int) -> Choices:
        """The choices, if a definition in the same file is sure to come before the include; else none."""
        scopes = self._walk.scans.of[place.real].scopes
        own = self._definitions.of(name).get(place.real, [])
        found: dict[Macro, Units] = {}
        for position in reversed(range(bisect_right(own, index, key=lambda item: scopes[item[0]][0]))):
            number, macro = own[position]
            first, end = scopes[number]
            found[macro] = EVERY_UNIT
            if index < end:
                # An include in between may have defined it anew.
                return list((self._seen(name, place.real) | found if first < index else found).items())
        return ()


def _cause(expansion: _Expansion, units: Units) -> str:
    names = sorted(name for name, these in expansion.names.items() if these & units)
    if names:
        return f"it expands to {', '.join(names[:3])[:200]}, which was not found"
    return "no definition that the unit sees makes it a file name"
