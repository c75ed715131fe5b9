"""The questions to a graph. Each answer says if the graph is stale, or another project's."""

import logging
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar, cast

from incgraph import catalogue
from incgraph.reports import cypher, hotspots, impact, pch, routes, sizes, survey
from incgraph.reports.report import Report, Subject, warned
from incgraph.store import snapshot
from incgraph.store.schema import GraphInfo
from incgraph.workspace import cautions, freshness
from incgraph.workspace.recipe import PathLike
from incgraph.workspace.settings import graph_name

if TYPE_CHECKING:
    from incgraph.api import Database

P = ParamSpec("P")
T = TypeVar("T")

# Enough for a `stat` on each of some 300,000 files. What was read in that time is not read again.
_COMPARING_SECONDS = 1.0
_CHANGES_COUNTED = 100
_TIMED_COLUMNS = {"seconds", "saved_seconds"}

_log = logging.getLogger("incgraph")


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
        database: "Database",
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

        def since(was: Subject) -> tuple[Report, Subject]:
            return self._read(lambda subject: survey.diff(subject, was, limit=limit))

        # The old graph is meant to be out of date.
        return _cautioned(*self.sibling(old)._read(since)[0])

    def check(self, rules: PathLike | None = None, **options: Any) -> Report:
        """The violations of the rules in a TOML file, less those that `baseline` records."""
        from incgraph.reports.check import check

        return _cautioned(*self._read(lambda subject: check(subject, rules, **options)), patient=True)

    def review(self, revisions: str, **options: Any) -> Report:
        """What the commits of a git range do to the build."""
        from incgraph.review import review

        return _cautioned(*self._read(lambda subject: review(subject, revisions, **options)), patient=True)

    def fix(self, **options: Any) -> Report:
        """Tries the best cuts with the build's compiler."""
        from incgraph.fix import fix

        _, subject = self._read(lambda subject: None)
        stale = _caution(subject, patient=True)  # Beforehand, since `apply` changes the files.
        return _marked(fix(subject, **options), subject, stale)

    def cypher(self, text: str, params: Mapping[str, Any] | None = None, *, limit: int = 0) -> Report:
        """Any query that only reads. `$graph` is bound."""
        connection, given = self.database.connection(), params or {}

        def work(info: GraphInfo | None) -> tuple[Report, Subject | None]:
            if info:
                subject = self._subject(snapshot.Snapshot(connection, info, self._timeout))
                return cypher.on_graph(subject, text, given, limit), subject
            if "$graph" in text:
                raise snapshot.unknown_graph(connection, self.name)
            return cypher.without_graph(connection, self.name, text, given, limit, self._timeout), None

        report, subject = snapshot.consistently(connection, self.name, work)
        return _cautioned(report, subject) if subject else report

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

        content, subject = self._read(lambda subject: page.gather(subject, **options))
        _caution(subject)
        content["warnings"] = [*subject.warnings, *content["warnings"]]
        Path(path).write_bytes(page.as_html(content).encode())
        return list(content["warnings"])

    def read(self, work: Callable[[Subject], T]) -> T:
        """Runs `work`, and again if a load replaced the graph meanwhile.

        A report gets the warnings on a stale or foreign graph. For any other result they are logged.
        """
        result, subject = self._read(work)
        if isinstance(result, Report):
            return cast(T, _cautioned(result, subject))
        _caution(subject)
        for warning in subject.warnings:
            _log.warning("%s", warning)
        return result

    def _read(self, work: Callable[[Subject], T]) -> tuple[T, Subject]:
        def on(version: snapshot.Snapshot) -> tuple[T, Subject]:
            subject = self._subject(version)
            return work(subject), subject

        return snapshot.read(self.database.connection(), self.name, self._timeout, on)

    def _subject(self, version: snapshot.Snapshot) -> Subject:
        return Subject(version, *self._filters, self.database.progress)


def _caution(subject: Subject, *, logs: bool = False, patient: bool = False) -> bool:
    """Adds to the subject's warnings, and returns whether its graph is stale."""
    info = subject.snapshot.info
    seconds = math.inf if patient else _COMPARING_SECONDS
    changes = freshness.look(info, logs=logs, most=_CHANGES_COUNTED, seconds=seconds)
    if foreign := cautions.foreignness(info):
        subject.warnings[:] = [foreign]  # It covers what was said of single files.
    if stale := cautions.staleness(info, changes):
        subject.warnings.insert(0, stale)
    return bool(changes.paths)


def _cautioned(report: Report, subject: Subject, *, patient: bool = False) -> Report:
    stale = _caution(subject, logs=not _TIMED_COLUMNS.isdisjoint(report.columns), patient=patient)
    return _marked(report, subject, stale)


def _marked(report: Report, subject: Subject, stale: bool) -> Report:
    # An answer for another project is of no use, so whoever pipes the rows away hears of it too.
    for warning in subject.warnings[stale:]:
        _log.warning("%s", warning, extra={"in_answer": True})
    return replace(warned(report, *subject.warnings), stale=stale or report.stale)
