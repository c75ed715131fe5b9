"""Which files and lines `fix` may edit, and which files the build does not show it."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import cache, cached_property

from incgraph.files.disk import ancestry, child, is_within, parent
from incgraph.files.known_names import CODE_SUFFIXES, FRAGMENT_SUFFIXES, HEADER_SUFFIXES
from incgraph.files.project import TEMPLATE_SUFFIXES, suffix
from incgraph.graph.transitive import closure
from incgraph.optimise.fix.build import Build
from incgraph.optimise.fix.edits.move import is_own_header

_BANNER = re.compile(
    rb"(?i)do not (?:edit|modify)|@generated|auto-?generated|generated (?:automatically|by |from )"
    rb"|(?:automatically|machine)[ -]generated|file (?:is|was) generated"
)
_BANNER_BYTES = 1500
_RENUMBERED = re.compile(rb"(?m)^[ \t]*#[ \t]*(?:line\b|\d+ \")|\r(?!\n)")
_KEPT = re.compile(rb"IWYU pragma:\s*(?:keep|export|associated)")
_KEPT_RANGE = re.compile(rb"IWYU pragma:\s*(begin|end)_(?:exports|keep)")
_BUILD_FILES = ("CMakeCache.txt", "build.ninja")
# A header that this many sources of a folder, and most of them, include first sets up their configuration.
_PREFIX_USERS = 8
_UMBRELLA_INCLUDES = 4


class EditScope:
    def __init__(self, build: Build, keeps: Callable[[str], bool]) -> None:
        self._build = build
        self._project = build.project
        self._keeps = keeps
        self.may_edit = cache(self._may_edit)

    def _may_edit(self, path: str) -> bool:
        if path not in self._build.listed or not self._keeps(self._project.show(path)):
            return False
        content = self._build.originals.read(path)
        folders = [at for at in ancestry(parent(path)) if self._project.holds(at)]
        return not (
            any(at in self._build_folders or os.path.exists(child(at, ".git")) for at in folders)
            or any(os.path.exists(path + ending) for ending in TEMPLATE_SUFFIXES)
            or os.path.exists(os.path.splitext(path)[0] + ".in")
            or _BANNER.search(content[:_BANNER_BYTES].partition(b"#include")[0])
            or _RENUMBERED.search(content)
        ) and bool(self._build.original(path).includes)

    @cached_property
    def _build_folders(self) -> set[str]:
        """In a build within the sources, the compiler's folder holds most of what it compiles."""
        outside: Counter[str] = Counter()
        for unit in self._build.units:
            for folder in ancestry(os.path.realpath(unit.directory)):
                outside[folder] += -1 if is_within(unit.source, folder) else 1
        marked = {at for at in outside if any(os.path.exists(child(at, name)) for name in _BUILD_FILES)}
        return {folder for folder, count in outside.items() if count > 0} | {
            at
            for at in marked
            if not any(os.path.exists(child(at, n)) for n in ("CMakeLists.txt", "meson.build"))
        }

    def may_cut(self, path: str, line: int, included: str, spelling: str) -> bool:
        if not self.may_edit(path) or (original := self._build.original(path)).includes.get(line) != spelling:
            return False
        ranges = _KEPT_RANGE.findall(b"".join(original.lines[:line]))
        return not (
            _KEPT.search(original.lines[line - 1])
            or ranges[-1:] == [b"begin"]
            or b"IWYU pragma: always_keep" in self._build.originals.read(included)
            or self.is_source(included)
            or suffix(included) in FRAGMENT_SUFFIXES
            or self._is_interface(path, line)
            or (self._project.holds(included) and is_own_header(path, included) and self.is_source(path))
            or (line == min(original.includes) and (parent(path), included) in self._prefixes)
        )

    def _is_interface(self, path: str, line: int) -> bool:
        """Whether a header has the line for its users.

        So it is in a public umbrella, in a header that sets up the configuration, and for the definitions
        with which a header ends.
        """
        if self.is_source(path):
            return False
        if any(path == header for _, header in self._prefixes):
            return True
        original = self._build.original(path)
        if code := original.outline.code.rstrip():
            return line > code.count("\n") + 1
        own = sum(map(self._project.holds, self._build.base.reach.includes[path]))
        return own >= _UMBRELLA_INCLUDES and "/include/" in path[len(self._project.root) :]

    def is_source(self, path: str) -> bool:
        return suffix(path) not in HEADER_SUFFIXES and (
            path in self._build.sources or suffix(path) in CODE_SUFFIXES
        )

    @cached_property
    def _prefixes(self) -> set[tuple[str, str]]:
        includes = self._build.base.reach.includes
        sources = Counter(map(parent, self._build.sources))
        firsts = Counter(
            (parent(source), min(written)[1])
            for source in self._build.sources
            if (written := [(line, path) for path, line in includes.get(source, {}).items() if line])
        )
        return {
            (folder, header)
            for (folder, header), count in firsts.items()
            if count >= _PREFIX_USERS and 2 * count > sources[folder] and self._configures(header)
        }

    def _configures(self, header: str) -> bool:
        return any(
            "config" in os.path.basename(path) for path in self._own(self._build.base.reach.below(header))
        )

    def _own(self, paths: Iterable[str]) -> list[str]:
        return [path for path in paths if self._project.holds(path) or path.endswith("/config.h")]

    def outsiders(self, paths: Iterable[str]) -> list[str]:
        """The files that no unit opens, and that include any of `paths`, directly or not."""
        includers = self._included_from_outside
        reached = closure(self._build.base.reach.above(*paths), lambda path: includers.get(path, ()))
        return sorted(reached - self._build.files - set(paths))

    @cached_property
    def _included_from_outside(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in self._build.listed - self._build.files:
            if suffix(path) in CODE_SUFFIXES and not os.path.islink(path):
                for header in self._build.by_name[path]:
                    found[header].append(path)
        return dict(found)
