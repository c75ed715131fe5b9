"""Chooses which header a repair includes, and how it spells the name.

The project's own includes are the guide. A header counts as meant for inclusion if the project already
includes it somewhere, and a new line copies the spelling of existing ones.
"""

import os
import re
from collections import Counter
from collections.abc import Iterator
from os.path import basename

from incgraph.files.disk import parent
from incgraph.files.known_names import HEADER_SUFFIXES
from incgraph.files.project import suffix
from incgraph.optimise.editing.build import EditableBuild
from incgraph.optimise.editing.source import pragmas, standard
from incgraph.preprocess.traced_includes import TracedIncludes

_INTERNAL_FOLDER = re.compile(r"/(?:details?|internal|impl)/")


class HeaderChooser:
    """A header goes by its real path here. A standard header that no unit opens yet goes by `<name>`."""

    def __init__(self, build: EditableBuild) -> None:
        self._project = build.project
        self._originals = build.originals
        self._spellings = build.spellings
        self._system_headers = build.system_headers
        self._standard_name_of = {
            path: name for name in sorted(standard.HEADERS) for path in self._system_headers.get(name, ())
        }
        times_included = Counter(spelling[1:-1] for uses in self._spellings.values() for _, spelling in uses)
        c_style = sum(times_included[name] for name in standard.CXX_NAME_OF)
        cxx_style = sum(times_included[name] for name in standard.CXX_NAME_OF.values())
        self._prefers_cxx_names = cxx_style > c_style  # <cstdio> over <stdio.h>.

    def standard_header(self, name: str) -> str:
        return min(self._system_headers.get(name, ()), default=f"<{name}>")

    def has_standard_header(self, files: set[str], name: str) -> bool:
        return f"<{name}>" in files or not files.isdisjoint(self._system_headers.get(name, ()))

    def public_header(self, declarer: str, user: str, cut_header: str, graph: TracedIncludes) -> str:
        """Returns the header that `user` should include to get what the file `declarer` declares.

        It walks up from `declarer` towards `cut_header`, which the cut line included, and takes the lightest
        of the nearest headers that are meant for inclusion. At worst that is `cut_header` itself.
        """
        behind_the_cut = graph.transitive_includes(cut_header)
        level = {declarer}
        seen = {declarer}
        while level and cut_header not in level:
            if public := [path for path in level if self._may_include(user, path)]:
                return min(public, key=lambda path: (len(graph.transitive_includes(path)), path))
            includers = {includer for path in level for includer in graph.included_by.get(path, ())}
            level = (includers & behind_the_cut) - seen
            seen |= level
        return cut_header

    def is_private(self, header: str, user: str) -> bool:
        """Whether an `IWYU pragma: private` forbids `user` to include `header`."""
        return not pragmas.may_be_included_by(self._originals.read(header), user)

    def _may_include(self, user: str, header: str) -> bool:
        if self.is_private(header, user):
            return False
        if not self._project.holds(header):
            return header in self._standard_name_of or header in self._spellings
        if header not in self._spellings or suffix(header) not in HEADER_SUFFIXES:
            return False
        # `lib/detail/a.h` is only for the files under `lib/`.
        internal = _INTERNAL_FOLDER.search(header, len(self._project.root))
        return not internal or user.startswith(header[: internal.start() + 1])

    def spelling(self, header: str, user: str, graph: TracedIncludes, *, is_cxx: bool) -> str:
        """Returns what `user` writes after `#include` to get `header`, quotes or angle brackets included."""
        if header.startswith("<"):
            return header
        if name := self._standard_name_of.get(header):
            if is_cxx and self._prefers_cxx_names:
                name = standard.CXX_NAME_OF.get(name, name)
            return f"<{name}>"
        return (
            self._as_user_spells_a_sibling(header, user, graph)
            or self._as_others_spell_it(header, user)
            or self._from_the_users_include_path(header, user, graph)
            or f'"{os.path.relpath(header, parent(user))}"'
        )

    def _as_user_spells_a_sibling(self, header: str, user: str, graph: TracedIncludes) -> str | None:
        """A file that writes `<lib/a.h>` gets `<lib/b.h>` for a header in the same folder."""
        if not self._project.holds(header):
            return None
        for included, spelling in self._includes_of(user, graph):
            if parent(included) == parent(header) and spelling[:-1].endswith(basename(included)):
                return spelling[:-1].removesuffix(basename(included)) + basename(header) + spelling[-1]
        return None

    def _as_others_spell_it(self, header: str, user: str) -> str | None:
        """Takes the commonest spelling in the user's folder, or else the commonest that works from there."""
        counts: Counter[tuple[bool, str]] = Counter()
        for includer, spelling in self._spellings.get(header, ()):
            in_same_folder = parent(includer) == parent(user)
            if in_same_folder or not _is_relative_to_includer(spelling, includer, header):
                counts[in_same_folder, spelling] += 1
        ranked = [(in_same_folder, count, spelling) for (in_same_folder, spelling), count in counts.items()]
        return max(ranked)[-1] if ranked else None

    def _from_the_users_include_path(self, header: str, user: str, graph: TracedIncludes) -> str | None:
        """Spells the header from a folder in which one of the user's own includes was found."""
        for included, spelling in self._includes_of(user, graph):
            folder = included.removesuffix(spelling[1:-1])
            if folder != included and header.startswith(folder):
                return spelling[0] + header.removeprefix(folder) + spelling[-1]
        return None

    def _includes_of(self, user: str, graph: TracedIncludes) -> Iterator[tuple[str, str]]:
        """Yields each file that `user` includes unconditionally, with the spelling that it uses."""
        for included in graph.includes.get(user, ()):
            for includer, spelling in self._spellings.get(included, ()):
                if includer == user:
                    yield included, spelling


def _is_relative_to_includer(spelling: str, includer: str, header: str) -> bool:
    if spelling.startswith("<"):
        return False
    return os.path.realpath(os.path.join(parent(includer), spelling[1:-1])) == header
