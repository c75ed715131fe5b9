"""One run of the compiler, and what its object file's path shows."""

import re
from typing import NamedTuple

from incgraph.facts import File
from incgraph.readers.code.commands.flags import Flags
from incgraph.readers.code.files.project import HEADER_SUFFIXES, Project, suffix

# Where CMake, Meson and Bazel put a target's objects.
_TARGET = re.compile(r"(?:^|/)(?:CMakeFiles/([^/]+)\.dir|([^/]+)\.(?:p|dir)|_objs/([^/]+))/")


class Unit(NamedTuple):
    path: str  # The source as the command names it, which may be a link.
    source: str  # Its real path.
    directory: str
    words: list[str]  # The compiler and its arguments, without launchers and with response files expanded.
    flags: Flags
    output: str
    msvc: bool
    any_case: bool
    environment: tuple[tuple[str, str], ...] = ()  # The variables that the command sets.
    number: int = 0  # Its place among the units of a load.
    dialect: str = "gnu"  # A name in `dialects.DIALECTS`, or "unknown" if no compiler can be made out.

    @property
    def can_be_asked(self) -> bool:
        """Whether its compiler preprocesses, and reports on that, as GCC and Clang do."""
        return self.dialect in ("gnu", "clang-cl")


def compiled(project: Project, source: str, outputs: list[str]) -> File:
    """The fact that the build compiles `source`. A precompiled header stays a header."""
    objects = tuple(project.show(output) for output in outputs)
    targets = tuple(found[found.lastindex or 0] for name in objects if (found := _TARGET.search(name)))
    return File(project.key(source), suffix(source) not in HEADER_SUFFIXES, objects=objects, targets=targets)
