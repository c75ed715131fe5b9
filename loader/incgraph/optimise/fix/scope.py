"""Says which files `fix` may edit and which include lines it may cut.

The proof shows only that this build stays the same. The rules here protect what it cannot see: files that are
generated, installed or belong to others, and includes that a file has on purpose without using them.
"""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable
from functools import cache, cached_property

from incgraph.build.installed import installed_files
from incgraph.build.path_map import PathMap
from incgraph.build.system import Locator
from incgraph.closure import closure
from incgraph.errors import FileError, InputError
from incgraph.files.disk import ancestry, child, is_within, parent
from incgraph.files.known_names import CODE_SUFFIXES, FRAGMENT_SUFFIXES, HEADER_SUFFIXES
from incgraph.files.project import TEMPLATE_SUFFIXES, suffix
from incgraph.optimise.fix.build import EditableBuild
from incgraph.optimise.fix.edits.include import is_own_header
from incgraph.optimise.fix.ranking import Cut
from incgraph.optimise.fix.source import pragmas
from incgraph.optimise.fix.source.checks_only import holds_only_checks

_GENERATED_BANNER = re.compile(
    rb"(?i)do not (?:edit|modify)|@generated|auto-?generated|generated (?:automatically|by |from )"
    rb"|(?:automatically|machine)[ -]generated|file (?:is|was) generated"
)
_BANNER_BYTES = 1500
# With `#line`, a line marker or a lone carriage return, a compiler and a patch number lines differently.
_RENUMBERED = re.compile(rb"(?m)^[ \t]*#[ \t]*(?:line\b|\d+ \")|\r(?!\n)")
# By custom a library's public headers are in `include/NAME/`.
_PUBLIC_FOLDER = re.compile(r"/include/[^/]+/")
_BUILD_OUTPUTS = ("CMakeCache.txt", "build.ninja")
_BUILD_SCRIPTS = ("CMakeLists.txt", "meson.build")
_FEWEST_USERS_OF_A_PREFIX_HEADER = 8
_FEWEST_INCLUDES_OF_AN_UMBRELLA = 4


