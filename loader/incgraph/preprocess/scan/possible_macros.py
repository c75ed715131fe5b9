"""Finds the header names that a computed include may expand to, when a macro may have several definitions.

The scan evaluates no condition, so it cannot tell which definition holds. It runs the macro engine once for
each combination of definitions. Which macros a run reads depends on the definitions chosen before, so the
combinations are found by backtracking: a run takes the first definition of each new macro that it meets, and
the next run changes the last choice that has another option. With

    #define H PICK(1)      #define H "plain.h"      #define PICK(n) "a.h"      #define PICK(n) "b.h"

`#include H` takes three runs: two for the first definition of H, and one for the second, which never reads
PICK. Each definition comes with the units that see it, and a combination that no unit sees is never tried.

The combinations can be exponentially many, so the work is counted in steps against a budget. One case is
exempt, because it is linear: `#include H` always gets the names that definitions of H spell out whole.
"""

import os
from collections.abc import Callable, Iterable, Sequence

from incgraph.limits import MAX_NESTING
from incgraph.preprocess.macros import Expander, Macro, Token, lex
from incgraph.preprocess.search import EVERY_UNIT, UnitBits
from incgraph.preprocess.undecidable import UndecidableError

Choice = tuple[Macro | None, UnitBits]
"""What a name may be, and for which units. None means that it is no macro."""
Choices = Sequence[Choice]

# Each body or argument that the engine copies costs one step, and so does each of these amounts.
_CHARACTERS_PER_STEP = 16
_CHOICES_PER_STEP = 32


def header_name(line: Iterable[Token]) -> str | None:
    """`"name"` or `<name>`, if that is what the tokens spell."""
    texts = [text for text, _ in line]
    name = "".join(texts)
    if len(name) <= 2:
        return None
    is_quoted = len(texts) == 1 and name[0] == name[-1] == '"'
    is_angled = name[0] == "<" and name.find(">") == len(name) - 1
    return name if is_quoted or is_angled else None


class PossibleExpansions:
    """Expands one include in every possible way, within a budget of steps. It is the engine's context."""

    pastes_anything = True  # The scan also reads code that was written for MSVC.

    def __init__(self, operand: str, choices: Callable[[str], Choices], budget: int) -> None:
        """`choices` gives all that a name may be, and nothing for a name that no file defines."""
        self.steps = 0
        self.gave_up: str | None = None  # Why the names found may be only some of them.
        self._line = lex(os.fsencode(operand))
        self._is_one_name = len(self._line) == 1
        self._budget = budget
        self._choices = choices
        # For each macro in the order read, the choices not yet done with. The last is in force, and its
        # units are only those that also see the choices in force for the macros before it.
        self._options: dict[str, list[Choice]] = {}
        self._units = EVERY_UNIT  # Those that see every choice in force.

    def names(self) -> dict[str, UnitBits]:
        """The header names that the include's operand may give, each with the units for which it may."""
        found: dict[str, UnitBits] = {}
        while True:
            if name := self._run():
                found[name] = found.get(name, 0) | self._units
            if not self._advance():
                return found

    def _run(self) -> str | None:
        """The header name that the choices in force give, if any."""
        try:
            if not self._is_one_name:
                self.spend(self._line, 0)
            return header_name(Expander(self._line, self))
        except UndecidableError:  # These definitions do not fit together, or a limit was reached.
            return None

    def _advance(self) -> bool:
        """Moves on to the next combination of definitions. False if there is none to try."""
        while self._options:
            name, options = self._options.popitem()
            options.pop()
            is_exempt = self._is_one_name and not self._options
            if options and (is_exempt or self._can_afford(0)):
                self._options[name] = options
                _, self._units = options[-1]
                return True
        return False

    def macro(self, name: str) -> Macro | None:
        if name not in self._options:
            if not (choices := self._choices(name)):
                return None
            self.steps += len(choices) // _CHOICES_PER_STEP
            options = [(macro, both) for macro, units in reversed(choices) if (both := units & self._units)]
            if not options:
                raise UndecidableError(f"these units see no definition of {name}")
            self._options[name] = options
            _, self._units = options[-1]
        macro, _ = self._options[name][-1]
        return macro

    def built_in(self, name: str, expander: Expander) -> None:
        """No compiler is known, so its built-in macros stay as they are."""

    def drops_lone_comma(self) -> bool:
        return True

    def spend(self, tokens: Sequence[Token], depth: int) -> None:
        if depth > MAX_NESTING:
            self.gave_up = f"its macros nest deeper than the limit of {MAX_NESTING}"
            raise UndecidableError(self.gave_up)
        steps = 1 + sum([len(text) for text, _ in tokens]) // _CHARACTERS_PER_STEP
        if self._is_one_name and depth == 0:
            self.steps += steps
        elif not self._can_afford(steps):
            raise UndecidableError(self.gave_up)

    def _can_afford(self, steps: int) -> bool:
        self.steps += steps
        if self.steps > self._budget:
            self.gave_up = "its macros expand in too many ways"
        return self.steps <= self._budget
