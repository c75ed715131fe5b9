"""The rules by which a group counts as the sum of its sources.

Without optimisation, the group must have

- the same preprocessed text in each of the project's files;
- the same exported symbols, each with the same code, and no need of any other;
- each symbol that it needs declared as in its sources, and so not weak or hidden by another's declaration;
- as many static variables as its sources together, so that no two have become one;
- their static initialisers, in the order of the sources.

With the build's own optimisation, it must have the same warnings, and the same order in special sections.
"""

import re
from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import TypeVar

from incgraph.optimise.prover.assembly.objects import STARTS_STREAMS, Step
from incgraph.optimise.prover.groups.model import Compiled, Group, Mismatch
from incgraph.optimise.prover.symbol_names import demangled

T = TypeVar("T")

# What a clean-up needs, which Clang may write in a group and not in the source, and what <iostream> needs.
_RUNTIME = re.compile(
    r"_?(?:__clang_call_terminate|__gxx_personality_v0|_Unwind_Resume|__cxa_(?:begin_catch|atexit)"
    r"|_ZSt9terminatev|_ZNSt8ios_base4Init[CD]1Ev|__dso_handle)"
)
_NUMBERED = re.compile(r"\.\d+$")


def effective_steps(steps: Iterable[tuple[Step, T]]) -> list[tuple[Step, T]]:
    """The steps that take effect, section by section, each with whatever came with it."""
    seen: set[str] = set()
    kept = []
    for step, origin in steps:
        identity = step.code.main_path or step.code.digest
        if not (step.runs_once and identity in seen):
            kept.append((step, origin))
        if step.runs_once:
            seen.add(identity)
    return sorted(kept, key=lambda pair: pair[0].section)


def streams_start_later(before: Sequence[Step], after: Sequence[Step]) -> bool:
    """Whether an initialiser that ran after the streams of <iostream> were started now runs before that."""

    def position(steps: Sequence[Step]) -> int:
        initialisers = [step for step in steps if step.section == STARTS_STREAMS.section]
        return initialisers.index(STARTS_STREAMS) if STARTS_STREAMS in initialisers else len(initialisers)

    return position(after) > position(before)


