"""What the runs of `fix` and `speedup` have in common: the build that they open, and how they end early."""

import os
import time
from collections.abc import Callable, Iterable

from incgraph.build.folders import top_of_build
from incgraph.build.units import TranslationUnit
from incgraph.errors import InputError
from incgraph.files.disk import Disk
from incgraph.optimise.prover import OutOfTime
from incgraph.readers.builds import OpenBuild
from incgraph.store.schema import GraphInfo
from incgraph.workspace import staleness
from incgraph.workspace.load_options import LoadOptions
from incgraph.workspace.stored_build import NoCodeError, open_stored_build

# The values of `totals["stop_reason"]`.
BUDGET_ENDED = "the budget ended"
INTERRUPTED = "interrupted"

_HOW_TO_LOAD = "Load the build first, for example: incgraph load build/compile_commands.json"


def open_fresh_build(info: GraphInfo, command: str) -> OpenBuild:
    """Opens the build from which a graph was loaded. A graph that is stale or has no commands is refused."""
    no_commands = InputError(
        f'the graph "{info.name}" has no compile commands, which `{command}` runs\n{_HOW_TO_LOAD}'
    )
    if not LoadOptions.of(info) or not info.root:
        raise no_commands
    staleness.require_fresh(info)
    try:
        opened = open_stored_build(info, exact=True)
    except NoCodeError as error:
        raise no_commands from error
    if not opened.units:
        raise no_commands
    return opened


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
