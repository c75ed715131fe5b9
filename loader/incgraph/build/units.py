"""One run of the compiler, and what its object file's path shows."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from incgraph.build.flags.parser import IncludeFlags
from incgraph.build.short_folders import target_of_short_path
from incgraph.facts import File, ObjectOf, storable
from incgraph.files.disk import ancestry, child, is_within, parent
from incgraph.files.known_names import HEADER_SUFFIXES
from incgraph.files.project import Project, suffix

# Where each build system puts a target's objects.
_CMAKE = re.compile(r"/CMakeFiles/([^/]+)\.dir/")
_BAZEL = re.compile(
    r"(?:^|/)(?:bazel-out/[^/]+/bin|bazel-bin)/(?:external/([^/]+)/)?((?:[^/]+/)*?)_objs/([^/]+)/"
)
_MESON = re.compile(r"(.+)\.p/[^/]+")
_VISUAL_STUDIO = re.compile(r"(?:.*/)?([^/]+)\.dir/")


class TranslationUnit(NamedTuple):
    path: str  # The source as the command names it, which may be a link.
    source: str  # Its real path.
    directory: str
    arguments: list[str]  # The compiler and its arguments: no launchers, no response files, one source.
    flags: IncludeFlags
    output: str
    msvc: bool
    any_case: bool
    environment: tuple[tuple[str, str], ...] = ()  # The variables that the command sets.
    number: int = 0  # Its place among the units of a load.
    dialect: str = "gnu"  # A name in `dialects.DIALECTS`, or "unknown" if no compiler can be made out.
    precompiled: str | None = None  # The real path of the header that it gets in precompiled form.

    @property
    def can_be_asked(self) -> bool:
        """Whether its compiler preprocesses, and reports on that, as GCC and Clang do."""
        return self.dialect in ("gnu", "clang-cl")


def compiled(
    project: Project, source: str, outputs: list[str], directories: Sequence[str] = ()
) -> Iterator[File | ObjectOf]:
    """The facts that say that the build compiles `source`. A precompiled header stays a header.

    `directories` are those in which the compiler ran, where they are known.
    """
    objects = tuple(project.show(output) for output in outputs)
    names = (_target(output, directories, project) for output in outputs)
    owned = [ObjectOf(output, storable(name)) for output, name in zip(objects, names, strict=True) if name]
    targets = tuple(each.target for each in owned)
    yield File(project.key(source), suffix(source) not in HEADER_SUFFIXES, objects=objects, targets=targets)
    yield from owned


def _target(output: str, directories: Sequence[str], project: Project) -> str | None:
    """CMake's names are unique in a build. Bazel's and Meson's are so only with their folder."""
    if found := _CMAKE.search(output):
        return found[1]
    if name := target_of_short_path(project.disk, output):
        return name
    if found := _BAZEL.search(output):
        return f"{'@' + found[1] if found[1] else ''}//{found[2].rstrip('/')}:{found[3]}"
    built = (at for at in ancestry(parent(output)) if "build.ninja" in project.disk.listing(at).files)
    top = next(
        (at for at in chain(directories, built, [project.root]) if at != "/" and is_within(output, at)), "/"
    )
    below = output[len(child(top, "")) :]
    if found := _MESON.fullmatch(below):
        return found[1]
    package, bazel, rest = f"/{below}".partition("/_objs/")
    if bazel and "/" in rest:
        return f"//{package[1:]}:{rest.partition('/')[0]}"
    found = _VISUAL_STUDIO.match(below)
    return found[1] if found else None
