"""Finds out what each changed file is to the build.

It may be a source or header of the graph, or an *input* of the build, such as the template of a generated
header. Some inputs are *build files*, which the build system itself reads, and after a change to one of those
anything may rebuild. Failing all that, a file in a folder that a test names or runs in is *test data*. Any
other file is unknown.
"""

import os
import posixpath
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from incgraph.errors import InputError
from incgraph.facts import storable
from incgraph.facts.targets import UNLISTED_TESTS, UNREAD_BUILD_FILE
from incgraph.files.known_names import CODE_SUFFIXES
from incgraph.prose import some
from incgraph.reports.files import CANDIDATES_SHOWN, BuildInputs, FileIndex, base_name
from incgraph.reports.impact.folders import FoldersOfTests
from incgraph.reports.report import ReportContext, Row
from incgraph.vcs.top_level import git_top_level

if TYPE_CHECKING:
    from incgraph.vcs.diff import RangeChanges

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
    "runners": [],
    "unlisted": [],
    "loose_tests": 0,
    "loose_test_names": [],
    "folders": [],
    "fixtures": [],
    "knows_folders": True,
    "unread_sources": [],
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
    test_data: set[str] = field(default_factory=set)
    paths: set[str] = field(default_factory=set)  # Where they all lie: absolute, or relative to the root.
    # The graph's sources that a range to the working tree leaves out, since git does not track them.
    untracked_sources: list[str] = field(default_factory=list)

    @property
    def warnings(self) -> list[str]:
        if not self.untracked_sources:
            return []
        names = some(self.untracked_sources)
        return [f"The range leaves out sources that git does not track: {names}. `git add -N` puts them in."]

    @property
    def load_missed_tests(self) -> bool:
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
    root = context.snapshot.info.root or ""
    names = [*named, *listed, *map(str, on_disk.values())]
    index, inputs = FileIndex(context, names), BuildInputs(context, names)
    folders = FoldersOfTests(root, build["folders"])

    def add(name: str, file: Row | None, as_inputs: list[Row], paths: list[str]) -> None:
        if file:
            changed.files[file["path"]] = file
            changed.paths.add(file["path"])
            as_inputs = inputs.at(file["path"])
        changed.inputs |= {row["path"]: row for row in as_inputs}
        changed.build_files.update(row["path"] for row in as_inputs if row["configures"])
        changed.paths.update(paths, (row["path"] for row in as_inputs))
        if file or as_inputs:
            return
        name = storable(name)
        if not build["knows_inputs"] and _BUILD_FILE.fullmatch(base_name(name)):
            changed.build_files.add(name)
            changed.unknown.add(name)
        elif all(map(folders.is_test_data, paths)):
            changed.test_data.add(name)
        else:
            changed.unknown.add(name)

    # Git lists its paths from the top of the checkout, which may lie above the graph's root.
    list_starts = [git_top_level(root) or root, root, ""]
    for name in listed:
        paths = _possible_paths(name, list_starts)
        as_inputs = [row for path in paths for row in inputs.at(os.path.realpath(path))]
        if not (as_inputs or os.path.lexists(paths[0])):  # A file that exists is not the end of another path.
            as_inputs = inputs.meant(name)
        add(name, index.changed(name), as_inputs, paths)
    for name in named:
        file, as_inputs = index.lookup(name), inputs.meant(name)
        if not file and len(as_inputs) > 1:
            candidates = ", ".join(row["path"] for row in as_inputs[:CANDIDATES_SHOWN])
            raise InputError(
                f'"{name}" matches {len(as_inputs)} inputs of the build: {candidates}\nGive more of the path.'
            )
        if file or as_inputs:
            add(name, file, as_inputs, [])
            continue
        paths = _possible_paths(name, ["", root])
        add(name, None, [], paths)
        matters = storable(name) in changed.build_files or folders.tests_of(paths)
        if not (storable(name) in changed.test_data or (matters and os.path.lexists(paths[0]))):
            raise index.no_such_file(name)
    for name, path in on_disk.items():
        add(name, index.on_disk(path), inputs.at(os.path.realpath(path)), [_with_real_folder(path)])
    return changed


def classify_range(
    context: ReportContext, changes: "RangeChanges", named: Sequence[str] = (), listed: Sequence[str] = ()
) -> ChangedFiles:
    """Like `classify_changed`, with the files of a git range and what git cannot list of it."""
    from incgraph.vcs.diff import untracked_files

    changed = classify_changed(context, named, listed, changes.paths)
    if changed.build["tests"]:  # Such a submodule may hold test data, of which the graph has no list.
        changed.unknown.update(changes.unfetched_submodules)
    untracked = untracked_files(changes)
    if changed.build["folders"]:  # A test reads a new case whether or not git tracks it yet.
        changed.paths.update(map(str, untracked))
    if code := [path for path in untracked if path.suffix.lower() in CODE_SUFFIXES]:
        index = FileIndex(context, [*map(str, code)])
        sources = {file["path"] for file in map(index.on_disk, code) if file and file["kind"] == "source"}
        changed.untracked_sources = sorted(sources - changed.files.keys())
    return changed


def _possible_paths(name: str, starts: list[str]) -> list[str]:
    """The files that `name` means from any of the folders `starts`. A deleted one is taken from the first."""
    paths = [_with_real_folder(Path(start, name)) for start in dict.fromkeys(starts)]
    return [*filter(os.path.lexists, paths)] or paths[:1]


def _with_real_folder(path: Path) -> str:
    """`path` made absolute. If the file itself is a link, it is the link that changed."""
    return posixpath.join(os.path.realpath(path.parent), path.name)
