"""Divides the growth of the build among its causes, so that the rows of a review add up.

A source that only one end compiles counts whole, as a row of its own. A source that both ends compile can
change in size in three ways:

- It reads a file that it did not read before. That goes to the first added line that leads it to the file.
- It stops reading a file. That goes to the first removed line that led it there.
- A file that it reads at both ends has another length. That goes to the file.

What is left, such as a system header that a new macro brings in, makes one last row. The sources are bits of
a bitset, so one pass over each end serves them all.
"""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from incgraph.changes.review.ends import RangeEnd, RangeGraphs
from incgraph.graph.topology import Numbers, chunks
from incgraph.reports.report import Row

# What a file is known by at both ends: its path in the head. An external file's path depends on which others
# of its name are read, so that is known by its base name and its size.
_FileId = str | tuple[str, int]
_Readers = dict[_FileId, int]  # By file, a bitset of the sources that read it.


@dataclass(frozen=True)
class Growth:
    """How the expanded size of the counted sources changes. All figures are bytes."""

    shared_before: int  # The size in the base of the sources that both ends compile.
    shared_after: int
    new: dict[str, int]  # The size of each source that only the head compiles.
    deleted: dict[str, int]  # The size of each source that only the base compiles.
    edited: dict[str, int]  # By file, what its change of length adds to the shared sources.
    lines: list[Row]  # The include lines, each with `growth_bytes`, its part in the shared sources' growth.

    @property
    def before(self) -> int:
        return self.shared_before + sum(self.deleted.values())

    @property
    def after(self) -> int:
        return self.shared_after + sum(self.new.values())

    def rows(self, is_shown: Callable[[str], bool]) -> list[Row]:
        """The lines, and then the other causes. Those whose file is not shown are part of the last row."""
        deleted = {path: -size for path, size in self.deleted.items()}
        rows = [*self.lines]
        for change, by_path in (
            ("edited", self.edited),
            ("new source", self.new),
            ("deleted source", deleted),
        ):
            for path in sorted(by_path, key=lambda path: (-abs(by_path[path]), path)):
                rows.append(_row(change, path, by_path[path]))
        rows = [row for row in rows if is_shown(row["from"])]
        if rest := self.after - self.before - sum(row["growth_bytes"] for row in rows):
            rows.append(_row("other", None, rest))
        return rows


def divide_growth(graphs: RangeGraphs, lines: Sequence[Row], renamed: Mapping[str, str]) -> Growth:
    """`lines` are the rows of the added and removed includes, and `renamed` gives new names by old ones."""
    added = [{**line, "growth_bytes": 0} for line in lines if line["change"] == "added"]
    removed = [{**line, "growth_bytes": 0} for line in lines if line["change"] == "removed"]
    base = _ComparableEnd(graphs.base, renamed, graphs.filtered_out)
    head = _ComparableEnd(graphs.head, {}, graphs.filtered_out)

    shared_before = shared_after = graphs.unaffected_size
    edited: Counter[str] = Counter()
    for base_sources, head_sources in _shared_sources(base, head):
        before, after = base.readers(base_sources), head.readers(head_sources)
        shared_before += base.size_of(before)
        shared_after += head.size_of(after)
        # The dearest line claims first. Of the removed lines, that one is listed last.
        for line, size in head.claims(added, after, elsewhere=before):
            line["growth_bytes"] += size
        for line, size in base.claims(removed[::-1], before, elsewhere=after):
            line["growth_bytes"] -= size
        for file in before.keys() & after.keys():
            if isinstance(file, str):
                readers_at_both_ends = (before[file] & after[file]).bit_count()
                edited[file] += (head.bytes[file] - base.bytes[file]) * readers_at_both_ends
    return Growth(
        shared_before,
        shared_after,
        new=head.sizes_of_sources_not_in(base),
        deleted=base.sizes_of_sources_not_in(head),
        edited={path: size for path, size in edited.items() if size},
        lines=added + removed,
    )


class _ComparableEnd:
    """One end of the range, with its files under the ids that both ends share."""

    def __init__(self, end: RangeEnd, head_names: Mapping[str, str], filtered_out: set[str]) -> None:
        self._graph = end.sized
        self._number = {path: number for number, path in enumerate(self._graph.paths)}
        self._ids: list[_FileId] = []  # By file number.
        self.bytes: dict[_FileId, int] = {}
        for file in end.graph.files:
            path, size = file.path, file.bytes or 0
            file_id = (posixpath.basename(path), size) if file.external else head_names.get(path, path)
            self._ids.append(file_id)
            self.bytes[file_id] = size
        # The number of each counted source, in ascending order, by its path in the head.
        self.sources: dict[str, int] = {}
        for number in self._graph.roots.tolist():
            if (path := self._graph.paths[number]) not in filtered_out:
                self.sources[head_names.get(path, path)] = number

    def readers(self, sources: Numbers) -> _Readers:
        """Bit `i` stands for `sources[i]`. They must be in ascending order."""
        readers: _Readers = defaultdict(int)
        for file, bits in self._graph.readers(sources).items():
            readers[self._ids[file]] |= bits
        return dict(readers)

    def size_of(self, readers: _Readers) -> int:
        return sum(self.bytes[file] * bits.bit_count() for file, bits in readers.items())

    def claims(self, lines: list[Row], readers: _Readers, elsewhere: _Readers) -> Iterator[tuple[Row, int]]:
        """Each line, with the bytes below it that are read only at this end and that no earlier line has."""
        unclaimed = {file: bits & ~elsewhere.get(file, 0) for file, bits in readers.items()}
        for line in lines:
            passing = readers.get(self._ids[self._number[line["from"]]], 0)
            claimed: _Readers = {}
            for number in self._graph.reached(0, self._number[line["to"]]).tolist():
                file = self._ids[number]
                if bits := unclaimed.get(file, 0) & passing:
                    claimed[file] = bits
                    unclaimed[file] ^= bits
            yield line, self.size_of(claimed)

    def sizes_of_sources_not_in(self, other: "_ComparableEnd") -> dict[str, int]:
        """The expanded size of each source that only this end compiles, by its path at this end."""
        numbers = [number for path, number in self.sources.items() if path not in other.sources]
        if not numbers:
            return {}
        sizes = self._graph.expanded()
        return {self._graph.paths[number]: int(sizes[number]) for number in numbers}


def _shared_sources(base: _ComparableEnd, head: _ComparableEnd) -> Iterator[tuple[Numbers, Numbers]]:
    """The sources that both ends compile, by their numbers in the base and in the head.

    They come in batches in which both numbers ascend. A renamed source can therefore start a new batch.
    """
    pairs = [(number, head.sources[path]) for path, number in base.sources.items() if path in head.sources]
    in_base, in_head = np.array(pairs, np.int64).reshape(-1, 2).T
    starts = np.flatnonzero(np.diff(in_head) < 0) + 1
    for base_batch, head_batch in zip(np.split(in_base, starts), np.split(in_head, starts), strict=True):
        yield from zip(chunks(base_batch), chunks(head_batch), strict=True)


def _row(change: str, path: str | None, growth: int) -> Row:
    """A row that is about no include line."""
    of_a_line = dict.fromkeys(("to", "line", "bytes", "seconds", "basis"))
    return {"change": change, "from": path, **of_a_line, "marks": [], "growth_bytes": growth}
