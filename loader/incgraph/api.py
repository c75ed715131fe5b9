"""The Python API. The CLI is written on top of it."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, Self, TypeVar

from incgraph import catalogue, server
from incgraph.errors import InputError
from incgraph.facts import Fact, storable
from incgraph.progress import Progress, silent
from incgraph.reports import cypher, hotspots, impact, pch, routes, sizes, survey
from incgraph.reports.report import Report, Subject, limited
from incgraph.store import lease, snapshot
from incgraph.store.connection import Connection
from incgraph.store.schema import GraphInfo

if TYPE_CHECKING:
    from incgraph.loading import LoadSummary

P = ParamSpec("P")
T = TypeVar("T")
PathLike = str | os.PathLike[str]

_LONGEST_NAME = 200


def connect(endpoint: server.Endpoint | None = None, *, progress: Progress = silent) -> "Database":
    """The server of `endpoint`, else that of `NEO4J_URI`, else incgraph's own, started on first use."""
    return Database(endpoint, progress)


class Database:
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

    def connection(self) -> Connection:
        self._connection = self._connection or Connection(self._endpoint or server.endpoint(self.progress))
        return self._connection

    def load(
        self,
        *paths: PathLike,
        graph: str | None = None,
        kind: str | None = None,
        root: PathLike | None = None,
        include_dirs: Sequence[PathLike] = (),
        exclude: Sequence[str] = (),
        exact: bool = False,
        system: bool = False,
        docs_url: str | None = None,
        strict: bool = False,
        costs: bool = False,
        ask_compiler: bool = False,
        path_map: Sequence[str | tuple[str, PathLike]] = (),
    ) -> "LoadSummary":
        """Replaces the graph with what the inputs say. The arguments are those of `incgraph load`."""
        from incgraph import readers
        from incgraph.workspace.recipe import Recipe, mapping

        recipe = Recipe(
            paths=[str(Path(path).absolute()) for path in paths],
            kind=kind,
            root=None if root is None else str(Path(root).absolute()),
            include_dirs=[str(Path(folder).absolute()) for folder in include_dirs],
            exclude=[*exclude],
            exact=exact,
            system=system,
            docs_url=docs_url,
            ask_compiler=ask_compiler,
            path_map=[mapping(each, Path()) for each in path_map],
        )
        facts = readers.read([*map(Path, paths)], recipe.options(self.progress))
        return self._load(facts, graph, [*map(storable, recipe.paths)], strict, costs, recipe.text())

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
        return self._load(facts, graph, inputs, strict, costs, None)

    def _load(
        self,
        facts: Iterable[Fact],
        graph: str | None,
        inputs: Sequence[str],
        strict: bool,
        costs: bool,
        recipe: str | None,
    ) -> "LoadSummary":
        from incgraph import loading

        name = graph_name(graph)
        if self._endpoint or server.configured_uri():
            self.connection().ping()  # Learn of a wrong password now, not after a long scan.
        return loading.load(
            facts,
            self.connection,
            name,
            list(inputs),
            strict=strict,
            with_costs=costs,
            progress=self.progress,
            recipe=recipe,
        )

    def graph(
        self,
        name: str | None = None,
        *,
        only: Sequence[str] = (),
        exclude: Sequence[str] = (),
        timeout: float | None = None,
    ) -> "Graph":
        """A graph to ask. `only` and `exclude` are path globs that filter the rows of every report."""
        return Graph(self, graph_name(name), only, exclude, timeout)

    def graphs(self, *, limit: int = 0) -> Report:
        rows = snapshot.list_graphs(self.connection())
        columns = ("name", "files", "includes", "complete", "loaded_at")
        complete = all(row["complete"] for row in rows)
        return limited(Report(None, complete, columns, rows), limit)

    def drop(self, name: str) -> None:
        connection = self.connection()
        names = [row["name"] for row in snapshot.list_graphs(connection)]
        if graph_name(name) not in names and not lease.has_remains(connection, name):
            raise snapshot.unknown_graph(connection, name)
        lease.drop(connection, name, self.progress)


def _consistent(report: Callable[Concatenate[Subject, P], T]) -> Callable[Concatenate["Graph", P], T]:
    """Makes a method of a report."""

    @wraps(report)
    def method(self: "Graph", /, *arguments: P.args, **options: P.kwargs) -> T:
        return self.read(lambda subject: report(subject, *arguments, **options))

    return method


