"""Takes units through their files. A segment is interpreted once for each state of the few macros that it
reads, and after that its effect is replayed: one lookup and one update, however many directives it has."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from incgraph.errors import InputError
from incgraph.files.disk import Disk
from incgraph.preprocess.fallback.depfile import flag_step
from incgraph.preprocess.includes import Job, UnitsByIncludes
from incgraph.preprocess.interpreter.compilers import CompilerProfile, Invocation
from incgraph.preprocess.interpreter.headers import (
    ALWAYS,
    PROBE,
    SEARCH,
    HeaderSearch,
    IncludeLine,
    ResolvedHeader,
    ResolvedHeaders,
    ResolvedIncludes,
    Segment,
    SegmentEffect,
)
from incgraph.preprocess.interpreter.interpreter import Interpreter
from incgraph.preprocess.interpreter.machine import Machine
from incgraph.preprocess.interpreter.setups import Setup, divide, search_path
from incgraph.preprocess.undecidable import UndecidableError

with suppress(ImportError):  # It is built only where the install found a C++ compiler.
    from incgraph.preprocess.interpreter.native_machine import Machine


class Preprocessor:
    def __init__(self, disk: Disk, compilers: dict[Invocation, CompilerProfile | str]) -> None:
        """`compilers` holds those asked so far, or why one could not be. It outlasts the overlay."""
        self.places = ResolvedHeaders(disk)
        self._machine = Machine()
        self._compilers = compilers
        self._searches: dict[tuple[object, ...], HeaderSearch] = {}
        self._batches: dict[tuple[object, ...], ResolvedIncludes] = {}
        self._met: set[bytes] = set()  # Every question so far. A new compiler gets them all at once.

    def lay_over(self, overlay: Mapping[str, bytes | None]) -> bool:
        """Whether it can go on under this overlay."""
        changed = self.places.lay_over(overlay)
        for place in changed or ():
            self._machine.reopen(place)
        return changed is not None

    def run(self, jobs: list[Job]) -> tuple[UnitsByIncludes, dict[int, str]]:
        """What the units take; and by number those that it cannot tell, with why."""
        doubts = {}
        forced: defaultdict[ResolvedIncludes, int] = defaultdict(int)
        for job in jobs:
            try:
                opening = self._unit(job)
            except (UndecidableError, RecursionError, OSError, InputError) as error:
                doubts[job.unit.number] = str(error)
            else:
                self._machine.keep(number := job.unit.number - jobs[0].unit.number)
                forced[opening] |= 1 << number
        taken: UnitsByIncludes = defaultdict(int)
        for batch, units in (*forced.items(), *self._machine.take()):
            taken[batch.steps] |= units
        return taken, doubts

    def _unit(self, job: Job) -> ResolvedIncludes:
        """Returns its forced includes."""
        setup = divide(job.unit, job.given)
        compiler = self._compiler(setup.invocation)
        search = self._search(job, setup, compiler)
        source = self.places.at(job.unit.path, is_source=True)
        forced = [f'"{name}"' for name in setup.macro_files]
        forced += [_implicit(path) for path in compiler.implicit]
        forced += [f'"{name}"' for name in setup.forced]
        lines = tuple(IncludeLine(None, spelling, b"include") for spelling in forced)
        outside = ResolvedHeader("", job.unit.directory)
        targets = tuple(search.target(outside, line) for line in lines)
        for name in compiler.flag_files:
            path = self.places.disk.locate(setup.invocation.directory, name)
            step = flag_step(job.unit, path)
            lines += (IncludeLine(None, step.spelling, PROBE),)
            targets += (self.places.closed(path, step.origin),)
        opening = self._batch(source, lines, targets)
        while True:
            start = {**compiler.macros, **setup.macros, SEARCH: search, ALWAYS: True}
            questions: set[bytes] = set()
            try:
                self._read(opening, start, questions)
            except (UndecidableError, RecursionError):
                # Something that was wrongly supposed may have led there.
                if not self._learn(compiler, questions):
                    raise
            else:
                if not self._learn(compiler, questions):
                    return opening

    def _learn(self, compiler: CompilerProfile, questions: set[bytes]) -> bool:
        """Finds out what the last reading had to suppose. If there was anything, that reading is void."""
        lexed_again = self.places.learn_pragma_macros()
        for place in lexed_again or ():
            self._machine.reopen(place)
        if questions:
            self._met |= questions
            compiler.ask(self._met)
            if refused := questions & compiler.refused:
                raise UndecidableError(f"the compiler does not answer {min(refused)!r}")
        return bool(questions) or lexed_again is not None

    def _read(self, opening: ResolvedIncludes, start: dict[bytes, Any], questions: set[bytes]) -> None:
        """Reads the unit once. `questions` gathers those whose answers it had to suppose."""
        machine, search = self._machine, start[SEARCH]

        def interpret(segment: Segment, depth: int) -> tuple[SegmentEffect, Iterable[bytes] | None]:
            if header := segment.place.isolated:
                return SegmentEffect(segment.place, exported_by(header, depth), (), None), None
            interpreter = Interpreter(segment, machine.get, depth, questions)
            return interpreter.effect(), interpreter.reads if interpreter.repeatable else None

        def exported_by(header: ResolvedHeader, depth: int) -> dict[bytes, Any]:
            importers = machine.macros()
            machine.restore(start)
            machine.follow(header, depth, interpret, resolve)
            defined = machine.macros()
            machine.restore(importers)
            return {
                name: value
                for name, value in defined.items()
                if name[0] and value and value != start.get(name)
            }

        def resolve(effect: SegmentEffect) -> ResolvedIncludes:
            targets = tuple([search.target(effect.place, line) for line in effect.lines])
            return self._batch(effect.place, effect.lines, targets)

        machine.begin(search)
        machine.restore(start)
        for place in opening.targets:
            machine.follow(place, 1, interpret, resolve)
        machine.follow(opening.includer, 0, interpret, resolve)

    def _batch(
        self, place: ResolvedHeader, lines: tuple[IncludeLine, ...], targets: tuple[ResolvedHeader, ...]
    ) -> ResolvedIncludes:
        key = (place, lines, targets)
        return self._batches.get(key) or self._batches.setdefault(
            key, ResolvedIncludes(place, lines, targets)
        )

    def _compiler(self, invocation: Invocation) -> CompilerProfile:
        if invocation not in self._compilers:
            self._compilers[invocation] = _asked(invocation, sorted(self._met))
        if isinstance(compiler := self._compilers[invocation], str):
            raise UndecidableError(compiler)
        return compiler

    def _search(self, job: Job, setup: Setup, compiler: CompilerProfile) -> HeaderSearch:
        key = (compiler, job.unit.directory, setup.folders, job.named)
        if key not in self._searches:
            path = search_path(setup, compiler, job, self.places.disk)
            alike = (path, frozenset(job.named.folders), compiler.traits.clang)
            self._searches[key] = self._searches.get(alike) or self._searches.setdefault(
                alike, HeaderSearch(self.places, *alike)
            )
        return self._searches[key]


def _asked(invocation: Invocation, likely: list[bytes]) -> CompilerProfile | str:
    try:
        return CompilerProfile(invocation, likely)
    except UndecidableError as error:
        return _asked(invocation, []) if likely else str(error)


def _implicit(path: str) -> str:
    """GCC looks for stdc-predef.h on the unit's search path, where a project may have its own."""
    return "<stdc-predef.h>" if path.endswith("/stdc-predef.h") else f'"{path}"'
