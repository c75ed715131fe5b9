"""Compile times in a report, with what is measured kept apart from what is estimated.

Clang's -ftime-trace measures the time of each header. Ninja's log has only the time of a whole object, which
is then shared among the unit's files by size. A row's `estimated_seconds` is the part that comes from that.
"""

from incgraph.errors import InputError
from incgraph.prose import counted
from incgraph.reports.report import ReportContext, Row


def need_times(context: ReportContext) -> None:
    """Raises unless the graph has compile times."""
    info = context.snapshot.info
    if not info.timed:
        raise InputError(
            f'graph "{info.name}" has no compile times\nBuild with ninja, which logs each object\'s time, '
            "or with Clang's -ftime-trace, which measures each header's. Then load the build folder again."
        )


def with_times(context: ReportContext, rows: list[Row], key: str) -> tuple[str, ...]:
    """Gives each row the `basis` of its time in `key`, and returns the columns that show the two.

    In a graph without times, it removes the time from the rows and returns no columns. Where only some
    units have a time, a row that gets nothing from them has an unknown time, and not one of 0.
    """
    info = context.snapshot.info
    if not info.timed:
        for row in rows:
            del row[key], row["estimated_seconds"]
        return ()
    for row in rows:
        row[key], row["estimated_seconds"] = row[key] or 0.0, row["estimated_seconds"] or 0.0
        row["basis"] = basis(row[key], row["estimated_seconds"])
        if not row[key] and info.timed < info.units:
            row[key] = row["estimated_seconds"] = None
    return key, "basis"


def basis(seconds: float, estimated: float) -> str | None:
    """How a time came about, given the part of it that is estimated. A time of 0 has no basis."""
    if not seconds:
        return None
    if not estimated:
        return "measured"
    return "estimated" if estimated == seconds else "partly estimated"


def time_notes(context: ReportContext) -> list[str]:
    """Where the times of this graph come from, and which units have none."""
    info = context.snapshot.info
    if not info.timed:
        return []
    notes = [f"The build recorded {info.seconds:,.2f} s for {counted(info.timed, 'unit')}."]
    if info.traced:
        notes.append(
            f"Measured seconds are from the traces of {counted(info.traced, 'unit')}. "
            "They leave out the templates that a header causes to be instantiated."
        )
    if logged := info.timed - info.traced:
        notes.append(
            f"Estimated seconds share the logged time of {counted(logged, 'unit')} among their files "
            "by size. Clang's -ftime-trace measures them."
        )
    if untimed := info.units - info.timed:
        notes.append(f"Units with no recorded time, which add nothing to the seconds: {untimed:,}.")
    return notes


def time_totals(context: ReportContext) -> Row:
    info = context.snapshot.info
    return {"build_seconds": info.seconds, "untimed_units": info.units - info.timed} if info.timed else {}
