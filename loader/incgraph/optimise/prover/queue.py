"""Runs compiles on several threads, and never twice on the same input.

A result is known by a digest of all that can influence it: the compiler, the arguments, the environment and
the content of every file that is read. Only the compiler's verdict on that input is kept. A compile that the
machine let down ends in an exception, and runs again when it is next asked for.
"""

import hashlib
import tempfile
import threading
from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any, Self

from incgraph.build.compiler import (
    CompilerAbortedError,
    CompilerRun,
    OverlayTree,
    program_of,
    run_compiler,
    version_of,
)
from incgraph.errors import InputError
from incgraph.files.project import Project
from incgraph.files.scratch import scratch_folder
from incgraph.optimise.prover.command import relevant_arguments
from incgraph.optimise.prover.compiling import CompileMode, OverlayCompile, UnitVersion, UnusableOutput
from incgraph.optimise.prover.diagnostics import Diagnostic
from incgraph.optimise.prover.originals import OriginalContents
from incgraph.optimise.prover.results import CompileResult, CompileResultCache

# Raise it with any change to what a `CompileResult` means, so that older ones are not found.
_RESULT_VERSION = 5
# Generating code for one large unit can take far longer than preprocessing it.
TIMEOUT_SECONDS = 3600


@dataclass
class CompileCounts:
    """The work that a prover has done so far."""

    compiled: int = 0
    reused: int = 0  # Results that an earlier run had left in the cache.
    seconds: float = 0.0  # The CPU time of all compilers.


class CompileQueue:
    """A pool of `jobs` threads, for use in a `with` block. Only one thread may start compiles."""

    def __init__(self, project: Project, originals: OriginalContents, jobs: int) -> None:
        self.counts = CompileCounts()
        self._counts_lock = threading.Lock()
        self._project = project
        self._originals = originals
        self._cache = CompileResultCache()
        self._pool = ThreadPoolExecutor(jobs)
        self._futures: dict[str, Future[CompileResult]] = {}
        self._overlays: dict[int, OverlayTree] = {}  # By thread. Building one is slow, so each keeps its own.
        self._closing = threading.Event()
        self._cleanup = ExitStack()

    def __enter__(self) -> Self:
        self._scratch = self._cleanup.enter_context(scratch_folder())
        self._cleanup.callback(self._pool.shutdown, cancel_futures=True)
        self._cleanup.callback(self._closing.set)
        return self

    def __exit__(self, *exception: Any) -> None:
        """Kills the compilers, waits for the threads, and then removes the scratch folder."""
        self._cleanup.__exit__(*exception)

    def start(self, version: UnitVersion, mode: CompileMode) -> Future[CompileResult]:
        key = self._key(version, mode)
        future = self._futures.get(key)
        if future is None or future.cancelled() or (future.done() and future.exception()):
            future = self._futures[key] = self._pool.submit(self._result, key, version, mode)
        return future

    def cancel_queued(self) -> None:
        for future in self._futures.values():
            future.cancel()

    def _key(self, version: UnitVersion, mode: CompileMode) -> str:
        unit, files, replaced = version
        program = program_of(unit)
        contents = [
            (
                path,
                hashlib.sha256(replaced[path]).digest() if path in replaced else self._originals.digest(path),
            )
            for path in sorted(files)
        ]
        command = (program, version_of(program), relevant_arguments(unit), unit.directory, unit.environment)
        # A sanitiser stores paths with their lengths, so the length of the overlay's path shows in the code.
        setting = (_RESULT_VERSION, mode.name, self._project.root, len(self._scratch))
        return hashlib.sha256(ascii((setting, command, contents)).encode()).hexdigest()

    # The methods below run in the pool's threads.

    def _result(self, key: str, version: UnitVersion, mode: CompileMode) -> CompileResult:
        if cached := self._cache.get(key):
            with self._counts_lock:
                self.counts.reused += 1
            return cached
        try:
            result = self._compile(version, mode)
        except UnusableOutput as error:
            return CompileResult.failed(Diagnostic("", 0, str(error), []))
        self._originals.refuse_if_changed(version.files)
        self._cache.put(key, result)
        with self._counts_lock:
            self.counts.compiled += 1
        return result

    def _compile(self, version: UnitVersion, mode: CompileMode) -> CompileResult:
        thread = threading.get_ident()
        if thread not in self._overlays:
            self._overlays[thread] = OverlayTree(tempfile.mkdtemp(dir=self._scratch) + "/top")
        overlay = self._overlays[thread]
        try:
            return OverlayCompile(version, self._project, self._originals, overlay, self._run).run(mode)
        except OSError:
            # A full disk may have left half a file there, which the next compile would take for its input.
            del self._overlays[thread]
            raise

    def _run(self, command: list[str], directory: str, variables: Mapping[str, str]) -> CompilerRun:
        try:
            run = run_compiler(
                command, directory, variables.items(), timeout=TIMEOUT_SECONDS, cancel=self._closing
            )
        except InputError as error:  # A compiler that cannot be started has not judged the files either.
            raise CompilerAbortedError(str(error)) from error
        with self._counts_lock:
            self.counts.seconds += run.cpu_seconds
        return run
