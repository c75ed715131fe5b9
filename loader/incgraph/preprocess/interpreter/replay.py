"""Takes translation units through the replay machine, and gathers the includes that they take."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress

from incgraph.errors import InputError
from incgraph.files.disk import Disk
from incgraph.preprocess.fallback.depfile import flag_step
from incgraph.preprocess.includes import Job, UnitsByIncludes
from incgraph.preprocess.interpreter.compiler_profile import CompilerProfile, Invocation
from incgraph.preprocess.interpreter.header_search import HeaderSearch
from incgraph.preprocess.interpreter.machine import Machine
from incgraph.preprocess.interpreter.macro_table import ALWAYS, SEARCH, MacroTable, is_macro
from incgraph.preprocess.interpreter.questions import Question
from incgraph.preprocess.interpreter.resolved_headers import ResolvedHeaders
from incgraph.preprocess.interpreter.segment_interpreter import SegmentInterpreter
from incgraph.preprocess.interpreter.segment_macros import SegmentMacros
from incgraph.preprocess.interpreter.segments import (
    IncludeLine,
    ResolvedHeader,
    ResolvedIncludes,
    Segment,
    SegmentEffect,
)
from incgraph.preprocess.interpreter.unit_setup import UnitSetup, include_path_of, setup_of
from incgraph.preprocess.search import UnitBits
from incgraph.preprocess.undecidable import UndecidableError

with suppress(ImportError):  # It is built only where the install found a C++ compiler.
    from incgraph.preprocess.interpreter.native_machine import Machine

CompilerProfiles = dict[Invocation, CompilerProfile | str]
"""The compilers that have been probed: each one's profile, or why it has none."""


