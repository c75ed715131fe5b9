"""Makes sure that child processes and scratch folders do not outlive this process.

A `finally` block is not enough. By default SIGTERM and SIGHUP end a Python process without running one, and
Ctrl-C can strike between the start of a child and the `try` that would end it. So each such resource is made
through `owned`, which lists it, from whichever thread. While the main thread owns anything, a handler stands
in front of the process's own handling of SIGINT, SIGTERM and SIGHUP:

- If the signal would have ended the process, all that is listed is disposed of, and then the signal ends it.
- If the program has a handler, such as the one that raises KeyboardInterrupt, that is called. Its exception
  disposes of the resources as it leaves their `with` blocks.
- A signal that is ignored, as SIGHUP is under `nohup`, stays ignored.

The earlier handlers are put back when the main thread's last block ends. Python lets only the main thread set
handlers, so code that hands work to other threads should own something itself while they run.
"""

import atexit
import os
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from types import FrameType
from typing import Any, TypeVar

_Resource = TypeVar("_Resource")
_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)

# Held while a resource is made or disposed of, so that `_disposers` always tells what exists.
_lock = threading.RLock()
_disposers: list[Callable[[], None]] = []


@contextmanager
def owned(create: Callable[[], _Resource], dispose: Callable[[_Resource], None]) -> Iterator[_Resource]:
    """Gives what `create` makes. It is disposed of when the block ends, or a signal ends the process."""
    with _handler.installed(), ExitStack() as stack:
        with _handler.postponed(), _lock:
            resource = create()
            disposer = partial(dispose, resource)
            _disposers.append(disposer)
            stack.callback(_release, disposer)
        yield resource


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Makes SIGINT, SIGTERM and SIGHUP wait until the block has ended, so that it is never left half done."""
    with _handler.installed(), _handler.postponed():
        yield


def _release(disposer: Callable[[], None]) -> None:
    with _handler.postponed(), _lock:
        if disposer in _disposers:
            _disposers.remove(disposer)
            disposer()


def _release_all() -> None:
    """Disposes of the newest first, so that a compiler is ended before the folder that it writes to goes."""
    with _lock:
        while _disposers:
            with suppress(OSError):
                _disposers.pop()()


def _in_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()


class _SignalHandler:
    """The handler that the module's description speaks of. Python always calls it in the main thread."""

    def __init__(self) -> None:
        self._replaced: dict[int, Any] = {}  # The earlier handler of each signal.
        self._blocks = 0  # How many `installed` blocks are open.
        self._waiting: list[int] | None = None  # The signals that came within a `postponed` block.

    def __call__(self, number: int, frame: FrameType | None) -> None:
        earlier = self._replaced[number]
        if self._waiting is not None:
            self._waiting.append(number)
        elif callable(earlier):
            earlier(number, frame)
        else:
            _lock.acquire()  # It is never released, so that no other thread can start anything new.
            _release_all()
            signal.signal(number, signal.SIG_DFL)
            signal.raise_signal(number)
            os._exit(128 + number)  # The first process of a container survives that signal.

    @contextmanager
    def installed(self) -> Iterator[None]:
        if not _in_main_thread():
            yield
            return
        self._blocks += 1
        try:
            if self._blocks == 1:
                self._install()
            yield
        finally:
            self._blocks -= 1
            # A generator that began in the main thread may be closed in another.
            if self._blocks == 0 and _in_main_thread():
                self._restore()

    @contextmanager
    def postponed(self) -> Iterator[None]:
        """Lets the block finish before a signal is acted on."""
        if not _in_main_thread() or self._waiting is not None:
            yield
            return
        waiting: list[int] = []
        self._waiting = waiting
        try:
            yield
        finally:
            self._waiting = None
            for number in waiting:
                self(number, None)

    def _install(self) -> None:
        for number in _SIGNALS:
            earlier = signal.getsignal(number)
            # None stands for a handler that was not set from Python, and so could not be put back.
            if earlier not in (None, signal.SIG_IGN, self):
                self._replaced[number] = earlier
                signal.signal(number, self)

    def _restore(self) -> None:
        for number, earlier in self._replaced.items():
            if signal.getsignal(number) is self:  # Otherwise the program has set a new handler meanwhile.
                signal.signal(number, earlier)


_handler = _SignalHandler()
atexit.register(_release_all)  # For what daemon threads still own.
os.register_at_fork(after_in_child=_disposers.clear)  # They remain the parent's.
