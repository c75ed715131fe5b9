"""Prints the warnings that the API logs."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from incgraph.cli.common import complain


class _Handler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        if not (getattr(record, "in_answer", False) and sys.stdout.isatty()):
            complain("warning", record.getMessage())


@contextmanager
def on_stderr() -> Iterator[None]:
    log, handler = logging.getLogger("incgraph"), _Handler()
    log.addHandler(handler)
    try:
        yield
    finally:
        log.removeHandler(handler)
