"""What a finished build recorded: the files that went into each object, but not by which route."""

import os
import sys
from collections.abc import Container, Sequence
from functools import cached_property
from typing import NamedTuple

from incgraph.build.path_map import PathMap, is_windows, rooted
from incgraph.build.records import parse_depfile, read_deps_log
from incgraph.build.units import TranslationUnit
from incgraph.errors import FileError, InputError, cause_of
from incgraph.facts import Skipped, looks_like_source
from incgraph.files.disk import Disk, ancestry, parent
from incgraph.files.known_names import CODE_SUFFIXES
from incgraph.files.project import suffix
from incgraph.files.text import read_text

# Compilers list these among the headers, but nothing includes them.
_NOT_INCLUDED = (".gch", ".pch", ".pcm", ".gcm", ".c++m", ".modulemap", "ignorelist.txt", "SDKSettings.json")


class Record(NamedTuple):
    origin: str  # The depfile or the log.
    directory: str  # Where the compiler ran.
    output: str
    source: str
    headers: list[str]
    mtime: int  # When it was made, in nanoseconds.


class Records:
    def __init__(
        self, disk: Disk, units: Sequence[TranslationUnit], likely: Sequence[str], path_map: PathMap
    ) -> None:
        """`likely` are folders where the compiler may have run, beside those above a depfile."""
        self.all: list[Record] = []
        self.skipped: list[Skipped] = []
        self.near: set[str] = set()  # The folders of the files named by a relative path.
        self.absolute = False  # Whether they name a source by an absolute path.
        self.unchecked: list[str] = []  # The logs of which it is unknown which outputs are still built.
        self._disk = disk
        self._map = path_map
        self._likely = likely
        self._units = units
        self._located: dict[str, dict[str, str]] = {}

    def add_deps_log(self, path: str, directory: str, outputs: Container[str] | None) -> None:
        """Ninja ran in `directory`, and still builds `outputs`."""
        try:
            rules = read_deps_log(path)
        except FileError as error:
            self.skipped.append(Skipped(path, error.cause))
            return
        self.unchecked += [path] * (outputs is None)
        written = os.stat(path).st_mtime_ns
        for target, (names, mtime) in rules.items():
            if outputs is None or target.replace("\\", "/") in outputs:
                self._add(path, directory, target, names, min(mtime, written))

    def add_depfile(self, path: str) -> None:
        try:
            rules = parse_depfile(read_text(path))
            if not rules:
                raise InputError("it holds no make rule")
        except InputError as error:
            self.skipped.append(Skipped(path, cause_of(error)))
            return
        mtime = os.stat(path).st_mtime_ns
        for target, names in rules.items():
            self._add(path, self._working_directory(path, target, names), target, names, mtime)

    def _here(self, name: str, directory: str) -> str:
        return rooted(self._map.path(name, directory))

    def _add(self, origin: str, directory: str, target: str, names: list[str], mtime: int) -> None:
        names = [name for name in names if not name.endswith(_NOT_INCLUDED)]
        target = self._here(target, directory).replace("\\", "/")
        output = os.path.normpath(os.path.join(directory, target))
        located = self._located.setdefault(directory, {})
        for name in names:
            if name not in located:
                windows = "\\" in name or is_windows(name)
                located[name] = sys.intern(self._disk.locate(directory, self._here(name, directory), windows))
                if not _is_absolute(name):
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
            self.all.append(Record(origin, directory, output, source, headers, mtime))
            self.absolute |= source in paths and _is_absolute(names[first])

    @cached_property
    def _by_output(self) -> dict[str, str]:
        return {unit.output: unit.source for unit in self._units}

    @cached_property
    def _by_depfile(self) -> dict[str, str]:
        def depfile(unit: TranslationUnit) -> str:
            name = unit.flags.settings.get("depfile") or os.path.splitext(unit.output)[0] + ".d"
            return os.path.normpath(os.path.join(unit.directory, name))

        return {depfile(unit): unit.directory for unit in self._units}

    def _working_directory(self, path: str, target: str, names: list[str]) -> str:
        """A depfile does not say what its paths are relative to. Take the folder where most are found."""
        if path in self._by_depfile:
            return self._by_depfile[path]
        relative = [name for name in names if not _is_absolute(name)][:8]

        def fit(folder: str) -> tuple[int, bool]:
            found = sum(self._disk.file(folder, name, "\\" in name) is not None for name in relative)
            output = os.path.join(folder, self._here(target, folder).replace("\\", "/"))
            return found, parent(os.path.normpath(output)) == parent(path)

        return max([*ancestry(parent(path)), *self._likely], key=fit)


def _is_absolute(name: str) -> bool:
    return name.startswith("/") or is_windows(name)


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
