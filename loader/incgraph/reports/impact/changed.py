"""Finds out what each changed file is to the build.

It may be a source or header of the graph, or an *input* of the build, such as the template of a generated
header. Some inputs are *build files*, which the build system itself reads, and after a change to one of those
anything may rebuild. Any other file is unknown.
"""

import os
import posixpath
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from incgraph.errors import InputError
from incgraph.facts import storable
from incgraph.facts.targets import UNLISTED_TESTS, UNREAD_BUILD_FILE
from incgraph.reports.files import CANDIDATES_SHOWN, FileIndex
from incgraph.reports.report import ReportContext, Row

# The usual names of build files, for a graph that was not told which files its build system reads.
_BUILD_FILE = re.compile(
    r"CMakeLists\.txt|CMakePresets\.json|meson(\.build|\.options|_options\.txt)|(GNUm|M|m)akefile(\.am|\.in)?"
    r"|configure\.ac|BUILD|Kbuild|Kconfig|SCons(truct|cript)|.+\.(cmake|mk|ninja|gni?|bazel|bzl|pr[oi]|vcxproj)"
)
# The files that say which target is made from what.
_BUILD_GRAPH_FILE = re.compile(r"\.ninja$|\.cmake/api/|meson-info/intro-targets\.json$")
# The files that hold only compile times: ninja's log, and time traces.
_TIMES_FILE = re.compile(r"\.ninja_log$|^(?!.*meson-info/).*\.json$")
# What the query `build-outline` would say of a graph without units.
_NO_BUILD: Row = {
    "targets": 0,
    "tests": 0,
    "unlisted": [],
    "loose_tests": 0,
    "knows_inputs": False,
    "gaps": [],
}


@dataclass
class ChangedFiles:
    """The files of one change, sorted by what they are to the build."""

    build: Row  # What the graph knows of the build: the row of the query `build-outline`.
    files: dict[str, Row] = field(default_factory=dict)  # The graph's own, by path.
    inputs: dict[str, Row] = field(default_factory=dict)  # By path.
    build_files: set[str] = field(default_factory=set)
    unknown: set[str] = field(default_factory=set)  # It also has the build files that are known only by name.

    @property
    def tests_may_be_missing(self) -> bool:
        """Whether the load failed to read something that the list of affected tests depends on."""
        return any(_hides_tests(gap, self.build) for gap in self.build["gaps"])

    @property
    def generated(self) -> dict[str, Row]:
        """The files that are made from the changed inputs."""
        generated = (file for row in self.inputs.values() for file in row["generates"])
        return {file["path"]: file for file in generated if file["path"] not in self.files}


def _hides_tests(gap: Row, build: Row) -> bool:
    """Whether this problem, one of the build's `gaps`, can leave a test out of an answer."""
    if gap["problem"] == UNLISTED_TESTS:
        return True
    if _BUILD_GRAPH_FILE.search(gap["path"]):  # It lists no tests, but tells which of them a change affects.
        return bool(build["tests"] or build["unlisted"])
    return not _TIMES_FILE.search(gap["path"])


def classify_changed(
    context: ReportContext,
    named: Sequence[str] = (),
    listed: Sequence[str] = (),
    on_disk: Mapping[str, Path] | None = None,
) -> ChangedFiles:
    """Sorts the files of a change, which may be given in three ways.

    - `named` are FILE arguments. One that means nothing to the graph is an error.
    - `listed` are names from a list of changes, which may well hold other files too.
    - `on_disk` gives a path of this machine for each name, as git's changes do.
    """
    on_disk = on_disk or {}
    build = _NO_BUILD
    if context.snapshot.info.units:
        [build] = context.snapshot.ask("build-outline", problems=[UNREAD_BUILD_FILE, UNLISTED_TESTS])
    changed = ChangedFiles(build)
    names = [*named, *listed, *map(str, on_disk.values())]
    index, inputs = FileIndex(context, names), _BuildInputs(context, names)

    def add(name: str, file: Row | None, as_inputs: list[Row]) -> None:
        if file:
            changed.files[file["path"]] = file
            as_inputs = inputs.at(file["path"])
        changed.inputs |= {row["path"]: row for row in as_inputs}
        changed.build_files.update(row["path"] for row in as_inputs if row["configures"])
        if not (file or as_inputs):
            changed.unknown.add(storable(name))
            if not build["knows_inputs"] and _BUILD_FILE.fullmatch(_base(name)):
                changed.build_files.add(storable(name))

    for name in listed:
        add(name, index.changed(name), inputs.meant(name))
    for name in named:
        file, as_inputs = index.lookup(name), inputs.meant(name)
        if not file and len(as_inputs) > 1:
            paths = ", ".join(row["path"] for row in as_inputs[:CANDIDATES_SHOWN])
            raise InputError(
                f'"{name}" matches {len(as_inputs)} inputs of the build: {paths}\nGive more of the path.'
            )
        add(name, file, as_inputs)
        if not (file or as_inputs or (storable(name) in changed.build_files and Path(name).is_file())):
            raise index.no_such_file(name)
    for name, path in on_disk.items():
        add(name, index.on_disk(path), inputs.at(os.path.realpath(path)))
    return changed


class _BuildInputs:
    """The inputs of the build that some names could mean, fetched with one query."""

    def __init__(self, context: ReportContext, names: Sequence[str]) -> None:
        info = context.snapshot.info
        bases = sorted({_base(form) for name in names for form in (name, os.path.realpath(name))})
        rows = context.snapshot.ask("build-inputs", names=bases) if info.units else []
        self._root = info.root or ""
        self._by_path = {posixpath.join(self._root, row["path"]): row for row in rows}

    def at(self, path: str) -> list[Row]:
        """The input at exactly that path, if any. The path is absolute, or relative to the root."""
        row = self._by_path.get(posixpath.normpath(posixpath.join(self._root, storable(path))))
        return [row] if row else []

    def meant(self, name: str) -> list[Row]:
        """The inputs that `name` may mean: as a path in the graph, a path on disk, or the end of a path."""
        name = name.replace("\\", "/")
        end = "/" + posixpath.normpath(storable(name))
        return (
            self.at(name)
            or self.at(os.path.realpath(name))
            or [row for path, row in self._by_path.items() if path.endswith(end)]
        )


def _base(name: str) -> str:
    return posixpath.basename(storable(name).replace("\\", "/"))
