"""The include search: which file a name means on one search path."""

from collections.abc import Iterable
from typing import NamedTuple

from incgraph.build.include_paths import IncludePath, find
from incgraph.files.disk import Disk


class FoundHeader(NamedTuple):
    path: str  # It may be a link.
    position: int | None  # Of its folder in the search path. None if it lies beside an includer.


def first_position(search: IncludePath, spelling: str, after: int | None = None) -> int:
    """Where on the path a search begins. `after` is the includer's position, for `#include_next`."""
    return after + 1 if after is not None else 0 if spelling[0] == '"' else search.angled_from


def looks_beside(search: IncludePath, spelling: str) -> bool:
    """Whether the includer's folder is tried first. An absolute name leads to its file from any folder."""
    return spelling[1] == "/" or (spelling[0] == '"' and search.own_folder)


def look_up(
    disk: Disk, search: IncludePath, spelling: str, beside: Iterable[str] = (), after: int | None = None
) -> FoundHeader | None:
    """`beside` are the folders of the includer and, for MSVC, of its includers."""
    name = spelling[1:-1]
    if spelling[1] == "/" or (after is None and looks_beside(search, spelling)):
        for folder in beside:
            if path := disk.file(folder, name, search.any_case):
                return FoundHeader(path, None)
    for position in range(first_position(search, spelling, after), len(search.folders)):
        if path := find(disk, search.folders[position], name, search.any_case):
            return FoundHeader(path, position)
    return None
