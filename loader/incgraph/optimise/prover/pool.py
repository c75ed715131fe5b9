"""Runs compilers on several threads, and never twice on the same input.

A result is known by a digest of all that can influence it: the compiler, the arguments, the environment and
the content of every file that is read. Only the compiler's verdict on that input is kept. A compile that the
machine let down ends in an exception, and runs again when it is next asked for.
"""

import hashlib
import threading
import time
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any, Self, TypeVar

from incgraph.build.compiler import CompilerAbortedError, CompilerRun, program_of, run_compiler, version_of
from incgraph.build.units import TranslationUnit
from incgraph.errors import InputError
from incgraph.files.scratch import scratch_folder
from incgraph.optimise.prover.cache import ResultCache
from incgraph.optimise.prover.originals import OriginalContents

T = TypeVar("T")

# Generating code for one large unit can take far longer than preprocessing it.
TIMEOUT_SECONDS = 3600
# Ctrl-C may reach another thread, and Python then acts on it only when the main one wakes.
_LONGEST_SLEEP_SECONDS = 0.2


class OutOfTime(Exception):
    """The prover's deadline has passed."""


@dataclass
class CompileCounts:
    """The work that a prover has done so far."""

    compiled: int = 0
    reused: int = 0  # Results that an earlier run had left in the cache.
    seconds: float = 0.0  # The CPU time of all compilers.


def result_key(unit: TranslationUnit, *inputs: object) -> str:
    """The name of a result that depends on the unit's compiler, on where that runs, and on `inputs`."""
    program = program_of(unit)
    compiler = (program, version_of(program), unit.directory, unit.environment)
    return hashlib.sha256(ascii((compiler, inputs)).encode()).hexdigest()


class CompilerPool:
    """`jobs` threads and a scratch folder, for use in a `with` block. Only one thread may start work.

    `deadline` is a value of `time.monotonic`.
    """

    def __init__(self, originals: OriginalContents, jobs: int, deadline: float | None) -> None:
        self.counts = CompileCounts()
        self._counts_lock = threading.Lock()
        self._originals = originals
        self._deadline = deadline
        self._cache = ResultCache()
        self._threads = ThreadPoolExecutor(jobs)
        self._futures: dict[str, Future[Any]] = {}
        self._closing = threading.Event()
        self._cleanup = ExitStack()

    def __enter__(self) -> Self:
        self.scratch = self._cleanup.enter_context(scratch_folder())
        self._cleanup.callback(self._threads.shutdown, cancel_futures=True)
        self._cleanup.callback(self._closing.set)
        return self

    def __exit__(self, *exception: Any) -> None:
        """Kills the compilers, waits for the threads, and then removes the scratch folder."""
        self._cleanup.__exit__(*exception)

    def start(self, key: str, work: Callable[[], T]) -> Future[T]:
        """Queues `work`, unless work of that key has been queued before and has not failed."""
        future = self._futures.get(key)
        if future is None or future.cancelled() or (future.done() and future.exception()):
            future = self._futures[key] = self._threads.submit(work)
        return future

    def wait(self, future: Future[T]) -> T:
        """Raises `OutOfTime` if the result is not there by the deadline."""
        while not future.done():
            self.check_deadline()
            wait([future], _LONGEST_SLEEP_SECONDS)
        return future.result()

    def check_deadline(self) -> None:
        if self._deadline is not None and time.monotonic() > self._deadline:
            raise OutOfTime

    def cancel_queued(self) -> None:
        for future in self._futures.values():
            future.cancel()

    # The methods below are for the work, which runs in the pool's threads.

    def cached(self, key: str, files: Iterable[str], compile: Callable[[], list[Any]]) -> list[Any]:
        """The fields of a result, from an earlier run or else from `compile`, which reads `files`."""
        if fields := self._cache.get(key):
            with self._counts_lock:
                self.counts.reused += 1
            return fields
        fields = compile()
        self._originals.refuse_if_changed(files)
        self._cache.put(key, fields)
        with self._counts_lock:
            self.counts.compiled += 1
        return fields

    def run(self, command: list[str], directory: str, variables: Mapping[str, str]) -> CompilerRun:
        try:
            run = run_compiler(
                command, directory, variables.items(), timeout=TIMEOUT_SECONDS, cancel=self._closing
            )
        except InputError as error:  # A compiler that cannot be started has not judged the files either.
            raise CompilerAbortedError(str(error)) from error
        with self._counts_lock:
            self.counts.seconds += run.cpu_seconds
        return run
