"""Finds the file that a name means on one include path, in the order in which a compiler searches.

A `spelling` is the name with its delimiters, `"a.h"` or `<a.h>`.
"""

from collections.abc import Iterable
from typing import NamedTuple

from incgraph.build.include_paths import IncludePath, find
from incgraph.files.disk import Disk


class FoundHeader(NamedTuple):
    """The result of a search."""

    path: str  # It may be a link.
    position: int | None  # Of its folder on the include path. None if it lies beside an includer.


def look_up(
    disk: Disk, include_path: IncludePath, spelling: str, beside: Iterable[str] = (), after: int | None = None
) -> FoundHeader | None:
    """Searches `beside` the includer if the spelling calls for that, and then along the include path.

    `beside` has the includer's folder, and for MSVC those of its own includers too. For `#include_next`,
    `after` is the position on the path at which the includer was found.
    """
    name = spelling[1:-1]
    if name.startswith("/") or (after is None and looks_beside(include_path, spelling)):
        for folder in beside:
            if path := disk.file(folder, name, include_path.any_case):
                return FoundHeader(path, None)
    for position in range(first_position(include_path, spelling, after), len(include_path.folders)):
        if path := find(disk, include_path.folders[position], name, include_path.any_case):
            return FoundHeader(path, position)
    return None


def first_position(include_path: IncludePath, spelling: str, after: int | None = None) -> int:
    """Where on the path a search begins. `<name>` passes over the folders of `-iquote`."""
    if after is not None:
        return after + 1
    return 0 if spelling[0] == '"' else include_path.angled_from


def looks_beside(include_path: IncludePath, spelling: str) -> bool:
    """Whether the includer's folder is tried first. An absolute name leads to its file from any folder."""
    return spelling[1] == "/" or (spelling[0] == '"' and include_path.own_folder)
