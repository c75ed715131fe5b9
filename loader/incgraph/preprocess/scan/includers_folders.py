"""Corrects a walk for MSVC's rule on quoted includes.

If `"name"` is not beside the file that includes it, MSVC tries the folder of that file's includer, then that
of the next includer, and so on up to the source, and only then the include path. The result depends on the
route to the file, which is known only after a walk. So the walk first resolves such lines by the include
path, and this module then climbs the routes and replaces the answers.
"""

from collections import defaultdict

from incgraph.files.disk import Disk
from incgraph.preprocess.scan.headers import UNFOLLOWED, Answer, ScannedHeader, only
from incgraph.preprocess.scan.walk import Walk, included
from incgraph.preprocess.search import UnitBits
from incgraph.preprocess.search.folder_index import FolderIndex
from incgraph.preprocess.syntax.directives import PLAIN


def search_includers_folders(walk: Walk, disk: Disk, msvc: UnitBits) -> bool:
    """Corrects the answers for the units in `msvc`, and says whether any changed."""
    headers = [each for each in walk.headers.all.values() if each.units & msvc and each.via != UNFOLLOWED]
    search = _RouteSearch(walk, disk, headers, msvc)
    changed = False
    for header in headers:
        scan = walk.scans.of.get(header.real)
        for index, (_, spelling, _, form) in enumerate(scan.includes if scan else ()):
            if spelling[0] != '"' or form != PLAIN:
                continue
            if (answer := search.answer(header, spelling)) is not None:
                changed |= answer != header.answers[index]
                header.answers[index] = answer
    return changed


class _RouteSearch:
    """Looks for a name in the folders along every route from a source to a header."""

    def __init__(self, walk: Walk, disk: Disk, headers: list[ScannedHeader], msvc: UnitBits) -> None:
        self._walk = walk
        self._msvc = msvc
        self._includers: defaultdict[ScannedHeader, list[tuple[ScannedHeader, UnitBits]]] = defaultdict(list)
        for header in headers:
            for target, units in included(header):
                self._includers[target].append((header, units))
        self._folders = FolderIndex(disk, (header.folder for header in headers))
        self._matches: dict[str, dict[str, str]] = {}  # By spelling: each folder that has it, with the file.

    def answer(self, header: ScannedHeader, spelling: str) -> Answer | None:
        """Where a quoted include in `header` leads. None if the rule makes no difference to it."""
        if spelling not in self._matches:
            self._matches[spelling] = self._folders.matches(spelling[1:-1], any_case=True)
        matches = self._matches[spelling]
        if not matches or header.folder in matches:
            return None
        usual = self._walk.resolver.resolve(header, spelling, False)
        usual_files = {target.real if isinstance(target, ScannedHeader) else None for target, _ in usual}
        if len(usual_files | set(matches.values())) == 1:
            return None
        found, without_match = self._climb(header, matches)
        name = spelling[1:-1].replace("\\", "/")
        by_route = [(self._walk.headers.at(path, None, name), units) for path, units in sorted(found.items())]
        return (*by_route, *only(usual, without_match | ~self._msvc))

    def _climb(self, start: ScannedHeader, matches: dict[str, str]) -> tuple[dict[str, UnitBits], UnitBits]:
        """The first match on each route upwards, with its units; and the units with a route that has none."""
        found: defaultdict[str, UnitBits] = defaultdict(int)
        without_match = 0
        seen: defaultdict[ScannedHeader, UnitBits] = defaultdict(int)
        pending = [(start, self._msvc)]
        while pending:
            header, units = pending.pop()
            units &= header.units & ~seen[header]
            if not units:
                continue
            seen[header] |= units
            if header.folder in matches:
                found[matches[header.folder]] |= units
            else:
                without_match |= units & self._walk.starts.get(header, 0)
                pending += [(includer, units & holds_for) for includer, holds_for in self._includers[header]]
        return found, without_match
