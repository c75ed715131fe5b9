"""Reads depfiles and ninja's deps log into records, with every name resolved to a real path.

The formats themselves are parsed in `incgraph.build.records`. What is left is to find what they do not say:
the folder that their paths are relative to, and which of the listed files is the source.
"""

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
from incgraph.files.known_names import CODE_SUFFIXES, STANDARD_MODULES
from incgraph.files.project import suffix
from incgraph.files.text import read_text
from incgraph.readers.code.records.modules import MODULE_ENDINGS, CompileRule, RecordedModules, module_name

# Compilers list these among the headers, but nothing includes them.
_NOT_INCLUDED = (".gch", ".pch", ".pcm", ".gcm", ".modulemap", "ignorelist.txt", "SDKSettings.json")


class BuildRecord(NamedTuple):
    """The files that went into one object. It does not tell which of them included which."""

    origin: str  # The depfile or the log.
    directory: str  # Where the compiler ran.
    output: str
    source: str
    headers: list[str]
    mtime: int  # When it was made, in nanoseconds.


class RecordReader:
    """Collects the records of one load. A file that cannot be read is noted in `skipped`."""

    def __init__(
        self, disk: Disk, units: Sequence[TranslationUnit], likely: Sequence[str], path_map: PathMap
    ) -> None:
        """`units` are those of the compile databases, if there are any.

        `likely` are folders where the compiler may have run, beside those above a depfile.
        """
        self.all: list[BuildRecord] = []
        self.skipped: list[Skipped] = []
        self.relative_folders: set[str] = set()  # Those of the files named by a relative path.
        self.names_sources_absolutely = False  # Whether any record names its source by an absolute path.
        self.unchecked: list[str] = []  # The logs of which it is unknown which outputs are still built.
        # Each is a depfile, and a module that it imports whose files are unknown.
        self.unprovided: list[tuple[str, str]] = []
        self._modules = RecordedModules()
        self._importers: dict[int, CompileRule] = {}  # By the index of their record in `all`.
        self._disk = disk
        self._path_map = path_map
        self._likely = likely
        self._units = units
        self._located: dict[str, dict[str, str]] = {}  # By working directory, the real path for each name.

    def add_deps_log(self, path: str, directory: str, outputs: Container[str] | None) -> None:
        """Read a log of ninja's, which ran in `directory`.

        The log keeps entries for objects that are no longer built, so only those for `outputs` are used. If
        that is None, all are, and the log is noted in `unchecked`.
        """
        try:
            rules = read_deps_log(path)
        except FileError as error:
            self.skipped.append(Skipped(path, error.cause))
            return
        if outputs is None:
            self.unchecked.append(path)
        written = os.stat(path).st_mtime_ns
        for target, (names, mtime) in rules.items():
            if outputs is None or target.replace("\\", "/") in outputs:
                self._add_rule(path, directory, target, names, min(mtime, written))

    def add_depfile(self, path: str) -> None:
        try:
            rules = parse_depfile(read_text(path))
            if not rules:
                raise InputError("it holds no make rule")
        except InputError as error:
            self.skipped.append(Skipped(path, cause_of(error)))
            return
        mtime = os.stat(path).st_mtime_ns
        compile_rule = None
        for target, names in rules.items():
            if module := module_name(target):
                if compile_rule:
                    self._modules.add(module, compile_rule)
            else:
                directory = self._working_directory(path, target, names)
                compile_rule = self._add_rule(path, directory, target, names, mtime)

    def follow_imports(self) -> None:
        """Add to each record the files of the modules that it imports. Call it once, after all are read."""
        for index, rule in self._importers.items():
            record = self.all[index]
            imported = self._modules.imported_paths(rule)
            for module in rule.imports:
                if module in STANDARD_MODULES or self._modules.providers(module, rule.directory):
                    continue
                self.unprovided.append((record.origin, module))
                if "/" in module:  # A header unit is named by its path, so at least that file is known.
                    imported.update(self._real_paths([module], rule.directory))
            record.headers.extend(sorted(imported - {record.source, *record.headers}))

    def _mapped(self, name: str, directory: str) -> str:
        """`name` as it is called on this machine, after `--map`."""
        return rooted(self._path_map.path(name, directory))

    def _add_rule(
        self, origin: str, directory: str, target: str, names: list[str], mtime: int
    ) -> CompileRule:
        """Add the record for the make rule `target: names`, unless it compiles no source."""
        imports = tuple(filter(None, map(module_name, names)))
        names = [name for name in names if not name.endswith(_NOT_INCLUDED + MODULE_ENDINGS)]
        target = self._mapped(target, directory).replace("\\", "/")
        output = os.path.normpath(os.path.join(directory, target))
        paths = self._real_paths(names, directory)
        rule = CompileRule(directory, tuple(paths), imports)
        if not names and target.endswith(".o"):
            # GCC and Clang list at least the source, so this says nothing of what the compiler read.
            if output not in self._source_by_output:
                cause = f"the record of {target} is empty, as when its command writes no depfile"
                self.skipped.append(Skipped(origin, cause))
            return rule
        source = self._source_by_output.get(output) or _source_among(paths, target)
        if not source:
            if target.endswith(".obj"):  # MSVC's /showIncludes leaves the source out.
                cause = f"no source is named for {target}; add compile_commands.json"
                self.skipped.append(Skipped(origin, cause))
            return rule

        position = 0
        if source in paths:
            position = paths.index(source)
            self.names_sources_absolutely |= _is_absolute(names[position])
        # Clang first lists what a precompiled header was made from, with that header's own source.
        headers = [path for path in paths[:position] if not looks_like_source(path)]
        headers += [path for path in paths[position:] if path != source]
        if imports:
            self._importers[len(self.all)] = rule
        self.all.append(BuildRecord(origin, directory, output, source, headers, mtime))
        return rule

    def _real_paths(self, names: list[str], directory: str) -> list[str]:
        """Most records repeat the same headers, so each name is looked up only once."""
        located = self._located.setdefault(directory, {})
        for name in names:
            if name not in located:
                windows = "\\" in name or is_windows(name)
                path = self._disk.locate(directory, self._mapped(name, directory), windows)
                located[name] = sys.intern(path)
                if not _is_absolute(name):
                    self.relative_folders.add(parent(path))
        return [located[name] for name in names]

    @cached_property
    def _source_by_output(self) -> dict[str, str]:
        return {unit.output: unit.source for unit in self._units}

    @cached_property
    def _directory_by_depfile(self) -> dict[str, str]:
        def depfile(unit: TranslationUnit) -> str:
            name = unit.flags.settings.get("depfile") or os.path.splitext(unit.output)[0] + ".d"
            return os.path.normpath(os.path.join(unit.directory, name))

        return {depfile(unit): unit.directory for unit in self._units}

    def _working_directory(self, path: str, target: str, names: list[str]) -> str:
        """The folder that a depfile's paths are relative to, which the file itself does not say.

        If no compile command names the depfile, that is the folder from which most of its files are found. On
        a tie, the one that puts the object beside the depfile wins.
        """
        if path in self._directory_by_depfile:
            return self._directory_by_depfile[path]
        relative = [name for name in names if not _is_absolute(name)][:8]

        def fit(folder: str) -> tuple[int, bool]:
            found = sum(self._disk.file(folder, name, "\\" in name) is not None for name in relative)
            output = os.path.join(folder, self._mapped(target, folder).replace("\\", "/"))
            return found, parent(os.path.normpath(output)) == parent(path)

        return max([*ancestry(parent(path)), *self._likely], key=fit)


def _is_absolute(name: str) -> bool:
    return name.startswith("/") or is_windows(name)


def _source_among(paths: list[str], target: str) -> str | None:
    """Which of `paths` was compiled into `target`: the source that it is named after, else the first."""
    stem = target.rpartition("/")[2].partition(".")[0] + "."
    sources = [path for path in paths if looks_like_source(path)]
    for source in sources:
        if source.rpartition("/")[2].startswith(stem):
            return source
    # A target that is no object may be a precompiled header, whose source is a header.
    if paths and suffix(paths[0]) in CODE_SUFFIXES and not target.endswith((".o", ".obj")):
        return paths[0]
    return sources[0] if sources else None
