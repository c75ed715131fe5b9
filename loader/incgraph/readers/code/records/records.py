"""What a finished build recorded: the files that went into each object, but not by which route."""

import os
import sys
from collections.abc import Collection, Iterator, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from incgraph.errors import InputError, cause_of
from incgraph.facts import Fact, Problem, Reach, Skipped, looks_like_source
from incgraph.prose import counted
from incgraph.readers.code.collect.edges import Edges
from incgraph.readers.code.commands.units import Unit, compiled
from incgraph.readers.code.files.disk import Disk, ancestry, parent
from incgraph.readers.code.files.project import suffix
from incgraph.readers.code.files.text import read_text
from incgraph.readers.code.records.depfiles import parse_depfile
from incgraph.readers.code.records.deps_log import read_ninja_log
from incgraph.readers.known_names import CODE_SUFFIXES

# Compilers list these among the headers, but nothing includes them.
_NOT_INCLUDED = (".gch", ".pch", ".pcm", ".gcm", ".c++m", ".modulemap", "ignorelist.txt", "SDKSettings.json")


class Record(NamedTuple):
    origin: str  # The depfile or the log.
    directory: str  # Where the compiler ran.
    output: str
    source: str
    headers: list[str]


class Records:
    def __init__(self, disk: Disk, units: Sequence[Unit], likely: Sequence[str]) -> None:
        """`likely` are folders where the compiler may have run, beside those above a depfile."""
        self.all: list[Record] = []
        self.skipped: list[Skipped] = []
        self.near: set[str] = set()  # The folders of the files named by a relative path.
        self.absolute = False  # Whether they name a source by an absolute path.
        self._disk = disk
        self._likely = likely
        self._units = units
        self._located: dict[str, dict[str, str]] = {}

    def add_deps_log(self, path: str) -> None:
        try:
            rules = read_ninja_log(path)
        except InputError as error:
            self.skipped.append(Skipped(path, cause_of(error)))
            return
        for target, names in rules.items():
            self._add(path, parent(path), target, names)

    def add_depfile(self, path: str) -> None:
        try:
            rules = parse_depfile(read_text(path))
            if not rules:
                raise InputError("it holds no make rule")
        except InputError as error:
            self.skipped.append(Skipped(path, cause_of(error)))
            return
        for target, names in rules.items():
            self._add(path, self._working_directory(path, target, names), target, names)

    def _add(self, origin: str, directory: str, target: str, names: list[str]) -> None:
        names = [name for name in names if not name.endswith(_NOT_INCLUDED)]
        output = os.path.normpath(os.path.join(directory, target))
        located = self._located.setdefault(directory, {})
        for name in names:
            if name not in located:
                located[name] = sys.intern(self._disk.locate(directory, name, "\\" in name))
                if not name.startswith("/"):
                    self.near.add(parent(located[name]))
        paths = [located[name] for name in names]
        source = self._by_output.get(output) or _source_among(paths, target)
        if source is None and target.endswith(".obj"):  # MSVC's /showIncludes leaves the source out.
            self.skipped.append(
                Skipped(origin, f"no source is named for {target}; add compile_commands.json")
            )
        elif source:
            # Clang first lists what a precompiled header was made from, its own source among them.
            first = paths.index(source) if source in paths else 0
            headers = [path for path in paths[:first] if not looks_like_source(path)]
            headers += [path for path in paths[first:] if path != source]
            self.all.append(Record(origin, directory, output, source, headers))

    @cached_property
    def _by_output(self) -> dict[str, str]:
        return {unit.output: unit.source for unit in self._units}

    @cached_property
    def _by_depfile(self) -> dict[str, str]:
        def depfile(unit: Unit) -> str:
            name = unit.flags.settings.get("depfile") or os.path.splitext(unit.output)[0] + ".d"
            return os.path.normpath(os.path.join(unit.directory, name))

        return {depfile(unit): unit.directory for unit in self._units}

    def _working_directory(self, path: str, target: str, names: list[str]) -> str:
        """A depfile does not say what its paths are relative to. Take the folder where most are found."""
        if path in self._by_depfile:
            return self._by_depfile[path]
        relative = [name for name in names if not name.startswith("/")][:8]

        def fit(folder: str) -> tuple[int, bool]:
            found = sum(self._disk.file(folder, name, "\\" in name) is not None for name in relative)
            return found, parent(os.path.normpath(os.path.join(folder, target))) == parent(path)

        return max([*ancestry(parent(path)), *self._likely], key=fit)


def _source_among(paths: list[str], target: str) -> str | None:
    """The source that the object is named after, else the first. A precompiled header is its own."""
    stem = target.rpartition("/")[2].partition(".")[0] + "."
    named = [path for path in paths if looks_like_source(path) and path.rpartition("/")[2].startswith(stem)]
    if named or not paths:
        return named[0] if named else None
    if looks_like_source(paths[0]) or (
        suffix(paths[0]) in CODE_SUFFIXES and not target.endswith((".o", ".obj"))
    ):
        return paths[0]
    return next(filter(looks_like_source, paths), None)


def record_facts(records: Sequence[Record], edges: Edges, searched: Collection[str] | None) -> Iterator[Fact]:
    """Outside the project, only files under the `searched` folders count; None stands for all."""
    project = edges.project

    @cache
    def key(path: str) -> str | None:
        known = searched is None or project.holds(path) or path in edges.keys
        return (
            edges.key(path) if known or any(folder in (searched or ()) for folder in ancestry(path)) else None
        )

    @cache
    def changed(path: str) -> float:
        try:
            return os.stat(path).st_mtime
        except OSError:
            return float("inf")

    scanned = set(edges.scans.failures)
    stale = []
    for origin, _, output, source, headers in records:
        if not (includer := edges.key(source)):
            continue
        yield compiled(project, source, [output])
        yield from (Reach(includer, included) for header in headers if (included := key(header)))
        if max(map(changed, [source, *headers])) > changed(origin):
            stale.append(origin)
    edges.dispensable.update(path for record in records for path in (record.source, *record.headers))
    edges.dispensable -= scanned
    if stale:
        detail = (
            f"{counted(len(stale), 'record')} of the build, such as this, name files since changed or removed"
        )
        yield Problem("stale-record", project.show(stale[0]), detail, "Build again, then load again.")
