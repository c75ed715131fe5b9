"""What it costs to know whether a graph is stale, and to reload one that is not."""

from collections.abc import Iterator
from pathlib import Path
from statistics import median

from bench import generated, timing
from bench.timing import Result, measure

import incgraph

GRAPH = "freshness"
SIZES = (10_000, 100_000)

_STAMP = "MATCH (g:Graph {name: $graph}) RETURN g.stamp AS stamp"
_SET_STAMP = "MATCH (g:Graph {name: $graph}) SET g.stamp = $stamp"


def run(work: Path, sizes: tuple[int, int] = SIZES) -> Iterator[Result]:
    for files, target in zip(sizes, ("≤ 0.2", "bounded"), strict=True):
        load = timing.incgraph("load", generated.tree(work, files), "--graph", GRAPH)
        first = measure(load).seconds
        yield f"The test for staleness / `hotspots` without it, {files:,} files", *_cost_of_the_test(target)
        if files == sizes[-1]:
            again = median(measure(load).seconds for _ in range(3))
            what = f"`load` with nothing changed / the first, {files:,} files"
            yield what, again / first, "≤ 0.25", f"{again:.2f} s, {first:.2f} s"
        measure(timing.incgraph("drop", GRAPH))


def _cost_of_the_test(target: str) -> tuple[float, str, str]:
    """The quickest of the queries, in turn with and without the graph's stamp, whose transfer counts too."""
    query = timing.incgraph("hotspots", "--graph", GRAPH)
    with incgraph.connect() as database:
        connection = database.connection()
        stamp = connection.read(_STAMP, {"graph": GRAPH})[0]["stamp"]

        def seconds(stamp: str | None) -> float:
            connection.execute(_SET_STAMP, {"graph": GRAPH, "stamp": stamp})
            return measure(query).seconds

        pairs = [(seconds(None), seconds(stamp)) for _ in range(11)][2:]
    plain, extra = median(pair[0] for pair in pairs), median(b - a for a, b in pairs)
    return extra / plain, target, f"{extra:.2f} s, {plain:.2f} s"
