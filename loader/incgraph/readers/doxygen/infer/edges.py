"""Decides which edges of the evidence to believe.

Documents can disagree, for instance when the input mixes two versions of a project. The better one wins:

1. A file's own list of includes is complete, so it overrules any graph that shows that file including more.
2. An edge that a graph states is believed for a file that has no list.
3. An edge that is derived from a map's layout is believed only if no better document shows all the includes
   of its includer, or all the includers of its header.

Where a graph shows only that one file leads to another, the pair is kept as a transitive include.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from incgraph.closure import closure
from incgraph.progress import Progress
from incgraph.readers.doxygen.infer.evidence import NAMELESS, Evidence, Pair
from incgraph.readers.doxygen.infer.node_maps import prove_from_maps


class BelievedEdges(NamedTuple):
    """Three disjoint sets of edges, in which each file goes by one handle only."""

    stated: set[Pair]  # Direct includes that a document names.
    derived: set[Pair]  # Direct includes that the geometry of a map proves.
    reaches: set[Pair]  # Includes by a route that may be unknown.
    contradicted_maps: int  # How many maps had their proof refuted by another map.


def choose_edges(evidence: Evidence, keys: Sequence[str | None], progress: Progress) -> BelievedEdges:
    """The edges to believe. `keys` has the key of each handle, and handles with one key are merged."""
    canonical = _canonical_handles(keys)

    def merged_files(handles: set[int]) -> set[int]:
        return {canonical[handle] for handle in handles if handle != NAMELESS}

    def merged_edges(pairs: set[Pair]) -> set[Pair]:
        return {(canonical[tail], canonical[head]) for tail, head in pairs if NAMELESS not in (tail, head)}

    has_list = merged_files(evidence.has_list)
    stated = merged_edges(evidence.listed_edges)
    for includer, included in merged_edges(evidence.drawn_edges):
        if includer not in has_list:
            stated.add((includer, included))

    proved = prove_from_maps(evidence.node_maps, canonical, stated, progress)
    includes_known = has_list | merged_files(evidence.outward.complete | evidence.outward.roots)
    includers_known = merged_files(evidence.inward.complete | evidence.inward.roots)
    derived = {
        (includer, included)
        for includer, included in (proved.includes | merged_edges(evidence.traced_edges)) - stated
        if includer not in includes_known and included not in includers_known
    }

    reaches = proved.reaches | merged_edges(evidence.reaches)
    reaches |= _routes_through_unnamed(stated | derived | reaches, keys)
    return BelievedEdges(stated, derived, reaches - stated - derived, proved.contradicted)


def _canonical_handles(keys: Sequence[str | None]) -> list[int]:
    """For each handle, the first handle that has the same key. One without a key stands for itself."""
    first: dict[str, int] = {}
    return [first.setdefault(key, handle) if key else handle for handle, key in enumerate(keys)]


def _routes_through_unnamed(edges: Iterable[Pair], keys: Sequence[str | None]) -> set[Pair]:
    """The pairs of named files that are joined only through files which nothing names.

    A link with a short or hashed page id may be all that is known of a file. It gets no node, but if `a.c`
    includes it and it includes `b.h`, then `a.c` still reaches `b.h`.
    """
    from_unnamed: dict[int, list[int]] = defaultdict(list)
    into_unnamed: dict[int, list[int]] = defaultdict(list)
    for includer, included in edges:
        if keys[includer] is None:
            from_unnamed[includer].append(included)
        elif keys[included] is None:
            into_unnamed[includer].append(included)

    reaches: set[Pair] = set()
    for start, unnamed in into_unnamed.items():
        reached = closure(unnamed, from_unnamed.__getitem__)
        reaches.update((start, file) for file in reached if keys[file])
    return reaches
