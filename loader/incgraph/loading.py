"""A load, from facts to a stored graph."""

import time
from collections import Counter
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from incgraph import readers
from incgraph.facts import Effect, Fact, storable
from incgraph.graph import Graph, build, costs
from incgraph.graph.builder import SKIPPED
from incgraph.progress import Progress
from incgraph.readers import witness
from incgraph.workspace import freshness, stamping
from incgraph.workspace.memo import Memo
from incgraph.workspace.recipe import Recipe
from incgraph.workspace.stamp import Stamp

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

    def of_recipe(self, recipe: Recipe, paths: list[Path], *, force: bool) -> LoadSummary:
        """`paths` are the recipe's, as the user wrote them."""
        inputs = [*map(storable, recipe.paths)]
        memo = Memo(self.name, inputs)
        # The memo shows that this machine has made this load before. A first one need not wait to ask.
        repeated = not force and memo.exists() and all(path.exists() for path in paths)
        if repeated and (summary := self._unchanged(recipe)):
            return summary
        started = time.time_ns()
        with witness.listening() as consulted:
            facts = readers.read(paths, recipe.options(self.progress))
            graph = build(facts, strict=self.strict, progress=self.progress)

        def stamped() -> tuple[str, list[int]]:
            stamp, signatures = stamping.take(graph, recipe, consulted, started, _remarks(graph))
            return stamp.text(), signatures

        with ThreadPoolExecutor(1) as pool:  # The write mostly waits for the server.
            stamp = pool.submit(stamped)
            summary = self._store(graph, inputs, recipe.text(), lambda: stamp.result()[0])
        memo.write(*stamp.result())
        memo.forget_the_old()
        return summary

    def _unchanged(self, recipe: Recipe) -> LoadSummary | None:
        from incgraph.store import lease, snapshot

        connection = self.connect()
        self.progress("Looking for changes", 0, None)
        info = snapshot.consistently(connection, self.name, lambda info: info)
        if not (info and (stamp := Stamp.of(info.stamp))):
            return None
        if (self.with_costs and not info.costs) or (self.strict and stamp.summary["warnings"]):
            return None
        if not freshness.is_current(info, stamping.setting(recipe)) or lease.has_remains(
            connection, self.name
        ):
            return None
        return replace(_summary(info, stamp.summary), unchanged=True)

    def _store(
        self,
        graph: Graph,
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


def _remarks(graph: Graph) -> dict[str, Any]:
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
