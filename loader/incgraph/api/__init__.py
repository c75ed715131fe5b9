"""The Python API: `connect` gives a `Database`, which loads graphs and gives a `Graph` to ask.

The command line is written on top of it, and other rooms import only this module.

Nothing here imports the Neo4j driver until it is needed, so that a load can read its input meanwhile.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from incgraph import server
from incgraph.background import on_daemon_thread
from incgraph.errors import InputError
from incgraph.facts import Fact
from incgraph.progress import Progress, silent
from incgraph.reports.report import Report, limited
from incgraph.workspace import settings
from incgraph.workspace.load_options import LoadFlags, LoadOptions, PathLike, PathMapping
from incgraph.workspace.settings import graph_name

if TYPE_CHECKING:
    from incgraph.api.graph import Graph
    from incgraph.loading import Load, LoadSummary
    from incgraph.store.connection import Connection
    from incgraph.workspace.starter import InitResult

__all__ = ["Database", "Graph", "connect", "graph_name", "init"]


def __getattr__(name: str) -> Any:
    """Imports `Graph` on first use, since it needs the driver and all the reports."""
    if name != "Graph":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return import_module(f"{__name__}.graph").Graph


def connect(endpoint: server.Endpoint | None = None, *, progress: Progress = silent) -> "Database":
    """The server of `endpoint`, else that of `NEO4J_URI`, else incgraph's own, started on first use."""
    return Database(endpoint, progress)


def init(folder: PathLike | None = None) -> "InitResult":
    """Writes the `incgraph.toml` of `folder`, or of the project around the current folder."""
    from incgraph.workspace import starter

    return starter.init(None if folder is None else Path(folder))


class Database:
    """The graphs in one Neo4j. It connects on first use; close it, or use it in a `with` block."""

    def __init__(self, endpoint: server.Endpoint | None, progress: Progress) -> None:
        self.progress = progress
        self._endpoint = endpoint
        self._connection: Connection | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None

    def connection(self) -> "Connection":
        """The open connection. The first call starts incgraph's own server, if that is the one to use."""
        from incgraph.store.connection import Connection

        if self._connection is None:
            self._connection = Connection(self._endpoint or server.endpoint(self.progress))
        return self._connection

    def load(
        self,
        *paths: PathLike,
        graph: str | None = None,
        kind: str | None = None,
        root: PathLike | None = None,
        include_dirs: Sequence[PathLike] = (),
        exclude: Sequence[str] = (),
        exact: bool | None = None,
        system: bool | None = None,
        docs_url: str | None = None,
        strict: bool = False,
        costs: bool = False,
        ask_compiler: bool = False,
        path_map: Sequence[PathMapping] = (),
        again: bool = False,
        force: bool = False,
    ) -> "LoadSummary":
        """Replaces the graph with what the inputs say. The arguments are those of `incgraph load`."""
        if again and paths:
            raise InputError("--again repeats the graph's last load, and takes no PATH")
        name = graph_name(graph)
        flags = LoadFlags(kind, root, include_dirs, exclude, exact, system, docs_url, ask_compiler, path_map)
        options = None if again else LoadOptions.requested(paths, flags, settings.find())
        if options is None:
            options = self._last_load_options(name).with_flags(flags)
        with self._loading(name, strict, costs) as load:
            return load.from_inputs(options, [Path(path) for path in paths or options.paths], force=force)

    def load_facts(
        self,
        facts: Iterable[Fact],
        *,
        graph: str | None = None,
        inputs: Sequence[str] = (),
        strict: bool = False,
        costs: bool = False,
    ) -> "LoadSummary":
        """Replaces the graph with facts from a reader of your own."""
        with self._loading(graph_name(graph), strict, costs) as load:
            return load.from_facts(facts, list(inputs))

    def graph(
        self,
        name: str | None = None,
        *,
        only: Sequence[str] = (),
        exclude: Sequence[str] = (),
        timeout: float | None = None,
    ) -> "Graph":
        """A graph to ask. `only` and `exclude` are path globs that filter the rows of every report."""
        from incgraph.api.graph import Graph

        if timeout is not None and not 0 <= timeout < math.inf:  # This catches NaN too.
            raise InputError(f"the timeout is {timeout}\nGive a number of seconds, or 0 for no bound.")
        return Graph(self, graph_name(name), only, exclude, timeout)

    def graphs(self, *, limit: int = 0) -> Report:
        """A row for each stored graph."""
        from incgraph.store import snapshot

        rows = snapshot.list_graphs(self.connection())
        columns = ("name", "files", "includes", "complete", "loaded_at", "root")
        complete = all(row["complete"] for row in rows)
        return limited(Report(None, complete, columns, rows), limit)

    def drop(self, name: str) -> None:
        """Deletes the graph, and whatever a load of that name left behind when it was cut short."""
        from incgraph.store import lease, snapshot
        from incgraph.workspace import staleness

        connection = self.connection()
        stored = {row["name"]: row["inputs"] for row in snapshot.list_graphs(connection)}
        if graph_name(name) not in stored and not lease.has_remains(connection, name):
            raise snapshot.unknown_graph(connection, name)
        lease.drop(connection, name, self.progress)
        staleness.forget(name, stored.get(name) or ())

    def _last_load_options(self, name: str) -> LoadOptions:
        from incgraph.api.warnings import log
        from incgraph.store import snapshot
        from incgraph.workspace import foreign

        info = snapshot.stored_info(self.connection(), name)
        if info is None:
            raise InputError(
                f'nothing to load: no PATH, no {settings.NAME} names one, and graph "{name}" is new\n'
                "Run `incgraph init`, or `incgraph load PATH`."
            )
        options = LoadOptions.of(info)
        if options is None:
            hint = f" Its inputs were: {', '.join(info.inputs)}" if info.inputs else ""
            raise InputError(f'graph "{name}" does not record how it was loaded\nGive the PATH again.{hint}')
        if warning := foreign.warning(info):
            log.warning("%s", warning)
        return options

    @contextmanager
    def _loading(self, name: str, strict: bool, costs: bool) -> Iterator["Load"]:
        """A `Load` that gets the database ready in the background while it reads its input."""
        from incgraph.loading import Load

        # The thread starts at the first report of progress. By then the reading has gone to worker
        # processes, and leaves this one idle.
        @cache
        def preparation() -> Future[None]:
            return on_daemon_thread(self._prepare)

        def connection() -> "Connection":
            preparation().result()
            return self.connection()

        def progress(step: str, done: int, total: int | None) -> None:
            if preparation().done():
                preparation().result()  # Learn of a wrong password now, not after a long scan.
            self.progress(step, done, total)

        try:
            yield Load(connection, name, strict, costs, progress)
        except Exception:
            preparation().result()  # If the database is at fault too, that is the error to report.
            raise

    def _prepare(self) -> None:
        """All that a load needs of the database, short of starting a server for what may be bad input."""
        import_module("incgraph.store.writer")
        if self._endpoint or server.configured_uri():
            self.connection().ping()
