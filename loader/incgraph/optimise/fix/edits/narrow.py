"""`narrow`: finds the lightest header that has a name and that a file may include, and how to spell it."""

import os
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence

from incgraph.files.disk import parent
from incgraph.files.known_names import HEADER_SUFFIXES
from incgraph.files.project import Project, suffix
from incgraph.optimise.fix.reach import TracedIncludes
from incgraph.optimise.fix.source import standard

_INTERNAL = re.compile(r"/(?:details?|internal|impl)/")
_PRIVATE = re.compile(rb"IWYU pragma: private")


class Headers:
    def __init__(
        self,
        project: Project,
        spellings: Mapping[str, Sequence[tuple[str, str]]],
        angled: Mapping[str, set[str]],
        read: Callable[[str], bytes],
    ) -> None:
        self._project = project
        self._spellings = spellings
        self._angled = angled
        self._read = read
        self._standard = {path: name for name in sorted(standard.HEADERS) for path in angled.get(name, ())}
        names = Counter(spelling[1:-1] for uses in spellings.values() for _, spelling in uses)
        of_c, of_cxx = (
            sum(names[name] for name in each) for each in (standard.IN_CXX, standard.IN_CXX.values())
        )
        self._prefers_cxx_names = of_cxx > of_c

    def of_standard(self, name: str) -> str:
        """The path of `<name>`, or that spelling if no unit opens it yet."""
        return min(self._angled.get(name, ()), default=f"<{name}>")

    def has_standard(self, files: set[str], name: str) -> bool:
        return f"<{name}>" in files or not files.isdisjoint(self._angled.get(name, ()))

    def offering(self, declarer: str, user: str, cut: str, reach: TracedIncludes) -> str:
        """The nearest header that leads to `declarer` and is meant to be included; at worst `cut`."""
        within = reach.below(cut)
        level, seen = {declarer}, {declarer}
        while level and cut not in level:
            if public := [path for path in level if self._is_public(path, user)]:
                return min(public, key=lambda path: (len(reach.below(path)), path))
            level = {above for path in level for above in reach.included_by.get(path, ())} & within - seen
            seen |= level
        return cut

    def _is_public(self, path: str, user: str) -> bool:
        if not self._project.holds(path):
            return path in self._standard or path in self._spellings
        inside = _INTERNAL.search(path, len(self._project.root))
        return (
            path in self._spellings
            and suffix(path) in HEADER_SUFFIXES
            and not _PRIVATE.search(self._read(path))
            and not (inside and not user.startswith(path[: inside.start() + 1]))
        )

    def spelling(self, header: str, user: str, reach: TracedIncludes, *, cxx: bool) -> str:
        """As `user` spells the header's neighbours; else as the nearest file spells it."""
        if header.startswith("<"):
            return header
        uses = self._spellings.get(header, ())
        if name := self._standard.get(header):
            return f"<{standard.IN_CXX.get(name, name) if cxx and self._prefers_cxx_names else name}>"
        for neighbour in reach.includes.get(user, ()):
            for includer, spelling in self._spellings.get(neighbour, ()):
                alike = parent(neighbour) == parent(header) and spelling[:-1].endswith(_name(neighbour))
                if includer == user and alike and self._project.holds(header):
                    return spelling[: -1 - len(_name(neighbour))] + _name(header) + spelling[-1]
        usable = Counter(
            (parent(includer) == parent(user), spelling)
            for includer, spelling in uses
            if parent(includer) == parent(user)
            or spelling[0] == "<"
            or os.path.realpath(os.path.join(parent(includer), spelling[1:-1])) != header
        )
        if usable:
            return max(usable, key=lambda use: (use[0], usable[use], use[1]))[1]
        # Only its neighbours include it, by its bare name. A folder that serves `user` may serve for it too.
        for other in reach.includes.get(user, ()):
            for includer, spelling in self._spellings.get(other, ()):
                base = other.removesuffix(spelling[1:-1])
                if includer == user and base != other and header.startswith(base):
                    return spelling[0] + header[len(base) :] + spelling[-1]
        return f'"{os.path.relpath(header, parent(user))}"'


def _name(path: str) -> str:
    return path.rpartition("/")[2]
