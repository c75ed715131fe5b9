"""Says which include lines `fix` may cut. It leaves those that a file has on purpose without using them."""

import os
from collections import Counter
from functools import cached_property

from incgraph.files.disk import parent
from incgraph.files.known_names import FRAGMENT_SUFFIXES
from incgraph.files.project import suffix
from incgraph.optimise.editing.edits.include import is_own_header
from incgraph.optimise.editing.scope import EditScope
from incgraph.optimise.editing.source import pragmas
from incgraph.optimise.fix.ranking import Cut

_FEWEST_USERS_OF_A_PREFIX_HEADER = 8
_FEWEST_INCLUDES_OF_AN_UMBRELLA = 4


class CutScope(EditScope):
    """The bounds of one run of `fix`."""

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
