"""What a build folder says of itself."""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from incgraph.errors import FileError
from incgraph.files.disk import Disk, ancestry, child, is_within
from incgraph.files.text import read_text

BUILD_FILES = frozenset(
    {
        "CMakeLists.txt",
        "meson.build",
        "configure",
        "Makefile",
        "GNUmakefile",
        "SConstruct",
        "WORKSPACE",
        ".gn",
    }
)
"""The files that stand at the top of a project."""

_DECLARATIONS = (
    ("CMakeCache.txt", re.compile(r"^CMAKE_HOME_DIRECTORY:\w+=(.+)", re.M)),
    ("meson-info/meson-info.json", re.compile(r'"source": *"([^"\\]+)"')),
    ("config.status", re.compile(r"^srcdir='(.+)'$", re.M)),
)


class BuildFolder(NamedTuple):
    folder: str
    sources: str  # The top of the tree that it was configured from.


def declared_sources(folder: str, disk: Disk, mapped: Callable[[str], str]) -> BuildFolder | None:
    """The build of CMake, Meson or Autoconf at or above `folder`, unless it was made in the sources' own."""
    for above in ancestry(folder):
        for name, pattern in _DECLARATIONS:
            with suppress(FileError):
                if disk.is_file(path := child(above, name)) and (found := pattern.search(read_text(path))):
                    sources = disk.folder(above, mapped(found[1]))
                    return BuildFolder(above, sources) if sources and not is_within(sources, above) else None
    return None
