"""The prover itself: the rules by which two versions of a translation unit count as the same."""

from collections.abc import Callable, Iterable
from enum import Enum
from typing import Any, NamedTuple, Self

from incgraph.build.compiler import CompilerAbortedError
from incgraph.files.project import Project
from incgraph.optimise.prover import modules
from incgraph.optimise.prover.assembly.digests import first_difference
from incgraph.optimise.prover.assembly.references import UNGUARDED
from incgraph.optimise.prover.command import why_not_comparable
from incgraph.optimise.prover.compiling import CompileMode, UnitVersion
from incgraph.optimise.prover.diagnostics import Diagnostic
from incgraph.optimise.prover.originals import OriginalContents
from incgraph.optimise.prover.pool import CompilerPool
from incgraph.optimise.prover.queue import CompileQueue
from incgraph.optimise.prover.results import CompileResult
from incgraph.optimise.prover.sections import lost_section
from incgraph.optimise.prover.streams import CallGraph
from incgraph.optimise.prover.symbol_names import demangled


class Conclusion(Enum):
    """The answer to a comparison. Only DIFFERENT lays the blame on the replaced files."""

    SAME = 1
    DIFFERENT = 2  # That includes a new error or a new warning.
    NOT_COMPARABLE = 3  # The first version does not compile, or the prover cannot read this unit's code.
    UNDECIDED = 4  # The compiler crashed, timed out or did not start. Another try may succeed.


class CodeComparison(NamedTuple):
    """A conclusion, and what led to it."""

    conclusion: Conclusion
    reason: str = ""  # One line for the user, unless the conclusion is SAME.
    diagnostic: Diagnostic | None = None  # The new error or warning, if that is the difference.
    path: str = ""  # The file of that diagnostic, or the one whose preprocessed text changed.
    # The CPU time of compiling each version. `Prover.compare` gives it with SAME.
    seconds_before: float = 0.0
    seconds_after: float = 0.0


PendingComparison = Callable[[], CodeComparison]
"""Waits for a comparison that has been started.

It raises `OutOfTime` at the deadline. If the disk or the memory ran out, or the compiler was killed, it
raises an exception that leaves the prover's `with` block as a `MachineError`. That is never cached.
"""

Program = Callable[[], Iterable[UnitVersion]]
"""Lists the units that may be linked together, as they are before any file is replaced."""


