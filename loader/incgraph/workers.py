"""A pool of worker processes that runs a function over jobs on every core.

`multiprocessing` does not suit a library: forking is unsafe on macOS and beside threads, and spawning imports
the caller's script again. A worker here is a plain interpreter that reads pickled jobs from its input and
writes pickled results to its output. One thread of the parent talks to each worker.

A worker is stopped with SIGTERM, which lets it kill its compilers and remove its scratch folders first (see
`incgraph.cleanup`). It stops itself in the same way when its input closes, as when the parent is killed.
"""

import gc
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from importlib import import_module
from queue import Empty, SimpleQueue
from typing import Any, Self, TypeVar

from incgraph.cleanup import owned
from incgraph.errors import IncgraphError, MachineError

_Job = TypeVar("_Job")
_Result = TypeVar("_Result")

_WORKER_SCRIPT = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"
_CLEAN_UP_SECONDS = 10  # A worker that takes longer to stop is killed.


def cores() -> int:
    """How many cores this process may use."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class Workers:
    """A pool of processes, by default one for each core. They start when needed, and end with its `with`."""

    def __init__(self, processes: int | None = None) -> None:
        self._threads = ThreadPoolExecutor(processes or cores())
        self._idle: SimpleQueue[subprocess.Popen[bytes]] = SimpleQueue()
        self._started: list[subprocess.Popen[bytes]] = []
        self._starting = threading.Lock()
        self._closed = False
        self._ownership = ExitStack()

    def __enter__(self) -> Self:
        self._ownership.enter_context(owned(lambda: self, Workers._stop_processes))
        return self

    def __exit__(self, *_: object) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        self._ownership.close()
        self._threads.shutdown()
        for process in self._started:
            with suppress(OSError), process:  # Closes the pipes.
                process.wait()

    def expect(self, module: str, processes: int) -> None:
        """Starts `processes` workers ahead of their jobs, and has them import the `module` for those."""
        for _ in range(min(processes, cores())):
            self._threads.submit(self._call, _import, module)

    def map(self, function: Callable[[_Job], _Result], jobs: Sequence[_Job]) -> Iterator[_Result]:
        """The results in the order of `jobs`. An `IncgraphError` in a worker is raised again here.

        `function` must be importable by its name, since that is how it is pickled.
        """
        return self._threads.map(lambda job: self._call(function, job), jobs)

    def _call(self, function: Callable[[_Job], _Result], job: _Job) -> _Result:
        result: _Result
        try:
            process = self._idle_process()
            assert process.stdin and process.stdout
            pickle.dump((function, job), process.stdin)
            process.stdin.flush()
            result, failure = pickle.load(process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            raise MachineError(f"a scanning process ended early, perhaps out of memory: {error}") from error
        self._idle.put(process)
        if failure:
            raise failure
        return result

    def _idle_process(self) -> subprocess.Popen[bytes]:
        with suppress(Empty):
            return self._idle.get_nowait()
        with self._starting:
            if self._closed:
                raise EOFError
            process = _start_worker()
            self._started.append(process)
        return process

    def _stop_processes(self) -> None:
        with self._starting:
            self._closed = True
        for process in self._started:
            process.terminate()
        for process in self._started:
            try:
                process.wait(_CLEAN_UP_SECONDS)
            except subprocess.TimeoutExpired:
                process.kill()


def _start_worker() -> subprocess.Popen[bytes]:
    # -I and -S keep the folder being analysed off the import path, and make the start quicker.
    interpreter = [sys.executable, "-I", "-S", f"-Xutf8={sys.flags.utf8_mode}"]
    above_package = __file__.rsplit(os.sep, 2)[0]
    import_path = [*filter(None, sys.path), above_package]
    return subprocess.Popen(
        [*interpreter, "-c", _WORKER_SCRIPT, *import_path],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        start_new_session=True,  # Ctrl-C reaches only the parent.
    )


def _import(module: str) -> None:
    import_module(module)


def serve() -> None:
    """The main loop of a worker. It answers each job with a pair: the result, and the error if it failed."""
    jobs: SimpleQueue[tuple[Callable[[Any], Any], Any]] = SimpleQueue()
    main_thread = threading.get_ident()

    def listen() -> None:
        """Reads in a thread of its own, to notice even in the middle of a job that the parent is gone."""
        with suppress(EOFError, pickle.UnpicklingError), open(0, "rb") as pipe:
            while True:
                jobs.put(pickle.load(pipe))
        signal.pthread_kill(main_thread, signal.SIGTERM)

    gc.disable()  # A job makes many objects and few cycles, so one collection after it is enough.
    for number in (signal.SIGPIPE, signal.SIGTERM):
        signal.signal(number, signal.SIG_DFL)
    threading.Thread(target=listen, daemon=True).start()
    while True:
        pickle.dump(_answer(*jobs.get()), sys.stdout.buffer)
        sys.stdout.buffer.flush()
        gc.collect(0)


def _answer(function: Callable[[_Job], _Result], job: _Job) -> tuple[_Result | None, IncgraphError | None]:
    try:
        return function(job), None
    except IncgraphError as error:
        return None, error
