"""Reads one version of a graph, even while a load replaces it.

Neo4j gives readers no snapshot: a query can see part of a commit. So a reader waits out a running swap,
asks its questions, and asks them again if a swap began or ended meanwhile.
"""

import re
import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

import neo4j

from incgraph import catalogue
from incgraph.errors import InputError
from incgraph.store import lease
from incgraph.store.connection import Connection, RefusedError, Row
from incgraph.store.schema import GraphInfo

T = TypeVar("T")

_PAUSE_SECONDS = 0.05

# The lease's flag is read both before and after the `:Graph` node, so that no whole swap fits in between.
# Without $whole, the fingerprint is not fetched, which for a large project is most of the answer.
_READ_STATE = """
    OPTIONAL MATCH (before:IncgraphLease {name: $graph})
    WITH before.swapping AS before, timestamp() - before.since AS age
    OPTIONAL MATCH (g:Graph {name: $graph}) WHERE g.incgraph_load IS NOT NULL
    WITH before, age, CASE WHEN $whole THEN g {.*, loaded_at: null} ELSE g {.incgraph_load, .root} END
         AS properties
    OPTIONAL MATCH (after:IncgraphLease {name: $graph})
    RETURN properties, coalesce(before, after.swapping) AS swapping,
           coalesce(timestamp() - after.since, age, $longest) >= $longest AS abandoned"""
# Writing to the `:Graph` node locks it, so two writers take turns.
_LOCK_GRAPH = "MATCH (g:Graph {name: $graph, incgraph_load: $load}) SET g.name = $graph RETURN 1"
# Whoever may not write cannot tell a running swap from the flag of a loader that died, except by its age.
_LONGEST_SWAP_MILLISECONDS = 600_000


class _GraphState(NamedTuple):
    """What is stored under a name at one moment."""

    properties: Row | None  # Of the `:Graph` node, if there is one.
    swapping: int | None  # The load that has raised the flag for its swap, if any has.
    abandoned: bool  # Whether that flag is so old that its loader must be dead.

    def version(self) -> tuple[int | None, int | None]:
        """A value that changes whenever a swap begins or ends."""
        return self.swapping, self.properties["incgraph_load"] if self.properties else None


class Snapshot:
    """Asks canned queries of one stored graph. Its answers agree with each other only inside `read`."""

    def __init__(self, connection: Connection, info: GraphInfo, timeout: float | None) -> None:
        self.connection = connection
        self.info = info
        self.timeout = timeout

    def ask(self, query: str, /, *, max_hops: int | None = None, **params: Any) -> list[Row]:
        """The rows of the canned query of that name. `max_hops` bounds its variable-length patterns."""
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

    def write(self, statements: Sequence[str], params: Row) -> None:
        """Adds to this version of the graph, in one transaction. `$graph` and `$load` are bound.

        It fails if a load or a drop has replaced the version, so nothing is left behind in another.
        """
        bound = {"graph": self.info.name, "load": self.info.incgraph_load, **params}

        def work(transaction: neo4j.Transaction) -> None:
            if not transaction.run(_LOCK_GRAPH, bound).value():
                raise InputError(
                    f'graph "{self.info.name}" was loaded again or dropped meanwhile\nRun the command again.'
                )
            for statement in statements:
                transaction.run(statement, bound).consume()

        self.connection.write(work)

    def _read(self, text: str, params: Row) -> list[Row]:
        bound = {"graph": self.info.name, "limit": catalogue.ALL_ROWS, **params}
        return self.connection.read(text, bound, self.timeout)


def consistently(connection: Connection, name: str, work: Callable[[GraphInfo | None], T]) -> T:
    """The result of `work`, from a run during which the graph of that name did not change.

    `work` gets None if there is no such graph. It may be run several times.
    """
    while True:
        before = _state_between_swaps(connection, name, whole=True)
        try:
            result = work(GraphInfo.of(before.properties) if before.properties else None)
        except Exception:  # Half a commit can break `work` in any way.
            if _is_unchanged(connection, name, before):
                raise
        else:
            if _is_unchanged(connection, name, before):
                return result


def read(connection: Connection, name: str, timeout: float | None, work: Callable[[Snapshot], T]) -> T:
    """Like `consistently`, for a graph that must exist. `timeout` bounds each query, in seconds."""

    def on_snapshot(info: GraphInfo | None) -> T:
        if info is None:
            raise unknown_graph(connection, name)
        return work(Snapshot(connection, info, timeout))

    return consistently(connection, name, on_snapshot)


def stored_info(connection: Connection, name: str) -> GraphInfo | None:
    """The properties of the graph of that name, if there is one."""
    return consistently(connection, name, lambda info: info)


def stored_root(connection: Connection, name: str) -> str | None:
    """The root of the graph of that name, if there is one. This is cheaper than `stored_info`."""
    properties = _state_between_swaps(connection, name, whole=False).properties
    return properties["root"] if properties else None


def list_graphs(connection: Connection) -> list[Row]:
    return connection.read(catalogue.built_in("graphs").text)


def unknown_graph(connection: Connection, name: str) -> InputError:
    """The error to raise for a graph that does not exist. It lists those that do."""
    names = ", ".join(row["name"] for row in list_graphs(connection))
    advice = f"The graphs are: {names}" if names else "Load one first: incgraph load PATH"
    return InputError(f'there is no graph named "{name}"\n{advice}')


def _state_between_swaps(connection: Connection, name: str, *, whole: bool) -> _GraphState:
    """Waits until no swap is running, and returns the state at that moment."""
    while True:
        state = _read_state(connection, name, whole=whole)
        if state.swapping is None:
            return state
        try:
            lease.wait_out_swap(connection, name, state.swapping)
        except RefusedError:  # That wait is a write. A read-only user can only watch the flag.
            if state.abandoned:
                return state
        except InputError:  # The load ended, and deleted its lease under the query.
            pass
        time.sleep(_PAUSE_SECONDS)


def _read_state(connection: Connection, name: str, *, whole: bool) -> _GraphState:
    params = {"graph": name, "whole": whole, "longest": _LONGEST_SWAP_MILLISECONDS}
    try:
        rows = connection.read(_READ_STATE, params)
    except InputError:  # A swap deleted a node under the query.
        time.sleep(_PAUSE_SECONDS)
        rows = connection.read(_READ_STATE, params)
    return _GraphState(**rows[0])


def _is_unchanged(connection: Connection, name: str, before: _GraphState) -> bool:
    return _read_state(connection, name, whole=False).version() == before.version()