class Prover:
    """Compares versions of translation units, with up to `jobs` compilers at once.

    Use it in a `with` block, whose end kills the compilers that still run and removes the scratch files.
    `deadline` is a value of `time.monotonic`. Only the files of `project` have their text compared.
    """

    def __init__(
        self, project: Project, originals: OriginalContents, *, jobs: int, deadline: float | None = None
    ) -> None:
        self._show = project.show
        self._pool = CompilerPool(originals, jobs, deadline)
        self._queue = CompileQueue(project, originals, self._pool)
        self.counts = self._pool.counts
        self._call_graphs: dict[Program | None, CallGraph] = {}

    def __enter__(self) -> Self:
        self._pool.__enter__()
        return self

    def __exit__(self, *exception: Any) -> None:
        self._pool.__exit__(*exception)

    def compare(
        self, before: UnitVersion, after: UnitVersion, program: Program | None = None
    ) -> PendingComparison:
        """Starts the full proof, with the unit's own flags. The versions are the same if `after`

        - compiles, with no warning that `before` lacks;
        - preprocesses to the same text in each of the project's files that both read;
        - generates the same code and data;
        - keeps the initialiser of <iostream> in its place, if anything might print before or after `main`.

        The last rule compiles all of `program`, once, when a unit first loses that initialiser. Without
        `program` the unit is taken to be linked alone, with libraries that may print.
        """
        name = self._show(before.unit.source)
        if cause := why_not_comparable(before.unit) or why_not_comparable(after.unit):
            return lambda: _not_comparable(name, cause)
        old, new = self._queue.start(before, CompileMode.CODE), self._queue.start(after, CompileMode.CODE)

        def conclude() -> CodeComparison:
            old_result, new_result = self._pool.wait(old), self._pool.wait(new)
            comparison = self._compare_code(name, old_result, new_result)
            if comparison.conclusion is Conclusion.SAME and _streams_may_start_later(old_result, new_result):
                is_lost = new_result.sizes_ahead_of_streams is None
                return self._early_use_of_streams(before, after, program, is_lost=is_lost) or comparison
            return comparison

        return self._pending(name, conclude)

    def still_compiles(self, before: UnitVersion, after: UnitVersion, name: str) -> PendingComparison:
        """Starts a quick check of the syntax alone. `name` is what a reason calls the code.

        It is SAME if `after` has no error. If it has one, `before` is compiled to see whether that is new.
        """
        if cause := why_not_comparable(after.unit):
            return lambda: _not_comparable(name, cause)
        new = self._queue.start(after, CompileMode.SYNTAX)

        def conclude() -> CodeComparison:
            new_result = self._pool.wait(new)
            if not new_result.error:
                return CodeComparison(Conclusion.SAME)
            old_result = self._pool.wait(self._queue.start(before, CompileMode.SYNTAX))
            return self._compare_errors(name, old_result, new_result)

        return self._pending(name, conclude)

    def compare_functions(self, before: UnitVersion, after: UnitVersion, name: str) -> PendingComparison:
        """Starts a comparison of each function that both versions define, inline and uncalled ones too.

        A function that only one version has is no difference. `name` is what a reason calls the code.
        """
        if cause := why_not_comparable(before.unit) or why_not_comparable(after.unit):
            return lambda: _not_comparable(name, cause)
        old = self._queue.start(before, CompileMode.ALL_FUNCTIONS)
        new = self._queue.start(after, CompileMode.ALL_FUNCTIONS)

        def conclude() -> CodeComparison:
            old_result, new_result = self._pool.wait(old), self._pool.wait(new)
            if old_result.error or new_result.error:
                return self._compare_errors(name, old_result, new_result)
            symbol = first_difference(old_result.symbols(), new_result.symbols(), only_common=True)
            if symbol:
                return _different(f"the code of {name} changes: {demangled(symbol)}")
            return CodeComparison(Conclusion.SAME)

        return self._pending(name, conclude)

    def cancel_queued(self) -> None:
        """Drops the compiles that have not begun. Do not wait afterwards for what was started before."""
        self._pool.cancel_queued()

    def check_deadline(self) -> None:
        """Raises `OutOfTime` if the deadline has passed. It is for callers that do slow work of their own."""
        self._pool.check_deadline()

    def _pending(self, name: str, conclude: PendingComparison) -> PendingComparison:
        """Makes a crash or a timeout a conclusion, since other units may well compile."""

        def conclude_or_give_up() -> CodeComparison:
            try:
                return conclude()
            except CompilerAbortedError as error:
                return CodeComparison(Conclusion.UNDECIDED, f"{name} could not be checked: {error}")

        return conclude_or_give_up

    def _compare_errors(self, name: str, before: CompileResult, after: CompileResult) -> CodeComparison:
        """Concludes from two results of which at least one has an error."""
        if before.error and before.error.message == modules.USES_MODULES:
            return _not_comparable(name, modules.USES_MODULES)
        if before.error:
            reason = f"{name} does not compile before any edit: {before.error.formatted('error', self._show)}"
            return CodeComparison(Conclusion.NOT_COMPARABLE, reason)
        assert after.error
        return _different(after.error.formatted("error", self._show), after.error)

    def _compare_code(self, name: str, before: CompileResult, after: CompileResult) -> CodeComparison:
        if before.error or after.error:
            return self._compare_errors(name, before, after)
        old_warnings = {(warning.path, warning.line, warning.message) for warning in before.warnings}
        for warning in after.warnings:
            if (warning.path, warning.line, warning.message) not in old_warnings:
                return _different(f"a new warning: {warning.formatted('warning', self._show)}", warning)
        for path in sorted(before.text_digests.keys() & after.text_digests.keys()):
            if before.text_digests[path] != after.text_digests[path]:
                reason = f"a macro is lost: the preprocessed code of {self._show(path)} changes in {name}"
                return CodeComparison(Conclusion.DIFFERENT, reason, path=path)
        if lost := lost_section(before.text_digests, after.text_digests):
            path, line = lost
            reason = f"{self._show(path)} would no longer bring the code of its line {line}"
            return CodeComparison(Conclusion.DIFFERENT, reason, path=path)
        if before.packed_symbols != after.packed_symbols:
            symbol = first_difference(before.symbols(), after.symbols())
            if symbol:
                return _different(f"the generated code of {name} changes: {demangled(symbol)}")
        return CodeComparison(Conclusion.SAME, seconds_before=before.seconds, seconds_after=after.seconds)

    def _early_use_of_streams(
        self, before: UnitVersion, after: UnitVersion, program: Program | None, *, is_lost: bool
    ) -> CodeComparison | None:
        """Returns why the unit's initialiser of <iostream> cannot be lost or come later, or None."""
        name = self._show(before.unit.source)
        old = self._queue.start(before, CompileMode.REFERENCES)
        new = self._queue.start(after, CompileMode.REFERENCES)
        old_result, new_result = self._pool.wait(old), self._pool.wait(new)
        if error := old_result.error or new_result.error:
            return _different(
                f"{name} may need the streams of <iostream>: {error.formatted('error', self._show)}"
            )
        exposed = set(new_result.symbols()[UNGUARDED]).difference(old_result.symbols()[UNGUARDED])
        if not exposed and not is_lost:
            return None
        graph = self._call_graph(program)
        graph.add(name, old_result.symbols())
        suspects = [(name, exposed)]
        if is_lost:  # Other units may have relied on it.
            suspects += graph.unguarded.items()
        for unit, symbols in suspects:
            if symbol := graph.may_use_a_stream(symbols):
                reason = f"a static initialiser of {unit} could run before the streams of <iostream>"
                return _different(f"{reason}, and reaches {demangled(symbol)}")
        return None

    def _call_graph(self, program: Program | None) -> CallGraph:
        if program is None:
            return CallGraph()
        if program not in self._call_graphs:
            graph = CallGraph()
            compiles = []
            for version in program():
                name = self._show(version.unit.source)
                if why_not_comparable(version.unit):
                    graph.add_unknown(name)
                else:
                    compiles.append((name, self._queue.start(version, CompileMode.REFERENCES)))
            for name, future in compiles:
                result = self._pool.wait(future)
                if result.error:
                    graph.add_unknown(name)
                else:
                    graph.add(name, result.symbols())
            self._call_graphs[program] = graph
        return self._call_graphs[program]


def _streams_may_start_later(before: CompileResult, after: CompileResult) -> bool:
    """Whether the unit loses the initialiser of <iostream>, or has text ahead of it that was not."""
    old, new = before.sizes_ahead_of_streams, after.sizes_ahead_of_streams
    if old is None:
        return False
    return new is None or any(size > old.get(path, 0) for path, size in new.items())


def _different(reason: str, diagnostic: Diagnostic | None = None) -> CodeComparison:
    return CodeComparison(Conclusion.DIFFERENT, reason, diagnostic, diagnostic.path if diagnostic else "")


def _not_comparable(name: str, cause: str) -> CodeComparison:
    return CodeComparison(Conclusion.NOT_COMPARABLE, f"{name} cannot be compared: {cause}")
