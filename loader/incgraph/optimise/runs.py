"""What the runs of `fix`, `split` and `speedup` have in common: their limits, and how they end early."""

import os
import time
from collections.abc import Callable, Iterable

from incgraph.build.folders import top_of_build
from incgraph.build.units import TranslationUnit
from incgraph.errors import InputError
from incgraph.files.disk import Disk
from incgraph.optimise.prover import OutOfTime

# The values of `totals["stop_reason"]`.
BUDGET_ENDED = "the budget ended"
INTERRUPTED = "interrupted"


def build_folders(units: Iterable[TranslationUnit], disk: Disk) -> set[str]:
    """The top of each build. If no build system marks one, it is the folder in which a compiler runs."""
    directories = {os.path.realpath(unit.directory) for unit in units}
    return {top_of_build(directory, disk) or directory for directory in directories}


def check_limits(limit: int, budget: float | None, jobs: int | None) -> None:
    is_bad_budget = budget is not None and not budget >= 0  # This catches NaN too.
    if limit < 0 or is_bad_budget or (jobs is not None and jobs < 1):
        raise InputError("the limit and the budget cannot be negative, and there must be at least one job")


def deadline_after(budget: float | None) -> float | None:
    """The value of `time.monotonic` at which a budget that starts now ends."""
    return None if budget is None else time.monotonic() + budget


def until_stopped(work: Callable[[], None]) -> str | None:
    """Runs `work`, and returns why it ended early, if it did."""
    try:
        work()
    except OutOfTime:
        return BUDGET_ENDED
    except KeyboardInterrupt:
        return INTERRUPTED
    return None
