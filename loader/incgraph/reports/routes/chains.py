"""The reports `deps`, `why` and `cycles`."""

from incgraph.graph.routes import RouteEdge
from incgraph.prose import counted
from incgraph.reports.files import resolve
from incgraph.reports.report import Report, ReportContext, Row
from incgraph.reports.routes.region import IncludesRegion, within

# What the notes of `why` say of a hop that has one of these properties.
_MARKS = {
    "by_ending": "is a match by ending: no search folder leads to its file, which is the only one whose "
    "path ends in the name as written. `load -I DIR` names the real folder.",
    "probe": "is a __has_include. The file is not read, but Clang's build depends on it.",
}


def deps(context: ReportContext, /, file: str, *, depth: int | None = None, limit: int = 0) -> Report:
    """The transitive includes of `file`, nearest first."""
    [path] = resolve(context, file)
    if context.snapshot.info.variants == 1:
        rows = context.select("deps", limit, max_hops=depth, path=path)
    else:
        rows = IncludesRegion(context.snapshot, [path], depth).nearest_first("path", "external", "bytes")
        rows = [row for row in rows if context.keeps(row["path"])]
    sizes = ("bytes",) if context.snapshot.info.sized else ()
    return context.report(("path", "distance", *sizes), within(rows, depth), limit)


def why(
    context: ReportContext, /, includer: str, included: str, *, all: bool = False, limit: int = 0
) -> Report:
    """A shortest include chain, a row for each hop; with `all`, every include on any route."""
    start, end = resolve(context, includer, included)
    hops = _hops(context, start, end, all)
    notes = []
    if not hops:
        notes.append(
            "Both are the same file." if start == end else f"No known chain leads from {start} to {end}."
        )
    if any(hop["evidence"] == "reaches" for hop in hops):
        notes.append('A hop marked "reaches" is by a route that the input does not show.')
    marks = [mark for mark in _MARKS if any(hop[mark] for hop in hops)]
    notes += [f'A hop marked "{mark}" {_MARKS[mark]}' for mark in marks]
    rows = [hop for hop in hops if context.keeps(hop["from"])]
    return context.report(("from", "to", "line", "evidence", "conditional", *marks), rows, limit, notes)


def _hops(context: ReportContext, start: str, end: str, all_routes: bool) -> list[Row]:
    """The rows of the query `why` or `why-all`. With several variants, Python finds them sooner."""
    snapshot = context.snapshot
    if snapshot.info.variants == 1:
        return snapshot.ask("why-all" if all_routes else "why", start=start, end=end)
    region = IncludesRegion(snapshot, [start])
    if all_routes:
        edges = region.route_graph(direct_only=False).edges_on_routes(start, end)
    else:
        edges = _shortest_chain(region, start, end)
    rows = snapshot.ask("hops", pairs=[[edge.includer, edge.included] for edge in edges])
    row_of = {(row["from"], row["to"], row.pop("type") == "INCLUDES"): row for row in rows}
    return [row_of[edge.includer, edge.included, edge.is_direct] for edge in edges]


def _shortest_chain(region: IncludesRegion, start: str, end: str) -> list[RouteEdge]:
    """A chain of direct includes is preferred, even if it is longer than one with an unknown part."""
    for direct_only in (True, False):
        if chains := region.route_graph(direct_only).shortest_chains([start], [end]):
            return chains[0]
    return []


def cycles(context: ReportContext, /, *, limit: int = 0) -> Report:
    """The groups of files that include each other, with one chain each."""
    rows = [row for row in context.snapshot.ask("cycles") if any(map(context.keeps, row["files"]))]
    notes = [f"{counted(len(rows), 'cycle')}, of {counted(sum(row['size'] for row in rows), 'file')} in all."]
    if rows and context.snapshot.info.reaches:
        notes.append("A hop of a chain may be by a route that the input does not show.")
    return context.report(("size", "chain", "files"), rows, limit, notes)