class GroupComparison:
    """Compares a group's compile, `together`, with those of its sources, `alone`, at the same level."""

    def __init__(
        self, group: Group, together: Compiled, alone: Sequence[Compiled], show: Callable[[str], str]
    ) -> None:
        self._group = group
        self._together = together
        self._alone = alone
        self._show = show

    def of_code(self) -> list[Mismatch]:
        """For `Level.UNOPTIMISED`."""
        return self._first_of_each_source(
            self._texts,
            self._variables,
            self._definitions,
            self._additions,
            self._declarations,
            self._steps,
            self._rest,
        )

    def of_own_flags(self) -> list[Mismatch]:
        """For the level that optimises as the build does."""
        return self._first_of_each_source(self._warnings, self._entries)

    def _first_of_each_source(self, *rules: Callable[[], Iterator[Mismatch]]) -> list[Mismatch]:
        """A mismatch that names no source counts only if no other does, as it is likely a consequence."""
        if self._together.errors:
            return self._together.errors
        by_victim: dict[int | None, Mismatch] = {}
        for rule in rules:
            for mismatch in rule():
                by_victim.setdefault(mismatch.victim, mismatch)
        return [each for each in by_victim.values() if each.victim is not None] or [*by_victim.values()]

    def _texts(self) -> Iterator[Mismatch]:
        read_together = {path for path, _ in self._together.texts}
        for index, alone in enumerate(self._alone):
            for path, _ in sorted(alone.texts - self._together.texts):
                if path in read_together:
                    yield Mismatch(f"a macro changes the preprocessed text of {self._show(path)}", index)
                else:
                    yield Mismatch(f"{self._show(path)} is skipped, as its guard is defined already", index)

    def _variables(self) -> Iterator[Mismatch]:
        def names(compiled: Compiled) -> Counter[str]:
            return Counter(_NUMBERED.sub("", name) for name in compiled.object.variables)

        expected = sum(map(names, self._alone), Counter[str]())
        found = names(self._together)
        if found.total() == expected.total():
            return
        for name in expected - found:
            first, *others = [index for index, alone in enumerate(self._alone) if name in names(alone)]
            for index in others:
                yield Mismatch(shared_variable(name), index, first)
        yield Mismatch("the static variables would not be the same")

    def _definitions(self) -> Iterator[Mismatch]:
        together = self._together.object
        for index, alone in enumerate(self._alone):
            for name, code in alone.object.defined.items():
                if name in together.defined:
                    is_same = code.is_like(together.defined[name])
                else:  # A function that only a dropped clean-up called.
                    is_same = bool(code.main_path) and name in alone.object.weak - together.wanted
                if not is_same:
                    other = _first_that_has(name, [each.object.defined for each in self._alone])
                    culprit = None if other == index else other
                    yield Mismatch(f"`{demangled(name)}` would compile to other code", index, culprit)
                    break

    def _additions(self) -> Iterator[Mismatch]:
        together = self._together.object
        defined = together.defined.keys() - {name for alone in self._alone for name in alone.object.defined}
        wanted = together.wanted.difference(*(alone.object.wanted for alone in self._alone))
        for verb, names in (("defined", defined), ("needed", wanted)):
            if name := min((name for name in names if not _RUNTIME.fullmatch(name)), default=None):
                victim = _first_that_has(name, [alone.object.wanted for alone in self._alone])
                yield Mismatch(f"`{demangled(name)}` would be {verb} in addition", victim)

    def _declarations(self) -> Iterator[Mismatch]:
        for name, how in sorted(self._together.object.declared.items()):
            for index, alone in enumerate(self._alone):
                if name in alone.object.wanted and alone.object.declared.get(name) != how:
                    yield Mismatch(f"`{demangled(name)}` would be declared `{how}`", index)

    def _steps(self) -> Iterator[Mismatch]:
        expected = effective_steps(
            (step, index) for index, alone in enumerate(self._alone) for step in alone.object.steps
        )
        found = [step for step, _ in effective_steps((step, 0) for step in self._together.object.steps)]
        if streams_start_later([step for step, _ in expected], found):
            yield Mismatch("a static initialiser would run before the streams of <iostream> are started")
        expected = [(step, index) for step, index in expected if step != STARTS_STREAMS]
        found = [step for step in found if step != STARTS_STREAMS]
        for position, (pair, step) in enumerate(zip_longest(expected, found)):
            if not (pair and step and pair[0].section == step.section and pair[0].code.is_like(step.code)):
                involved = [index for _, index in expected[position:]]
                yield self._changed_order((pair[0] if pair else step).section, involved)
                return

    def _changed_order(self, section: str, involved: list[int]) -> Mismatch:
        """`involved` has the source of each step from the first that differs on."""
        what = "the static initialisers" if "init" in section else f"the entries of the section {section}"
        reason = f"{what} would change, or their order"
        if not involved:
            return Mismatch(reason)
        # Nothing came before the first source, so it is a later one whose steps have moved ahead of its own.
        later = next((index for index in involved if index), None)
        return Mismatch(reason, later) if later is not None else Mismatch(reason, involved[0])

    def _rest(self) -> Iterator[Mismatch]:
        for index, alone in enumerate(self._alone):
            if alone.object.rest - self._together.object.rest:
                yield Mismatch("its assembly outside functions would change", index)
        if self._together.object.rest.difference(*(alone.object.rest for alone in self._alone)):
            yield Mismatch("the assembly outside functions would change")

    def _warnings(self) -> Iterator[Mismatch]:
        def described(path: str, line: int, message: str) -> str:
            return f"{self._show(path)}:{line}: {message}" if path else message

        for index, alone in enumerate(self._alone):
            for warning in sorted(alone.warnings - self._together.warnings):
                yield Mismatch(f"a warning would be lost: {described(*warning)}", index)
        for warning in sorted(self._together.warnings.difference(*(alone.warnings for alone in self._alone))):
            readers = [
                index for index, source in enumerate(self._group.sources) if warning[0] in source.files
            ]
            victim = readers[0] if len(readers) == 1 else None
            yield Mismatch(f"there would be a new warning: {described(*warning)}", victim)

    def _entries(self) -> Iterator[Mismatch]:
        def by_section(entries: Iterable[str]) -> list[str]:
            return sorted(entries, key=lambda entry: entry.split()[0])

        expected = by_section(entry for alone in self._alone for entry in alone.object.entries)
        for old, new in zip_longest(expected, by_section(self._together.object.entries)):
            if old != new:
                section = (old or new).split()[0]
                involved = [index for index, alone in enumerate(self._alone) if alone.object.entries]
                yield self._changed_order(section, involved)
                return


def _first_that_has(name: str, symbols_by_source: Sequence[Container[str]]) -> int | None:
    return next((index for index, symbols in enumerate(symbols_by_source) if name in symbols), None)


def shared_variable(symbol: str) -> str:
    """The reason why two sources that each have this static variable cannot share a group."""
    return f"each has its own static variable `{demangled(symbol)}`, and they would share one"
