"""The page's data on the build: its units, and what is linked, generated and tested after them."""

from incgraph.facts.targets import UNLISTED_TESTS, UNREAD_BUILD_FILE
from incgraph.prose import counted
from incgraph.reports.impact import ChangedFiles
from incgraph.reports.report import ReportContext, Row
from incgraph.views.page.columns import GraphColumns
from incgraph.views.text import printable

# Time traces take about 10 bytes of the page for each file of each unit. With more entries than this they are
# left out, and the page shows the joint saving of several cuts in bytes alone.
_TRACE_ENTRIES = 1_000_000


def units(context: ReportContext, columns: GraphColumns) -> Row:
    """The translation units as columns, by unit id.

    A unit's trace is two lists: the numbers of its files, and the microseconds spent in each file itself.
    """
    info = context.snapshot.info
    estimated_entries = sum(row["sources"] for row in columns.rows) * info.traced // max(info.sources, 1)
    fits = estimated_entries <= _TRACE_ENTRIES
    rows = context.snapshot.ask("unit-list", traces=fits) if info.units else []
    # A stored trace numbers the files in Python's order of paths.
    number = [index for _, index in sorted(columns.number.items())]

    def trace(files: list[int], microseconds: list[int]) -> list[list[int]]:
        return [[number[file] for file in files], microseconds]

    traces = None
    if fits:
        traces = {row["id"]: trace(*row["trace"]) for row in rows if row["trace"] is not None}
    return {
        "source": [columns.number[row["source"]] for row in rows],
        "variant": [row["variant"] for row in rows],
        "seconds": [row["seconds"] for row in rows],
        "siblings": _siblings(rows),
        "precompiled": {row["id"]: columns.number[row["precompiled"]] for row in rows if row["precompiled"]},
        "traces": traces,
    }


def _siblings(units: list[Row]) -> dict[int, list[int]]:
    """For each unit that shares its object file, as in a build for two architectures, all who share it."""
    by_object: dict[tuple[str, str], list[int]] = {}
    for unit in units:
        by_object.setdefault((unit["source"], unit["object"]), []).append(unit["id"])
    return {unit: group for group in by_object.values() if len(group) > 1 for unit in group}


def parts(context: ReportContext, columns: GraphColumns) -> list[Row]:
    """The build as a graph of parts: first the units, by id, and then the inputs, targets and tests.

    A part's `next` has the positions of the parts that are made or run again after it. Its `files` has the
    numbers of the files that are generated from it.
    """
    rows = context.snapshot.ask("page-build") if context.snapshot.info.units else []
    rows = [row for row in rows if row["label"] != "Input" or row["key"] in columns.number]
    rows.sort(key=lambda row: row["label"] != "Unit")
    position = {(row["label"], row["key"]): index for index, row in enumerate(rows)}

    def part(row: Row) -> Row:
        label, key = row["label"], row["key"]
        about: Row = {
            "next": sorted(position[kind, name] for kind, name in row["next"] if kind != "File"),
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
    """Notes on why the page may list too few binaries and tests for a changed file."""
    if not context.snapshot.info.units:
        return []
    [outline] = context.snapshot.ask("build-outline", problems=[UNREAD_BUILD_FILE, UNLISTED_TESTS])
    notes = []
    if outline["gaps"]:
        what = "Times, binaries or tests" if ChangedFiles(outline).load_missed_tests else "Times or binaries"
        notes.append(f"{what} may be missing. `incgraph doctor` says why.")
    if outline["folders"]:
        notes.append("Tests that name or run in a file's folder are listed only by `incgraph impact`.")
    if loose := outline["loose_tests"]:
        notes.append(f"Perhaps affected too: {counted(loose, 'test')} whose program is not known.")
    return notes
