"""What a change touches."""

import posixpath
from collections import defaultdict
from collections.abc import Sequence
from enum import StrEnum

from incgraph.facts import storable
from incgraph.prose import counted
from incgraph.reports.files import FileIndex
from incgraph.reports.report import Report, Row, Subject, ranked, share

_COLUMNS = ("path", "kind", "distance")
_NO_TARGET = "(no target)"
# Below this many dependents, one whole search is quicker than several short ones.
_WORTH_DEEPENING = 2_000


class Grouping(StrEnum):
    DIR = "dir"
    TARGET = "target"


def impact(
    subject: Subject,
    /,
    *files: str,
    changed: Sequence[str] = (),
    git: str | None = None,
    sources: bool = False,
    depth: int | None = None,
    by: Grouping | str | None = None,
    limit: int = 0,
) -> Report:
    """The files that include the changed ones, by any route, nearest first.

    Each of `files` must be in the graph. Those of `changed`, and those that the range `git` changes, are
    named in the notes if they are not.
    """
    known, unknown = _changed_files(subject, files, changed, git)
    info, params = subject.snapshot.info, {"paths": sorted(known), "sources_only": sources}
    whole = not (depth or by or subject.filtered or info.reaches or info.inbound)
    [first] = known.values() if len(known) == 1 else [None]
    if whole and limit and first and not first["external"] and first["dependents"] > _WORTH_DEEPENING:
        rows = _nearest(subject, limit, params)
        totals = {"files": first["sources" if sources else "dependents"], "sources": first["sources"]}
    else:
        rows = within(subject.select("impact", 0, max_hops=depth, **params), depth)
        totals = _totals(rows)
    totals |= {
        "files_share": share(totals["files"], info.files - info.externals),
        "sources_share": share(totals["sources"], info.sources),
        "changed": sorted(known),
        "unknown": unknown,
    }
    notes = _notes(subject, totals, sum(file["kind"] == "source" for file in known.values()))
    if by is None:
        return subject.report(
            _COLUMNS, [{key: row[key] for key in _COLUMNS} for row in rows], limit, notes, **totals
        )
    key = Grouping(by).value
    if key == Grouping.TARGET and rows and not any(row["targets"] for row in rows):
        notes.append(
            "No target is known for these sources. Load the build's compile_commands.json to get them."
        )
    return subject.report(
        (key, "files", "sources", "share"), _grouped(subject, rows, key), limit, notes, **totals
    )


def within(rows: list[Row], depth: int | None) -> list[Row]:
    """A file whose route is unknown cannot be said to lie within a depth."""
    return rows if depth is None else [row for row in rows if row["distance"] is not None]


def _changed_files(
    subject: Subject, files: Sequence[str], changed: Sequence[str], git: str | None
) -> tuple[dict[str, Row], list[str]]:
    in_git = {}
    if git is not None:
        from incgraph.reports.git import Repository

        repository = Repository(subject.snapshot.info.root)
        in_git = {path.relative_to(repository.top).as_posix(): path for path in repository.changed(git)}
    index = FileIndex(subject, [*files, *changed, *map(str, in_git.values())])
    found = [(name, index.changed(name)) for name in changed]
    found += [(name, index.meant(name)) for name in files]
    found += [(name, index.on_disk(path)) for name, path in in_git.items()]
    known = {file["path"]: file for _, file in found if file}
    return known, sorted({storable(name) for name, file in found if not file})


def _nearest(subject: Subject, limit: int, params: Row) -> list[Row]:
    """The first rows alone. Near files come first, so a short search that fills the limit is enough."""
    for hops in (1, 2, 4, None):
        rows = subject.select("impact", limit, max_hops=hops, **params)
        if len(rows) > limit:
            break
    return rows


def _totals(rows: list[Row]) -> Row:
    totals = {
        "files": sum(not row["external"] for row in rows),
        "sources": sum(row["kind"] == "source" for row in rows),
    }
    objects = sum(len(row["objects"] or ()) for row in rows)
    return totals | {"objects": objects} if objects else totals


def _notes(subject: Subject, totals: Row, changed_sources: int) -> list[str]:
    info = subject.snapshot.info
    which = "of the build" if info.objects else "in the input, built or not"
    objects = f", compiled into {counted(totals['objects'], 'object')}" if "objects" in totals else ""
    notes = [
        f"Touches {totals['files']:,} of {counted(info.files - info.externals, 'file')} "
        f"({totals['files_share']:.1%}), and {totals['sources']:,} of the {counted(info.sources, 'source')} "
        f"{which} ({totals['sources_share']:.1%}){objects}."
    ]
    if changed_sources:
        notes.append(f"Not counted, but also to be compiled: {counted(changed_sources, 'changed source')}.")
    if totals["unknown"]:
        notes.append(f"Changed, but not in the graph: {', '.join(totals['unknown'])}")
    return notes


def _grouped(subject: Subject, rows: list[Row], key: str) -> list[Row]:
    groups: defaultdict[str, list[Row]] = defaultdict(list)
    for row in rows:
        if key == Grouping.DIR:
            groups["<external>" if row["external"] else posixpath.dirname(row["path"]) or "."].append(row)
        elif row["kind"] == "source":
            for target in row["targets"] or [_NO_TARGET]:
                groups[target].append(row)
    info = subject.snapshot.info
    summaries = []
    for name, members in groups.items():
        sources = sum(row["kind"] == "source" for row in members)
        summaries.append(
            {key: name, "files": len(members), "sources": sources, "share": share(sources, info.sources)}
        )
    return ranked(summaries, "files", tie=key)
