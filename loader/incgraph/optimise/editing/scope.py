"""Says which files may be edited.

The proof shows only that this build stays the same. The rules here protect what it cannot see: files that are
generated, installed or belong to others.
"""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache, cached_property

from incgraph.build.folders import declared_sources
from incgraph.build.installed import installed_files
from incgraph.build.path_map import PathMap
from incgraph.build.system import Locator
from incgraph.closure import closure
from incgraph.errors import FileError, InputError
from incgraph.files.disk import ancestry, child, parent
from incgraph.files.known_names import CODE_SUFFIXES, HEADER_SUFFIXES
from incgraph.files.project import suffix
from incgraph.optimise.editing.build import EditableBuild
from incgraph.optimise.editing.generated import GeneratedFiles
from incgraph.optimise.editing.source.checks_only import checking_macros, holds_only_checks

# With `#line`, a line marker or a lone carriage return, a compiler and a patch number lines differently.
_RENUMBERED = re.compile(rb"(?m)^[ \t]*#[ \t]*(?:line\b|\d+ \")|\r(?!\n)")
# By custom a library's public headers are in `include/NAME/`.
_PUBLIC_FOLDER = re.compile(r"/include/[^/]+/")
_ANY_BUILD_SCRIPT = re.compile(
    r"/(?:CMakeLists\.txt|meson\.build|(?:GNUm|[Mm])akefile[^/]*|[^/]*\.(?:cmake|mk))$"
)
_INSTALL_RULE = re.compile(rb"(?i)install|include_HEADERS")  # The second is Automake's.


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
        self._locate = Locator(PathMap(path_map))
        if not edit_installed:
            self._find_installed()

    def _find_installed(self) -> None:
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
            public = installed_files(headers, sorted(build.build_folders), self._locate)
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

    def installs_all(self, paths: Collection[str]) -> bool:
        """Whether the build would install these files as it is, as it does those of a whole folder."""
        return len(installed_files(paths, sorted(self._build.build_folders), self._locate)) == len(paths)

    def scripts_naming(self, path: str) -> list[str]:
        """The project's build scripts that have the name of this file."""
        name = re.compile(rb"(?<![\w.-])%b\b" % re.escape(os.fsencode(os.path.basename(path))))
        return sorted(
            script for script in self._build_scripts() if name.search(self._build.originals.read(script))
        )

    def _build_scripts(self) -> Iterator[str]:
        """Those that the project's authors wrote, and not those of a build folder."""
        for path in filter(_ANY_BUILD_SCRIPT.search, self._build.project_files):
            if declared_sources(parent(path), self._project.disk, str) is None:
                yield path

    def _has_install_rules(self) -> bool:
        return any(_INSTALL_RULE.search(self._build.originals.read(path)) for path in self._build_scripts())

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
        if path in self.installed or self.why_not_ours(path):
            return False
        return bool(self._build.original(path).includes)  # New lines are placed by the existing includes.

    def why_not_ours(self, path: str) -> str | None:
        """Why no patch can be made for a file of the project, as a clause."""
        if self._is_in_submodule(path):
            return "it lies in a submodule"
        if path not in self._build.project_files or self.generated.holds(path):
            return "it is generated, or git ignores it"
        if _RENUMBERED.search(self._build.originals.read(path)):
            return "it has `#line`, or a lone carriage return"
        return None

    def _is_in_submodule(self, path: str) -> bool:
        folders = filter(self._project.holds, ancestry(parent(path)))
        return any(os.path.exists(child(folder, ".git")) for folder in folders)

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
