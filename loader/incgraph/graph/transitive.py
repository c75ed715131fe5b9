"""Transitive includes and includers: searches that start at a few files and follow edges.

For a plain graph, in which every route counts, `incgraph.closure` is enough.

`levels` and `reached` are for a build whose translation units take different includes. There a route is real
only if a single variant of the build takes all of it (see `variants`). Instead of searching once for each
variant, they carry a set of variants along, as a bitset. An edge removes the variants that skip it, and a
file is visited again only for variants that have not reached it yet.

For example, say that only variant 0 takes `a.h -> b.h`, and only variant 1 takes `b.h -> c.h`. A search from
`a.h` with {0, 1} arrives at `b.h` with {0}. No variant is left for `c.h`, so `a.h` does not reach it.

To learn who reaches whom for all files at once, `Topology.reached_by` is far quicker than a search from each.
"""

from collections import deque
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from typing import TypeVar

FileId = TypeVar("FileId", bound=Hashable)
Links = Mapping[FileId, Iterable[tuple[FileId, int]]]
"""For each file, the files that are one step further, each with the variants that skip that step."""

EVERY_VARIANT = -1  # All the bits of -1 are set.
_ONE = ord("1")


def variant_bits(variants: Sequence[int] | None) -> int:
    """The bitset of a list of variants, as the database stores one."""
    if not variants:
        return 0
    # Summing powers of two would copy the whole bitset for each variant.
    digits = bytearray(b"0") * (max(variants) + 1)
    for variant in variants:
        digits[variant] = _ONE
    return int(digits[::-1], 2)


def own_variants(stored: Sequence[int] | None) -> int:
    """The variants in which routes from a file count, as a bitset. A file with none is in variant 0."""
    return variant_bits(stored or [0])


def levels(links: Links[FileId], starts: Mapping[FileId, int]) -> Iterator[Mapping[FileId, int]]:
    """A breadth-first search from `starts`, which gives the variants that set out from each file.

    For each distance from 0 on, it yields the files at that distance, each with the variants that first get
    there at that distance. So a file can be in several levels, but each of its variants is in only one.
    """
    level, seen = starts, dict(starts)
    while level:
        yield level
        next_level: dict[FileId, int] = {}
        for file, variants in level.items():
            for onward, skipped_by in links.get(file, ()):
                known = seen.get(onward, 0)
                if new := variants & ~(skipped_by | known):
                    seen[onward] = known | new
                    next_level[onward] = next_level.get(onward, 0) | new
        level = next_level


def reached(links: Links[FileId], starts: Mapping[FileId, int]) -> dict[FileId, int]:
    """The files of `starts` and those that they lead to, each with the variants that get there.

    This is the union of the `levels`, found with fewer visits: since distances do not matter, a file gathers
    variants while it waits in the queue, and passes them on together.
    """
    seen = dict(starts)
    queue = deque(starts)
    queued = set(starts)
    while queue:
        file = queue.popleft()
        queued.remove(file)
        variants = seen[file]
        for onward, skipped_by in links.get(file, ()):
            known = seen.get(onward, 0)
            grown = known | (variants & ~skipped_by)
            if grown != known:
                seen[onward] = grown
                if onward not in queued:
                    queued.add(onward)
                    queue.append(onward)
    return seen


def reversed_links(links: Links[FileId]) -> dict[FileId, list[tuple[FileId, int]]]:
    """The same steps, each the other way round."""
    backwards: dict[FileId, list[tuple[FileId, int]]] = {}
    for file, steps in links.items():
        for onward, skipped_by in steps:
            backwards.setdefault(onward, []).append((file, skipped_by))
    return backwards
