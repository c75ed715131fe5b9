"""Splits a long write into batches of rows, and keeps two of them on their way to the server at once."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from incgraph.progress import Progress

T = TypeVar("T")

# With two, the server runs one batch while it commits the other. Commits wait for each other's locks on
# shared headers, so a third gained nothing.
_IN_FLIGHT = 2


def slices(count: int, size: int) -> list[slice]:
    """Consecutive slices of at most `size` rows that cover `count` rows."""
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]


def run(work: Callable[[slice], T], count: int, size: int, step: str, progress: Progress) -> list[T]:
    """The results of `work` on each slice of `count` rows, in order. The first failure ends it."""
    batches = slices(count, size)
    results: list[T] = []
    if not batches:
        return results
    progress(step, 0, count)
    pool = ThreadPoolExecutor(_IN_FLIGHT)
    try:
        for rows, result in zip(batches, pool.map(work, batches), strict=True):
            results.append(result)
            progress(step, rows.stop, count)
    finally:
        pool.shutdown(cancel_futures=True)
    return results
