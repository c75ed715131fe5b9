"""Names the CMake target that an object file belongs to.

Usually the path tells: `CMakeFiles/base.dir/a.c.o` is of the target `base`. With
`CMAKE_INTERMEDIATE_DIR_STRATEGY=SHORT` it lies in a folder such as `.o/1d47d702/`, and only the generated
build files say which target that is.
"""

import re
from collections.abc import Iterator
from weakref import WeakKeyDictionary

from incgraph.errors import FileError
from incgraph.files.disk import Disk, ancestry, child
from incgraph.files.text import read_text

_LONG_PATH = re.compile(r"/CMakeFiles/([^/]+)\.dir/")
_SHORT_PATH = re.compile(r"/(?P<object>(?P<folder>\.o/[0-9a-f]{8})/.+)$")
# In a ninja file, a comment names each target before the statements that build its objects.
_NINJA = re.compile(r"^# Object build statements for \w+ target (.+)|^build (\.o/[^ :]+)", re.M)
_MAKEFILE = re.compile(r"^# Convenience name for target\.\n(.+): .*(\.o/[0-9a-f]{8})/rule$", re.M)

# The results of `_short_paths` by build folder, kept for as long as the load's view of the disk.
_targets_by_build: WeakKeyDictionary[Disk, dict[str, dict[str, str]]] = WeakKeyDictionary()


def cmake_target(disk: Disk, output: str) -> str | None:
    """None if the absolute path `output` is not that of an object of CMake's."""
    if found := _LONG_PATH.search(output):
        return found[1]
    found = _SHORT_PATH.search(output)
    if not found:
        return None
    above = ancestry(output[: found.start()] or "/")
    top = next((folder for folder in above if "CMakeCache.txt" in disk.listing(folder).files), None)
    if top is None:
        return None
    builds = _targets_by_build.setdefault(disk, {})
    if top not in builds:
        builds[top] = dict(_short_paths(disk, top))
    return builds[top].get(found["object"]) or builds[top].get(found["folder"])


def _short_paths(disk: Disk, top: str) -> Iterator[tuple[str, str]]:
    """Each object (for ninja) or folder of objects (for make), by its path from `.o`, with its target."""
    cmake_files = child(top, "CMakeFiles")
    # Ninja Multi-Config writes a file for each configuration.
    names = sorted(name for name in disk.listing(cmake_files).files if name.startswith("impl-"))
    for path in [child(cmake_files, name) for name in names] or [child(top, "build.ninja")]:
        target = ""
        for heading, output in _NINJA.findall(_text_or_nothing(path)):
            if heading:
                target = heading
            else:
                yield output, target
    for target, folder in _MAKEFILE.findall(_text_or_nothing(child(cmake_files, "Makefile2"))):
        yield folder, target


def _text_or_nothing(path: str) -> str:
    """Each generator writes only some of the files that are looked at."""
    try:
        return read_text(path)
    except FileError:
        return ""
