"""Adds a warning to an answer if its graph is stale, or was loaded from another checkout."""

import logging
import math
from dataclasses import replace

from incgraph.reports.report import Report, ReportContext, warned
from incgraph.workspace import foreign, staleness

# Enough for a `stat` on each of some 300,000 files. What was read in that time is not read again.
_COMPARING_SECONDS = 1.0
_CHANGES_COUNTED = 100

log = logging.getLogger("incgraph")


def collect_warnings(context: ReportContext, *, build_logs: bool = False, unhurried: bool = False) -> bool:
    """Adds the warnings to `context.warnings`, and returns whether the graph is known to be stale.

    The comparison with the disk ends after a second, unless it is `unhurried`. With `build_logs`, a newer
    build log makes the graph stale too.
    """
    info = context.snapshot.info
    seconds = math.inf if unhurried else _COMPARING_SECONDS
    found = staleness.check(info, build_logs=build_logs, max_changes=_CHANGES_COUNTED, seconds=seconds)
    if foreign_warning := foreign.warning(info):
        context.warnings[:] = [foreign_warning]  # It replaces what a report said about single files.
    if stale_warning := found.warning():
        context.warnings.insert(0, stale_warning)
    return bool(found.changed)


def with_warnings(report: Report, context: ReportContext, *, unhurried: bool = False) -> Report:
    """The report with its warnings. Only one that shows compile times is made stale by a build's logs."""
    stale = collect_warnings(context, build_logs=_shows_times(report, context), unhurried=unhurried)
    return with_collected_warnings(report, context, stale)


def _shows_times(report: Report, context: ReportContext) -> bool:
    """Whether it has seconds in a column or a total. In a graph without times, such a column is empty."""
    has_seconds = any("seconds" in key for key in [*report.columns, *report.totals])
    return has_seconds and context.snapshot.info.timed > 0


def with_collected_warnings(report: Report, context: ReportContext, stale: bool) -> Report:
    """The second half of `with_warnings`, for a caller that had to run `collect_warnings` earlier."""
    # An answer for another project is of no use, so such a warning is logged too: it then reaches a user who
    # pipes the rows away. In a stale graph the first warning is about that, and is not logged.
    for warning in context.warnings[1:] if stale else context.warnings:
        log.warning("%s", warning, extra={"in_answer": True})
    return replace(warned(report, *context.warnings), stale=stale or report.stale)
