"""Resolves the computed includes (`#include MACRO`) of a walk, from the definitions that each unit sees.

The two depend on each other: a computed include leads to more files, whose definitions may give it or another
one more answers. So this works in rounds. Each round expands every computed include with the definitions
known so far, and the walk then follows what is new. Answers only grow, and it ends when none did.
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from incgraph.files.known_names import STANDARD
from incgraph.limits import MAX_NESTING
from incgraph.preprocess.scan.headers import Answer, ScannedHeader
from incgraph.preprocess.scan.possible_macros import Choices, PossibleExpansions, header_name
from incgraph.preprocess.scan.visible_macros import VisibleMacros
from incgraph.preprocess.scan.walk import Walk
from incgraph.preprocess.search import UnitBits, Unresolved

# Expansion is paid for in steps from one pool, so that no tree can make a scan slow. A small kernel's tracing
# macros need some 10,000 steps, and Boost.Preprocessor would take millions.
_TREE_POOL = 40_000
_BUILD_POOL = 200_000
_POOL_PER_COMMAND = 500
# One include may spend a quarter of what is left, and always at least this much.
_SHARES_OF_POOL = 4
_LEAST_BUDGET = 1_000

_OwnMacros = dict[str, Choices]
"""The macros whose choices are narrowed because the include's own file defines them before it."""


@dataclass(eq=False)
class _Expansion:
    """What the operand of a computed include may expand to."""

    names: dict[str, UnitBits]  # Each `"name"` or `<name>`, with the units for which it may.
    consulted: dict[
        str, Choices
    ]  # Each identifier that was read. The result holds while these stay the same.
    verbatim: set[str | None]  # The header names that some definition spells out whole.
    gave_up: str | None  # Why `names` may be incomplete.

    @cached_property
    def macros(self) -> list[str]:
        """The identifiers read that have a definition."""
        return [name for name, choices in self.consulted.items() if choices]


