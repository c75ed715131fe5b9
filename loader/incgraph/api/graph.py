"""The questions to a graph. Each answer says if the graph is stale, or another project's."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar, cast

from incgraph import catalogue
from incgraph.api.warnings import collect_warnings, log, with_collected_warnings, with_warnings
from incgraph.errors import InputError
from incgraph.files.output import check_writable, write_file
from incgraph.reports import cypher, impact, routes, sizes, survey
from incgraph.reports.outputs import check_output
from incgraph.reports.report import RANKING_ROWS, Report, ReportContext, Row
from incgraph.store import snapshot
from incgraph.store.schema import GraphInfo
from incgraph.workspace.load_options import PathLike
from incgraph.workspace.settings import graph_name

if TYPE_CHECKING:
    from incgraph.api import Database

P = ParamSpec("P")
T = TypeVar("T")


def _as_method(report: Callable[Concatenate[ReportContext, P], T]) -> Callable[Concatenate["Graph", P], T]:
    """Turns a report function into a method of `Graph`, which supplies the report context."""

    @wraps(report)
    def method(self: "Graph", /, *arguments: P.args, **options: P.kwargs) -> T:
        return self.read(lambda context: report(context, *arguments, **options))

    return method


class Graph:
    """A stored graph to ask, which `Database.graph` gives.

    Each answer comes from one version of the graph, also while a load replaces it. Most methods are the
    functions of `incgraph.reports`, and take the same arguments except for the report context.
    """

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

    hotspots = _as_method(sizes.hotspots)
    deps = _as_method(routes.deps)
    why = _as_method(routes.why)
    cycles = _as_method(routes.cycles)
    cuts = _as_method(sizes.cuts)
    whatif = _as_method(sizes.whatif)
    unused = _as_method(survey.unused)
    folders = _as_method(survey.folders)
    doctor = _as_method(survey.doctor)

    def impact(self, *files: str, name: str | None = None, **options: Any) -> Report:
        """What a change touches. With `name`, only the files that this declaration of one header concerns.

        The other options are `changed`, `git`, `sources`, `depth`, `by`, `select` and `limit`.
        """
        if name is None:
            return self.read(lambda context: impact.impact(context, *files, **options))
        from incgraph.declarations.reports import impact_of_name

        others = [options.pop(key, None) for key in ("changed", "git", "by", "select")]
        if len(files) != 1 or any(others):
            raise InputError(
                "--name goes with one header, and not with --git, --by, --select or a list of files"
            )
        return self.read(lambda context: impact_of_name(context, files[0], name, **options))

    def uses(self, header: str, *, limit: int = 0) -> Report:
        """Each declaration and macro of a header, with the files that need it. The graph keeps them."""
        from incgraph.declarations.reports import uses

        return self.read(lambda context: uses(context, header, limit=limit))

    def sibling(self, name: str) -> "Graph":
        """Another graph of this database, with the same filters."""
        return Graph(self.database, graph_name(name), *self._filters, self._timeout)

    def diff(self, old: str, *, limit: int = 0) -> Report:
        """The includes added and removed since the graph named `old`."""

        def since(was: ReportContext) -> tuple[Report, ReportContext]:
            return self._read(lambda context: survey.diff(context, was, limit=limit))

        (report, new_context), _ = self.sibling(old)._read(since)
        return with_warnings(report, new_context)  # Not the old graph's, which is meant to be out of date.

    def check(
        self,
        rules: PathLike | None = None,
        *,
        baseline: PathLike | None = None,
        update_baseline: bool = False,
        ratchet: bool = False,
        tolerance: str | float | None = None,
        strict: bool = False,
        allow_no_rules: bool = False,
        limit: int = 0,
    ) -> Report:
        """The violations of the rules, less those that `baseline` records. Both default to the settings'."""
        from incgraph.reports.check import check

        return self._gate(
            lambda context: check(
                context,
                rules,
                baseline=baseline,
                update_baseline=update_baseline,
                ratchet=ratchet,
                tolerance=tolerance,
                strict=strict,
                allow_no_rules=allow_no_rules,
                limit=limit,
            )
        )

    def review(
        self,
        revisions: str,
        *,
        max_growth: str | float | None = None,
        max_heavier: str | float | None = None,
        rules: PathLike | None = None,
        baseline: PathLike | None = None,
        limit: int = 0,
    ) -> Report:
        """What the commits of a git range do to the build. The bounds are in percent, as 2 or "2%"."""
        from incgraph.changes.review import review

        return self._gate(
            lambda context: review(
                context,
                revisions,
                max_growth=max_growth,
                max_heavier=max_heavier,
                rules=rules,
                baseline=baseline,
                limit=limit,
            )
        )

    def history(
        self,
        revisions: str | None = None,
        *,
        since: str | None = None,
        by: str = "growth",
        file: str | None = None,
        limit: int | None = None,
    ) -> Report:
        """What each commit of the first-parent line did to the build. The commits are stored in the graph."""
        from incgraph.changes.history import history

        return self._run_once(
            lambda context: history(context, revisions, since=since, by=by, file=file, limit=limit),
            shows_times=True,
        )

    def fix(
        self,
        *,
        patch: PathLike | None = None,
        apply: bool = False,
        budget: float | None = None,
        jobs: int | None = None,
        limit: int | None = None,
        edit_installed: bool = False,
    ) -> Report:
        """Tries the best cuts with the build's compiler, for at most `budget` seconds."""
        from incgraph.optimise.fix import fix

        return self._run_once(
            lambda context: fix(
                context,
                patch=patch,
                apply=apply,
                budget=budget,
                jobs=jobs,
                limit=limit,
                edit_installed=edit_installed,
            )
        )

    def split(
        self,
        header: str,
        *,
        parts: int | None = None,
        patch: PathLike | None = None,
        apply: bool = False,
        budget: float | None = None,
        jobs: int | None = None,
        limit: int = 0,
    ) -> Report:
        """Splits a header into the parts that spare most rebuilds, and has the compiler prove it."""
        from incgraph.optimise.split import split

        return self._run_once(
            lambda context: split(
                context, header, parts=parts, patch=patch, apply=apply, budget=budget, jobs=jobs, limit=limit
            )
        )

    def speedup(
        self,
        *,
        write: PathLike | None = None,
        check: PathLike | None = None,
        goal: str = "clean",
        use: str | None = None,
        cores: int | None = None,
        budget: float | None = None,
        jobs: int | None = None,
        measure: bool = False,
        limit: int = 0,
    ) -> Report:
        """Finds proved unity groups and precompiled headers, or proves the plan in `check` again."""
        from incgraph.optimise.speedup import speedup

        return self._run_once(
            lambda context: speedup(
                context,
                write=write,
                check=check,
                goal=goal,
                use=use,
                cores=cores,
                budget=budget,
                jobs=jobs,
                measure=measure,
                limit=limit,
            )
        )

    def pch(
        self,
        *,
        min_share: float = sizes.MIN_SHARE,
        write: Path | str | None = None,
        by: sizes.PchOrder | str = sizes.PchOrder.SOURCES,
        limit: int = RANKING_ROWS,
    ) -> Report:
        """The headers worth precompiling. The file `write` gets those that change no unit's code."""
        report = partial(sizes.pch, min_share=min_share, write=write, by=by, limit=limit)
        if write is None:
            return self.read(report)
        from incgraph.optimise.speedup import prove_everywhere

        def proved_report(context: ReportContext) -> Report:
            with prove_everywhere(context) as prove:
                return report(context, prove=prove)

        return self._run_once(proved_report, shows_times=True)

    def cypher(self, text: str, params: Mapping[str, Any] | None = None, *, limit: int = 0) -> Report:
        """Any query that only reads. `$graph` is bound."""
        connection = self.database.connection()
        given = params or {}

        def work(info: GraphInfo | None) -> tuple[Report, ReportContext | None]:
            if info:
                context = self._context(snapshot.Snapshot(connection, info, self._timeout))
                return cypher.on_graph(context, text, given, limit), context
            if "$graph" in text:
                raise snapshot.unknown_graph(connection, self.name)
            return cypher.without_graph(connection, self.name, text, given, limit, self._timeout), None

        report, context = snapshot.consistently(connection, self.name, work)
        return with_warnings(report, context) if context else report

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

        return drawing.render(self.read(lambda context: picture.choose(context, file, **options)), format)

    def report(self, path: PathLike, *, fixes: PathLike | None = None) -> list[str]:
        """Writes the page, with the JSON of a `fix` run in `fixes`. Returns the warnings at its top."""
        from incgraph.views import page

        def gather(context: ReportContext) -> Row:
            check_output(context, Path(path), page.SIGNATURE)
            return page.gather(context, fixes=fixes)

        check_writable(Path(path))
        content, context = self._read(gather)
        collect_warnings(context, build_logs=context.snapshot.info.timed > 0)
        content["warnings"] = [*context.warnings, *content["warnings"]]
        write_file(Path(path), page.as_html(content).encode())
        return list(content["warnings"])

    def read(self, work: Callable[[ReportContext], T]) -> T:
        """Runs `work`, and again if a load replaced the graph meanwhile.

        A report gets the warnings on a stale or foreign graph. For any other result they are logged.
        """
        result, context = self._read(work)
        if isinstance(result, Report):
            return cast(T, with_warnings(result, context))
        collect_warnings(context)
        for warning in context.warnings:
            log.warning("%s", warning)
        return result

    def _gate(self, work: Callable[[ReportContext], Report]) -> Report:
        """Like `read`, for a report that can fail a CI job: it takes the time to compare every file."""
        report, context = self._read(work)
        return with_warnings(report, context, unhurried=True)

    def _run_once(self, work: Callable[[ReportContext], Report], shows_times: bool = False) -> Report:
        """Runs long work once. The graph is compared with the disk beforehand, since the work may write."""
        _, context = self._read(lambda context: None)
        build_logs = shows_times and context.snapshot.info.timed > 0
        stale = collect_warnings(context, build_logs=build_logs, unhurried=True)
        return with_collected_warnings(work(context), context, stale)

    def _read(self, work: Callable[[ReportContext], T]) -> tuple[T, ReportContext]:
        """The result of `work` on one version of the graph, and the context that it got. No warnings yet."""

        def on_version(version: snapshot.Snapshot) -> tuple[T, ReportContext]:
            context = self._context(version)
            return work(context), context

        return snapshot.read(self.database.connection(), self.name, self._timeout, on_version)

    def _context(self, version: snapshot.Snapshot) -> ReportContext:
        return ReportContext(version, *self._filters, self.database.progress)
