"""The Bolt connection, with the driver's errors turned into ours."""

import itertools
import logging
import os
import random
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

import neo4j
from neo4j.exceptions import AuthError, ClientError, DriverError, Neo4jError, TransientError

from incgraph.errors import DatabaseError, InputError
from incgraph.server import Endpoint

Row = dict[str, Any]
Params = Mapping[str, Any]
T = TypeVar("T")

# A server that does not answer must be reported within 5 seconds.
_CONNECT_SECONDS = 3.7
_TIMEOUT_VARIABLE = "INCGRAPH_CONNECT_TIMEOUT"
_DEADLOCK_TRIES = 20
# How often a load starts its writing anew, and how long it waits first: a cluster takes seconds to elect.
_RESTARTS = 3
_CLUSTER_WAIT_SECONDS, _SERVER_WAIT_SECONDS = 30, 2

# The driver logs what it also raises, and with no handler Python would print that beside our message.
logging.getLogger("neo4j").addHandler(logging.NullHandler())


class CutOffError(DatabaseError):
    """The server went away or stopped leading. What was being committed may or may not have been."""


class RefusedError(DatabaseError):
    """The user, or the database, may not write."""


class Connection:
    """Runs Cypher on one database. Threads may share it, and every read sees the writes made before it.

    A query that Neo4j rejects, or that runs out of time, raises InputError. Other failures raise
    DatabaseError or one of its subclasses above.
    """

    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        self._bookmarks = neo4j.GraphDatabase.bookmark_manager()
        self._driver = self._open()

    def _open(self) -> neo4j.Driver:
        endpoint, seconds = self.endpoint, _connect_seconds()
        try:
            return neo4j.GraphDatabase.driver(
                endpoint.uri,
                auth=(endpoint.username, endpoint.password) if endpoint.password else None,
                connection_timeout=seconds,
                connection_acquisition_timeout=seconds,
                notifications_min_severity="OFF",
                telemetry_disabled=True,
            )
        except (DriverError, ValueError) as error:
            # The driver's message would quote the URI, and with it any password in it.
            raise DatabaseError("NEO4J_URI is not usable\nWrite it like bolt://localhost:7687") from error

    def close(self) -> None:
        self._driver.close()

    def abandon(self) -> None:
        """Goes on with new sockets. Closing the old ones would wait for the query that hangs on one."""
        self._driver = self._open()

    @contextmanager
    def session(self, *, write: bool = False) -> Iterator[neo4j.Session]:
        with (
            self._translating_errors(),
            self._driver.session(
                database=self.endpoint.database,
                default_access_mode=neo4j.WRITE_ACCESS if write else neo4j.READ_ACCESS,
                bookmark_manager=self._bookmarks,
                fetch_size=10_000,
            ) as session,
        ):
            yield session

    def read(self, text: str, params: Params | None = None, timeout: float | None = None) -> list[Row]:
        """The rows of one query that only reads. `timeout` is in seconds."""
        with self.session() as session:
            result = session.run(neo4j.Query(text, timeout=timeout), dict(params or {}))  # type: ignore[arg-type,unused-ignore]
            keys = result.keys()
            # A record is a tuple whose own iterator checks each value in Python, which is much slower.
            return [dict(zip(keys, tuple.__iter__(record), strict=True)) for record in result]

    def ping(self) -> None:
        """Raises now what the first query would: the server is down, or the login is wrong."""
        self.read("RETURN 1")

    def execute(self, text: str, params: Params | None = None) -> None:
        """Runs one statement that writes, in a transaction of its own."""
        self.write(lambda transaction: transaction.run(text, dict(params or {})).consume())

    def write(self, work: Callable[[neo4j.Transaction], T]) -> T:
        """Runs `work` in one transaction.

        Only a deadlock is retried, since it surely rolled back. The driver's own retries would also
        repeat a commit whose answer was lost, and would take 30 s to give up on a dead server.
        `retry_if_cut_off` deals with the other failures.
        """
        with self.session(write=True) as session:
            for attempt in itertools.count(1):
                try:
                    with session.begin_transaction() as transaction:
                        return work(transaction)
                except TransientError as error:
                    if not error.code.endswith("DeadlockDetected") or attempt == _DEADLOCK_TRIES:
                        raise
                    time.sleep(random.uniform(0, 0.02 * attempt))
        raise AssertionError("unreachable")

    def retry_if_cut_off(self, work: Callable[[], T]) -> T:
        """Runs `work`, and from its start again if the connection is lost or a cluster changes its leader."""
        for _ in range(_RESTARTS):
            try:
                return work()
            except CutOffError:
                if not self._comes_back():
                    raise
        return work()

    def _comes_back(self) -> bool:
        """Waits a while for the server, and returns whether it takes writes again."""
        routed = self.endpoint.uri.startswith("neo4j")
        deadline = time.monotonic() + (_CLUSTER_WAIT_SECONDS if routed else _SERVER_WAIT_SECONDS)
        while time.monotonic() < deadline:
            time.sleep(0.5)
            with suppress(CutOffError):
                self.execute("RETURN 1")  # As a write, so that it goes to the leader.
                return True
        return False

    @contextmanager
    def _translating_errors(self) -> Iterator[None]:
        server = f"Neo4j at {self.endpoint.uri}"
        try:
            yield
        except AuthError as error:
            raise DatabaseError(
                f"{server} refused the password of user {self.endpoint.username}\n"
                "Check NEO4J_USERNAME and NEO4J_PASSWORD."
            ) from error
        except Neo4jError as error:
            if "TransactionTimedOut" in error.code:
                raise timed_out() from error
            if isinstance(error, ClientError) and ".Statement." in error.code:
                raise rejected(error.message) from error
            raise _error_class(error)(f"{server}: {error.message}") from error
        except (DriverError, OSError) as error:
            raise CutOffError(f"{server} does not answer\n{self._connection_advice()}") from error

    def _connection_advice(self) -> str:
        scheme, _, encryption = self.endpoint.uri.partition(":")[0].partition("+")
        if encryption:
            on_tls = (
                f"That address asks for TLS. A server without it takes {scheme}://, "
                f"and one with a self-signed certificate {scheme}+ssc://."
            )
        else:
            on_tls = f"If it requires TLS, write {scheme}+s://."
        return (
            "Check that it runs and that NEO4J_URI is right; without NEO4J_URI, incgraph runs its own.\n"
            f"{on_tls}\n"
            f"If it is slow, set {_TIMEOUT_VARIABLE} to more than {_connect_seconds():g} seconds."
        )


def _error_class(error: Neo4jError) -> type[DatabaseError]:
    if error.code.endswith((".Forbidden", ".WriteOnReadOnlyAccessDatabase")):
        return RefusedError
    # The driver calls a lack of memory retryable too, but the same load would only run out again.
    if error.is_retryable() and "Memory" not in error.code:
        return CutOffError
    return DatabaseError


def _connect_seconds() -> float:
    text = os.environ.get(_TIMEOUT_VARIABLE) or str(_CONNECT_SECONDS)
    with suppress(ValueError):
        if 0 < float(text) <= 1e6:
            return float(text)
    raise DatabaseError(
        f'{_TIMEOUT_VARIABLE} is "{text}", which is not a number of seconds.\nWrite it like 20.'
    )


def rejected(cause: str) -> InputError:
    return InputError(f"Neo4j rejected the query: {cause}")


def timed_out() -> InputError:
    return InputError("the query ran out of time\nNarrow it, or give a larger --timeout.")
