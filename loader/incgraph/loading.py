"""The steps of a load: read the inputs, merge their facts into a graph, price it, and store it.

A load whose inputs and options are the same as last time writes nothing, and repeats its summary.
"""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from incgraph import readers
from incgraph.facts import Effect, Fact
from incgraph.graph import costs
from incgraph.graph.builder import SKIPPED, build
from incgraph.graph.model import IncludeGraph
from incgraph.progress import Progress
from incgraph.workspace import staleness
from incgraph.workspace.load_options import LoadOptions

if TYPE_CHECKING:  # The driver is imported while the input is being read.
    from incgraph.store.connection import Connection
    from incgraph.store.schema import GraphInfo


@dataclass(frozen=True)
class LoadSummary:
    """What a load stored. `incgraph load --json` prints these fields."""

    graph: str
    complete: bool  # False if the input may hide includes.
    files: int
    sources: int
    externals: int
    includes: int
    derived: int  # How many of the includes were proved from a Doxygen map's layout, and not stated.
    reaches: int  # Pairs of files that are connected by a route which the input does not show.
    gaps: dict[str, int]  # How often each problem that hides includes occurs.
    notes: list[str]
    warnings: list[str]  # One for each input file that was skipped, and one if the database is out of date.
    headers: int = 0  # The project's own. The other counts do not give it, as a source may be external.
    root: str | None = None
    replaced_root: str | None = None  # The root of the graph that was replaced, if it was a different one.
    unchanged: bool = False  # The stored graph was current, and nothing was written.


@dataclass(frozen=True)
class Load:
    """One load into the graph `name`.

    It calls `connect` only once the input has proved good, since that may have to start a server.
    """

    connect: Callable[[], "Connection"]
    name: str
    strict: bool  # Fail, rather than skip a file that cannot be read.
    with_costs: bool  # Compute the costs now, however long that takes.
    progress: Progress

    def from_facts(self, facts: Iterable[Fact], inputs: list[str]) -> LoadSummary:
        """Stores the facts of a user's own reader. Such a graph has no load options and no fingerprint."""
        graph = build(facts, strict=self.strict, progress=self.progress)
        return self._store(graph, inputs, _remarks(graph))

    def from_inputs(self, options: LoadOptions, paths: list[Path], *, force: bool) -> LoadSummary:
        """Reads and stores the inputs. `paths` are those of `options`, spelled as the user wrote them."""
        recording = staleness.record(self.name, options)
        # A first load does not ask the database, which may have to be started, before it reads its input.
        may_be_unchanged = not force and recording.is_repeat() and all(path.exists() for path in paths)
        if may_be_unchanged and (summary := self._summary_if_unchanged(recording)):
            return summary
        with recording.reading():
            facts = readers.read(paths, options.read_options(self.progress))
            graph = build(facts, strict=self.strict, progress=self.progress)
        remarks = _remarks(graph)
        with recording.fingerprinting(graph, remarks, self._stored_info) as fingerprint:
            return self._store(graph, options.stored_inputs(), remarks, options.text(), fingerprint)

    def _stored_info(self) -> "GraphInfo | None":
        from incgraph.store import snapshot

        return snapshot.stored_info(self.connect(), self.name)

    def _summary_if_unchanged(self, recording: "staleness.Recording") -> LoadSummary | None:
        """The stored graph's summary, or None if this load has something to do."""
        from incgraph.store import lease

        connection = self.connect()
        self.progress("Looking for changes", 0, None)
        info = self._stored_info()
        if info is None or (self.with_costs and not info.costs):
            return None
        remarks = recording.summary_if_unchanged(info)
        if remarks is None or (self.strict and remarks["warnings"]):
            return None
        if lease.has_remains(connection, self.name):  # A load was cut short, and a new one clears up.
            return None
        return replace(_summary(info, remarks), unchanged=True)

    def _store(
        self,
        graph: IncludeGraph,
        inputs: list[str],
        remarks: dict[str, Any],
        load_options: str | None = None,
        fingerprint: Callable[[], str] | None = None,
    ) -> LoadSummary:
        graph_costs = costs.at_load(graph, self.with_costs, self.progress)
        connection = self.connect()
        from incgraph.store import snapshot, writer

        old_root = snapshot.stored_root(connection, self.name)
        info = connection.retry_if_cut_off(
            lambda: writer.write(
                connection,
                self.name,
                graph,
                graph_costs,
                inputs,
                self.progress,
                load_options=load_options,
                fingerprint=fingerprint,
            )
        )
        summary = _summary(info, remarks)
        if outdated := staleness.outdated_build_warning(info):
            summary = replace(summary, warnings=[*summary.warnings, outdated])
        return replace(summary, replaced_root=None if old_root == info.root else old_root)


def _remarks(graph: IncludeGraph) -> dict[str, Any]:
    """The fields of a `LoadSummary` that the `:Graph` node does not have. The fingerprint keeps them."""
    hiding = Counter(each.problem for each in graph.problems if each.effect is Effect.HIDES)
    skipped = [each for each in graph.problems if each.problem == SKIPPED]
    return {
        "headers": sum(not (file.external or file.source) for file in graph.files),
        "gaps": dict(hiding.most_common()),
        "notes": graph.notes,
        "warnings": [f"skipped {each.path}: {each.detail}" for each in skipped],
    }


def _summary(info: "GraphInfo", remarks: dict[str, Any]) -> LoadSummary:
    return LoadSummary(
        graph=info.name,
        complete=info.complete,
        files=info.files,
        sources=info.sources,
        externals=info.externals,
        includes=info.includes,
        derived=info.derived,
        reaches=info.reaches,
        root=info.root,
        **remarks,
    )
