"""Runs work on a thread that the program does not wait for when it ends."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

T = TypeVar("T")


def on_daemon_thread(work: Callable[[], T]) -> Future[T]:
    """Starts `work`, and returns its future result.

    Python joins an executor's threads at exit, so with one of those, Ctrl-C or a timeout would still wait for
    a server that does not answer.
    """
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future
