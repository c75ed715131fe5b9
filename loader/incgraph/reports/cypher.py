"""Runs a user's own read-only Cypher query, and makes a report of its rows."""

from collections.abc import Mapping
from typing import Any

from incgraph.catalogue import Query
from incgraph.reports.report import Report, ReportContext, Row, limited
from incgraph.store import user_query
from incgraph.store.connection import Connection

_PATH_COLUMNS = ("path", "from")


def on_graph(context: ReportContext, text: str, params: Mapping[str, Any], limit: int) -> Report:
    """Runs it with `$graph` bound. `--only` and `--exclude` apply to a column `path`, or else to `from`."""
    snapshot = context.snapshot
    bound = {"graph": snapshot.info.name, **params}
    rows_needed = 0 if context.filtered else limit  # A filter may drop any number, so it needs them all.
    columns, rows = user_query.run(snapshot.connection, text, bound, snapshot.timeout, rows_needed)
    if key := next((column for column in _PATH_COLUMNS if column in columns), None):
        rows = [row for row in rows if not isinstance(row[key], str) or context.keeps(row[key])]
    return context.report(columns, rows, limit)


def without_graph(
    connection: Connection, name: str, text: str, params: Mapping[str, Any], limit: int, timeout: float | None
) -> Report:
    """Runs it although no graph of that `name` exists. That works unless the query uses `$graph`."""
    columns, rows = user_query.run(connection, text, params, timeout, limit)
    return limited(Report(name, True, columns, rows), limit)


def with_examples(
    connection: Connection, query: Query, params: Mapping[str, Any], timeout: float | None
) -> Row:
    """`params`, filled up with the examples in the query's file.

    The examples are Cypher literals, so the server is asked to evaluate them.
    """
    missing = {
        key: literal for key, literal in query.examples.items() if key not in params and key != "graph"
    }
    if not missing:
        return dict(params)
    text = "RETURN " + "\n, ".join(f"{literal}\n AS `{key}`" for key, literal in missing.items())
    _, [values] = user_query.run(connection, text, {}, timeout)
    return {**values, **params}
