"""Adds to an answer that its graph is stale, or another project's."""

import logging
import math
from dataclasses import replace

from incgraph.reports.report import Report, ReportContext, warned
from incgraph.workspace import foreign, staleness

# Enough for a `stat` on each of some 300,000 files. What was read in that time is not read again.
_COMPARING_SECONDS = 1.0
_CHANGES_COUNTED = 100
_TIMED_COLUMNS = {"seconds", "saved_seconds"}

log = logging.getLogger("incgraph")


def caution(context: ReportContext, *, logs: bool = False, patient: bool = False) -> bool:
    """Adds to the subject's warnings, and returns whether its graph is stale."""
    info = context.snapshot.info
    seconds = math.inf if patient else _COMPARING_SECONDS
    found = staleness.check(info, build_logs=logs, max_changes=_CHANGES_COUNTED, seconds=seconds)
    if elsewhere := foreign.warning(info):
        context.warnings[:] = [elsewhere]  # It covers what was said of single files.
    if stale := found.warning():
        context.warnings.insert(0, stale)
    return bool(found.changed)


def cautioned(report: Report, context: ReportContext, *, patient: bool = False) -> Report:
    stale = caution(context, logs=not _TIMED_COLUMNS.isdisjoint(report.columns), patient=patient)
    return marked(report, context, stale)


def marked(report: Report, context: ReportContext, stale: bool) -> Report:
    # An answer for another project is of no use, so whoever pipes the rows away hears of it too.
    for warning in context.warnings[stale:]:
        log.warning("%s", warning, extra={"in_answer": True})
    return replace(warned(report, *context.warnings), stale=stale or report.stale)
