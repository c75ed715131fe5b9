"""Decides what must be compiled to prove a patched tree, and puts those questions to the prover.

There are two kinds of check. Each translation unit that reads an edited file must give the same code. And
each header that reaches an edited file must still compile alone if it did before, since files outside this
build may include it first. Both kinds are repeated with NDEBUG flipped.

A check that the compiler passes can still fail for what the compiler cannot see: a condition that may flip in
another configuration, or a header of static assertions that nothing reads any more.
"""

import os
from collections.abc import Callable, Generator, Iterable
from functools import cache
from typing import NamedTuple

from incgraph.build.units import TranslationUnit
from incgraph.files.project import suffix
from incgraph.optimise.editing.build import EditableBuild, PatchedTree
from incgraph.optimise.editing.conditions import ConditionGuard
from incgraph.optimise.editing.edits import RemovedInclude
from incgraph.optimise.editing.edits.include import is_own_header
from incgraph.optimise.editing.flipped import FlippedBuild
from incgraph.optimise.editing.scope import EditScope
from incgraph.optimise.prover import (
    CodeComparison,
    Conclusion,
    Diagnostic,
    Prover,
    UnitVersion,
    why_not_comparable,
)
from incgraph.preprocess.tracer import UnitIncludes


class UnitCheck(NamedTuple):
    """A translation unit to compare, or a header to compile alone with that unit's command."""

    unit: int  # An index into `EditableBuild.units`.
    header: str = ""
    flipped: bool = False  # The command has NDEBUG flipped.


class FailedCheck(NamedTuple):
    """Why a check did not pass."""

    check: UnitCheck
    main_file: str  # The unit's source, or the header that was compiled alone.
    reason: str
    diagnostic: Diagnostic | None = None
    path: str = ""  # The file that the diagnostic is about, or whose code changed, if that is known.
    # The edits are not to blame: the unit fails without them or cannot be compared, or the compiler gave up.
    inconclusive: bool = False
    lost_header: str = ""  # The header that must come back, if that is known without a diagnostic.


class MovedText(NamedTuple):
    """Says that a tree has moved the text of one header into new files."""

    header: str
    marked: bytes  # Its old text, with the sections that `prover.section_start` marks in the new files too.
    new_files: frozenset[str]

    def origin(self, path: str) -> str:
        return self.header if path in self.new_files else path


NOTHING_MOVED = MovedText("", b"", frozenset())


class CompileSeconds(NamedTuple):
    """The CPU time of compiling a unit without the edits and with them."""

    before: float
    after: float


_PendingCheck = Callable[[], FailedCheck | None]  # Waits for the compiles, and returns None if it passed.


