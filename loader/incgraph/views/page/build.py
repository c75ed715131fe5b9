"""What the page knows of the build: its units, and what is linked, generated and tested after them."""

from incgraph.facts.targets import UNLISTED_TESTS, UNREAD_BUILD_FILE
from incgraph.prose import counted
from incgraph.reports.impact import ChangedFiles
from incgraph.reports.report import ReportContext, Row
from incgraph.views.page.columns import Columns
from incgraph.views.text import printable

# Pairs of a unit and a file, of about 10 bytes each on the page. Beyond this, a joint saving has no seconds.
_TRACE_ENTRIES = 1_000_000


def units(context: ReportContext, columns: Columns) -> Row:
    """By id. A trace is its files, and then each one's own microseconds."""
    info = context.snapshot.info
    pairs = sum(row["sources"] for row in columns.rows) * info.traced // max(info.sources, 1)
    fits = pairs <= _TRACE_ENTRIES
    rows = context.snapshot.ask("unit-list", traces=fits) if info.units else []
    # A stored trace numbers the files in Python's order of paths.
    number = [index for _, index in sorted(columns.number.items())]

    def trace(files: list[int], microseconds: list[int]) -> list[list[int]]:
        return [[number[file] for file in files], microseconds]

    return {
        "source": [columns.number[row["source"]] for row in rows],
        **{key: [row[key] for row in rows] for key in ("variant", "seconds")},
        "siblings": _siblings(rows),
        "precompiled": {row["id"]: columns.number[row["precompiled"]] for row in rows if row["precompiled"]},
        "traces": {row["id"]: trace(*row["trace"]) for row in rows if row["trace"] is not None}
        if fits
        else None,
    }


def _siblings(units: list[Row]) -> dict[int, list[int]]:
    """For each unit that shares its object, as those of several architectures do, all of that object's."""
    by_object: dict[tuple[str, str], list[int]] = {}
    for unit in units:
        by_object.setdefault((unit["source"], unit["object"]), []).append(unit["id"])
    return {unit: group for group in by_object.values() if len(group) > 1 for unit in group}


def parts(context: ReportContext, columns: Columns) -> list[Row]:
    """The units first, by id. A part's `next` are those made or run after it, and `files` those generated."""
    rows = context.snapshot.ask("page-build") if context.snapshot.info.units else []
    rows = [row for row in rows if row["label"] != "Input" or row["key"] in columns.number]
    rows.sort(key=lambda row: row["label"] != "Unit")
    place = {(row["label"], row["key"]): index for index, row in enumerate(rows)}

    def part(row: Row) -> Row:
        label, key = row["label"], row["key"]
        about: Row = {
            "next": sorted(place[kind, name] for kind, name in row["next"] if kind != "File"),
            "files": sorted(columns.number[path] for kind, path in row["next"] if kind == "File"),
        }
        if label == "Input":
            about |= {"input": columns.number[key], "configures": row["configures"]}
        elif label == "Target":
            about |= {
                "target": printable(key),
                "type": printable(row["type"]),
                "optional": not row["default"],
            }
        elif label == "Test":
            about["test"] = printable(key)
        return about

    return [*map(part, rows)]


def gaps(context: ReportContext) -> list[str]:
    """Why a sheet's binaries and tests may be too few."""
    if not context.snapshot.info.units:
        return []
    [outline] = context.snapshot.ask("build-outline", problems=[UNREAD_BUILD_FILE, UNLISTED_TESTS])
    notes = []
    if outline["gaps"]:
        what = (
            "Times, binaries or tests" if ChangedFiles(outline).tests_may_be_missing else "Times or binaries"
        )
        notes.append(f"{what} may be missing. `incgraph doctor` says why.")
    if loose := outline["loose_tests"]:
        notes.append(f"Perhaps affected too: {counted(loose, 'test')} whose program is not known.")
    return notes
