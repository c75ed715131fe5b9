"""Runs a function over batches on every core.

Not `multiprocessing`: forking is unsafe on macOS and beside threads, and spawning imports the caller's script
again. These workers are plain interpreters that end, with whatever they started, when their input closes.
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
from contextlib import suppress
from importlib import import_module
from queue import Empty, SimpleQueue
from typing import Any, Self, TypeVar

from incgraph.errors import IncgraphError

Job = TypeVar("Job")
Result = TypeVar("Result")

# -I and -S keep the folder being analysed off the import path, and start faster.
_SERVE = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Workers:
    """A pool whose processes start when first needed."""

    def __init__(self) -> None:
        self._threads = ThreadPoolExecutor(cores())
        self._idle: SimpleQueue[subprocess.Popen[bytes]] = SimpleQueue()
        self._started: list[subprocess.Popen[bytes]] = []
        self._starting = threading.Lock()
        self._closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._starting:
            self._closed = True
        self._threads.shutdown(wait=False, cancel_futures=True)
        for process in self._started:
            with suppress(OSError):
                os.killpg(process.pid, signal.SIGKILL)
        self._threads.shutdown()
        for process in self._started:
            with suppress(OSError), process:
                process.wait()

    def expect(self, module: str, processes: int) -> None:
        """Starts processes ahead of their work, and has them import its module."""
        for _ in range(min(processes, cores())):
            self._threads.submit(self._call, _import, module)

    def map(self, function: Callable[[Job], Result], jobs: Sequence[Job]) -> Iterator[Result]:
        """`function` must be importable by its name. Results come in the order of `jobs`."""
        return self._threads.map(lambda job: self._call(function, job), jobs)

    def _call(self, function: Callable[[Job], Result], job: Job) -> Result:
        try:
            process = self._take()
            assert process.stdin and process.stdout
            pickle.dump((function, job), process.stdin)
            process.stdin.flush()
            result: Result = pickle.load(process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            raise IncgraphError(f"a scanning process ended early, perhaps out of memory: {error}") from error
        self._idle.put(process)
        return result

    def _take(self) -> "subprocess.Popen[bytes]":
        with suppress(Empty):
            return self._idle.get_nowait()
        package = __file__.rsplit(os.sep, __name__.count(".") + 1)[0]
        with self._starting:
            if self._closed:
                raise EOFError
            process = subprocess.Popen(
                [
                    sys.executable,
                    "-I",
                    "-S",
                    f"-Xutf8={sys.flags.utf8_mode}",
                    "-c",
                    _SERVE,
                    *filter(None, sys.path),
                    package,
                ],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                start_new_session=True,  # Ctrl-C reaches only the parent.
            )
            self._started.append(process)
        return process


def _import(module: str) -> None:
    import_module(module)


def serve() -> None:
    """A worker's life. A thread of its own reads the jobs, to notice at once that the parent is gone."""
    jobs: SimpleQueue[tuple[Callable[[Any], Any], Any]] = SimpleQueue()

    def listen() -> None:
        with suppress(EOFError, pickle.UnpicklingError), open(0, "rb") as pipe:
            while True:
                jobs.put(pickle.load(pipe))
        os.killpg(0, signal.SIGKILL)

    gc.disable()
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    threading.Thread(target=listen, daemon=True).start()
    while True:
        function, job = jobs.get()
        pickle.dump(function(job), sys.stdout.buffer)
        sys.stdout.buffer.flush()
        gc.collect(0)
