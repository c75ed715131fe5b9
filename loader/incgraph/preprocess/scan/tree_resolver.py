"""Resolves includes without a build: by the includer's folder, then `-I`, then a unique ending."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from incgraph.build.include_paths import IncludePath
from incgraph.files.disk import parent
from incgraph.files.known_names import LANGUAGE, STANDARD, SYSTEM_FOLDER_NAMES
from incgraph.files.project import TEMPLATE_SUFFIXES, Project
from incgraph.preprocess.scan.headers import Answer, ScannedHeader, ScannedHeaders
from incgraph.preprocess.scan.walk import included
from incgraph.preprocess.search import EVERY_UNIT, Endings, Unresolved, look_up
from incgraph.preprocess.search.lookup import looks_beside

Outcome = tuple[str | Unresolved, bool]
"""A path, and whether only its ending led to it."""


class TreeResolver:
    def __init__(
        self,
        project: Project,
        places: ScannedHeaders,
        files: Sequence[str],
        given: Sequence[str],
        system: Sequence[str],
    ) -> None:
        self._disk = project.disk
        self._places = places
        self._given = IncludePath(tuple(given), 0)
        self._whole = IncludePath((*given, *system), 0)
        self._endings = Endings(files)
        self._folder_names = {folder.rpartition("/")[2] for folder in {parent(path) for path in files}}
        self._searched: dict[str, tuple[Answer, bool]] = {}
        # For each includer, what its lines led to, and whether each such line did only by the ending.
        self._by_ending: defaultdict[ScannedHeader, dict[ScannedHeader | Unresolved, bool]] = defaultdict(
            dict
        )

    def resolve(self, includer: ScannedHeader, spelling: str, is_next: bool) -> Answer:
        spelling = spelling.replace("\\", "/")
        if is_next:
            answer, by_ending = self._answer(spelling, self._search(spelling, includer))
        elif path := self._beside(includer, spelling):
            answer, by_ending = self._answer(spelling, (path, False))
        else:
            if spelling not in self._searched:
                self._searched[spelling] = self._answer(spelling, self._search(spelling))
            answer, by_ending = self._searched[spelling]
        return self._noted(includer, answer, by_ending)

    def embed(self, includer: ScannedHeader, spelling: str) -> Answer:
        path = self._beside(includer, spelling)
        found, by_ending = (path, False) if path else self._search(spelling)
        if isinstance(found, Unresolved):
            return ((found._replace(embedded=True), EVERY_UNIT),)
        return self._noted(
            includer, ((self._places.unfollowed(found, spelling[1:-1]), EVERY_UNIT),), by_ending
        )

    def is_projects(self, name: str) -> bool:
        first, slash, _ = name.partition("/")
        last = name.rpartition("/")[2]
        return bool(slash and first in self._folder_names and first not in SYSTEM_FOLDER_NAMES) or any(
            self._endings.of(last + ending) for ending in TEMPLATE_SUFFIXES
        )

    def matched_by_ending(self) -> Iterator[tuple[str, str]]:
        """The real paths of each include that nothing but an ending supports."""
        for includer, targets in self._by_ending.items():
            if any(targets.values()):
                # A computed include tries more names than it keeps.
                kept = dict.fromkeys(target for target, units in included(includer) if units & includer.units)
                yield from (
                    (includer.real, target.real)
                    for target in kept
                    if targets.get(target) and target is not includer
                )

    def _noted(self, includer: ScannedHeader, answer: Answer, by_ending: bool) -> Answer:
        targets, target = self._by_ending[includer], answer[0][0]
        targets[target] = by_ending and targets.get(target, True)
        return answer

    def _answer(self, spelling: str, outcome: Outcome) -> tuple[Answer, bool]:
        found, by_ending = outcome
        target = self._places.at(found, None, spelling[1:-1]) if isinstance(found, str) else found
        return ((target, EVERY_UNIT),), by_ending

    def _beside(self, includer: ScannedHeader, spelling: str) -> str | None:
        return (
            self._disk.file(includer.folder, spelling[1:-1]) if looks_beside(self._given, spelling) else None
        )

    def _search(self, spelling: str, next_of: ScannedHeader | None = None) -> Outcome:
        name, quoted = spelling[1:-1], spelling[0] == '"'
        after = self._position_of(next_of, spelling) if next_of else None
        if found := look_up(self._disk, self._given, spelling, after=after):
            return found.path, False
        # A file that happens to be called time.h is no reason to think that <time.h> means it.
        matches = [] if not quoted and name in LANGUAGE else self._endings.of(name)
        candidates = {self._disk.real(path): path for path in matches}
        if next_of:
            candidates.pop(next_of.real, None)
        # Projects do have an <error.h> or an <io.h> of their own, so those may be either.
        if len(candidates) == 1 and (quoted or name not in STANDARD):
            return candidates.popitem()[1], True
        if not candidates and (found := look_up(self._disk, self._whole, spelling, after=after)):
            return found.path, False
        return Unresolved(name, quoted, tuple(sorted(candidates))), False

    def _position_of(self, place: ScannedHeader, spelling: str) -> int | None:
        """Where `#include_next` goes on from: the search folder in which the name is the includer itself."""
        after = None
        while found := look_up(self._disk, self._whole, spelling, after=after):
            after = found.position
            if self._disk.real(found.path) == place.real:
                return after
        return None
