"""Runs Cypher that a user wrote: read-only, and for a bounded time."""

import math
import re
from itertools import islice
from typing import Any

from neo4j import Transaction
from neo4j.exceptions import ClientError, CypherSyntaxError
from neo4j.graph import Entity, Path
from neo4j.spatial import Point

from incgraph.background import on_daemon_thread
from incgraph.errors import InputError
from incgraph.store.connection import Connection, Params, Row, rejected, timed_out

# The server looks for overdue transactions every 2 s, and cannot interrupt every expression.
_GRACE_SECONDS = 2.5
_PLAN_PREFIX = re.compile(r"\A((?:\s++|//.*+)*+)(?:EXPLAIN|PROFILE)\b", re.IGNORECASE)
_ERROR_POSITION = re.compile(r"\(line (\d+), column (\d+) \(offset: \d+\)\)")


def run(
    connection: Connection, text: str, params: Params, timeout: float | None, limit: int = 0
) -> tuple[list[str], list[Row]]:
    """The query's columns and rows, with values as JSON holds them.

    With a `limit` it returns at most one row more, which shows the caller that there are others. The query
    runs on another thread, so that it can be abandoned if the server fails to end it at the timeout.
    """
    answer = on_daemon_thread(lambda: _run(connection, text, dict(params), timeout, limit))
    try:
        return answer.result(timeout + _GRACE_SECONDS if timeout else None)
    except TimeoutError:
        connection.abandon()
        raise timed_out() from None


def _run(
    connection: Connection, text: str, params: Row, timeout: float | None, limit: int
) -> tuple[list[str], list[Row]]:
    """Three things keep the query from writing: a check of its plan, a read session, and no commit."""
    refusal = InputError("this query would write, and incgraph runs only queries that read")
    with connection.session() as session:
        transaction = session.begin_transaction(timeout=timeout)
        try:
            if not _only_reads(transaction, text, params):
                raise refusal
            result = transaction.run(text, params)
            keys = list(result.keys())
            records = islice(result, limit + 1 if limit > 0 else None)
            return keys, [dict(zip(keys, map(_as_json_value, record), strict=True)) for record in records]
        except ClientError as error:
            if error.code.endswith(".AccessMode"):
                raise refusal from error
            if ".Procedure." in error.code:
                raise rejected(error.message) from error
            raise
        except OverflowError as error:
            raise InputError(f"a parameter cannot be sent: {error}") from error
        finally:
            transaction.close()


def _only_reads(transaction: Transaction, text: str, params: Row) -> bool:
    """Whether the server, asked to EXPLAIN the query, says that it only reads."""
    # The user's own EXPLAIN or PROFILE becomes spaces, so that the columns in an error message stay right.
    bare = _PLAN_PREFIX.sub(lambda found: found[1].ljust(found.end()), text)
    try:
        return transaction.run("EXPLAIN\n" + bare, params).consume().query_type == "r"
    except CypherSyntaxError as error:
        # Count the lines as the user does, without the one that was added here.
        cause = _ERROR_POSITION.sub(
            lambda at: f"(line {int(at[1]) - 1}, column {at[2]})", error.message, count=1
        )
        raise rejected(cause) from error


def _as_json_value(value: Any) -> Any:
    """A node or an edge becomes its properties, a path its nodes, and a date or the like its text."""
    match value:
        case None | bool() | int() | str():
            return value
        case float():
            return value if math.isfinite(value) else str(value)
        case Path():
            return [_as_json_value(node) for node in value.nodes]
        case Entity() | dict():
            return {key: _as_json_value(item) for key, item in value.items()}
        case list() | bytes() | Point():
            return [_as_json_value(item) for item in value]
        case _:
            return str(value)