class ComputedIncludes:
    """Fills in a walk's answers for computed includes, and lists in `Walk.undecided` those it cannot tell."""

    def __init__(self, walk: Walk, command_line: Mapping[str, UnitBits], commands: int) -> None:
        """`command_line` has the `-D` definitions of a build's `commands`. A bare tree has neither."""
        self._walk = walk
        self._macros = VisibleMacros(walk, command_line)
        self._is_build = commands > 0
        self._pool = _BUILD_POOL + _POOL_PER_COMMAND * commands if commands else _TREE_POOL
        self._expansions: dict[tuple[object, ...], _Expansion] = {}
        self._checked: set[_Expansion] = set()  # Those known to hold in this round.

    def settle(self) -> None:
        """Runs rounds until no answer grows."""
        walk = self._walk
        if not walk.computed:
            return
        for _ in range(MAX_NESTING):
            if not (grown := self._round()):
                return
            walk.spread(grown)
        for header, lines in walk.computed.items():
            for index, *_ in lines.values():
                if not header.answers[index]:
                    walk.undecided[header, index] = f"they nest deeper than the limit of {MAX_NESTING}"

    def _round(self) -> list[ScannedHeader]:
        """Answers all computed includes by what is known so far. Returns the files whose answers grew."""
        self._macros.update()
        self._checked.clear()
        self._walk.undecided.clear()
        return [header for header in self._walk.computed if header.units and self._decide(header)]

    def _decide(self, header: ScannedHeader) -> bool:
        """Answers one file's computed includes, and says whether any answer grew."""
        grown = False
        for (expansion, form), indexes in self._lines_by_expansion(header).items():
            answer, answered_units = self._answer(header, expansion, form)
            grown |= _extend_answers(header, indexes, answer)
            open_units = header.units & ~answered_units
            # A bare tree's units are only supposed, so there it is enough that one of them gives a name.
            is_open = bool(open_units) if self._is_build else open_units == header.units
            if expansion.gave_up or is_open:
                self._walk.undecided[header, indexes[0]] = expansion.gave_up or _cause(expansion, open_units)
        return grown

    def _lines_by_expansion(self, header: ScannedHeader) -> dict[tuple[_Expansion, str], list[int]]:
        """The indexes of a file's computed includes, grouped by their expansion and form."""
        groups: defaultdict[tuple[_Expansion, str], list[int]] = defaultdict(list)
        defines_macros = bool(self._walk.scans.of[header.real].scopes)
        for (spelling, form), indexes in self._walk.computed[header].items():
            general = self._expansion(spelling, {})
            used = general.macros if defines_macros else []
            defined_here = [name for name in used if self._macros.is_defined_in(name, header)]
            if not defined_here:
                groups[general, form] += indexes
                continue
            for index in indexes:
                narrowed = ((name, self._macros.before_include(name, header, index)) for name in defined_here)
                own = {name: choices for name, choices in narrowed if choices}
                groups[self._expansion(spelling, own), form].append(index)
        return groups

    def _answer(self, header: ScannedHeader, expansion: _Expansion, form: str) -> tuple[Answer, UnitBits]:
        """Where the expansion's names lead from this file, and the units for which one leads anywhere."""
        answer = []
        answered_units = 0
        for name, units in expansion.names.items():
            if not units & header.units:
                continue
            # A name put together from several macros counts only if it exists, as its parts may never meet.
            must_exist = name not in expansion.verbatim and name[1:-1] not in STANDARD
            for target, holds_for in self._walk.resolve(header, name, form):
                is_missing = isinstance(target, Unresolved) and not target.candidates
                if not (must_exist and is_missing):
                    answer.append((target, units & holds_for))
                    answered_units |= units & holds_for
        return tuple(answer), answered_units

    def _expansion(self, spelling: str, own: _OwnMacros) -> _Expansion:
        """Hundreds of files may share a line, so it is expanded anew only if a macro in it has changed."""
        key = (spelling, *((name, *choices) for name, choices in own.items()))
        known = self._expansions.get(key)
        if known is None or not (known in self._checked or known.gave_up or self._still_holds(known, own)):
            known = self._expansions[key] = self._expand(spelling, own)
        self._checked.add(known)
        return known

    def _still_holds(self, expansion: _Expansion, own: _OwnMacros) -> bool:
        consulted = expansion.consulted.items()
        return all(name in own or self._macros.anywhere(name) == choices for name, choices in consulted)

    def _expand(self, spelling: str, own: _OwnMacros) -> _Expansion:
        consulted: dict[str, Choices] = {}

        def choices(name: str) -> Choices:
            if name not in consulted:
                consulted[name] = own.get(name) or self._macros.anywhere(name)
            return consulted[name]

        possible = PossibleExpansions(spelling, choices, max(_LEAST_BUDGET, self._pool // _SHARES_OF_POOL))
        names = possible.names()
        self._pool -= possible.steps
        verbatim = {header_name(macro.body) for found in consulted.values() for macro, _ in found if macro}
        return _Expansion(names, consulted, verbatim, possible.gave_up)


def _extend_answers(header: ScannedHeader, indexes: list[int], answer: Answer) -> bool:
    """Adds `answer` to that of the lines with these indexes, and says whether a unit gained a target."""
    merged = dict(header.answers[indexes[0]])
    new = [(target, units) for target, units in answer if units & header.units & ~merged.get(target, 0)]
    if not new:
        return False
    for target, units in new:
        merged[target] = merged.get(target, 0) | units
    shared = tuple(merged.items())  # One object for all the lines, which lets later steps handle it once.
    for index in indexes:
        header.answers[index] = shared
    return True


def _cause(expansion: _Expansion, open_units: UnitBits) -> str:
    """Why an include that was fully expanded leads to no file in these units."""
    names = sorted(name for name, units in expansion.names.items() if units & open_units)
    if names:
        return f"it expands to {', '.join(names[:3])[:200]}, which was not found"
    return "no definition that the unit sees makes it a file name"
