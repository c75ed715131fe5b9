"""Apple's subframeworks: `<Bar/Bar.h>` may mean `Foo.framework/Frameworks/Bar.framework/Headers/Bar.h`.

No include path names such a folder. When a name is found nowhere else, the compiler tries the umbrella
framework (here Foo) of each file that it is inside, from the innermost outwards. So a file carries the
umbrellas of its includers with it. Only frameworks that have subframeworks count, which keeps the ways to
reach one file few.
"""

from incgraph.build.compiler import FRAMEWORKS
from incgraph.build.include_paths import find
from incgraph.files.disk import Disk

Umbrellas = tuple[str, ...]
"""The `Frameworks` folders of umbrella frameworks, in the order in which they are searched."""


def umbrellas_of(disk: Disk, folder: str, inherited: Umbrellas) -> Umbrellas:
    """The umbrellas for the includes of a file in `folder`, whose includer had `inherited`."""
    # The outermost framework counts, so a subframework sees its siblings and not its own subframeworks.
    stem, is_framework, _ = folder.partition(".framework/")
    own = disk.folder(f"{stem}.framework", "Frameworks") if is_framework else None
    if own is None:
        return inherited
    return (own, *(other for other in inherited if other != own))


def find_in_subframeworks(disk: Disk, umbrellas: Umbrellas, name: str) -> str | None:
    """The path of `name` in the first umbrella that has it."""
    for folder in umbrellas:
        if path := find(disk, FRAMEWORKS + folder, name, any_case=False):
            return path
    return None
