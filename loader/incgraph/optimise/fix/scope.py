"""Says which files `fix` may edit and which include lines it may cut.

The proof shows only that this build stays the same. The rules here protect what it cannot see: files that are
generated, installed or belong to others, and includes that a file has on purpose without using them.
"""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable
from functools import cache, cached_property

from incgraph.build.folders import declared_sources
from incgraph.build.installed import installed_files
from incgraph.build.path_map import PathMap
from incgraph.build.system import Locator
from incgraph.closure import closure
from incgraph.errors import FileError, InputError
from incgraph.files.disk import ancestry, child, parent
from incgraph.files.known_names import CODE_SUFFIXES, FRAGMENT_SUFFIXES, HEADER_SUFFIXES
from incgraph.files.project import suffix
from incgraph.optimise.fix.build import EditableBuild
from incgraph.optimise.fix.edits.include import is_own_header
from incgraph.optimise.fix.generated import GeneratedFiles
from incgraph.optimise.fix.ranking import Cut
from incgraph.optimise.fix.source import pragmas
from incgraph.optimise.fix.source.checks_only import checking_macros, holds_only_checks

# With `#line`, a line marker or a lone carriage return, a compiler and a patch number lines differently.
_RENUMBERED = re.compile(rb"(?m)^[ \t]*#[ \t]*(?:line\b|\d+ \")|\r(?!\n)")
# By custom a library's public headers are in `include/NAME/`.
_PUBLIC_FOLDER = re.compile(r"/include/[^/]+/")
_ANY_BUILD_SCRIPT = re.compile(
    r"/(?:CMakeLists\.txt|meson\.build|(?:GNUm|[Mm])akefile[^/]*|[^/]*\.(?:cmake|mk))$"
)
_INSTALL_RULE = re.compile(rb"(?i)install|include_HEADERS")  # The second is Automake's.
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
        self.generated = GeneratedFiles(build)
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
        # The build may not say, have its install rules turned off, or install copies of the headers.
        if public.isdisjoint(build.project_files) and self._has_install_rules():
            in_project = filter(self._project.holds, headers)
            guessed = {path for path in in_project if _PUBLIC_FOLDER.search(path, len(self._project.root))}
            self.installed_is_guessed = bool(guessed)
            public |= guessed

        def includes(path: str) -> Iterable[str]:
            if path in build.opened_files:
                return filter(build.is_own, build.unpatched.graph.includes.get(path, ()))
            return build.by_name.includes(path)

        self.installed = closure(public, includes)

    def _has_install_rules(self) -> bool:
        """Whether any build script of the project speaks of installing. Those in a build folder all do."""
        for path in filter(_ANY_BUILD_SCRIPT.search, self._build.project_files):
            is_generated = declared_sources(parent(path), self._project.disk, str) is not None
            if not is_generated and _INSTALL_RULE.search(self._build.originals.read(path)):
                return True
        return False

    def _holds_only_checks(self, path: str) -> bool:
        return self._build.is_own(path) and holds_only_checks(
            self._build.unpatched.outline(path), self._checking_macros
        )

    @cached_property
    def _checking_macros(self) -> set[str]:
        own_files = filter(self._build.is_own, self._build.opened_files)
        return checking_macros(map(self._build.unpatched.outline, own_files))

    def is_source(self, path: str) -> bool:
        if suffix(path) in HEADER_SUFFIXES:
            return False
        return path in self._build.units_of_source or suffix(path) in CODE_SUFFIXES

    def _may_edit(self, path: str) -> bool:
        if path not in self._build.project_files or not self._is_selected(self._project.show(path)):
            return False
        if path in self.installed or self._is_in_submodule(path) or self.generated.holds(path):
            return False
        if _RENUMBERED.search(self._build.originals.read(path)):
            return False
        return bool(self._build.original(path).includes)  # New lines are placed by the existing includes.

    def _is_in_submodule(self, path: str) -> bool:
        folders = filter(self._project.holds, ancestry(parent(path)))
        return any(os.path.exists(child(folder, ".git")) for folder in folders)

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
