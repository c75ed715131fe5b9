"""The benchmark's figures are those of the command that it measures."""

import runpy
import sys

import pytest

from scenario import CHECKOUT

measure = runpy.run_path(CHECKOUT / "bench/timing.py")["measure"]


def test_the_peak_memory_is_the_commands_own_when_the_benchmark_has_used_more():
    ballast = b"x" * 200_000_000
    del ballast
    usage = measure([sys.executable, "-c", "b'x' * 50_000_000"])
    assert 50 < usage.peak_megabytes < 100


def test_a_command_that_fails_ends_the_benchmark_with_its_message():
    with pytest.raises(SystemExit, match="failed:\nno such graph"):
        measure([sys.executable, "-c", "raise SystemExit('no such graph')"])
