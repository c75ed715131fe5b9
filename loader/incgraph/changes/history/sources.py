"""Decides which sources an old commit compiles, and with which of today's commands.

Configuring an old commit would run its code, so only today's build is known. A file that is still here, under
its name or another, is compiled as it is today, or not at all. A source that has since been deleted does as
its nearest *neighbour* does: the most similar of today's sources, whether the build compiles that or not. So
a deleted `db/old_test.cc` gets the flags of a test in `db/`, and is left out of a build without tests.

All paths here are absolute.
"""

import os
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cache

from incgraph.build.compiler import Overlay
from incgraph.changes.versions import exists, is_named_like_a_source
from incgraph.files.disk import ancestry, is_within, parent
from incgraph.files.project import suffix
from incgraph.readers.builds import Lenders, OpenBuild

_C_AND_CPP = (".c", ".cc", ".cp", ".cpp", ".cxx", ".c++")
_LAST_WORD = re.compile(r"[A-Z]?[^\W_A-Z]*$")  # `test` of `db_test`, and `Test` of `DbTest`.


class OldSources:
    """Matches the sources of any version with today's build."""

    def __init__(self, build: OpenBuild, tracked: Iterable[str], new_names: Mapping[str, str]) -> None:
        """`tracked` are today's files in git. `new_names` has what each renamed file became next."""
        self._project = build.project
        self._compiled = {unit.source for unit in build.units}
        self._todays = sorted(self._compiled | set(filter(is_named_like_a_source, tracked)))
        self._new_names = new_names
        self._uses_of_word = Counter(map(_last_word, self._todays))
        self._lender = cache(self._find_lender)

    def lenders(self, overlay: Overlay) -> Lenders:
        """The sources that a version compiles."""
        lenders = {source: source for source in self._compiled if exists(overlay, source)}
        for path, content in overlay.items():
            if content is not None and path not in lenders and (lender := self._lender(path)):
                lenders[path] = lender
        return lenders

    def todays_name(self, path: str) -> str | None:
        """What a file of an old commit is called today. None if it was deleted."""
        seen = set()
        while not (path in self._compiled or os.path.isfile(path)):
            if path in seen or path not in self._new_names:
                return None
            seen.add(path)
            path = self._new_names[path]
        return path

    def _find_lender(self, path: str) -> str | None:
        if not is_named_like_a_source(path) or self._project.excludes(path):
            return None
        today = self.todays_name(path) or self._neighbour(path)
        return today if today in self._compiled else None

    def _neighbour(self, path: str) -> str | None:
        """The most similar source below the nearest folder that has any."""

        def similarity(source: str) -> tuple[int, bool, bool, bool, int]:
            word = _last_word(source)
            return (
                -source.count("/"),
                suffix(source) == suffix(path),
                word == _last_word(path),
                source in self._compiled,
                # A common last word, such as `test`, marks a kind of source. A rare one marks none.
                -self._uses_of_word[word],
            )

        kin = _C_AND_CPP if suffix(path) in _C_AND_CPP else (suffix(path),)
        candidates = [source for source in self._todays if suffix(source) in kin]
        if not self._project.holds(path):  # It may be another project's, so only its own folder can tell.
            candidates = [source for source in candidates if parent(source) == parent(path)]
        for folder in ancestry(parent(path)):
            if below := [source for source in candidates if is_within(source, folder)]:
                return max(below, key=similarity)
        return None


def _last_word(path: str) -> str:
    stem = os.path.splitext(os.path.basename(path))[0]
    return str(_LAST_WORD.findall(stem)[0]).lower()
