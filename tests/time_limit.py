"""The marker `time_limit`, which fails a test that has become orders of magnitude slower.

`@pytest.mark.time_limit(cpu=5)` bounds the CPU seconds of the test's process, which a busy machine hardly
changes. `wall=` bounds elapsed seconds, for work that the Neo4j server does. Fixtures do not count.

A limit is no benchmark. Choose an input on which quadratic work would take minutes, and a limit of ten times
the usual time or more.
"""

import signal
from contextlib import ExitStack, contextmanager

import pytest

TIMERS = {"cpu": (signal.ITIMER_PROF, signal.SIGPROF), "wall": (signal.ITIMER_REAL, signal.SIGALRM)}


@contextmanager
def _timer(clock, seconds):
    """Interrupts the block once `seconds` have passed on `clock`, even inside a regular expression."""

    def fail(number, frame):
        pytest.fail(f"The test used more than its {seconds} s of {clock} time.")

    timer, alarm = TIMERS[clock]
    previous = signal.signal(alarm, fail)
    signal.setitimer(timer, seconds)
    try:
        yield
    finally:
        signal.setitimer(timer, 0)
        signal.signal(alarm, previous)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    marker = item.get_closest_marker("time_limit")
    limits = marker.kwargs if marker else {}
    assert limits or not marker, "time_limit needs cpu= or wall="
    with ExitStack() as timers:
        for clock, seconds in limits.items():
            timers.enter_context(_timer(clock, seconds))
        return (yield)
