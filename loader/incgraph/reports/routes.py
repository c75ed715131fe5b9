"""How files lead to each other: what one pulls in, by which chain, and in which cycles."""

from incgraph.prose import counted
from incgraph.reports.files import resolve
from incgraph.reports.impact import within
from incgraph.reports.region import Below, Step
from incgraph.reports.report import Report, Row, Subject

_MARKS = {
    "by_ending": "is a match by ending: no search folder leads to its file, which is the only one whose "
    "path ends in the name as written. `load -I DIR` names the real folder.",
    "probe": "is a __has_include. The file is not read, but Clang's build depends on it.",
}


def deps(subject: Subject, /, file: str, *, depth: int | None = None, limit: int = 0) -> Report:
    """What `file` pulls in, nearest first."""
    [path] = resolve(subject, file)
    if subject.snapshot.info.variants == 1:
        rows = subject.select("deps", limit, max_hops=depth, path=path)
    else:
        rows = Below(subject.snapshot, [path], depth).nearest_first("path", "external", "bytes")
        rows = [row for row in rows if subject.keeps(row["path"])]
    sizes = ("bytes",) if subject.snapshot.info.sized else ()
    return subject.report(("path", "distance", *sizes), within(rows, depth), limit)


def why(subject: Subject, /, includer: str, included: str, *, all: bool = False, limit: int = 0) -> Report:
    """A shortest include chain, a row for each hop; with `all`, every include on any route."""
    start, end = resolve(subject, includer, included)
    hops = _hops(subject, start, end, all)
    notes = []
    if not hops:
        notes.append(
            "Both are the same file." if start == end else f"No known chain leads from {start} to {end}."
        )
    if any(hop["evidence"] == "reaches" for hop in hops):
        notes.append('A hop marked "reaches" is by a route that the input does not show.')
    marks = [mark for mark in _MARKS if any(hop[mark] for hop in hops)]
    notes += [f'A hop marked "{mark}" {_MARKS[mark]}' for mark in marks]
    rows = [hop for hop in hops if subject.keeps(hop["from"])]
    return subject.report(("from", "to", "line", "evidence", "conditional", *marks), rows, limit, notes)


def _hops(subject: Subject, start: str, end: str, every: bool) -> list[Row]:
    """The rows of the query `why`, or of `why-all`."""
    snapshot = subject.snapshot
    if snapshot.info.variants == 1:
        return snapshot.ask("why-all" if every else "why", start=start, end=end)
    below = Below(snapshot, [start])
    steps = below.every_step(start, end) if every else below.shortest_chain(start, end)
    rows = snapshot.ask("hops", pairs=[[step.includer, step.included] for step in steps])
    by_step = {Step(row["from"], row["to"], row.pop("type")): row for row in rows}
    return [by_step[step] for step in steps]


def cycles(subject: Subject, /, *, limit: int = 0) -> Report:
    """The groups of files that include each other, with one chain each."""
    rows = [row for row in subject.snapshot.ask("cycles") if any(map(subject.keeps, row["files"]))]
    notes = [f"{counted(len(rows), 'cycle')}, of {counted(sum(row['size'] for row in rows), 'file')} in all."]
    if rows and subject.snapshot.info.reaches:
        notes.append("A hop of a chain may be by a route that the input does not show.")
    return subject.report(("size", "chain", "files"), rows, limit, notes)
