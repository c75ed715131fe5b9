"""Finds the source tree that a build folder was configured from, in the files of its build system."""

import re
from collections.abc import Callable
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

# The file in which CMake, Meson and Autoconf each note the source tree, and how to find it there.
_DECLARATIONS = (
    ("CMakeCache.txt", re.compile(r"^CMAKE_HOME_DIRECTORY:\w+=(.+)", re.M)),
    ("meson-info/meson-info.json", re.compile(r'"source": *"([^"\\]+)"')),
    ("config.status", re.compile(r"^srcdir='(.+)'$", re.M)),
)


class BuildFolder(NamedTuple):
    """The top of a build that is apart from its sources."""

    folder: str
    sources: str  # The top of the tree that it was configured from.


def declared_sources(folder: str, disk: Disk, mapped: Callable[[str], str]) -> BuildFolder | None:
    """The nearest build at or above `folder`. `mapped` applies `--map` to a path.

    None if there is no build, if its sources are gone, or if they lie within it, as in an in-source build.
    """
    for above in ancestry(folder):
        if declared := _declaration_in(above, disk):
            sources = disk.folder(above, mapped(declared))
            return BuildFolder(above, sources) if sources and not is_within(sources, above) else None
    return None


def top_of_build(folder: str, disk: Disk) -> str | None:
    """The nearest folder at or above `folder` that was configured, be it apart from its sources or not."""
    return next((above for above in ancestry(folder) if _declaration_in(above, disk)), None)


def _declaration_in(folder: str, disk: Disk) -> str | None:
    for name, pattern in _DECLARATIONS:
        path = child(folder, name)
        try:
            if disk.is_file(path) and (found := pattern.search(read_text(path))):
                return found[1]
        except FileError:
            continue
    return None
