"""The includes of files that no trace shows, in every branch.

With no search path to go by, a name stands for every file whose path ends in it. That can only add to the
files that are checked or named.
"""

import os
from collections import defaultdict
from collections.abc import Iterable

from incgraph.errors import InputError
from incgraph.files.disk import parent
from incgraph.files.text import read_bytes
from incgraph.graph.transitive import closure
from incgraph.preprocess.syntax import scan


class IncludesByName(dict[str, list[str]]):
    """Reads each file when it is first looked up."""

    def __init__(self, files: Iterable[str]) -> None:
        self._by_name = defaultdict(list)
        for path in files:
            self._by_name[os.path.basename(path)].append(path)

    def __missing__(self, path: str) -> list[str]:
        found = self[path] = []
        try:
            includes = scan(read_bytes(path), path).includes
        except InputError:
            return found
        for name in (spelling[1:-1] for _, spelling, _, _ in includes):
            alike = self._by_name.get(os.path.basename(name), [])
            beside = os.path.normpath(os.path.join(parent(path), name))
            ending = "/" + name.rpartition("../")[2]
            found += [beside] if beside in alike else [other for other in alike if other.endswith(ending)]
        return found

    def below(self, path: str) -> set[str]:
        return closure([path], self.__getitem__)