class EditScope:
    """The bounds of one run."""

    def __init__(
        self,
        build: EditableBuild,
        is_selected: Callable[[str], bool],
        *,
        edit_installed: bool = False,
        path_map: Iterable[tuple[str, str]] = (),
    ) -> None:
        """`is_selected` applies `--only` and `--exclude` to a path as reports show it.

        `path_map` has the pairs of `load --map`, which apply to the build's list of installed files too.
        """
        self._build = build
        self._project = build.project
        self._is_selected = is_selected
        self.may_edit = cache(self._may_edit)
        self.holds_only_checks = cache(self._holds_only_checks)
        # The headers that stay as they are for users outside the build, and whether the build named them.
        self.installed: set[str] = set()
        self.installed_is_guessed = False
        if not edit_installed:
            self._find_installed(Locator(PathMap(path_map)))

    def _find_installed(self, locate: Locator) -> None:
        """An installed header offers all that it includes, so the headers that it reaches count too."""
        build = self._build
        headers = {
            path
            for path in build.project_files | build.opened_files
            if build.is_own(path)
            and not self.is_source(path)
            and (path in build.opened_files or suffix(path) in HEADER_SUFFIXES)
        }
        try:
            public = installed_files(headers, sorted(build.build_folders), locate)
        except FileError as error:
            advice = "Configure the build again, or let `fix` edit installed headers with --edit-installed."
            raise InputError(f"cannot tell which headers are installed: {error}\n{advice}") from error
        if public.isdisjoint(build.project_files):  # At most it installs generated headers, or copies.
            in_project = filter(self._project.holds, headers)
            guessed = {path for path in in_project if _PUBLIC_FOLDER.search(path, len(self._project.root))}
            self.installed_is_guessed = bool(guessed)
            public |= guessed

        def includes(path: str) -> Iterable[str]:
            if path in build.opened_files:
                return filter(build.is_own, build.unpatched.graph.includes.get(path, ()))
            return build.by_name.includes(path)

        self.installed = closure(public, includes)

    def _holds_only_checks(self, path: str) -> bool:
        return self._build.is_own(path) and holds_only_checks(self._build.unpatched.outline(path))

    def is_source(self, path: str) -> bool:
        if suffix(path) in HEADER_SUFFIXES:
            return False
        return path in self._build.units_of_source or suffix(path) in CODE_SUFFIXES

    def _may_edit(self, path: str) -> bool:
        if path not in self._build.project_files or not self._is_selected(self._project.show(path)):
            return False
        if path in self.installed or self._is_in_submodule_or_build_folder(path) or self._is_generated(path):
            return False
        if _RENUMBERED.search(self._build.originals.read(path)):
            return False
        return bool(self._build.original(path).includes)  # New lines are placed by the existing includes.

    def _is_in_submodule_or_build_folder(self, path: str) -> bool:
        folders = filter(self._project.holds, ancestry(parent(path)))
        return any(folder in self._output_folders or _contains_any(folder, [".git"]) for folder in folders)

    def _is_generated(self, path: str) -> bool:
        templates = [*(path + ending for ending in TEMPLATE_SUFFIXES), os.path.splitext(path)[0] + ".in"]
        banner = self._build.originals.read(path)[:_BANNER_BYTES].partition(b"#include")[0]
        return any(map(os.path.exists, templates)) or bool(_GENERATED_BANNER.search(banner))

    @cached_property
    def _output_folders(self) -> set[str]:
        """The folders that hold a build's output. A build within the sources has none.

        A folder in or under which compilers run is one if most of their sources lie outside it, or if it has
        a build system's output and not its script.
        """
        sources_inside: Counter[str] = Counter()
        sources_outside: Counter[str] = Counter()
        for unit in self._build.units:
            for folder in ancestry(os.path.realpath(unit.directory)):
                tally = sources_inside if is_within(unit.source, folder) else sources_outside
                tally[folder] += 1
        return {
            folder
            for folder in sources_inside.keys() | sources_outside.keys()
            if sources_outside[folder] > sources_inside[folder]
            or (_contains_any(folder, _BUILD_OUTPUTS) and not _contains_any(folder, _BUILD_SCRIPTS))
        }

    def may_cut(self, cut: Cut) -> bool:
        if not self.may_edit(cut.includer):
            return False
        includes = self._build.original(cut.includer).includes
        if includes.get(cut.line) != cut.spelling:
            return False  # It is conditional, computed or within braces.
        if self._is_kept_by_pragma(cut) or self._is_for_the_headers_users(cut):
            return False
        if self.is_source(cut.included) or suffix(cut.included) in FRAGMENT_SUFFIXES:
            return False
        if self.holds_only_checks(cut.included):
            return False
        from_source_to_project = self.is_source(cut.includer) and self._project.holds(cut.included)
        if from_source_to_project and is_own_header(cut.includer, cut.included):
            return False
        is_first_include = cut.line == min(includes)
        return not (is_first_include and self._prefix_headers.get(parent(cut.includer)) == cut.included)

    def _is_kept_by_pragma(self, cut: Cut) -> bool:
        """Whether a pragma of include-what-you-use protects the line."""
        if pragmas.keeps_line(self._build.original(cut.includer).lines, cut.line):
            return True
        header = self._build.originals.read(cut.included)
        return pragmas.is_always_kept(header) or pragmas.is_exported_by(header, cut.includer)

    def _is_for_the_headers_users(self, cut: Cut) -> bool:
        """Whether a header has the line for the files that include it, and not for itself.

        That holds for all lines of a prefix header, and of an umbrella header under `include/`. It also holds
        for a line after a header's last code, which brings the definitions of its templates.
        """
        path = cut.includer
        if self.is_source(path):
            return False
        if path in self._prefix_headers.values():
            return True
        if code := self._build.original(path).outline.code.rstrip():
            last_code_line = code.count("\n") + 1
            return cut.line > last_code_line
        project_includes = sum(map(self._project.holds, self._build.unpatched.graph.includes[path]))
        is_public = "/include/" in path[len(self._project.root) :]
        return is_public and project_includes >= _FEWEST_INCLUDES_OF_AN_UMBRELLA

    @cached_property
    def _prefix_headers(self) -> dict[str, str]:
        """By folder, the header that most of its sources include first to set up their configuration."""
        includes = self._build.unpatched.graph.includes
        sources_in = Counter(map(parent, self._build.units_of_source))
        first_includes: Counter[tuple[str, str]] = Counter()
        for source in self._build.units_of_source:
            # A forced include has no line.
            if written := [(line, header) for header, line in includes.get(source, {}).items() if line]:
                _, first_header = min(written)
                first_includes[parent(source), first_header] += 1
        return {
            folder: header
            for (folder, header), users in first_includes.items()
            if users >= _FEWEST_USERS_OF_A_PREFIX_HEADER
            and 2 * users > sources_in[folder]
            and self._brings_configuration(header)
        }

    def _brings_configuration(self, header: str) -> bool:
        """A generated `config.h` may lie outside the project. The system's other `*config*` do not count."""
        return any(
            path.endswith("/config.h") or (self._project.holds(path) and "config" in os.path.basename(path))
            for path in self._build.unpatched.graph.transitive_includes(header)
        )

    def uncompiled_includers(self, paths: Collection[str]) -> list[str]:
        """Returns the project's files that no unit opens, and that include any of `paths` transitively."""
        compiled_includers = self._build.unpatched.graph.transitive_includers(*paths)
        includers = closure(compiled_includers, lambda path: self._uncompiled_includers_of.get(path, ()))
        return sorted(includers.difference(self._build.opened_files, paths))

    @cached_property
    def _uncompiled_includers_of(self) -> dict[str, list[str]]:
        includers = defaultdict(list)
        for path in self._build.project_files - self._build.opened_files:
            if suffix(path) in CODE_SUFFIXES and not os.path.islink(path):
                for header in self._build.by_name.includes(path):
                    includers[header].append(path)
        return dict(includers)


def _contains_any(folder: str, names: Collection[str]) -> bool:
    return any(os.path.exists(child(folder, name)) for name in names)
