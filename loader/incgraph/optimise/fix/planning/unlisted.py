"""Protects the names of `std` that the table in `standard` does not list.

Which header such a name belongs to is not known. So a file that uses one keeps every standard header that
may declare it: one whose files mention the name. If no header that the file reads mentions it, the name is
for another library or language version, and any of them may.
"""

from collections.abc import Iterator
from functools import cache

from incgraph.files.known_names import LANGUAGE
from incgraph.optimise.editing.build import EditableBuild
from incgraph.optimise.editing.source import standard, uses
from incgraph.optimise.editing.source.outline import Outline
from incgraph.optimise.fix.planning.needs import NeededName


class UnlistedNames:
    """Judges by what the standard headers include in this build, before any edit."""

    def __init__(self, build: EditableBuild) -> None:
        self._unpatched = build.unpatched
        self._included_by_project = {
            path
            for name in LANGUAGE
            for path in build.system_headers.get(name, ())
            if any(map(build.is_own, build.unpatched.graph.included_by[path]))
        }
        self._library_files = cache(self._library_files_behind)
        self._unlisted_names = cache(self._unlisted_names_in)

    def name_that_requires(self, path: str, header: str) -> str | None:
        """Returns an unlisted name for which the file `path` must keep `header`."""
        return next((need.name for need in self.lost_names(path, {header})), None)

    def lost_names(self, path: str, lost: set[str]) -> Iterator[NeededName]:
        """Yields each unlisted name that `path` uses, for each header in `lost` that may declare it."""
        for header in sorted(lost & self._included_by_project):
            for name in self._unlisted_names(path):
                if self._mentions(header, name) or not self._mentions(path, name):
                    yield NeededName(f"std::{name}", header)

    def _unlisted_names_in(self, path: str) -> list[str]:
        file = self._unpatched.outline(path)
        names = uses.qualified_with_std(file)
        if uses.opens_namespace_std(file):
            for library_file in self._library_files(path):
                declared = library_file.library_names & file.identifiers
                names.update(name for name in declared if uses.of_standard_name(file, name))
        return sorted(name for name in names - standard.HEADER_OF.keys() if name.isidentifier())

    def _mentions(self, path: str, name: str) -> bool:
        return any(name in file.identifiers for file in self._library_files(path))

    def _library_files_behind(self, path: str) -> list[Outline]:
        """Returns the files of the C++ library that `path` is or includes."""
        files = map(self._unpatched.outline, self._unpatched.graph.transitive_includes(path))
        return [file for file in files if file.is_standard_library]