class PatchChecker:
    """Lists and runs the checks of patched trees. Every comparison is with the unpatched tree."""

    def __init__(
        self, build: EditableBuild, scope: EditScope, prover: Prover, moved: MovedText = NOTHING_MOVED
    ) -> None:
        self.seconds: dict[int, CompileSeconds] = {}  # By unit, from its latest check that passed.
        # The units that compile as they are and not with NDEBUG flipped, even without edits, and why.
        self.not_flippable: dict[int, str] = {}
        self._build = build
        self._flipped = FlippedBuild(build)
        self._conditions = ConditionGuard(build, scope.generated, moved.header, moved.origin)
        self._moved = moved
        self._scope = scope
        self._prover = prover
        self._unpatched_trace = cache(lambda check: self._trace(build.unpatched, check))

    def checks_for(self, tree: PatchedTree, edited: set[str]) -> list[UnitCheck]:
        """Returns all checks that edits to the files `edited` can affect, the likeliest to fail first."""
        unpatched = self._build.unpatched
        checks = [UnitCheck(number) for number in tree.units_reading(edited)]
        includers = unpatched.graph.transitive_includers(*edited) | tree.graph.transitive_includers(*edited)
        for path in includers.union(self._scope.uncompiled_includers(edited)):
            if self._build.project.holds(path) and not self._scope.is_source(path):
                checks += self._header_checks(path, edited)
        checks += [
            check._replace(flipped=True)
            for check in checks
            if check.header and self._flipped.may_differ(check.unit, self.trace(unpatched, check))
        ]
        checks += [UnitCheck(number, flipped=True) for number in self._flipped.units_reading(tree, edited)]

        def priority(check: UnitCheck) -> tuple[bool, bool, bool, int, UnitCheck]:
            """Flipped checks come last. Files near the edit come first, then headers, then small units."""
            main_file = self._main_file(check)
            is_near = main_file in edited or any(is_own_header(main_file, path) for path in edited)
            size = len(unpatched.traces[check.unit].files)
            return check.flipped, not is_near, not check.header, size, check

        return sorted(checks, key=priority)

    def _header_checks(self, header: str, edited: set[str]) -> list[UnitCheck]:
        """Returns one check for each of C and C++ in which the header is read.

        It borrows the command of the header's own source if it has one, or else of its first reader.
        """
        units, unpatched = self._build.units, self._build.unpatched
        readers = unpatched.units_reading([header]) or unpatched.units_reading(edited)
        readers.sort(key=lambda number: not is_own_header(units[number].source, header))
        by_language: dict[str, UnitCheck] = {}
        for number in readers:
            language = "C" if suffix(units[number].path) == ".c" else "C++"
            if language not in by_language and not why_not_comparable(units[number]):
                by_language[language] = UnitCheck(number, header)
        return list(by_language.values())

    def units_reading(self, tree: PatchedTree, paths: set[str]) -> list[int]:
        """Returns the units that read any of `paths`, as they are or with NDEBUG flipped."""
        return sorted({*tree.units_reading(paths), *self._flipped.units_reading(tree, paths)})

    def cheapest_check(self, path: str) -> UnitCheck:
        """Returns the check of the smallest unit that reads `path`."""
        unpatched = self._build.unpatched
        readers = unpatched.units_reading([path])
        return UnitCheck(min(readers, key=lambda number: len(unpatched.traces[number].files)))

    def trace(self, tree: PatchedTree, check: UnitCheck) -> UnitIncludes:
        """Returns what the check includes when it is compiled in `tree`."""
        if tree is self._build.unpatched:
            return self._unpatched_trace(check)
        return self._trace(tree, check)

    def _trace(self, tree: PatchedTree, check: UnitCheck) -> UnitIncludes:
        if not check.header and not check.flipped:
            return tree.traces[check.unit]
        [trace] = self._build.tracer.trace([self._unit(check)], tree.contents | self._stub(check))
        return trace

    def _unit(self, check: UnitCheck) -> TranslationUnit:
        return self._flipped.unit(check.unit) if check.flipped else self._build.units[check.unit]

    def _stub(self, check: UnitCheck) -> dict[str, bytes]:
        """A header is compiled alone by replacing the unit's source with one line that includes it."""
        if not check.header:
            return {}
        return {self._build.units[check.unit].source: b'#include "%b"\n' % os.fsencode(check.header)}

    def _main_file(self, check: UnitCheck) -> str:
        return check.header or self._build.units[check.unit].source

    def run(self, checks: Iterable[tuple[PatchedTree, UnitCheck]]) -> Generator[FailedCheck | None]:
        """Starts all checks at once, and yields for each, in the given order, how it failed or None.

        Closing the generator cancels the compiles that have not begun.
        """
        checks = list(checks)
        # The tracer is quicker if it need not switch between the trees for each check.
        for _, check in checks:
            self._prover.check_deadline()
            self._unpatched_trace(check._replace(header=self._moved.origin(check.header)))
        try:
            pending = [self._start(tree, check) for tree, check in checks]
            for wait in pending:
                yield wait()
        finally:
            self._prover.cancel_queued()

    def _start(self, tree: PatchedTree, check: UnitCheck) -> _PendingCheck:
        self._prover.check_deadline()
        if check.header:
            return self._start_header(tree, check)
        return self._start_unit(tree, check)

    def _start_unit(self, tree: PatchedTree, check: UnitCheck) -> _PendingCheck:
        unpatched = self._build.unpatched
        old, new = self.trace(unpatched, check), self.trace(tree, check)
        before, after = self._version(unpatched, check, old), self._version(tree, check, new)
        pending = self._prover.compare(before, after, self._program)

        def wait() -> FailedCheck | None:
            comparison = pending()
            if check.flipped and comparison.conclusion is Conclusion.NOT_COMPARABLE:
                # The project has no such configuration, so there is none to break.
                self.not_flippable[check.unit] = self._failure(check, comparison).reason
                return None
            if comparison.conclusion is not Conclusion.SAME:
                return self._failure(check, comparison)
            if not check.flipped:
                self.seconds[check.unit] = CompileSeconds(comparison.seconds_before, comparison.seconds_after)
            return self._changed_condition(tree, check, old, new) or self._lost_checks(tree, check, old, new)

        return wait

    def _program(self) -> list[UnitVersion]:
        """Returns all units before any edit, and their twins with NDEBUG flipped where those preprocess."""
        unpatched = self._build.unpatched
        twins = self._flipped.units_reading(unpatched, self._build.opened_files)
        checks = [UnitCheck(number) for number in range(len(self._build.units))]
        checks += [UnitCheck(number, flipped=True) for number in twins]
        traces = {check: self.trace(unpatched, check) for check in checks}
        return [
            self._version(unpatched, check, trace)
            for check, trace in traces.items()
            if not (check.flipped and trace.failure)
        ]

    def _start_header(self, tree: PatchedTree, check: UnitCheck) -> _PendingCheck:
        # A new file must compile alone if the header did from which its text comes.
        old_check = check._replace(header=self._moved.origin(check.header))
        old, new = self.trace(self._build.unpatched, old_check), self.trace(tree, check)
        if old.files.isdisjoint(tree.contents) and not (old.failure or new.failure):
            return lambda: None  # On its own, the header reads no edited file.
        before = self._version(self._build.unpatched, old_check, old)
        after = self._version(tree, check, new)
        name = self._build.project.show(check.header)
        questions = [self._prover.still_compiles(before, after, name)]
        if check.header == self._moved.header:  # It must bring all that it did, also where no unit reads it.
            questions.append(self._prover.compare(before, after))
        if self._functions_may_change(tree, check.header, lost=old.files - new.files):
            questions.append(self._prover.compare_functions(before, after, name))

        def wait() -> FailedCheck | None:
            for pending in questions:
                comparison = pending()
                if comparison.conclusion is Conclusion.NOT_COMPARABLE:
                    return None  # It did not compile alone before either.
                if comparison.conclusion is Conclusion.SAME:
                    continue
                failure = self._failure(check, comparison)
                if failure.diagnostic:
                    return failure._replace(reason=f"{name} would not compile alone: {failure.reason}")
                return failure._replace(path=check.header)
            return self._changed_condition(tree, check, old, new) if check == old_check else None

        return wait

    def _changed_condition(
        self, tree: PatchedTree, check: UnitCheck, old: UnitIncludes, new: UnitIncludes
    ) -> FailedCheck | None:
        main_file, show = self._main_file(check), self._build.project.show
        changed = self._conditions.changed_condition(main_file, old, tree, new)
        if not changed:
            return None
        order = "would no longer come first" if changed.is_lost else "would come first"
        reason = (
            f"{show(changed.tester)} tests {changed.macro}, and {show(changed.header)}, which may set it in "
            f"another configuration, {order} in {show(main_file)}"
        )
        lost_header = changed.header if changed.is_lost else ""
        return FailedCheck(check, main_file, reason, path=changed.tester, lost_header=lost_header)

    def _lost_checks(
        self, tree: PatchedTree, check: UnitCheck, old: UnitIncludes, new: UnitIncludes
    ) -> FailedCheck | None:
        """A header of checks may leave a unit along with its includer, but not the whole build."""
        for path in sorted(old.files - new.files):
            if path not in tree.graph.included_by and self._scope.holds_only_checks(path) and not new.failure:
                reason = f"no unit would read the checks in {self._build.project.show(path)}"
                return FailedCheck(check, self._main_file(check), reason, lost_header=path)
        return None

    def _functions_may_change(self, tree: PatchedTree, header: str, lost: set[str]) -> bool:
        """Whether to compare the header's inline functions, for which no unit has code unless it calls them.

        That is slow, so it is done only if the header itself loses a line, or if it loses a file of the
        project that can act on it without being named.
        """
        unpatched = self._build.unpatched
        if not unpatched.outline(header).defines_functions:
            return False
        if any(isinstance(edit, RemovedInclude) for edit in tree.edits.get(header, ())):
            return True
        return any(
            unpatched.outline(path).structure.has_operator_or_specialisation
            for path in lost
            if self._build.project.holds(path)
        )

    def _version(self, tree: PatchedTree, check: UnitCheck, trace: UnitIncludes) -> UnitVersion:
        files = frozenset(trace.files)
        if trace.failure:  # What it reads is not known, so it may read anything.
            files = files.union(self._build.opened_files, tree.contents, [self._main_file(check)])
            if check.flipped:  # No unit need have opened what only the other configuration includes.
                files |= self._build.by_name.transitive_includes(self._main_file(check))
        replaced = {path: file.content_to_prove for path, file in tree.edited_files.items() if path in files}
        if self._moved.header in files:
            replaced.setdefault(self._moved.header, self._moved.marked)
        return UnitVersion(self._unit(check), files, replaced | self._stub(check))

    def _failure(self, check: UnitCheck, comparison: CodeComparison) -> FailedCheck:
        configuration = f"{self._flipped.description(check.unit)}, " if check.flipped else ""
        return FailedCheck(
            check,
            self._main_file(check),
            configuration + comparison.reason,
            comparison.diagnostic,
            comparison.path,
            inconclusive=comparison.conclusion is not Conclusion.DIFFERENT,
        )
