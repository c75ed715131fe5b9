"""Finds an `#if` that edits could flip in another configuration, where no compile of this one would show it.

    tuning.h:  #ifdef BIG_SERVER        pool.h:  #ifndef POOL_SLOTS
               #define POOL_SLOTS 64             #define POOL_SLOTS 4

Without BIG_SERVER, a unit gives the same code whether or not it reads tuning.h before pool.h. So the rule
goes by the text: each condition must come after the same files that may set its macros as it did before.
That covers every branch of an `#if`, macros that expand to others or paste their names together, and the
includes that this build skips. A generated header that may omit an option may set any macro of the project's.

The system's and other libraries' headers are trusted to suit one another. Many of them define one macro
alike, so a condition of the project's needs only some library header that may set its macro.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import NamedTuple

from incgraph.closure import closure
from incgraph.optimise.editing.build import EditableBuild, PatchedTree
from incgraph.optimise.editing.generated import GeneratedFiles
from incgraph.optimise.editing.source.macros import FileMacros
from incgraph.preprocess.syntax import scan
from incgraph.preprocess.traced_includes import taken_lines
from incgraph.preprocess.tracer import UnitIncludes

_Position = tuple[int, ...]
"""A place in a unit: the lines of the includes that lead to a file, and then a line of that file.

What the preprocessor reads earlier compares as less.
"""


class ChangedCondition(NamedTuple):
    """A file that tests a macro, and a header that may set it and comes first only with or without edits."""

    tester: str
    macro: str
    header: str
    is_lost: bool  # The header came first without the edits.


class _Visit(NamedTuple):
    """A file that a unit reads, or would read if it took an include that this build skips."""

    path: str
    through: str  # The file with the skipped include, or else `path` itself.

    @property
    def is_skipped(self) -> bool:
        return self.path != self.through


class _Test(NamedTuple):
    """One macro that a condition depends on. Edits move lines, so a condition goes by its rank."""

    tester: _Visit
    macro: str  # The condition names it, or names a macro that may expand to it.
    rank: int  # Among the file's conditions.


class _UnitMacros:
    """Where the files of one unit set and test macros."""

    def __init__(
        self,
        starts: dict[_Visit, _Position],
        macros: dict[_Visit, FileMacros],
        own: set[_Visit],
        omitting_options: set[_Visit],
    ) -> None:
        self.visits = starts.keys()
        self._starts = starts
        self._macros = macros
        self._own = own
        self._omitting_options = omitting_options
        self._set_by = defaultdict(list)
        for visit, of_file in macros.items():
            for macro in of_file.set_at:
                self._set_by[macro].append(visit)

    def tests(self) -> Iterator[_Test]:
        """Yields the tests of the project's files, and those of others that name a macro of the project's."""
        expansions: defaultdict[str, set[str]] = defaultdict(set)
        for visit in self._own:
            for macro, body in self._macros[visit].bodies.items():
                expansions[macro] |= body
        own_macros = {macro for visit in self._own for macro in self._macros[visit].set_at}
        pasting = {macro for visit in self._own for macro in self._macros[visit].pasting}
        for tester, of_file in self._macros.items():
            is_own = tester in self._own
            for rank, (_, names) in enumerate(of_file.conditions):
                if not is_own and names.isdisjoint(own_macros):
                    continue
                macros = closure(
                    names if is_own else names & own_macros, lambda name: expansions.get(name, ())
                )
                if not macros.isdisjoint(pasting):
                    macros |= _pasted_from(macros | names, own_macros)
                yield from (_Test(tester, macro, rank) for macro in macros)

    def setters(self, test: _Test) -> set[_Visit]:
        """Returns the other files that may have set the test's macro by the time of the test."""
        set_at = {visit: self._macros[visit].set_at[test.macro] for visit in self._set_by.get(test.macro, ())}
        if self._may_be_an_option(test):
            set_at |= dict.fromkeys(self._omitting_options, 1)
        tested_at = self._position(test.tester, self._macros[test.tester].conditions[test.rank].line)
        earlier = {
            setter
            for setter, line in set_at.items()
            if setter.path != test.tester.path and self._position(setter, line) < tested_at
        }
        # A skipped include of a file that the unit reads anyway adds nothing.
        return {
            each for each in earlier if not each.is_skipped or _Visit(each.path, each.path) not in earlier
        }

    def _may_be_an_option(self, test: _Test) -> bool:
        """An include guard is none, and nor is a macro of the compiler's or the language's."""
        if test.tester not in self._own or test.macro.startswith("_"):
            return False
        return test.macro not in ("NDEBUG", self._macros[test.tester].guard)

    def _position(self, visit: _Visit, line: int) -> _Position:
        return self._starts[visit] if visit.is_skipped else (*self._starts[visit], line)


