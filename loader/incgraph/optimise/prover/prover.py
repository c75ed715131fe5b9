"""Says what must be compiled to prove a draft, and compares each result with that of the untouched files."""

import os
import subprocess
import time
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, wait
from functools import cache
from typing import NamedTuple

from incgraph.files.project import suffix
from incgraph.optimise.fix.build import Build, PatchedTree
from incgraph.optimise.fix.edits import Removal
from incgraph.optimise.fix.edits.move import is_own_header
from incgraph.optimise.fix.scope import EditScope
from incgraph.optimise.prover import assembly, command, modules
from incgraph.optimise.prover.compiler import CompileQueue, Depth, Task
from incgraph.optimise.prover.output import Diagnostic
from incgraph.optimise.prover.results import Result, unpacked
from incgraph.preprocess.tracer import UnitIncludes


class OutOfTime(Exception):
    """The budget has ended."""


class Check(NamedTuple):
    unit: int
    header: str = ""  # If given, it is compiled alone, with the unit's command.


class Fault(NamedTuple):
    check: Check
    root: str  # The source, or the header that was compiled alone.
    reason: str
    complaint: Diagnostic | None = None
    path: str = ""  # The file whose text changed.
    broken: bool = False  # The unit fails without any edit.


class Prover:
    def __init__(
        self, build: Build, scope: EditScope, compiler: CompileQueue, deadline: float | None
    ) -> None:
        self._build = build
        self._scope = scope
        self._compiler = compiler
        self._deadline = deadline
        self._show = build.project.show
        self._untouched = cache(lambda check: self._trace(build.base, check))
        self.seconds: dict[int, tuple[float, float]] = {}  # Of each unit before and after, as last compared.

    def checks(self, patched: PatchedTree, changed: set[str]) -> list[Check]:
        """All that edits to `changed` can affect, the likeliest to fail first."""
        build, base = self._build, self._build.base
        above = base.reach.above(*changed) | patched.reach.above(*changed) | {*self._scope.outsiders(changed)}
        checks = [Check(number) for number in patched.reading(changed)]
        for header in above:
            if build.project.holds(header) and not self._scope.is_source(header):
                # One for C and one for C++, with the command of its own source if it has one.
                readers = base.reading([header]) or base.reading(changed)
                readers.sort(key=lambda at: (is_own_header(build.units[at].source, header), -at))
                by_language = {
                    suffix(build.units[at].path) == ".c": at for at in readers if not self._refusal(at)
                }
                checks += [Check(number, header) for number in by_language.values()]

        def urgency(check: Check) -> tuple[bool, bool, int, Check]:
            root = self._root(check)
            near = root in changed or any(is_own_header(root, path) for path in changed)
            return not near, not check.header, len(base.traces[check.unit].files), check

        return sorted(checks, key=urgency)

    def check_of(self, path: str) -> Check:
        """The smallest unit that opens `path`."""
        base = self._build.base
        return Check(min(base.reading([path]), key=lambda number: len(base.traces[number].files)))

    def trace(self, patched: PatchedTree, check: Check) -> UnitIncludes:
        return self._untouched(check) if patched is self._build.base else self._trace(patched, check)

    def _trace(self, patched: PatchedTree, check: Check) -> UnitIncludes:
        if not check.header:
            return patched.traces[check.unit]
        return self._build.tracer.trace(
            [self._build.units[check.unit]], patched.contents | self._stub(check)
        )[0]

    def _stub(self, check: Check) -> dict[str, bytes]:
        source = self._build.units[check.unit].source
        return {source: b'#include "%b"\n' % os.fsencode(check.header)} if check.header else {}

    def _root(self, check: Check) -> str:
        return check.header or self._build.units[check.unit].source

    def _refusal(self, number: int) -> str | None:
        return command.unsupported(self._build.units[number])

    def faults(self, trials: Iterable[tuple[PatchedTree, Check]]) -> Generator[Fault | None]:
        """One for each trial, in their order, whatever the order in which the compiles end."""
        try:
            for judge in [self._start(patched, check) for patched, check in trials]:
                yield judge()
        finally:
            self._compiler.drop_queue()

    def _start(self, patched: PatchedTree, check: Check) -> Callable[[], Fault | None]:
        self.mind_the_time()
        base, root = self._build.base, self._root(check)
        if refusal := self._refusal(check.unit):
            return lambda: self._incomparable(check, refusal)
        traces = {base: self.trace(base, check), patched: self.trace(patched, check)}

        def start(which: PatchedTree, depth: Depth) -> Future[Result]:
            trace = traces[which]
            files = frozenset(
                trace.files | {*self._build.files, *which.pages, root} if trace.failure else trace.files
            )
            contents = {path: page.held_still for path, page in which.pages.items() if path in files}
            return self._compiler.start(
                Task(self._build.units[check.unit], depth, files, contents | self._stub(check))
            )

        if not check.header:
            old, new = start(base, Depth.CODE), start(patched, Depth.CODE)
            return lambda: self._unit_fault(check, self._result(old), self._result(new))
        if traces[base].files.isdisjoint(patched.pages) and not (
            traces[base].failure or traces[patched].failure
        ):
            return lambda: None
        # No unit has code for an inline function that nobody calls, so a change to one shows only here.
        lost = traces[base].files - traces[patched].files
        own = [base.outline(path) for path in lost if self._build.project.holds(path)]
        is_cut = any(isinstance(edit, Removal) for edit in patched.edits.get(root, ()))
        thorough = base.outline(root).has_functions and (
            is_cut or any(each.structure.acts_unnamed for each in own)
        )
        plain = start(patched, Depth.SYNTAX)
        full = [start(which, Depth.ALL_INLINES) for which in (base, patched) if thorough]

        def judge() -> Fault | None:
            error, depth = self._result(plain).error, Depth.SYNTAX
            if full and not error:
                error, depth = self._result(full[1]).error, Depth.ALL_INLINES
            if error:
                if self._result(start(base, depth)).error:
                    return None
                return Fault(
                    check, root, f"{self._show(root)} would not compile alone: {self._said(error)}", error
                )
            codes = [unpacked(self._result(each).code) for each in full]
            if codes and (symbol := assembly.first_difference(*codes, common=True)):
                return Fault(
                    check, root, f"the code of {self._show(root)} changes: {_readable(symbol)}", path=root
                )
            return None

        return judge

    def _incomparable(self, check: Check, cause: str) -> Fault:
        root = self._root(check)
        return Fault(check, root, f"{self._show(root)} cannot be compared: {cause}", broken=True)

    def _unit_fault(self, check: Check, before: Result, after: Result) -> Fault | None:
        root = self._root(check)
        name = self._show(root)
        if before.error and before.error.message == modules.IN_USE:
            return self._incomparable(check, modules.IN_USE)
        if before.error:
            reason = f"{name} does not compile before any edit: {self._said(before.error)}"
            return Fault(check, root, reason, broken=True)
        if after.error:
            return Fault(check, root, self._said(after.error), after.error)
        known = {warning[:3] for warning in before.warnings}
        if warning := next((each for each in after.warnings if each[:3] not in known), None):
            return Fault(check, root, "a new warning: " + self._said(warning, "warning"), warning)
        for path in sorted(before.texts.keys() & after.texts.keys()):
            if before.texts[path] != after.texts[path]:
                reason = f"a macro is lost: the preprocessed code of {self._show(path)} changes in {name}"
                return Fault(check, root, reason, path=path)
        if symbol := before.code != after.code and assembly.first_difference(
            unpacked(before.code), unpacked(after.code)
        ):
            return Fault(check, root, f"the generated code of {name} changes: {_readable(symbol)}")
        if before.starts_streams and not after.starts_streams and after.starts_other_code:
            return Fault(
                check, root, f"a static initialiser of {name} could run before the streams of <iostream>"
            )
        self.seconds[check.unit] = before.seconds, after.seconds
        return None

    def _said(self, complaint: Diagnostic, level: str = "error") -> str:
        place = f"{self._show(complaint.path)}:{complaint.line}: " if complaint.path else ""
        return f"{place}{level}: {complaint.message}"

    def mind_the_time(self) -> None:
        if self._deadline is not None and time.monotonic() > self._deadline:
            raise OutOfTime

    def _result(self, future: Future[Result]) -> Result:
        seconds = None if self._deadline is None else max(0.0, self._deadline - time.monotonic())
        if not wait([future], seconds).done:
            raise OutOfTime
        return future.result()


def _readable(symbol: str) -> str:
    try:
        done = subprocess.run(["c++filt"], input=symbol, capture_output=True, text=True, errors="replace")
    except OSError:
        return symbol
    return done.stdout.strip() or symbol
