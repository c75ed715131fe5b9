"""Guesses the includes of a file that no unit could be followed into, such as a source for another platform.

There is no include path to go by, so `#include "net/log.h"` stands for every file whose path ends in
`/net/log.h`, and every `#if` branch counts. A wrong guess only adds to the files that are checked or named.
"""

import os
from collections import defaultdict
from collections.abc import Iterable
from functools import cache

from incgraph.closure import closure
from incgraph.errors import InputError
from incgraph.files.disk import parent
from incgraph.files.text import read_bytes
from incgraph.preprocess.syntax import scan


class IncludesByName:
    """Matches includes against the given files. It reads each includer when it is first asked about."""

    def __init__(self, files: Iterable[str]) -> None:
        self._files_named = defaultdict(list)
        for path in files:
            self._files_named[os.path.basename(path)].append(path)
        self.includes = cache(self._includes)

    def _includes(self, path: str) -> list[str]:
        try:
            includes = scan(read_bytes(path), path).includes
        except InputError:
            return []
        return [match for _, spelling, _, _ in includes for match in self.matches(path, spelling[1:-1])]

    def matches(self, includer: str, name: str) -> list[str]:
        """Returns the files that `name` may mean. One at that path from the includer is the only match."""
        namesakes = self._files_named.get(os.path.basename(name), [])
        beside_includer = os.path.normpath(os.path.join(parent(includer), name))
        if beside_includer in namesakes:
            return [beside_includer]
        ending = "/" + name.rpartition("../")[2]
        return [path for path in namesakes if path.endswith(ending)]

    def transitive_includes(self, path: str) -> set[str]:
        """Returns `path` and all that it may include, directly or not."""
        return closure([path], self.includes)
