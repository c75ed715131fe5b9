"""Finds a macro's definitions among all the files scanned."""

import os
import re
from bisect import bisect_right
from collections.abc import Mapping
from itertools import accumulate, islice

from incgraph.readers.code.directives import Scan
from incgraph.readers.code.lexer import without_comments
from incgraph.readers.code.macros import Macro, parse_definition

_NAMES = re.compile(rb"\0([\w$]*+)")


class Definitions:
    """An index of the names' hashes, at 16 bytes a definition: a tree may hold millions."""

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
                    found.setdefault(path, []).append((number, parse_definition(text)))
        return self._found[name]


class _Batch:
    def __init__(self, scans: list[tuple[str, Scan]]) -> None:
        import numpy as np  # Late: most projects have no computed include.

        self._paths = [path for path, _ in scans]
        self._firsts = [0, *accumulate(scan.defines.count(0) for _, scan in scans)]
        names = (name for _, scan in scans for name in _NAMES.findall(scan.defines))
        hashes = np.fromiter(map(hash, names), np.int64, self._firsts[-1])
        self._order = np.argsort(hashes)
        self._hashes = hashes[self._order]

    def find(self, name: bytes) -> list[tuple[str, int]]:
        code = hash(name)
        found = []
        for number in sorted(
            self._order[self._hashes.searchsorted(code) : self._hashes.searchsorted(code, "right")].tolist()
        ):
            file = bisect_right(self._firsts, number) - 1
            found.append((self._paths[file], number - self._firsts[file]))
        return found
