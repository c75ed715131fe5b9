"""The transitive closure: everything that some files, or build steps, lead to.

Every route counts here. `incgraph.graph.transitive` has the searches for a build whose units take different
includes.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import TypeVar

Vertex = TypeVar("Vertex", bound=Hashable)


def closure(starts: Iterable[Vertex], neighbours: Callable[[Vertex], Iterable[Vertex]]) -> set[Vertex]:
    """`starts` and all that they lead to. `neighbours` gives what lies one step from a vertex."""
    return set(walk(starts, neighbours))


def walk(starts: Iterable[Vertex], neighbours: Callable[[Vertex], Iterable[Vertex]]) -> Iterator[Vertex]:
    """The vertices of the `closure`, in no fixed order, for a caller that may stop early."""
    seen = set(starts)
    pending = list(seen)
    yield from seen
    while pending:
        new = set(neighbours(pending.pop())) - seen
        seen |= new
        pending += new
        yield from new
