"""One breadth-first search that stands for a search in each variant of the build.

A route is real only if one variant takes all of it (see `graph/variants.py`). So the search carries a set of
variants, as a bitset: an edge takes away those that skip it, and a file is visited again only for variants
that have not reached it yet. Its cost follows the number of edges, however many variants there are.
"""

from collections import deque
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from typing import TypeVar

File = TypeVar("File", bound=Hashable)
Links = Mapping[File, Iterable[tuple[File, int]]]
"""For each file, the files that are one step further, each with the variants that skip that step."""

EVERY_VARIANT = -1
_ONE = ord("1")


def bits(variants: Sequence[int] | None) -> int:
    """The bitset of a stored list of variants."""
    if not variants:
        return 0
    # Summing powers of two would copy the whole bitset for each variant.
    digits = bytearray(b"0") * (max(variants) + 1)
    for variant in variants:
        digits[variant] = _ONE
    return int(digits[::-1], 2)


def own_variants(stored: Sequence[int] | None) -> int:
    """The variants in which routes from a file count. A file that stores none is in variant 0."""
    return bits(stored or [0])


def levels(links: Links[File], first: Mapping[File, int]) -> Iterator[Mapping[File, int]]:
    """For each distance from 0 on, the files at that distance, each with the variants in which it is so."""
    level, seen = first, dict(first)
    while level:
        yield level
        further: dict[File, int] = {}
        for file, variants in level.items():
            for onward, skipped_by in links.get(file, ()):
                known = seen.get(onward, 0)
                if new := variants & ~(skipped_by | known):
                    seen[onward] = known | new
                    further[onward] = further.get(onward, 0) | new
        level = further


def reached(links: Links[File], first: Mapping[File, int]) -> dict[File, int]:
    """The files of `first` and those that they lead to, each with the variants that get there."""
    seen = dict(first)
    # Distances do not matter here, so a file that waits gathers variants, and passes them on together.
    pending = deque(first)
    waiting = set(first)
    while pending:
        file = pending.popleft()
        waiting.remove(file)
        variants = seen[file]
        for onward, skipped_by in links.get(file, ()):
            known = seen.get(onward, 0)
            if (grown := known | variants & ~skipped_by) != known:
                seen[onward] = grown
                if onward not in waiting:
                    waiting.add(onward)
                    pending.append(onward)
    return seen