class Graph:
    """A named graph. Each answer comes from one version of it, also during a reload."""

    def __init__(
        self,
        database: Database,
        name: str,
        only: Sequence[str],
        exclude: Sequence[str],
        timeout: float | None,
    ) -> None:
        self.database = database
        self.name = name
        self._filters = only, exclude
        self._timeout = timeout

    impact = _consistent(impact.impact)
    hotspots = _consistent(hotspots.hotspots)
    deps = _consistent(routes.deps)
    why = _consistent(routes.why)
    cycles = _consistent(routes.cycles)
    cuts = _consistent(sizes.cuts)
    whatif = _consistent(sizes.whatif)
    pch = _consistent(pch.pch)
    unused = _consistent(survey.unused)
    folders = _consistent(survey.folders)
    doctor = _consistent(survey.doctor)

    def sibling(self, name: str) -> "Graph":
        """Another graph of this database, with the same filters."""
        return Graph(self.database, graph_name(name), *self._filters, self._timeout)

    def diff(self, old: str, *, limit: int = 0) -> Report:
        """The includes added and removed since the graph named `old`."""
        return self.sibling(old).read(
            lambda was: self.read(lambda subject: survey.diff(subject, was, limit=limit))
        )

    def check(self, rules: PathLike | None = None, **options: Any) -> Report:
        """The violations of the rules in a TOML file, less those that `baseline` records."""
        from incgraph.reports.check import check

        return self.read(lambda subject: check(subject, rules, **options))

    def review(self, revisions: str, **options: Any) -> Report:
        """What the commits of a git range do to the build."""
        from incgraph.review import review

        return self.read(lambda subject: review(subject, revisions, **options))

    def fix(self, **options: Any) -> Report:
        """Tries the best cuts with the build's compiler."""
        from incgraph.fix import fix

        return fix(self.read(lambda subject: subject), **options)

    def cypher(self, text: str, params: Mapping[str, Any] | None = None, *, limit: int = 0) -> Report:
        """Any query that only reads. `$graph` is bound."""
        connection, given = self.database.connection(), params or {}

        def work(info: GraphInfo | None) -> Report:
            if info:
                subject = self._subject(snapshot.Snapshot(connection, info, self._timeout))
                return cypher.on_graph(subject, text, given, limit)
            if "$graph" in text:
                raise snapshot.unknown_graph(connection, self.name)
            return cypher.without_graph(connection, self.name, text, given, limit, self._timeout)

        return snapshot.consistently(connection, self.name, work)

    def query(
        self,
        name: str,
        params: Mapping[str, Any] | None = None,
        *,
        folder: PathLike | None = None,
        limit: int = 0,
    ) -> Report:
        """Runs a canned query, or one in `folder`. A parameter that is not given takes its example."""
        query = catalogue.find(name, None if folder is None else Path(folder))
        filled = cypher.with_examples(self.database.connection(), query, params or {}, self._timeout)
        return self.cypher(query.text, filled, limit=limit)

    def draw(self, file: str | None = None, *, format: str = "dot", **options: Any) -> str:
        """A picture as text. The options are `depth`, `direction`, `external` and `limit`."""
        from incgraph.views import drawing, picture

        return drawing.render(self.read(lambda subject: picture.choose(subject, file, **options)), format)

    def report(self, path: PathLike, **options: Any) -> list[str]:
        """Writes the report page. Returns the warnings at its top, which say how it is partial."""
        from incgraph.views import page

        content = self.read(lambda subject: page.gather(subject, **options))
        Path(path).write_bytes(page.as_html(content).encode())
        return list(content["warnings"])

    def read(self, work: Callable[[Subject], T]) -> T:
        """Runs `work`, and again if a load replaced the graph meanwhile."""
        return snapshot.read(
            self.database.connection(), self.name, self._timeout, lambda version: work(self._subject(version))
        )

    def _subject(self, version: snapshot.Snapshot) -> Subject:
        return Subject(version, *self._filters, self.database.progress)


def graph_name(name: str | None) -> str:
    name = (os.environ.get("INCGRAPH_GRAPH") or "default") if name is None else name
    if not (0 < len(name) <= _LONGEST_NAME and name.isprintable()):
        raise InputError(f"a graph's name is 1 to {_LONGEST_NAME} printable characters")
    return name
