"""Proves includes from all the maps that list only nodes, checking each map against the others.

`layout` proves edges from one map, on two assumptions: that no include cycle has bent the picture, and that a
box without a link has no children. One map cannot check those, but all of them together can. They also refute
a proof that is wrong all the same, since every file's own map shows its direct neighbours.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from incgraph.progress import Progress
from incgraph.readers.doxygen.infer.evidence import NAMELESS, NodeMap, Pair, as_includes
from incgraph.readers.doxygen.infer.layout import possible_root_children, prove, shows_unlinked_parent


class ProvedByMaps(NamedTuple):
    """The direct and the transitive includes that the maps prove."""

    includes: set[Pair]
    reaches: set[Pair]
    contradicted: int  # How many maps had their proof refuted by another map.


def prove_from_maps(
    maps: Sequence[NodeMap], canonical: Sequence[int], stated: Iterable[Pair], progress: Progress
) -> ProvedByMaps:
    """What `maps` prove.

    `canonical` gives, for each handle, the one that stands for its file. `stated` are the includes known from
    other documents, which help to find cycles.
    """
    if not maps:
        return ProvedByMaps(set(), set(), 0)
    maps = [_with_canonical_handles(node_map, canonical) for node_map in maps]
    cycle_of = _find_cycles(maps, stated, len(canonical))
    neighbours = _PossibleNeighbours(maps)
    # One map that shows a parent without a link speaks for all, since they come from one Doxyfile.
    any_box_may_be_parent = any(map(_has_unlinked_project_file, maps))

    includes: set[Pair] = set()
    reaches: set[Pair] = set()
    contradicted = 0
    for done, node_map in enumerate(maps, start=1):
        files, layout = node_map.files, node_map.layout
        if any_box_may_be_parent:
            layout = layout._replace(may_be_parent=b"\1" * len(files))
        proof = prove(layout, [cycle_of.get(file) for file in files] if cycle_of else ())
        edges = _as_handles(proof.edges, node_map)
        routes = _as_handles(proof.reaches, node_map)
        if any(neighbours.refute(edge) for edge in edges):
            # The map is of another version, or a cycle has bent it. Only the root's own edges are safe.
            contradicted += 1
            edges = [edge for edge in edges if files[0] in edge and not neighbours.refute(edge)]
            routes = []
        # A route through a nameless box is lost, but the root still reaches what lies beyond it.
        if not routes or any(files[ancestor] == NAMELESS for ancestor, _ in proof.reaches):
            routes += _routes_from_root(node_map)
        includes.update(edges)
        reaches.update(routes)
        progress("Proving includes from maps", done, len(maps))
    return ProvedByMaps(includes, reaches, contradicted)


class _PossibleNeighbours:
    """For each file that is the root of a map, a superset of its direct includes, or of its includers."""

    def __init__(self, maps: Sequence[NodeMap]) -> None:
        self._includes: dict[int, set[int]] = defaultdict(set)
        self._includers: dict[int, set[int]] = defaultdict(set)
        for files, layout, included_by in maps:
            neighbours = self._includers if included_by else self._includes
            neighbours[files[0]].update(files[node] for node in possible_root_children(layout))

    def refute(self, edge: Pair) -> bool:
        """Whether the map of either end of `edge` shows that there is no such include."""
        includer, included = edge
        if includer not in self._includes:
            # It may be undocumented, and then the included-by maps leave it out as well.
            return False
        if included not in self._includes[includer]:
            return True
        return included in self._includers and includer not in self._includers[included]


def _with_canonical_handles(node_map: NodeMap, canonical: Sequence[int]) -> NodeMap:
    files = [NAMELESS if file == NAMELESS else canonical[file] for file in node_map.files]
    return node_map._replace(files=files)


def _has_unlinked_project_file(node_map: NodeMap) -> bool:
    """Whether the map shows that a box without a link can be a file of the project.

    Such a box is normally an external header, and so a leaf. With `HIDE_UNDOC_RELATIONS = NO` it may be an
    undocumented file, which has includes of its own.
    """
    if node_map.included_by:  # Every box there includes something.
        return not all(node_map.layout.may_be_parent)
    return shows_unlinked_parent(node_map.layout)


def _as_handles(arrows: Iterable[tuple[int, int]], node_map: NodeMap) -> list[Pair]:
    """Turn arrows between the nodes of a map into pairs of includer and included."""
    files = node_map.files
    return as_includes([(files[tail], files[head]) for tail, head in arrows], node_map.included_by)


def _routes_from_root(node_map: NodeMap) -> list[Pair]:
    """What holds for any map, whatever its layout: the root reaches every other node."""
    return _as_handles([(0, node) for node in range(1, len(node_map.files))], node_map)


def _find_cycles(maps: Sequence[NodeMap], stated: Iterable[Pair], handle_count: int) -> dict[int, int]:
    """For each file on an include cycle, a number that it shares with the files that it reaches both ways."""
    import rustworkx  # Imported here, since it is slow to load and only old maps need it.

    graph: rustworkx.PyDiGraph[None, None] = rustworkx.PyDiGraph()
    graph.add_nodes_from([None] * handle_count)
    graph.add_edges_from_no_data(list(stated))
    for node_map in maps:
        graph.add_edges_from_no_data(_routes_from_root(node_map))
    groups = rustworkx.strongly_connected_components(graph)
    return {file: number for number, group in enumerate(groups) if len(group) > 1 for file in group}
