"""What headers and include lines cost, and what removing them saves."""

from incgraph.errors import InputError
from incgraph.prose import counted
from incgraph.reports.files import FileIndex, resolve
from incgraph.reports.report import RANKING_ROWS, Report, Subject, ranked

_HONESTY = (
    "A saving is in preprocessed {unit}, not seconds. The includer may need the line, "
    "and files that relied on it may need includes of their own."
)


def cuts(
    subject: Subject, /, *, own_headers: bool = False, external: bool = False, limit: int = RANKING_ROWS
) -> Report:
    """The include lines whose removal saves most. `external` adds lines in files outside the project."""
    expanded = need_costs(subject)
    rows = subject.select("cuts", limit, "from", own_headers=own_headers, external=external)
    for row in rows:
        row["marks"] = [
            mark.replace("_", " ") for mark in ("conditional", "forced", "own_header") if row[mark]
        ]
        if len(row["lines"]) > 1:
            row["marks"].append("on lines " + " and ".join(map(str, row["lines"])))
    columns = ("from", "line", "to", "saved_bytes", "sources", "marks")
    return subject.report(columns, rows, limit, _saving_notes(subject), monotone=False, expanded=expanded)


def whatif(subject: Subject, /, *remove: tuple[str, str] | str, limit: int = 0) -> Report:
    """The sources that would shrink without these includes, each a pair or "FROM:TO". Changes nothing."""
    from incgraph.store.costs import savings

    if not remove:
        raise InputError("name at least one include to remove, as FROM:TO")
    removed = {_include(subject, include) for include in remove}
    lost = savings(subject.snapshot, removed)
    rows = ranked(
        ({"path": path, "saved_bytes": size} for path, size in lost.items() if subject.keeps(path)),
        "saved_bytes",
    )
    total = sum(row["saved_bytes"] for row in rows)
    notes = [
        f"{counted(len(rows), 'source')} would lose {total:,} {_unit(subject)} in all.",
        *_saving_notes(subject),
    ]
    return subject.report(
        ("path", "saved_bytes"), rows, limit, notes, monotone=False, saved_bytes=total, sources=len(rows)
    )


def need_costs(subject: Subject) -> int:
    """Computes the graph's costs unless it has them, and returns the expanded size of all sources."""
    if not subject.snapshot.info.costs:
        from incgraph.store.costs import add_costs

        add_costs(subject.snapshot, subject.progress)
    return subject.snapshot.info.expanded or 0


def size_notes(subject: Subject) -> list[str]:
    info = subject.snapshot.info
    notes = []
    if not info.sized:
        notes.append("The input gives no sizes, so these figures count files instead of bytes.")
    elif info.unsized:
        notes.append(
            f"Files with no size, counted as 0: {info.unsized:,}. They were not found, or are system "
            "headers, which only `load --system` reads."
        )
    if not info.sources:
        notes.append("The graph has no sources, so nothing in it has a cost.")
    elif info.expanded is not None:
        notes.append(f"All {counted(info.sources, 'source')} expand to {info.expanded:,} {_unit(subject)}.")
    return notes


def _saving_notes(subject: Subject) -> list[str]:
    return [_HONESTY.format(unit=_unit(subject)), *size_notes(subject)]


def _unit(subject: Subject) -> str:
    return "bytes" if subject.snapshot.info.sized else "files"


def _include(subject: Subject, include: tuple[str, str] | str) -> tuple[str, str]:
    includer, included = resolve(
        subject, *(_split(subject, include) if isinstance(include, str) else include)
    )
    direct = subject.snapshot.ask("deps", max_hops=1, path=includer)
    if not any(row["path"] == included and row["distance"] == 1 for row in direct):
        raise InputError(f"{includer} does not include {included} directly\n`incgraph why` shows a chain.")
    return includer, included


def _split(subject: Subject, text: str) -> tuple[str, str]:
    """A path may hold a colon too, so with several the graph decides."""
    splits = [(text[:at], text[at + 1 :]) for at, letter in enumerate(text) if letter == ":"]
    if len(splits) > 1:
        index = FileIndex(subject, [name for split in splits for name in split])
        splits = [split for split in splits if all(map(index.lookup, split))]
    if len(splits) != 1:
        raise InputError(
            f'"{text}" does not name one include\nWrite it as FROM:TO, for example: main.c:log.h'
        )
    return splits[0]
