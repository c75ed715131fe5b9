"""The reports `uses` and `impact --name`."""

from collections.abc import Iterator
from dataclasses import replace
from statistics import median_low

from incgraph.declarations.storing import own_header, stored_declarations
from incgraph.errors import InputError
from incgraph.prose import counted, some
from incgraph.reports import impact
from incgraph.reports.report import Report, ReportContext, Row, limited, warned
from incgraph.store.declarations import StoredHeader

_COLUMNS = ("name", "kind", "line", "sources", "users")
_ONE_CONFIGURATION = "These are the uses in this build, as Clang reads it."


def uses(context: ReportContext, header: str, *, limit: int = 0) -> Report:
    """Each declaration and macro of a header, in its order, with the files that need it."""
    stored = stored_declarations(context, own_header(context, header), "uses")
    rows = [
        {
            **{key: row[key] for key in ("name", "kind", "line", "sources")},
            "users": [*filter(context.keeps, row["users"])],
            "possible_users": [*filter(context.keeps, row["possible_users"])],
            "needs": [stored.declarations[number]["name"] for number in row["needs"]],
        }
        for row in stored.declarations
    ]
    idle = [*filter(context.keeps, stored.idle)]
    totals: Row = {"sources": stored.sources, "idle": idle, "unparsed": stored.unparsed}
    report = context.report(_COLUMNS, rows, limit, _notes_on_uses(stored, rows, idle), **totals)
    return _with_unparsed(report, stored)


def _notes_on_uses(stored: StoredHeader, rows: list[Row], idle: list[str]) -> Iterator[str]:
    opening = (
        f"{counted(len(rows), 'declaration')}, in a header that {counted(stored.sources, 'source')} open"
    )
    if rows:
        median = median_low(row["sources"] for row in rows)
        yield f"{opening}. The median one is needed by {median:,} of them."
    else:
        yield f"{opening}."
    if idle:
        yield f"These files include it, and need nothing of it themselves: {some(idle)}."
    if possible := sum(bool(row["possible_users"]) for row in rows):
        yield (
            f"{counted(possible, 'declaration')} may have more users, as in an #if branch that is not taken. "
            "JSON and CSV have those as possible_users."
        )
    yield _ONE_CONFIGURATION


def impact_of_name(
    context: ReportContext,
    header: str,
    name: str,
    *,
    sources: bool = False,
    depth: int | None = None,
    limit: int = 0,
) -> Report:
    """The files that a change to one declaration concerns, nearest first.

    Those are its users, the users of the header's other declarations that use it, and all that include them.
    """
    path = own_header(context, header)
    stored = stored_declarations(context, path, "impact --name")
    distances = _distances_of_users(stored, _declarations_named(stored, path, name))
    unfiltered = ReportContext(context.snapshot, (), (), context.progress)
    for distance in sorted(set(distances.values())):
        users = [user for user, own in distances.items() if own == distance]
        for row in impact.impact(unfiltered, changed=users).rows:
            further = distance + (row["distance"] or 1)
            distances[row["path"]] = min(further, distances.get(row["path"], further))
    distances.pop(path, None)

    whole = impact.impact(context, path, sources=sources)
    # A header may rely on being included after this one, and is then no includer.
    kinds = {row["path"]: row["kind"] for row in impact.impact(unfiltered, path).rows}
    rows = [
        {"path": file, "kind": kinds.get(file, "header"), "distance": distance}
        for file, distance in sorted(distances.items(), key=lambda item: (item[1], item[0]))
        if context.keeps(file) and (not sources or kinds.get(file) == "source")
    ]
    others = sorted(row["path"] for row in whole.rows if row["path"] not in distances)
    notes = [
        f"A change to {name} concerns the {counted(len(rows), 'file')} listed, directly or through others."
    ]
    if others:
        notes.append(
            f"It does not concern {len(others):,} more that include {path}, but the build recompiles their "
            f"sources all the same: {some(others)}."
        )
    totals = {**whole.totals, "concerned": len(rows), "merely_rebuilt": others}
    near = [row for row in rows if not depth or row["distance"] <= depth]
    notes += [
        _ONE_CONFIGURATION,
        *(f"The header as a whole: {note}" for note in whole.notes[:1]),
        *whole.notes[1:],
    ]
    return _with_unparsed(limited(replace(whole, rows=near, notes=notes, totals=totals), limit), stored)


def _declarations_named(stored: StoredHeader, path: str, name: str) -> list[int]:
    """The numbers of those that have this name, or the end of it. A member stands for its type."""
    declarations = list(enumerate(stored.declarations))

    def fits(full_name: str) -> bool:
        return f"::{full_name}".endswith(f"::{name.removeprefix('::')}")

    found = [number for number, row in declarations if row["name"] == name.removeprefix("::")]
    found = found or [number for number, row in declarations if fits(row["name"])]
    found = found or [
        number
        for number, row in declarations
        if any(fits(f"{row['name']}::{each}") for each in row["members"])
    ]
    if not found:
        raise InputError(
            f'{path} declares no "{name}" in this build\n`incgraph uses {path}` lists what it does.'
        )
    return found


def _distances_of_users(stored: StoredHeader, changed: list[int]) -> dict[str, int]:
    """A direct user is at 1, and each declaration in between adds 1. Possible users count too."""
    distances: dict[str, int] = {}
    seen, level, distance = set(changed), set(changed), 1
    while level:
        for number in level:
            for user in stored.declarations[number]["users"] + stored.declarations[number]["possible_users"]:
                distances.setdefault(user, distance)
        needing = {
            number for number, row in enumerate(stored.declarations) if not level.isdisjoint(row["needs"])
        }
        level, distance = needing - seen, distance + 1
        seen |= level
    return distances


def unparsed_warnings(unparsed: list[str]) -> list[str]:
    return [f"Not parsed, and so taken to need everything: {some(unparsed)}."] if unparsed else []


def _with_unparsed(report: Report, stored: StoredHeader) -> Report:
    return warned(report, *unparsed_warnings(stored.unparsed))
