"""A user's own question."""

from collections.abc import Mapping
from typing import Any

from incgraph.catalogue import Query
from incgraph.reports.report import Report, ReportContext, Row, limited
from incgraph.store import user_query
from incgraph.store.connection import Connection

_PATH_COLUMNS = ("path", "from")


def on_graph(context: ReportContext, text: str, params: Mapping[str, Any], limit: int) -> Report:
    snapshot = context.snapshot
    bound, most = {"graph": snapshot.info.name, **params}, 0 if context.filtered else limit
    columns, rows = user_query.run(snapshot.connection, text, bound, snapshot.timeout, most)
    if key := next((column for column in _PATH_COLUMNS if column in columns), None):
        rows = [row for row in rows if not isinstance(row[key], str) or context.keeps(row[key])]
    return context.report(columns, rows, limit)


def without_graph(
    connection: Connection, name: str, text: str, params: Mapping[str, Any], limit: int, timeout: float | None
) -> Report:
    """A query needs no graph, unless it asks for `$graph`."""
    columns, rows = user_query.run(connection, text, params, timeout, limit)
    return limited(Report(name, True, columns, rows), limit)


def with_examples(
    connection: Connection, query: Query, params: Mapping[str, Any], timeout: float | None
) -> Row:
    """`params`, filled up with the examples in the query's file. They are Cypher: the server reads them."""
    missing = {
        key: literal for key, literal in query.examples.items() if key not in params and key != "graph"
    }
    if not missing:
        return dict(params)
    text = "RETURN " + "\n, ".join(f"{literal}\n AS `{key}`" for key, literal in missing.items())
    return {**user_query.run(connection, text, {}, timeout)[1][0], **params}
