"""States that the build compiles a source, and reads from each object file's path which target it is for."""

import re
from collections.abc import Iterator, Sequence

from incgraph.build.cmake_objects import cmake_target
from incgraph.facts import File, ObjectOf, storable
from incgraph.files.disk import ancestry, child, is_within, parent
from incgraph.files.known_names import HEADER_SUFFIXES
from incgraph.files.project import Project, suffix

# bazel-out/k8-opt/bin/external/REPOSITORY/PACKAGE/_objs/TARGET/a.o
_BAZEL = re.compile(
    r"(?:^|/)(?:bazel-out/[^/]+/bin|bazel-bin)/(?:external/([^/]+)/)?((?:[^/]+/)*?)_objs/([^/]+)/"
)
# From the top of the build: FOLDER/TARGET.p/a.c.o, and FOLDER/TARGET.dir/Debug/a.obj.
_MESON = re.compile(r"(.+)\.p/[^/]+")
_VISUAL_STUDIO = re.compile(r"(?:.*/)?([^/]+)\.dir/")


def compiled(
    project: Project, source: str, outputs: list[str], directories: Sequence[str] = ()
) -> Iterator[File | ObjectOf]:
    """The facts that the build compiles `source` into `outputs`. A precompiled header stays a header.

    `directories` are those in which the compiler ran, where they are known.
    """
    objects = tuple(map(project.show, outputs))
    owners = []
    for output, shown in zip(outputs, objects, strict=True):
        if target := _target(output, directories, project):
            owners.append(ObjectOf(shown, storable(target)))
    is_source = suffix(source) not in HEADER_SUFFIXES
    yield File(project.key(source), is_source, objects=objects, targets=tuple(each.target for each in owners))
    yield from owners


def _target(output: str, directories: Sequence[str], project: Project) -> str | None:
    """CMake's target names are unique in a build. Bazel's and Meson's are so only with their folder."""
    if name := cmake_target(project.disk, output):
        return name
    if found := _BAZEL.search(output):
        repository = f"@{found[1]}" if found[1] else ""
        return f"{repository}//{found[2].rstrip('/')}:{found[3]}"

    relative = output.removeprefix(child(_base_of_name(output, directories, project), ""))
    if found := _MESON.fullmatch(relative):
        return found[1]
    package, _, below_objs = f"/{relative}".partition("/_objs/")
    if "/" in below_objs:  # Bazel's layout, in an output folder of another name.
        return f"//{package[1:]}:{below_objs.partition('/')[0]}"
    if found := _VISUAL_STUDIO.match(relative):
        return found[1]
    return None


def _base_of_name(output: str, directories: Sequence[str], project: Project) -> str:
    """The folder above `output` in which the compiler ran, else that of a `build.ninja`, else the root."""
    for folder in directories:
        if folder != "/" and is_within(output, folder):
            return folder
    for folder in ancestry(parent(output)):
        if "build.ninja" in project.disk.listing(folder).files and folder != "/":
            return folder
    return project.root if is_within(output, project.root) else "/"
