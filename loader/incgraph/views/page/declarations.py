"""The declarations that `uses` has stored, for the sheets of their headers."""

from incgraph.reports.report import ReportContext, Row
from incgraph.store.declarations import analysed_headers, read_declarations
from incgraph.views.page.columns import GraphColumns
from incgraph.views.text import printable


def gather(context: ReportContext, columns: GraphColumns) -> dict[int, Row]:
    """By a header's number, its declarations with the numbers of their users."""
    gathered = {}
    for path in analysed_headers(context.snapshot):
        if stored := read_declarations(context.snapshot, path):
            rows = [
                {key: row[key] for key in ("kind", "line", "sources")}
                | {"name": printable(row["name"]), "users": [columns.number[user] for user in row["users"]]}
                for row in stored.declarations
            ]
            gathered[columns.number[path]] = {"rows": rows, "unparsed": len(stored.unparsed)}
    return gathered
