"""Runs the build's compiler on edited files, on all cores, and never twice on the same input."""

import hashlib
import os
import tempfile
import threading
from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from enum import Enum
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, Self

from incgraph.build.compiler import OverlayTree, identity, program_of, run_compiler, runs_clang
from incgraph.build.units import TranslationUnit
from incgraph.errors import InputError
from incgraph.files.disk import parent
from incgraph.files.project import Project, suffix
from incgraph.files.scratch import scratch_folder
from incgraph.optimise.fix.source.originals import Originals
from incgraph.optimise.prover import command, modules, output
from incgraph.optimise.prover.assembly import Assembly
from incgraph.optimise.prover.output import Diagnostic
from incgraph.optimise.prover.results import Result, Results, failed, packed

# Raise it with any change to what a `Result` means.
_METHOD = 4
# Generating code for one large unit can take far longer than preprocessing it.
_TIMEOUT_SECONDS = 3600


class Depth(Enum):
    SYNTAX = 1
    CODE = 2
    ALL_INLINES = 3  # Code also for the inline functions that nothing calls.


class Task(NamedTuple):
    unit: TranslationUnit
    depth: Depth
    files: frozenset[str]  # All that it will open.
    contents: Mapping[str, bytes]  # Those of them that differ from the disk.


class _Unfinished(Exception):
    """The compile says nothing about its input, and is not worth keeping."""


class CompileQueue:
    def __init__(self, project: Project, originals: Originals, jobs: int) -> None:
        self.compiles = self.reused = 0
        self.seconds = 0.0
        self._project = project
        self._originals = originals
        self._results = Results()
        self._resources = ExitStack()
        self._scratch = self._resources.enter_context(scratch_folder())
        self._pool = ThreadPoolExecutor(jobs)
        self._futures: dict[str, Future[Result]] = {}
        self._thread = threading.local()
        self._lock = threading.Lock()
        self._cancel = threading.Event()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: Any) -> None:
        try:
            self._cancel.set()
            self._pool.shutdown(cancel_futures=True)
        finally:
            self._resources.__exit__(*exception)

    def start(self, task: Task) -> Future[Result]:
        unit = task.unit
        inputs = [
            (path, hashlib.sha256(task.contents[path]).digest())
            if path in task.contents
            else (path, self._originals.digest(path))
            for path in sorted(task.files)
        ]
        settings = (program_of(unit), command.arguments(unit), unit.directory, unit.environment, task.depth)
        method = (_METHOD, identity(program_of(unit)), self._project.root, len(self._scratch))
        key = hashlib.sha256(ascii((method, settings, inputs)).encode()).hexdigest()
        if key not in self._futures or self._futures[key].cancelled():
            self._futures[key] = self._pool.submit(self._result, key, task)
        return self._futures[key]

    def drop_queue(self) -> None:
        for future in self._futures.values():
            future.cancel()

    def _result(self, key: str, task: Task) -> Result:
        if known := self._results.get(key):
            with self._lock:
                self.reused += 1
            return known
        try:
            result = self._compile(task)
        except _Unfinished as error:
            return failed(Diagnostic("", 0, str(error), []))
        self._originals.refuse_changed(task.files)
        self._results.put(key, result)
        with self._lock:
            self.compiles += 1
        return result

    def _mirror(self, task: Task) -> OverlayTree:
        if not hasattr(self._thread, "mirror"):
            # The names are of one length, since a sanitizer stores paths with their lengths.
            self._thread.mirror = OverlayTree(tempfile.mkdtemp(dir=self._scratch) + "/top")
        mirror: OverlayTree = self._thread.mirror
        own = [path for path in task.files if self._project.holds(path)]
        mirror.enter_for(task.unit)
        mirror.enter(map(parent, own))
        contents = dict(task.contents)
        for path in task.files:
            text = contents[path] if path in contents else self._originals.read(path)
            if (redirected := mirror.redirected(text)) != text:
                contents[path] = redirected
        mirror.show(contents)
        return mirror

    def _compile(self, task: Task) -> Result:
        unit, mirror = task.unit, self._mirror(task)
        clang = runs_clang(unit)
        words = [program_of(unit), *command.in_mirror(unit, mirror, clang)]

        @cache
        def real(path: str) -> str:
            return os.path.realpath(os.path.join(unit.directory, path.removeprefix(mirror.top)))

        while True:
            text, report, _ = self._run(
                [*words, "-E", "-w", *["-fpch-preprocess"] * (not clang)], task, mirror
            )
            pieces = output.pieces(text or b"")
            escaped = output.precompiled(text or b"") + [
                path
                for path in pieces
                if real(path) in task.contents
                and os.path.realpath(os.path.join(mirror.top + unit.directory, path)) == real(path)
            ]
            if not escaped:
                break
            spelled = (os.path.join(unit.directory, path.removeprefix(mirror.top)) for path in escaped)
            if not mirror.enter(map(parent, spelled)):
                raise _Unfinished(f"the compiler cannot be made to read an edited copy of {real(escaped[0])}")
        if modules.are_used(unit, text or b""):
            raise _Unfinished(modules.IN_USE)
        own: dict[str, list[bytes]] = {}
        for path, texts in pieces.items():
            if self._project.holds(real(path)) and not path.startswith("<") and os.path.isfile(real(path)):
                own.setdefault(real(path), []).extend(texts)
        digests = {path: output.text_digest(texts) for path, texts in own.items()}
        if text is not None and suffix(unit.path) in (".s", ".sx"):
            whole = output.text_digest([part for texts in pieces.values() for part in texts])
            return Result(None, [], digests, packed({"the assembly": whole}), False, False, 0.0)

        inlines = ["-O0", "-femit-all-decls" if clang else "-fkeep-inline-functions"]
        action = {Depth.SYNTAX: ["-fsyntax-only"], Depth.CODE: ["-S"], Depth.ALL_INLINES: ["-S", *inlines]}
        code, report, seconds = self._run([*words, *action[task.depth]], task, mirror)
        errors, warnings = output.complaints(report.replace(mirror.top, ""), real)
        if code is None or text is None:
            if not errors or not errors[0].path:
                raise _Unfinished(
                    errors[0].message if errors else report.strip().split("\n")[0] or "it failed"
                )
            return failed(errors[0], seconds)
        if real(unit.path) not in map(real, pieces) or (task.depth is not Depth.SYNTAX and not code):
            raise _Unfinished(f"{unit.arguments[0]} does not answer -E and -S as GCC and Clang do")
        assembly = Assembly(code.replace(os.fsencode(mirror.top), b"").decode("latin-1"))
        symbols = assembly.digests(local_functions=task.depth is Depth.ALL_INLINES)
        streams = b"*__ioinit" in text
        return Result(
            None, warnings, digests, packed(symbols), streams, assembly.starts_other_code(), seconds
        )

    def _run(self, words: list[str], task: Task, mirror: OverlayTree) -> tuple[bytes | None, str, float]:
        """The output, or None after a failure; the complaints; and the CPU time."""
        target = Path(mirror.top).with_name("output")
        target.write_bytes(b"")
        variables = mirror.environment(task.unit) | {"TMPDIR": str(target.parent)}
        try:
            run = run_compiler(
                [*words, "-o", str(target)],
                mirror.top + task.unit.directory,
                variables.items(),
                timeout=_TIMEOUT_SECONDS,
                cancel=self._cancel,
            )
        except InputError as error:
            raise _Unfinished(str(error)) from error
        with self._lock:
            self.seconds += run.cpu_seconds
        return (
            None if run.returncode else target.read_bytes(),
            os.fsdecode(run.stdout + run.stderr),
            run.cpu_seconds,
        )
