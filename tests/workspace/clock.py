"""Waits for the clock by which the file system dates files, which lags behind and moves in steps."""

import tempfile
import time
from pathlib import Path

from incgraph.workspace.staleness.stat_cache import UNKNOWN, trusted_signature

_PAUSE_SECONDS = 0.005


def let_files_age(folder):
    """Returns once all in `folder` is so old that the stat cache trusts its dates."""
    for path in [folder, *folder.rglob("*")]:
        while trusted_signature(path.stat(), time.time_ns()) == UNKNOWN:
            time.sleep(_PAUSE_SECONDS)


def let_the_clock_catch_up():
    """Returns once a file that is written gets a date after the moment of this call."""
    now = time.time_ns()
    with tempfile.NamedTemporaryFile() as file:
        probe = Path(file.name)
        while probe.stat().st_ctime_ns <= now:
            time.sleep(_PAUSE_SECONDS)
            probe.touch()
