"""Decides computed includes (`#include MACRO`) from the definitions that each unit sees."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, reduce
from operator import or_

from incgraph.files.known_names import STANDARD
from incgraph.limits import MAX_NESTING
from incgraph.preprocess.scan.definitions import ByUnits, Definitions
from incgraph.preprocess.scan.headers import UNFOLLOWED, Answer, ScannedHeader
from incgraph.preprocess.scan.possible_macros import Choices, Expander, Macro, header_name, parse_definition
from incgraph.preprocess.scan.walk import Walk
from incgraph.preprocess.search import EVERY_UNIT, UnitBits, Unresolved

# Expansion is paid for in steps, about one a token, from a pool; an include may spend a part of what is left.
# A small kernel's tracing macros need 10,000. Boost.Preprocessor would take millions.
TREE_POOL = 40_000
BUILD_POOL, POOL_PER_COMMAND = 200_000, 500
PART_OF_POOL = 4
LEAST_STEPS = 1_000
# How many of a macro's definitions before an include are tried for one that is sure to hold.
LOOK_BACK = 64


@dataclass(eq=False)
class _Expansion:
    names: dict[str, UnitBits]
    consulted: dict[str, Choices]
    verbatim: set[str | None]  # The names that a definition spells out whole.
    gave_up: str | None

    @cached_property
    def macros(self) -> list[str]:
        """The consulted names that have a definition."""
        return [name for name, choices in self.consulted.items() if choices]


class ComputedIncludes:
    def __init__(self, walk: Walk, given: Mapping[str, UnitBits], commands: int) -> None:
        """`given` are the definitions from `-D` in a build's `commands`; a bare tree has neither."""
        self._walk = walk
        self._is_build = commands > 0
        self._pool = BUILD_POOL + POOL_PER_COMMAND * commands if commands else TREE_POOL
        self._definitions = Definitions(walk.scans.of)
        self._given: defaultdict[str, list[tuple[str, UnitBits]]] = defaultdict(list)
        for text, units in given.items():
            self._given[text.partition(" ")[0].partition("(")[0]].append((text, units))
        self._expansions: dict[tuple[object, ...], _Expansion] = {}
        # What holds for one round.
        self._reached_by: dict[str, UnitBits] = {}
        self._choices: dict[str, Choices] = {}
        self._definers: dict[str, ByUnits] = {}
        self._current: set[_Expansion] = set()

    def settle(self) -> None:
        """An answer leads to more files, whose definitions may give more answers."""
        walk = self._walk
        for _ in range(MAX_NESTING):
            if not (walk.computed and (grown := self._round())):
                return
            walk.spread(grown)
        for place, lines in walk.computed.items():
            for index, *_ in lines.values():
                if not place.answers[index]:
                    walk.undecided[place, index] = f"they nest deeper than the limit of {MAX_NESTING}"

    def _round(self) -> list[ScannedHeader]:
        self._definitions.update()
        self._choices.clear()
        self._definers.clear()
        self._current.clear()
        reached_by = self._reached_by
        reached_by.clear()
        for place in self._walk.headers.all.values():
            if place.via == UNFOLLOWED:
                continue
            known = reached_by.get(place.real)
            reached_by[place.real] = known | place.units if known else place.units
        self._walk.undecided.clear()
        return [place for place in self._walk.computed if place.units and self._decide(place)]

    def _decide(self, place: ScannedHeader) -> bool:
        """Answers a file's computed includes by what is known so far, and says whether any answer grew."""
        alike: defaultdict[tuple[_Expansion, str], list[int]] = defaultdict(list)
        for (spelling, form), indexes in self._walk.computed[place].items():
            shared = self._expansion(spelling, {})
            if not (names := self._defined_in(place, shared)):
                alike[shared, form] += indexes
                continue
            for index in indexes:
                own = {name: found for name in names if (found := self._in_order(name, place, index))}
                alike[self._expansion(spelling, own), form].append(index)
        grown = False
        for (expansion, form), group in alike.items():
            answer, decided = self._answer(place, expansion, form)
            merged = dict(place.answers[group[0]])
            new = [
                (target, units) for target, units in answer if units & place.units & ~merged.get(target, 0)
            ]
            if new:
                grown = True
                for target, units in new:
                    merged[target] = merged.get(target, 0) | units
                answer = tuple(merged.items())
                for index in group:
                    place.answers[index] = answer
            open_units = place.units & ~decided
            # A bare tree's units are only supposed, so it is enough that one of them gives a name.
            if expansion.gave_up or (open_units if self._is_build else open_units == place.units):
                self._walk.undecided[place, group[0]] = expansion.gave_up or _cause(expansion, open_units)
        return grown

    def _answer(self, place: ScannedHeader, expansion: _Expansion, form: str) -> tuple[Answer, UnitBits]:
        """A name put together from several macros counts only if it exists: the pieces may never meet."""
        answer, decided = [], 0
        for name, units in expansion.names.items():
            if not units & place.units:
                continue
            for target, these in self._walk.resolve(place, name, form):
                pieced = name not in expansion.verbatim and name[1:-1] not in STANDARD
                if not (isinstance(target, Unresolved) and pieced and not target.candidates):
                    answer.append((target, units & these))
                    decided |= units & these
        return tuple(answer), decided

    def _expansion(self, spelling: str, own: dict[str, Choices]) -> _Expansion:
        """Hundreds of files share a line, so it is expanded anew only if a macro that it uses has changed.

        `own` are the macros that the order of the file's own lines settles.
        """
        key = (spelling, *((name, *choices) for name, choices in own.items()))
        known = self._expansions.get(key)
        if known is None or not (known in self._current or known.gave_up or self._holds(known, own)):
            known = self._expansions[key] = self._expand(spelling, own)
        self._current.add(known)
        return known

    def _holds(self, expansion: _Expansion, own: dict[str, Choices]) -> bool:
        return all(name in own or self._anywhere(name) == was for name, was in expansion.consulted.items())

    def _defined_in(self, place: ScannedHeader, expansion: _Expansion) -> list[str]:
        if not self._walk.scans.of[place.real].scopes:
            return []
        return [name for name in expansion.macros if place.real in self._definitions.of(name)]

    def _expand(self, spelling: str, own: dict[str, Choices]) -> _Expansion:
        consulted: dict[str, Choices] = {}

        def choices(name: str) -> Choices:
            if name not in consulted:
                consulted[name] = own.get(name) or self._anywhere(name)
            return consulted[name]

        expander = Expander(choices, max(LEAST_STEPS, self._pool // PART_OF_POOL))
        names = expander.names(spelling)
        self._pool -= expander.steps
        bodies = [macro.body for found in consulted.values() for macro, _ in found if macro and macro.body]
        return _Expansion(names, consulted, set(map(header_name, bodies)), expander.gave_up)

    def _anywhere(self, name: str) -> Choices:
        if name not in self._choices:
            found = self._seen(name, None, EVERY_UNIT) if name[0].isalpha() or name[0] in "_$" else {}
            given = 0
            for text, units in self._given.get(name, ()):
                macro = parse_definition(text)
                found[macro] = found.get(macro, 0) | units
                given |= units
            # Short ones first, so that they are not lost if a long one uses up the steps.
            ordered = sorted(found.items(), key=lambda item: len(item[0].body))
            choices: list[tuple[Macro | None, UnitBits]] = [*ordered]
            # A word of a path, such as `irq`, may be a macro elsewhere in the unit and not here.
            if found and not (name.isupper() and "_" in name):
                choices.insert(0, (None, ~(given if not name.isupper() else reduce(or_, found.values()))))
            self._choices[name] = choices
        return self._choices[name]

    def _seen(self, name: str, but_in: str | None, among: UnitBits) -> dict[Macro, UnitBits]:
        found: dict[Macro, UnitBits] = {}
        definitions = self._definitions.of(name)
        if name not in self._definers:
            self._definers[name] = ByUnits([(path, self._reached_by.get(path, 0)) for path in definitions])
        for path, units in self._definers[name].meeting(among):
            for _, macro in definitions[path] if path != but_in else ():
                found[macro] = found.get(macro, 0) | units
        return found

    def _in_order(self, name: str, place: ScannedHeader, index: int) -> Choices:
        """The choices, if a definition in the same file is sure to come before the include; else none."""
        scopes = self._walk.scans.of[place.real].scopes
        own = self._definitions.of(name).get(place.real, [])
        found: dict[Macro, UnitBits] = {}
        before = bisect_right(own, index, key=lambda item: scopes[item[0]][0])
        for number, macro in reversed(own[max(0, before - LOOK_BACK) : before]):
            first, end = scopes[number]
            found[macro] = EVERY_UNIT
            if index < end:
                # An include in between may have defined it anew.
                others = self._seen(name, place.real, place.units) if first < index else {}
                return list((others | found).items())
        return ()


def _cause(expansion: _Expansion, units: UnitBits) -> str:
    names = sorted(name for name, these in expansion.names.items() if these & units)
    if names:
        return f"it expands to {', '.join(names[:3])[:200]}, which was not found"
    return "no definition that the unit sees makes it a file name"