class Preprocessor:
    """Interprets units one after another. Each reuses the files and the effects of those before it."""

    def __init__(self, disk: Disk, compilers: CompilerProfiles) -> None:
        """`compilers` is added to. It does not depend on the overlay, so it can outlast this object."""
        self.headers = ResolvedHeaders(disk)
        self._machine = Machine()
        self._compilers = compilers
        self._searches_by_setup: dict[tuple[object, ...], HeaderSearch] = {}
        self._searches_by_path: dict[tuple[object, ...], HeaderSearch] = {}
        self._groups: dict[tuple[object, ...], ResolvedIncludes] = {}
        self._questions: set[Question] = set()  # All so far. A compiler gets them all at once, to save runs.

    def switch_overlay(self, overlay: Mapping[str, bytes | None]) -> None:
        """Goes on with another overlay. What is known of the files that it leaves alone stays."""
        disk = self.headers.disk
        changed = {path for path, _ in overlay.items() ^ disk.overlay.items()}
        present_before = set(filter(disk.is_file, changed))
        disk.overlay = overlay
        if present_before != set(filter(disk.is_file, changed)):
            # Any search may now have another result. New searches know none, and an effect that depends on a
            # search is stored under it, so none of those is replayed.
            disk.start_afresh(overlay)
            self._searches_by_setup.clear()
            self._searches_by_path.clear()
        for header in self.headers.lex_again(changed):
            self._machine.reopen(header)

    def run(self, jobs: list[Job]) -> tuple[UnitsByIncludes, dict[int, str]]:
        """The includes that the units take; and by unit number, the fallback reasons of those left out."""
        fallback_reasons = {}
        forced: defaultdict[ResolvedIncludes, UnitBits] = defaultdict(int)
        for job in jobs:
            try:
                forced_includes = self._interpret_unit(job)
            except (UndecidableError, RecursionError, OSError, InputError) as error:
                fallback_reasons[job.unit.number] = str(error)
            else:
                bit = job.unit.number - jobs[0].unit.number
                self._machine.keep(bit)
                forced[forced_includes] |= 1 << bit
        taken: UnitsByIncludes = defaultdict(int)
        for group, units in (*forced.items(), *self._machine.take()):
            taken[group.taken] |= units
        return taken, fallback_reasons

    def _interpret_unit(self, job: Job) -> ResolvedIncludes:
        """Reads a unit until a reading has supposed nothing. Returns its forced includes."""
        setup = setup_of(job.unit, job.given)
        compiler = self._compiler(setup.invocation)
        search = self._search(job, setup, compiler)
        forced = self._forced_includes(job, setup, compiler, search)
        while True:
            initial = {**compiler.macros, **setup.macros, SEARCH: search, ALWAYS: True}
            questions: set[Question] = set()
            try:
                self._read(forced, initial, questions)
            except (UndecidableError, RecursionError):
                # Something that was wrongly supposed may have led to the error.
                if not self._learn(compiler, questions):
                    raise
            else:
                if not self._learn(compiler, questions):
                    return forced

    def _forced_includes(
        self, job: Job, setup: UnitSetup, compiler: CompilerProfile, search: HeaderSearch
    ) -> ResolvedIncludes:
        """The files that are read before the source, in order, as includes of the source."""
        source = self.headers.at(job.unit.path, is_source=True)
        spellings = [f'"{name}"' for name in setup.macro_files]
        spellings += [_implicit_spelling(path) for path in compiler.implicit_includes]
        spellings += [f'"{name}"' for name in setup.forced]
        lines = [IncludeLine(None, spelling, b"include") for spelling in spellings]
        command_line = ResolvedHeader("", job.unit.directory)  # They are looked for in the working directory.
        targets = [search.target(command_line, line) for line in lines]
        for name in compiler.flag_files:
            path = self.headers.disk.locate(setup.invocation.directory, name)
            dependency = flag_step(job.unit, path)
            lines.append(IncludeLine(None, dependency.spelling, b"include", probes=True))
            targets.append(self.headers.not_entered(path, dependency.origin))
        return self._group(source, tuple(lines), tuple(targets))

    def _read(self, forced: ResolvedIncludes, initial: MacroTable, questions: set[Question]) -> None:
        """Reads the unit once, from the `initial` macros. `questions` gathers those with supposed answers."""
        machine, search = self._machine, initial[SEARCH]

        def interpret(segment: Segment, depth: int) -> tuple[SegmentEffect, Iterable[bytes] | None]:
            if imported := segment.header.imported:
                return SegmentEffect(segment.header, exported_by(imported, depth), (), None), None
            macros = SegmentMacros(segment.header, machine.get, depth, questions)
            effect = SegmentInterpreter(segment, macros).effect()
            return effect, macros.reads if macros.replayable else None

        def exported_by(header: ResolvedHeader, depth: int) -> MacroTable:
            """The macros that a header unit defines. It is read as if it were a source of its own."""
            importers_macros = machine.macros()
            machine.restore(initial)
            machine.follow(header, depth, interpret, resolve)
            at_end = machine.macros()
            machine.restore(importers_macros)
            return {
                name: value
                for name, value in at_end.items()
                if is_macro(name) and value and value != initial.get(name)
            }

        def resolve(effect: SegmentEffect) -> ResolvedIncludes:
            targets = tuple([search.target(effect.header, line) for line in effect.lines])
            return self._group(effect.header, effect.lines, targets)

        machine.begin(search)
        machine.restore(initial)
        for header in forced.targets:
            machine.follow(header, 1, interpret, resolve)
        machine.follow(forced.includer, 0, interpret, resolve)

    def _learn(self, compiler: CompilerProfile, questions: set[Question]) -> bool:
        """Finds out what the last reading had to suppose. True if there was anything: the reading is void.

        It supposed the answers to `questions`, and that no macro but the known ones expands to a `_Pragma`.
        """
        lexed_again = self.headers.learn_pragma_macros()
        for header in lexed_again or ():
            self._machine.reopen(header)
        if questions:
            self._questions |= questions
            compiler.ask(self._questions)
            if refused := questions & compiler.refused:
                raise UndecidableError(f"the compiler does not answer {min(refused)!r}")
        return bool(questions) or lexed_again is not None

    def _group(
        self, includer: ResolvedHeader, lines: tuple[IncludeLine, ...], targets: tuple[ResolvedHeader, ...]
    ) -> ResolvedIncludes:
        """The one object for these includes, whichever effects and include paths lead to them."""
        key = (includer, lines, targets)
        if (group := self._groups.get(key)) is None:
            group = self._groups[key] = ResolvedIncludes(includer, lines, targets)
        return group

    def _compiler(self, invocation: Invocation) -> CompilerProfile:
        if invocation not in self._compilers:
            self._compilers[invocation] = _probe(invocation, sorted(self._questions))
        compiler = self._compilers[invocation]
        if isinstance(compiler, str):
            raise UndecidableError(compiler)
        return compiler

    def _search(self, job: Job, setup: UnitSetup, compiler: CompilerProfile) -> HeaderSearch:
        """Commands that differ may still come to the same include path, and then share its search."""
        key = (compiler, job.unit.directory, setup.folders, job.named)
        if key not in self._searches_by_setup:
            path = include_path_of(setup, compiler, job, self.headers.disk)
            arguments = (path, frozenset(job.named.folders), compiler.traits.clang)
            if arguments not in self._searches_by_path:
                self._searches_by_path[arguments] = HeaderSearch(self.headers, *arguments)
            self._searches_by_setup[key] = self._searches_by_path[arguments]
        return self._searches_by_setup[key]


def _probe(invocation: Invocation, likely: list[Question]) -> CompilerProfile | str:
    """The compiler's profile, or why it has none. One of the `likely` questions may be an error to it."""
    try:
        return CompilerProfile(invocation, likely)
    except UndecidableError as error:
        return _probe(invocation, []) if likely else str(error)


def _implicit_spelling(path: str) -> str:
    """GCC looks for stdc-predef.h on the unit's include path, where a project may have its own."""
    return "<stdc-predef.h>" if path.endswith("/stdc-predef.h") else f'"{path}"'
