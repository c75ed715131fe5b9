"""Finds a macro's definitions among all the files scanned."""

import os
import re
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping
from functools import reduce
from itertools import islice
from operator import or_
from zlib import crc32

from incgraph.preprocess.scan.possible_macros import Macro, parse_definition
from incgraph.preprocess.search import UnitBits
from incgraph.preprocess.syntax import Scan
from incgraph.preprocess.syntax.lexer import without_comments

_NAMES = re.compile(rb"\0([\w$]*+)")
_BRANCHES = 8


class Definitions:
    """An index of the names' checksums, at 8 bytes a definition: a tree may hold millions."""

    def __init__(self, scans: Mapping[str, Scan]) -> None:
        self._scans = scans
        self._indexed = 0
        self._batches: list[_Batch] = []
        self._found: dict[str, dict[str, list[tuple[int, Macro]]]] = {}
        self._texts: dict[str, list[bytes]] = {}

    def update(self) -> None:
        """Takes in the files scanned since the last call."""
        if new := list(islice(self._scans.items(), self._indexed, None)):
            self._indexed += len(new)
            self._batches.append(_Batch(new))
            self._found.clear()

    def of(self, name: str) -> dict[str, list[tuple[int, Macro]]]:
        """By file, in order: each definition, after its number among the file's definitions."""
        if name not in self._found:
            found = self._found[name] = {}
            for batch in self._batches:
                for path, number in batch.find(os.fsencode(name)):
                    if path not in self._texts:
                        self._texts[path] = self._scans[path].defines.split(b"\0")[1:]
                    text = os.fsdecode(without_comments(self._texts[path][number]))
                    if _NAMES.findall(b"\0" + self._texts[path][number]) == [os.fsencode(name)]:
                        found.setdefault(path, []).append((number, parse_definition(text)))
        return self._found[name]


class ByUnits:
    """Files with the units that reach them. Thousands may define one macro, and a unit sees only a few."""

    def __init__(self, files: list[tuple[str, UnitBits]]) -> None:
        self._files = files
        size = -(-len(files) // _BRANCHES)
        starts = range(0, len(files), size) if len(files) > _BRANCHES else ()
        self._parts = [ByUnits(files[start : start + size]) for start in starts]
        self._units = reduce(or_, (units for _, units in files), 0)

    def meeting(self, among: UnitBits) -> list[tuple[str, UnitBits]]:
        """Those that some of these units reach, in order."""
        if not self._parts:
            return [file for file in self._files if file[1] & among]
        return [file for part in self._parts if part._units & among for file in part.meeting(among)]


class _Batch:
    """Sorted numbers, each a name's checksum in the high half and the definition's number in the low."""

    def __init__(self, scans: list[tuple[str, Scan]]) -> None:
        self._paths = [path for path, _ in scans]
        self._firsts = [0]
        entries: list[int] = []
        for _, scan in scans:
            if scan.defines:
                names = enumerate(_NAMES.findall(scan.defines), len(entries))
                entries += [crc32(name) << 32 | number for number, name in names]
            self._firsts.append(len(entries))
        entries.sort()
        self._entries = array("Q", entries)

    def find(self, name: bytes) -> Iterator[tuple[str, int]]:
        """The file and number of each definition of `name`, and of any other name with its checksum."""
        low = crc32(name) << 32
        for entry in self._entries[
            bisect_left(self._entries, low) : bisect_left(self._entries, low + (1 << 32))
        ]:
            file = bisect_right(self._firsts, entry - low) - 1
            yield self._paths[file], entry - low - self._firsts[file]
