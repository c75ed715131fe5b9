"""Takes units through their files. A segment is interpreted once for each state of the few macros that it
reads, and after that its effect is replayed: one lookup and one update, however many directives it has."""

from collections import defaultdict
from typing import Any

from incgraph.errors import InputError
from incgraph.readers.code.compiler.steps import Job, Taken
from incgraph.readers.code.files.disk import Disk
from incgraph.readers.code.preprocessor.compilers import Compiler, Invocation
from incgraph.readers.code.preprocessor.doubt import UndecidableError
from incgraph.readers.code.preprocessor.interpreter import Interpreter
from incgraph.readers.code.preprocessor.places import (
    ALWAYS,
    SEARCH,
    Batch,
    Effect,
    Line,
    Place,
    Places,
    Search,
    Segment,
)
from incgraph.readers.code.preprocessor.setups import Setup, divide, search_path

_DEEPEST = 199  # The compilers stop at 200.


class Preprocessor:
    def __init__(self, disk: Disk, compilers: dict[Invocation, Compiler | str]) -> None:
        """`compilers` holds those asked so far, or why one could not be. It outlasts the overlay."""
        self.places = Places(disk)
        self._compilers = compilers
        self._searches: dict[tuple[object, ...], Search] = {}
        self._batches: dict[tuple[object, ...], Batch] = {}
        self._met: set[bytes] = set()  # Every question so far. A new compiler gets them all at once.
        self._questions: set[bytes] = set()

    def run(self, jobs: list[Job]) -> tuple[Taken, dict[int, str]]:
        """What the units take; and by number those that it cannot tell, with why."""
        doubts, sure = {}, 0
        for job in jobs:
            bit = 1 << job.unit.number - jobs[0].unit.number
            try:
                self._unit(job, bit)
                sure |= bit
            except (UndecidableError, RecursionError, OSError, InputError) as error:
                doubts[job.unit.number] = str(error)
        taken: Taken = defaultdict(int)
        for batch in self._batches.values():
            if units := batch.units & sure:
                taken[batch.steps()] |= units
            batch.units = 0
        return taken, doubts

    def _unit(self, job: Job, bit: int) -> None:
        setup = divide(job.unit, job.given)
        compiler = self._compiler(setup.invocation)
        search = self._search(job, setup, compiler)
        source = self.places.at(job.unit.path, is_source=True)
        forced = [f'"{name}"' for name in setup.macro_files]
        forced += [_implicit(path) for path in compiler.implicit]
        forced += [f'"{name}"' for name in setup.forced]
        lines = tuple(Line(None, spelling, b"include") for spelling in forced)
        outside = Place("", job.unit.directory)
        opening = self._batch(source, lines, tuple(search.target(outside, line) for line in lines))
        while True:
            self._questions.clear()
            try:
                self._read(opening, {**compiler.macros, **setup.macros, SEARCH: search, ALWAYS: True}, bit)
            except UndecidableError:
                if not self._questions:  # Else a wrongly supposed answer may have led there.
                    raise
            if not self._questions:
                return
            self._met |= self._questions
            compiler.ask(
                {
                    each
                    for each in self._met
                    if each.rpartition(b"\0")[2].partition(b"(")[0].decode() in compiler.traits.built_in
                }
            )
            if refused := self._questions & compiler.refused:
                raise UndecidableError(f"the compiler does not answer {min(refused)!r}")
            for batch in self._batches.values():
                batch.units &= ~bit

    def _read(self, opening: Batch, macros: dict[bytes, Any], bit: int) -> None:
        start, search = {**macros}, macros[SEARCH]
        get, update = macros.get, macros.update

        def enter(segment: Segment | None, depth: int) -> None:
            while segment:
                effect = segment.known.get(tuple(map(get, segment.reads))) or interpret(segment, depth)
                if effect.writes:
                    update(effect.writes)
                if effect.lines:
                    batch = effect.batches.get(search) or self._resolve(segment.place, effect, search)
                    batch.units |= bit
                    for target in batch.targets:
                        if not get(target.stop):
                            if depth == _DEEPEST:
                                raise UndecidableError(f"includes nest over {_DEEPEST} deep")
                            enter(target.first, depth + 1)
                segment = effect.next

        def interpret(segment: Segment, depth: int) -> Effect:
            if not (header := segment.place.isolated):
                return self._interpret(segment, macros, depth)
            importers = {**macros}
            macros.clear()
            update(start)
            enter(header.first, depth)
            exported = {
                name: value
                for name, value in macros.items()
                if name[0] and value and value is not start.get(name)
            }
            macros.clear()
            update(importers)
            return Effect(exported, (), None)

        opening.units |= bit
        for target in opening.targets:
            if not get(target.stop):
                enter(target.first, 1)
        enter(opening.includer.first, 0)

    def _interpret(self, segment: Segment, macros: dict[bytes, Any], depth: int) -> Effect:
        interpreter = Interpreter(segment, macros, depth, self._questions)
        effect = interpreter.effect()
        if interpreter.repeatable:
            if further := interpreter.reads.keys() - segment.reads:
                segment.reads += tuple(further)
                segment.known.clear()
            segment.known[tuple(map(macros.get, segment.reads))] = effect
        return effect

    def _resolve(self, place: Place, effect: Effect, search: Search) -> Batch:
        targets = tuple([search.target(place, line) for line in effect.lines])
        batch = effect.batches[search] = self._batch(place, effect.lines, targets)
        return batch

    def _batch(self, place: Place, lines: tuple[Line, ...], targets: tuple[Place, ...]) -> Batch:
        key = (place, lines, targets)
        return self._batches.get(key) or self._batches.setdefault(key, Batch(place, lines, targets))

    def _compiler(self, invocation: Invocation) -> Compiler:
        if invocation not in self._compilers:
            try:
                self._compilers[invocation] = Compiler(invocation)
            except UndecidableError as error:
                self._compilers[invocation] = str(error)
        if isinstance(compiler := self._compilers[invocation], str):
            raise UndecidableError(compiler)
        return compiler

    def _search(self, job: Job, setup: Setup, compiler: Compiler) -> Search:
        directory, disk = job.unit.directory, self.places.disk
        key = (compiler, directory, setup.folders, setup.embed_folders, job.named.folders)
        if key not in self._searches:
            embed = tuple(filter(None, (disk.folder(directory, name) for name in setup.embed_folders)))
            alike = (
                search_path(setup, compiler, directory, disk),
                frozenset(job.named.folders),
                compiler.traits.clang,
                embed,
            )
            self._searches[key] = self._searches.get(alike) or self._searches.setdefault(
                alike, Search(self.places, *alike)
            )
        return self._searches[key]


def _implicit(path: str) -> str:
    """GCC looks for stdc-predef.h on the unit's search path, where a project may have its own."""
    return "<stdc-predef.h>" if path.endswith("/stdc-predef.h") else f'"{path}"'
