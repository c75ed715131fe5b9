"""Sorts a change's files: those of the graph, those that the build takes as input, and the rest."""

import os
import posixpath
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from incgraph.errors import InputError
from incgraph.facts import storable
from incgraph.facts.targets import UNLISTED_TESTS, UNREAD_BUILD_FILE
from incgraph.reports.files import FileIndex
from incgraph.reports.report import ReportContext, Row

# For a graph that was not told which files its build system reads.
_BUILD_FILE = re.compile(
    r"CMakeLists\.txt|CMakePresets\.json|meson(\.build|\.options|_options\.txt)|(GNUm|M|m)akefile(\.am|\.in)?"
    r"|configure\.ac|BUILD|Kbuild|Kconfig|SCons(truct|cript)|.+\.(cmake|mk|ninja|gni?|bazel|bzl|pr[oi]|vcxproj)"
)
_PLAN = re.compile(r"\.ninja$|\.cmake/api/|meson-info/intro-targets\.json$")
# Ninja's log, and time traces.
_TIMES = re.compile(r"\.ninja_log$|^(?!.*meson-info/).*\.json$")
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
    build: Row  # What the graph knows of the build.
    files: dict[str, Row] = field(default_factory=dict)  # By path in the graph.
    inputs: dict[str, Row] = field(default_factory=dict)
    planning: set[str] = field(default_factory=set)  # The build system reads these.
    unknown: set[str] = field(default_factory=set)

    @property
    def tests_may_be_missing(self) -> bool:
        return any(_hides_tests(gap, self.build) for gap in self.build["gaps"])

    @property
    def generated(self) -> dict[str, Row]:
        """The files that are made from the changed inputs."""
        made = (file for row in self.inputs.values() for file in row["generates"])
        return {file["path"]: file for file in made if file["path"] not in self.files}


def _hides_tests(gap: Row, build: Row) -> bool:
    """Whether this one of the build's `gaps` can leave a test out of an answer."""
    if gap["problem"] == UNLISTED_TESTS:
        return True
    if _PLAN.search(gap["path"]):  # It lists no tests, but tells which of them a change affects.
        return bool(build["tests"] or build["unlisted"])
    return not _TIMES.search(gap["path"])


def classify_changed(
    context: ReportContext,
    named: Sequence[str] = (),
    listed: Sequence[str] = (),
    on_disk: Mapping[str, Path] | None = None,
) -> ChangedFiles:
    """Each of `named` must be known. `on_disk` gives a path of this machine for each name."""
    info, on_disk = context.snapshot.info, on_disk or {}
    problems = [UNREAD_BUILD_FILE, UNLISTED_TESTS]
    changed = ChangedFiles(
        context.snapshot.ask("build-outline", problems=problems)[0] if info.units else _NO_BUILD
    )
    names = [*named, *listed, *map(str, on_disk.values())]
    index, inputs = FileIndex(context, names), _BuildInputs(context, names)

    def add(name: str, file: Row | None, found: list[Row]) -> bool:
        if file:
            changed.files[file["path"]] = file
            found = inputs.at(file["path"])
        changed.inputs |= {row["path"]: row for row in found}
        changed.planning.update(row["path"] for row in found if row["configures"])
        if not (file or found):
            changed.unknown.add(storable(name))
            if not changed.build["knows_inputs"] and _BUILD_FILE.fullmatch(_base(name)):
                changed.planning.add(storable(name))
        return bool(file or found) or (storable(name) in changed.planning and Path(name).is_file())

    for name in listed:
        add(name, index.changed(name), inputs.meant(name))
    for name in named:
        file, found = index.lookup(name), inputs.meant(name)
        if not file and len(found) > 1:
            paths = ", ".join(row["path"] for row in found[:20])
            raise InputError(
                f'"{name}" matches {len(found)} inputs of the build: {paths}\nGive more of the path.'
            )
        if not add(name, file, found):
            index.meant(name)
    for name, path in on_disk.items():
        add(name, index.on_disk(path), inputs.at(os.path.realpath(path)))
    return changed


class _BuildInputs:
    def __init__(self, context: ReportContext, names: Sequence[str]) -> None:
        info = context.snapshot.info
        bases = sorted({_base(form) for name in names for form in (name, os.path.realpath(name))})
        rows = context.snapshot.ask("build-inputs", names=bases) if info.units else []
        self._root = info.root or ""
        self._by_path = {posixpath.join(self._root, row["path"]): row for row in rows}

    def at(self, path: str) -> list[Row]:
        """`path` is absolute, or relative to the root."""
        row = self._by_path.get(posixpath.normpath(posixpath.join(self._root, storable(path))))
        return [row] if row else []

    def meant(self, name: str) -> list[Row]:
        """By a path in the graph, a path on disk, or the end of a path."""
        name = name.replace("\\", "/")
        end = "/" + posixpath.normpath(storable(name))
        return (
            self.at(name)
            or self.at(os.path.realpath(name))
            or [row for path, row in self._by_path.items() if path.endswith(end)]
        )


def _base(name: str) -> str:
    return posixpath.basename(storable(name).replace("\\", "/"))
