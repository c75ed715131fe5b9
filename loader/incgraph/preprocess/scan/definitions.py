"""Finds a macro's definitions among all the files scanned."""

import os
import re
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping
from itertools import islice
from zlib import crc32

from incgraph.preprocess.macros import Macro, parse_macro
from incgraph.preprocess.syntax import Scan
from incgraph.preprocess.undecidable import UndecidableError

_DEFINED_NAME = re.compile(rb"\0([\w$]*+)")  # In `Scan.defines`.

DefinitionsByFile = dict[str, list[tuple[int, Macro]]]
"""For each real path, one macro's definitions in order, each after its index among the file's `#define`s."""


def well_formed(definition: bytes) -> Macro | None:
    """Parses what follows `#define`. None if a compiler would reject it, since it then defines nothing."""
    try:
        return parse_macro(definition)
    except UndecidableError:
        return None


class Definitions:
    """Looks up definitions by the macro's name.

    A tree may hold millions of definitions, of which computed includes need a handful. So the index holds
    only a checksum of each name, at 8 bytes a definition, and a definition is parsed when it is asked for.
    """

    def __init__(self, scans: Mapping[str, Scan]) -> None:
        """`scans` may go on growing. `update` takes in what was added."""
        self._scans = scans
        self._indexed = 0  # How many of the scans.
        self._indexes: list[_NameIndex] = []
        self._found: dict[str, DefinitionsByFile] = {}
        self._texts: dict[str, list[bytes]] = {}  # By file: the text of each of its definitions.

    def update(self) -> None:
        if new := list(islice(self._scans.items(), self._indexed, None)):
            self._indexed += len(new)
            self._indexes.append(_NameIndex(new))
            self._found.clear()

    def of(self, name: str) -> DefinitionsByFile:
        if name not in self._found:
            self._found[name] = self._look_up(os.fsencode(name))
        return self._found[name]

    def _look_up(self, name: bytes) -> DefinitionsByFile:
        found: DefinitionsByFile = {}
        for index in self._indexes:
            for path, number in index.find(name):
                if path not in self._texts:
                    self._texts[path] = self._scans[path].defines.split(b"\0")[1:]
                text = self._texts[path][number]
                # Another name may have the same checksum.
                if _DEFINED_NAME.findall(b"\0" + text) == [name] and (macro := well_formed(text)):
                    found.setdefault(path, []).append((number, macro))
        return found


class _NameIndex:
    """The definitions in some files, as a sorted array of 64-bit numbers.

    The high half of each is the checksum of the macro's name. The low half numbers the definitions through
    all the files.
    """

    def __init__(self, scans: list[tuple[str, Scan]]) -> None:
        self._paths = [path for path, _ in scans]
        self._firsts = [0]  # The number of each file's first definition.
        entries: list[int] = []
        for _, scan in scans:
            if scan.defines:
                names = enumerate(_DEFINED_NAME.findall(scan.defines), len(entries))
                entries += [crc32(name) << 32 | number for number, name in names]
            self._firsts.append(len(entries))
        entries.sort()
        self._entries = array("Q", entries)

    def find(self, name: bytes) -> Iterator[tuple[str, int]]:
        """The file, and the index within it, of each definition whose name has the checksum of `name`."""
        lowest = crc32(name) << 32
        start = bisect_left(self._entries, lowest)
        end = bisect_left(self._entries, lowest + (1 << 32))
        for entry in self._entries[start:end]:
            number = entry - lowest
            file = bisect_right(self._firsts, number) - 1
            yield self._paths[file], number - self._firsts[file]
