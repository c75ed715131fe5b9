"""Names the target of an object under CMake's `CMAKE_INTERMEDIATE_DIR_STRATEGY=SHORT`.

Objects then lie in `.o/1d47d702/` and not in `CMakeFiles/base.dir/`. Only the generated build files say
which target such a folder belongs to.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from weakref import WeakKeyDictionary

from incgraph.errors import FileError
from incgraph.files.disk import Disk, ancestry, child
from incgraph.files.text import read_text

_OBJECT = re.compile(r"/(\.o/[0-9a-f]{8})/.+$")
# In a ninja file, a comment names each target before the statements that build its objects.
_NINJA = re.compile(r"^# Object build statements for \w+ target (.+)|^build (\.o/[^ :]+)", re.M)
_MAKEFILE = re.compile(r"^# Convenience name for target\.\n(.+): .*(\.o/[0-9a-f]{8})/rule$", re.M)

_targets_by_build: WeakKeyDictionary[Disk, dict[str, dict[str, str]]] = WeakKeyDictionary()


def target_of_short_path(disk: Disk, output: str) -> str | None:
    if not (found := _OBJECT.search(output)):
        return None
    above = ancestry(output[: found.start()] or "/")
    top = next((folder for folder in above if "CMakeCache.txt" in disk.listing(folder).files), None)
    if top is None:
        return None
    known = _targets_by_build.setdefault(disk, {})
    if top not in known:
        known[top] = dict(_targets(disk, top))
    return known[top].get(found[0][1:]) or known[top].get(found[1])


def _targets(disk: Disk, top: str) -> Iterator[tuple[str, str]]:
    """Each object or folder of objects, by its path from `.o`, with its target."""
    own = child(top, "CMakeFiles")
    # Ninja Multi-Config writes a file for each configuration.
    configurations = [child(own, name) for name in disk.listing(own).files if name.startswith("impl-")]
    for path in sorted(configurations) or [child(top, "build.ninja")]:
        target = ""
        for heading, output in _NINJA.findall(_text(path)):
            target = heading or target
            if output:
                yield output, target
    for target, folder in _MAKEFILE.findall(_text(child(own, "Makefile2"))):
        yield folder, target


def _text(path: str) -> str:
    """Empty if the build's generator writes no such file."""
    with suppress(FileError):
        return read_text(path)
    return ""
