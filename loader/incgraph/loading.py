"""A load, from facts to a stored graph."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from incgraph.facts import Effect, Fact
from incgraph.graph import build, costs
from incgraph.graph.builder import SKIPPED
from incgraph.progress import Progress
from incgraph.store import writer
from incgraph.store.connection import Connection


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


def load(
    facts: Iterable[Fact],
    connect: Callable[[], Connection],
    name: str,
    inputs: list[str],
    *,
    strict: bool,
    with_costs: bool,
    progress: Progress,
    recipe: str | None = None,
) -> LoadSummary:
    """Calls `connect` only once the input has proved good, since that may have to start a server."""
    graph = build(facts, strict=strict, progress=progress)
    found = costs.at_load(graph, with_costs, progress)
    info = writer.write(connect(), name, graph, found, inputs, progress, recipe=recipe)
    return LoadSummary(
        graph=name,
        complete=info.complete,
        files=info.files,
        sources=info.sources,
        externals=info.externals,
        includes=info.includes,
        derived=info.derived,
        reaches=info.reaches,
        gaps=dict(
            Counter(each.problem for each in graph.problems if each.effect is Effect.HIDES).most_common()
        ),
        notes=graph.notes,
        warnings=[
            f"skipped {each.path}: {each.detail}" for each in graph.problems if each.problem == SKIPPED
        ],
    )