def _pasted_from(pieces: set[str], macros: Iterable[str]) -> set[str]:
    """Returns the macros that `##` could make of the pieces and of digits: USE_ZLIB of USE_ and ZLIB."""
    pasted = re.compile(rf"(?:{'|'.join(sorted(pieces))}|\d)+")
    return set(filter(pasted.fullmatch, macros))


class ConditionGuard:
    """Compares what a unit's conditions may depend on, before and after edits."""

    def __init__(
        self, build: EditableBuild, generated: GeneratedFiles, rewritten: str, origin: Callable[[str], str]
    ) -> None:
        """`origin` gives for a new file the header `rewritten`, from which its text comes."""
        self._rewritten = rewritten
        self._origin = origin
        self._build = build
        self._generated = generated
        self._macros = cache(lambda content: FileMacros(content, build.outline_of_content(content)))
        self._includes = cache(lambda path, content: scan(content, path).includes)
        self._may_reach = cache(build.by_name.transitive_includes)

    def changed_condition(
        self, main_file: str, before: UnitIncludes, tree: PatchedTree, after: UnitIncludes
    ) -> ChangedCondition | None:
        """`before` is the trace of `main_file` with no edit, and `after` its trace in `tree`."""
        is_own = self._build.is_own
        old = self._unit_macros(self._build.unpatched, main_file, before)
        new = self._unit_macros(tree, main_file, after)
        for test in sorted({*old.tests(), *new.tests()}):
            tester = test.tester
            if tester not in old.visits or tester not in new.visits:
                continue
            if tester.path == self._rewritten:
                continue  # Its conditions have moved, each with the includes that may set its macros.
            old_setters = old.setters(test)
            new_setters = {
                _Visit(self._origin(path), self._origin(through)) for path, through in new.setters(test)
            }
            needs_library = is_own(tester.path) and all(is_own(setter.path) for setter in new_setters)
            for setter in sorted(old_setters ^ new_setters):
                if tester.is_skipped and setter.path in self._may_reach(tester.path):
                    continue  # The tester would include it itself.
                if is_own(setter.path) or needs_library:
                    return ChangedCondition(tester.path, test.macro, setter.through, setter in old_setters)
        return None

    def _unit_macros(self, tree: PatchedTree, main_file: str, trace: UnitIncludes) -> _UnitMacros:
        starts = self._starts(tree, main_file, trace)
        macros = {visit: self._macros(tree.content(visit.path)) for visit in starts}
        own = {visit for visit in starts if self._build.is_own(visit.path)}
        omitting = {visit for visit in own if self._generated.may_omit_options(self._origin(visit.path))}
        return _UnitMacros(starts, macros, own, omitting)

    def _starts(self, tree: PatchedTree, main_file: str, trace: UnitIncludes) -> dict[_Visit, _Position]:
        """Returns where the unit first enters each file. All behind a skipped include is at that line."""
        taken = defaultdict(list)
        for includer, line, _, included in taken_lines([trace]):
            taken[includer].append((line, included))
        starts: dict[_Visit, _Position] = {}

        def enter(path: str, start: _Position) -> None:
            starts[_Visit(path, path)] = start
            for line, included in sorted(taken[path]):
                if _Visit(included, included) not in starts:
                    enter(included, (*start, line))
            if self._build.is_own(path):
                for line, header in self._skipped_headers(tree, path, {line for line, _ in taken[path]}):
                    starts.setdefault(_Visit(header, path), (*start, line))

        enter(main_file, ())
        return starts

    def _skipped_headers(self, tree: PatchedTree, path: str, taken: set[int]) -> Iterator[tuple[int, str]]:
        """Yields each include line that is not `taken`, with each project file to which it may lead."""
        for line, spelling, _, _ in self._includes(path, tree.content(path)):
            if line not in taken:
                for header in self._build.by_name.matches(path, spelling[1:-1]):
                    yield from ((line, reached) for reached in self._may_reach(header))
