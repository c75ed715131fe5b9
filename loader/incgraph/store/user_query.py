"""Runs Cypher that a user wrote: read-only, and for a bounded time."""

import math
import re
import threading
from concurrent.futures import Future
from itertools import islice
from typing import Any

from neo4j import Transaction
from neo4j.exceptions import ClientError, CypherSyntaxError
from neo4j.graph import Entity, Path
from neo4j.spatial import Point

from incgraph.errors import InputError
from incgraph.store.connection import Connection, Params, Row, rejected, timed_out

# The server looks for overdue transactions every 2 s, and cannot interrupt every expression.
_GRACE_SECONDS = 2.5
_PLAN_PREFIX = re.compile(r"\A((?:\s++|//.*+)*+)(?:EXPLAIN|PROFILE)\b", re.IGNORECASE)
_PLACE = re.compile(r"\(line (\d+), column (\d+) \(offset: \d+\)\)")


def run(
    connection: Connection, text: str, params: Params, timeout: float | None, limit: int = 0
) -> tuple[list[str], list[Row]]:
    """The query's columns and rows, with values as JSON holds them. It stops one row past a `limit`."""
    answer: Future[tuple[list[str], list[Row]]] = Future()

    def work() -> None:
        try:
            answer.set_result(_run(connection, text, dict(params), timeout, limit))
        except Exception as error:
            answer.set_exception(error)

    # A daemon, which an executor's thread is not, so that an abandoned query does not hold up the exit.
    threading.Thread(target=work, daemon=True).start()
    try:
        return answer.result(timeout + _GRACE_SECONDS if timeout else None)
    except TimeoutError:
        connection.abandon()
        raise timed_out() from None


def _run(
    connection: Connection, text: str, params: Row, timeout: float | None, limit: int
) -> tuple[list[str], list[Row]]:
    """Three guards: the server's verdict on the plan, a read session, and a transaction never committed."""
    refusal = InputError("this query would write, and incgraph runs only queries that read")
    with connection.session() as session:
        transaction = session.begin_transaction(timeout=timeout)
        try:
            if not _only_reads(transaction, text, params):
                raise refusal
            result = transaction.run(text, params)
            keys = list(result.keys())
            records = islice(result, limit + 1 if limit > 0 else None)
            return keys, [dict(zip(keys, map(_plain, record), strict=True)) for record in records]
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
    """The server's verdict on the plan. An error's place is given without the line that is added here."""
    bare = _PLAN_PREFIX.sub(lambda found: found[1].ljust(found.end()), text)
    try:
        return transaction.run("EXPLAIN\n" + bare, params).consume().query_type == "r"
    except CypherSyntaxError as error:
        cause = _PLACE.sub(lambda at: f"(line {int(at[1]) - 1}, column {at[2]})", error.message, count=1)
        raise rejected(cause) from error


def _plain(value: Any) -> Any:
    match value:
        case None | bool() | int() | str():
            return value
        case float():
            return value if math.isfinite(value) else str(value)
        case Path():
            return [_plain(node) for node in value.nodes]
        case Entity() | dict():
            return {key: _plain(item) for key, item in value.items()}
        case list() | bytes() | Point():
            return [_plain(item) for item in value]
        case _:
            return str(value)
