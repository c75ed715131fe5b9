"""Finds the sources that cannot be preprocessed at an end of a range, and whether that hides growth.

A load scans such a source. A scan takes every branch, so its size can be thousands of times the exact one. At
one end that would pass for growth, and at both it would dwarf the growth of all other sources. So the source
is left out of both ends. Files are named by their paths in the graph.
"""

from collections.abc import Container

from incgraph.changes.review.ends import RangeEnd, RangeGraphs
from incgraph.errors import InputError
from incgraph.prose import some


def failed_sources(base: RangeEnd, head: RangeEnd, preprocessed: Container[str]) -> dict[str, str]:
    """Those of the sources that are meant to be `preprocessed` that were not, each with a clause on why."""
    found = {}
    for name, end in (("base", base), ("head", head)):
        causes = {gap.path: gap.detail for gap in end.gaps}
        for name_at_end in sorted(end.scanned_sources):
            if (source := end.todays_name(name_at_end)) in preprocessed:
                where = "at either end" if source in found else f"in the {name}"
                cause = causes.get(name_at_end, "see `incgraph doctor`").partition("; scanned")[0]
                found[source] = f"{source} cannot be preprocessed {where}: {cause}"
    return found


def may_have_changed(source: str, base: RangeEnd, head: RangeEnd, changed: set[str]) -> bool:
    """Whether the range can have changed the size of a source that failed.

    It cannot if the source is scanned at both ends, and neither scan finds a changed file or an include that
    it cannot follow.
    """
    for end in (base, head):
        if source not in end.scanned_sources:
            return True
        hiding_includes = {gap.path for gap in end.gaps if gap.line}
        if not end.files_read_by(source).isdisjoint(changed | hiding_includes):
            return True
    return False


def require_known_growth(graphs: RangeGraphs) -> None:
    """A bound must not pass because part of the change could not be read."""
    if graphs.unknown_growth:
        raise unknown_growth(graphs.unknown_growth)
    if graphs.read_from_disk:
        raise InputError(
            f"the growth is unknown, since only the version on disk of {some(graphs.read_from_disk)} can be "
            "read\nFetch both commits of a submodule. If a symbolic link changed, review with no bound."
        )


def unknown_growth(causes: list[str]) -> InputError:
    """The error for a range whose growth is needed, but cannot be told without the sources that failed."""
    return InputError(
        f"the growth is unknown, since {some(causes)}\n"
        "Both ends must preprocess with today's compile commands. Mend the error, or use --exclude."
    )
