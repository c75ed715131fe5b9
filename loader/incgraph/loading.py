"""A load, from facts to a stored graph."""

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
    graph: str
    complete: bool
    files: int
    sources: int
    externals: int
    includes: int
    derived: int  # Of the includes. The others are stated.
    reaches: int
    gaps: dict[str, int]  # How often each problem that hides includes occurs.
    notes: list[str]
    warnings: list[str]  # One for each input file that was skipped.
    headers: int = 0  # The project's own. It is no difference of the others: a source may be external.
    root: str | None = None
    replaced_root: str | None = None  # That of the graph which this one replaced, if it was another.
    unchanged: bool = False  # The stored graph was current, and nothing was written.


@dataclass(frozen=True)
class Load:
    """Calls `connect` only once the input has proved good, since that may have to start a server."""

    connect: Callable[[], "Connection"]
    name: str
    strict: bool
    with_costs: bool
    progress: Progress

    def of_facts(self, facts: Iterable[Fact], inputs: list[str]) -> LoadSummary:
        return self._store(build(facts, strict=self.strict, progress=self.progress), inputs)

    def of_recipe(self, recipe: LoadOptions, paths: list[Path], *, force: bool) -> LoadSummary:
        """`paths` are the recipe's, as the user wrote them."""
        recording = staleness.record(self.name, recipe)
        # A first load does not ask the database, which may have to be started, before it reads its input.
        may_be_unchanged = not force and recording.is_repeat() and all(path.exists() for path in paths)
        if may_be_unchanged and (summary := self._unchanged(recording)):
            return summary
        with recording.reading():
            facts = readers.read(paths, recipe.options(self.progress))
            graph = build(facts, strict=self.strict, progress=self.progress)
        with recording.fingerprinting(graph, _remarks(graph)) as fingerprint:
            return self._store(graph, recipe.stored_inputs(), recipe.text(), fingerprint)

    def _unchanged(self, recording: "staleness.Recording") -> LoadSummary | None:
        from incgraph.store import lease, snapshot

        connection = self.connect()
        self.progress("Looking for changes", 0, None)
        info = snapshot.consistently(connection, self.name, lambda info: info)
        if info is None or (self.with_costs and not info.costs):
            return None
        remarks = recording.summary_if_unchanged(info)
        if remarks is None or (self.strict and remarks["warnings"]):
            return None
        if lease.has_remains(connection, self.name):
            return None
        return replace(_summary(info, remarks), unchanged=True)

    def _store(
        self,
        graph: IncludeGraph,
        inputs: list[str],
        recipe: str | None = None,
        stamp: Callable[[], str] | None = None,
    ) -> LoadSummary:
        found = costs.at_load(graph, self.with_costs, self.progress)
        connection = self.connect()
        from incgraph.store import snapshot, writer

        was = snapshot.consistently(connection, self.name, lambda info: info.root if info else None)
        info = connection.persistently(
            lambda: writer.write(
                connection, self.name, graph, found, inputs, self.progress, recipe=recipe, stamp=stamp
            )
        )
        return replace(_summary(info, _remarks(graph)), replaced_root=None if was == info.root else was)


def _remarks(graph: IncludeGraph) -> dict[str, Any]:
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
