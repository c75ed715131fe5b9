"""The graph that rules are checked on: a list of files, and edges in memory.

Every rule is decided in Python, by the same code whether the graph comes from the database or from memory.
A stored graph may have a million edges, of which a rule concerns few. So a rule first says which edges it
needs, and the database sends only those.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, Self

from incgraph.graph.routes import RouteEdge, RouteGraph
from incgraph.graph.transitive import variant_bits
from incgraph.reports.check.rules import Rule, limits_any
from incgraph.reports.report import ReportContext
from incgraph.reports.sizes import need_costs

if TYPE_CHECKING:  # It imports numpy, which `check` does not need.
    from incgraph.graph.model import IncludeGraph


class CheckedFile(NamedTuple):
    """What rules ask of one file. The fields are the columns of the query `check-files`."""

    path: str
    is_header: bool
    external: bool
    bytes: int | None
    cycle: int | None  # The number of the cycle that it is in.
    dependents: int
    sources: int
    direct: int
    cost: int | None  # It may be None unless some rule limits the cost.


class NeededEdges(NamedTuple):
    """The edges that a rule has to see. Giving it more does no harm. See the query `check-edges`."""

    # Those of the routes from `starts` to `ends` that pass through no file of `avoid`:
    starts: Sequence[str] = ()
    ends: Sequence[str] = ()
    avoid: Sequence[str] = ()
    # Those that lead straight from one of `includers` to one of `included`:
    includers: Sequence[str] = ()
    included: Sequence[str] = ()
    # Those of all routes from these files:
    below: Sequence[str] = ()


@dataclass(frozen=True)
class CheckedGraph:
    """An include graph, as the `Checker` sees it."""

    files: dict[str, CheckedFile]  # By path.
    paths: list[str]  # Of the files that a rule's globs may match, in order.
    edges: Callable[[NeededEdges], RouteGraph]

    @classmethod
    def stored(cls, context: ReportContext, rules: Sequence[Rule]) -> Self:
        """The graph in the database. Its costs are computed now if these rules need them."""
        if limits_any(rules, "cost"):
            need_costs(context)
        ask = context.snapshot.ask

        def fetch(needed: NeededEdges) -> RouteGraph:
            rows = ask("check-edges", **needed._asdict())
            edges = (
                RouteEdge(row["path"], included, is_direct, variant_bits(skipped_by), line, is_probe)
                for row in rows
                for included, is_direct, skipped_by, line, is_probe in row["edges"]
            )
            return RouteGraph(edges, {row["path"]: row["variants"] for row in rows})

        files = {row["path"]: CheckedFile(**row) for row in ask("check-files")}
        return cls(files, [*files], fetch)

    @classmethod
    def in_memory(cls, graph: "IncludeGraph", rules: Sequence[Rule]) -> Self:
        """A graph that was never stored."""
        from incgraph.graph import costs

        all_costs = costs.at_load(graph, wanted=True) if limits_any(rules, "cost") else None
        cycles, direct = graph.topology.cycle_numbers(), graph.direct
        files = {
            file.path: CheckedFile(
                path=file.path,
                is_header=not file.source,
                external=file.external,
                bytes=file.bytes,
                cycle=int(cycles[number]) or None,
                dependents=int(graph.counts.dependents[number]),
                sources=int(graph.counts.sources[number]),
                direct=int(direct[number]),
                cost=int(all_costs.cost[number]) if all_costs else None,
            )
            for number, file in enumerate(graph.files)
        }
        all_edges = graph.route_graph()
        return cls(files, [*files], lambda needed: all_edges)
