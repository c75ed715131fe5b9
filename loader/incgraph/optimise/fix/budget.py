"""Estimates the `--budget` that a run would have needed, after its own ended too early.

A proof compiles each affected unit twice, without the edits and with them. A unit's time is taken to follow
the bytes that it reads, at the best rate that is known: this run's, the build log's, or a typical one.
"""

import math
from collections.abc import Iterable

from incgraph.optimise.editing.build import PatchedTree
from incgraph.optimise.fix.ranking import Cut
from incgraph.optimise.fix.search import CutSearch
from incgraph.prose import counted
from incgraph.reports.report import RANKING_ROWS

# The first two are from the runs of bench/fix.py. The rate is that of C++ at -O0.
_TYPICAL_SECONDS_PER_BYTE = 0.4e-6
_CLEAN_BUILDS_PER_DEFAULT_RUN = 5
_COMPILES_PER_UNIT = 4  # At most: before and after a cut, and both with NDEBUG flipped.


def advice(
    search: CutSearch, next_cut: Cut, build_seconds: float | None, setup_seconds: float, jobs: int
) -> str:
    """Returns a note on the budgets that `next_cut` and a run of the default length need.

    `build_seconds` is the time of a clean build, if the graph has it. `setup_seconds` is what every run
    spends on reading the build.
    """
    tree = search.proved.build.unpatched
    all_bytes = _bytes_read(tree, range(len(tree.traces)))
    if timed_bytes := _bytes_read(tree, search.seconds):
        rate = sum(seconds.before for seconds in search.seconds.values()) / timed_bytes
    elif build_seconds:
        rate = build_seconds / all_bytes
    else:
        rate = _TYPICAL_SECONDS_PER_BYTE

    def budget_for(compiled_bytes: int, units: int) -> int:
        compiles_at_once = min(jobs, 2 * units)
        return math.ceil(setup_seconds + compiled_bytes * rate / compiles_at_once)

    affected = tree.units_reading([next_cut.includer])
    one_cut = budget_for(_COMPILES_PER_UNIT * _bytes_read(tree, affected), len(affected))
    default_run = budget_for(_CLEAN_BUILDS_PER_DEFAULT_RUN * all_bytes, len(tree.traces))
    return (
        f"The next cut affects {counted(len(affected), 'unit')}, and needs about --budget {one_cut}. "
        f"A run of {RANKING_ROWS} cuts needs about {default_run:,} s. "
        f"Both are estimates, for {counted(jobs, 'job')}."
    )


def _bytes_read(tree: PatchedTree, units: Iterable[int]) -> int:
    return sum(len(tree.content(path)) for number in units for path in tree.traces[number].files)
