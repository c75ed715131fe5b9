"""Proves what the node-only maps can, with each map checked against all the others."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from incgraph.progress import Progress
from incgraph.readers.doxygen.infer.evidence import NAMELESS, NodeMap, Pair, oriented
from incgraph.readers.doxygen.infer.layout import first_run, prove, shows_unlinked_parent


class Derived(NamedTuple):
    includes: set[Pair]
    reaches: set[Pair]
    contradicted: int  # Maps whose proof another map refutes.


def derive(
    maps: Sequence[NodeMap], same: Sequence[int], known: Iterable[Pair], progress: Progress
) -> Derived:
    """`same` gives the one handle that stands for each file, and `known` the edges from other sources."""
    if not maps:
        return Derived(set(), set(), 0)
    files = [[NAMELESS if file == NAMELESS else same[file] for file in each.files] for each in maps]
    cycles = _cycles(maps, files, known, len(same))

    # A file's own map shows all its neighbours, and shows them first.
    neighbours: dict[tuple[int, bool], set[int]] = {}
    for each, nodes in zip(maps, files, strict=True):
        possible = neighbours.setdefault((nodes[0], each.included_by), set())
        possible.update(nodes[node] for node in first_run(each.layout))

    def is_refuted(includer: int, included: int) -> bool:
        outward, inward = neighbours.get((includer, False)), neighbours.get((included, True))
        # An undocumented includer is missing from included-by maps, but then it has no map of its own.
        return outward is not None and (
            included not in outward or (inward is not None and includer not in inward)
        )

    # A box without a link is an outside header, and so a leaf, unless HIDE_UNDOC_RELATIONS is off. Then it
    # may be an undocumented file of the project. One map that shows this speaks for all.
    unlinked_are_leaves = not any(
        0 in each.layout.may_be_parent if each.included_by else shows_unlinked_parent(each.layout)
        for each in maps
    )

    includes: set[Pair] = set()
    reaches: set[Pair] = set()
    contradicted = 0
    for done, (each, nodes) in enumerate(zip(maps, files, strict=True), start=1):
        layout = (
            each.layout if unlinked_are_leaves else each.layout._replace(may_be_parent=b"\1" * len(nodes))
        )
        proof = prove(layout, [cycles.get(file) for file in nodes] if cycles else ())
        edges = _named(proof.edges, nodes, each.included_by)
        routes = _named(proof.reaches, nodes, each.included_by)
        if any(is_refuted(*edge) for edge in edges):
            # The map is of another version, or a cycle bent it. The root's own edges rest on neither.
            contradicted += 1
            edges = [edge for edge in edges if nodes[0] in edge and not is_refuted(*edge)]
            routes = []
        if not routes or any(nodes[ancestor] == NAMELESS for ancestor, _ in proof.reaches):
            routes += _named([(0, node) for node in range(1, len(nodes))], nodes, each.included_by)
        includes.update(edges)
        reaches.update(routes)
        progress("Proving includes from maps", done, len(maps))
    return Derived(includes, reaches, contradicted)


def _named(pairs: Iterable[Pair], nodes: Sequence[int], included_by: bool) -> list[Pair]:
    return oriented([(nodes[a], nodes[b]) for a, b in pairs], included_by)


def _cycles(
    maps: Sequence[NodeMap], files: Sequence[Sequence[int]], known: Iterable[Pair], size: int
) -> dict[int, int]:
    """A number for each group of files that reach each other, by file. Every map's root reaches its nodes."""
    import rustworkx

    graph: rustworkx.PyDiGraph[None, None] = rustworkx.PyDiGraph()
    graph.add_nodes_from([None] * size)
    graph.add_edges_from_no_data(list(known))
    for each, nodes in zip(maps, files, strict=True):
        graph.add_edges_from_no_data(
            _named([(0, node) for node in range(1, len(nodes))], nodes, each.included_by)
        )
    groups = rustworkx.strongly_connected_components(graph)
    return {file: number for number, group in enumerate(groups) if len(group) > 1 for file in group}
