"""Reads one version of a graph, even while a load replaces it.

Neo4j gives readers no snapshot: a query can see part of a commit. So a reader waits out a running swap,
asks its questions, and asks them again if a swap began or ended meanwhile.
"""

import re
import time
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from incgraph import catalogue
from incgraph.errors import InputError
from incgraph.store import lease
from incgraph.store.connection import Connection, RefusedError, Row
from incgraph.store.schema import GraphInfo

T = TypeVar("T")

_PAUSE_SECONDS = 0.05

# The flag is read on both sides of the graph, so that no whole swap fits between the two.
_STAMP = """
    OPTIONAL MATCH (before:IncgraphLease {name: $graph})
    WITH before.swapping AS before, timestamp() - before.since AS age
    OPTIONAL MATCH (g:Graph {name: $graph}) WHERE g.incgraph_load IS NOT NULL
    WITH before, age, CASE WHEN $whole THEN g {.*, loaded_at: null} ELSE g {.incgraph_load} END AS info
    OPTIONAL MATCH (after:IncgraphLease {name: $graph})
    RETURN info, coalesce(before, after.swapping) AS swapping,
           coalesce(timestamp() - after.since, age, $longest) >= $longest AS forsaken"""
# Whoever may not write cannot tell a running swap from the flag of a loader that died, except by its age.
_LONGEST_SWAP_MILLISECONDS = 600_000


class Snapshot:
    """A stored graph, to be used inside `consistently`."""

    def __init__(self, connection: Connection, info: GraphInfo, timeout: float | None) -> None:
        self.connection = connection
        self.info = info
        self.timeout = timeout

    def ask(self, query: str, /, *, max_hops: int | None = None, **params: Any) -> list[Row]:
        """The rows of the canned query of that name."""
        text = catalogue.built_in(query).text
        if max_hops is not None:
            # Cypher takes no parameter as a bound, and a filter on the distance would not stop the search.
            text = re.sub(r"(\*[01]\.\.)\]", rf"\g<1>{max_hops:d}]", text)
        rows = self._read(text, params)
        for row in rows:
            row.pop("partial", None)  # For Browser. Reports say it in their notes.
        return rows

    def ask_in_bulk(self, query: str, columns: Sequence[str], /, **params: Any) -> list[Row]:
        """These columns of the query's rows, sent as one record. The driver takes 25 µs for each record."""
        entries = ", ".join(f"{column}: {column}" for column in columns)
        text = f"CALL {{\n{catalogue.built_in(query).text}\n}} RETURN collect({{{entries}}}) AS rows"
        rows: list[Row] = self._read(text, params)[0]["rows"]
        return rows

    def _read(self, text: str, params: Row) -> list[Row]:
        bound = {"graph": self.info.name, "limit": catalogue.ALL_ROWS, **params}
        return self.connection.read(text, bound, self.timeout)


def consistently(connection: Connection, name: str, work: Callable[[GraphInfo | None], T]) -> T:
    """The result of `work`, from a run during which the graph of that name did not change."""
    while True:
        stamp = _stamp(connection, name)
        if stamp["swapping"] is not None and _waited(connection, name, stamp):
            continue
        try:
            result = work(stamp["info"] and GraphInfo.of(stamp["info"]))
        except Exception:  # Half a commit can break `work` in any way.
            if _unchanged(connection, name, stamp):
                raise
        else:
            if _unchanged(connection, name, stamp):
                return result


def read(connection: Connection, name: str, timeout: float | None, work: Callable[[Snapshot], T]) -> T:
    def on_snapshot(info: GraphInfo | None) -> T:
        if info is None:
            raise unknown_graph(connection, name)
        return work(Snapshot(connection, info, timeout))

    return consistently(connection, name, on_snapshot)


def list_graphs(connection: Connection) -> list[Row]:
    return connection.read(catalogue.built_in("graphs").text)


def unknown_graph(connection: Connection, name: str) -> InputError:
    names = ", ".join(row["name"] for row in list_graphs(connection))
    advice = f"The graphs are: {names}" if names else "Load one first: incgraph load PATH"
    return InputError(f'there is no graph named "{name}"\n{advice}')


def _waited(connection: Connection, name: str, stamp: Row) -> bool:
    try:
        lease.wait_out_swap(connection, name, stamp["swapping"])
    except RefusedError:
        if stamp["forsaken"]:
            return False
    except InputError:  # The load ended, and deleted its lease under the query.
        pass
    time.sleep(_PAUSE_SECONDS)
    return True


def _stamp(connection: Connection, name: str, whole: bool = True) -> Row:
    params = {"graph": name, "whole": whole, "longest": _LONGEST_SWAP_MILLISECONDS}
    try:
        return connection.read(_STAMP, params)[0]
    except InputError:  # A swap deleted a node under the query.
        time.sleep(_PAUSE_SECONDS)
        return connection.read(_STAMP, params)[0]


def _unchanged(connection: Connection, name: str, stamp: Row) -> bool:
    def version(of: Row) -> tuple[int | None, int | None]:
        return of["swapping"], of["info"] and of["info"]["incgraph_load"]

    return version(_stamp(connection, name, whole=False)) == version(stamp)
