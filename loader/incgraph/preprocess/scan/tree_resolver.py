"""Resolves includes in a bare source tree, where no build gives the include path.

A name is looked for in this order: beside its includer, in the folders given with `-I`, among the tree's
files by the ending of their paths, and in the system's folders. An ending counts only if exactly one file has
it. `"net/log.h"` so leads to `src/net/log.h`, and stays unresolved if there is a `test/net/log.h` too.
"""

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


class TreeResolver:
    """The `Resolver` for a bare tree. Each of its answers has one target, which holds for every unit."""

    def __init__(
        self,
        project: Project,
        headers: ScannedHeaders,
        files: Sequence[str],
        given: Sequence[str],
        system: Sequence[str],
    ) -> None:
        """`files` are all of the tree's. `given` (`-I`) and `system` are folders to search."""
        self._disk = project.disk
        self._headers = headers
        self._given = IncludePath(tuple(given), 0)
        self._given_and_system = IncludePath((*given, *system), 0)
        self._endings = Endings(files)
        self._folder_names = {folder.rpartition("/")[2] for folder in {parent(path) for path in files}}
        # By spelling: the answer, and whether only an ending led to it.
        self._searched: dict[str, tuple[Answer, bool]] = {}
        # For each includer and each of its targets, whether nothing but endings led there.
        self._by_ending: dict[ScannedHeader, dict[ScannedHeader | Unresolved, bool]] = defaultdict(dict)

    def resolve(self, includer: ScannedHeader, spelling: str, is_next: bool) -> Answer:
        spelling = spelling.replace("\\", "/")
        if is_next:
            found, by_ending = self._search(spelling, next_of=includer)
            answer = self._answer(spelling, found)
        elif path := self._beside(includer, spelling):
            answer, by_ending = self._answer(spelling, path), False
        elif spelling in self._searched:
            answer, by_ending = self._searched[spelling]
        else:
            found, by_ending = self._search(spelling)
            answer = self._answer(spelling, found)
            self._searched[spelling] = answer, by_ending
        self._note(includer, answer[0][0], by_ending)
        return answer

    def embed(self, includer: ScannedHeader, spelling: str) -> Answer:
        path = self._beside(includer, spelling)
        found, by_ending = (path, False) if path else self._search(spelling)
        if isinstance(found, Unresolved):
            return ((found._replace(embedded=True), EVERY_UNIT),)
        target = self._headers.unfollowed(found, spelling[1:-1])
        self._note(includer, target, by_ending)
        return ((target, EVERY_UNIT),)

    def is_projects(self, name: str) -> bool:
        """True if the tree has the name's first folder, or a template for the file such as `config.h.in`."""
        first_step, slash, _ = name.partition("/")
        if slash and first_step in self._folder_names and first_step not in SYSTEM_FOLDER_NAMES:
            return True
        file_name = name.rpartition("/")[2]
        return any(self._endings.of(file_name + ending) for ending in TEMPLATE_SUFFIXES)

    def matched_by_ending(self) -> Iterator[tuple[str, str]]:
        """The real paths of the includer and the target, for each include that only an ending supports."""
        for includer, by_ending in self._by_ending.items():
            if not any(by_ending.values()):
                continue
            # A computed include tries more names than it keeps.
            kept = dict.fromkeys(target for target, units in included(includer) if units & includer.units)
            for target in kept:
                if by_ending.get(target) and target is not includer:
                    yield includer.real, target.real

    def _note(self, includer: ScannedHeader, target: ScannedHeader | Unresolved, by_ending: bool) -> None:
        targets = self._by_ending[includer]
        targets[target] = by_ending and targets.get(target, True)

    def _answer(self, spelling: str, found: str | Unresolved) -> Answer:
        target = self._headers.at(found, None, spelling[1:-1]) if isinstance(found, str) else found
        return ((target, EVERY_UNIT),)

    def _beside(self, includer: ScannedHeader, spelling: str) -> str | None:
        if not looks_beside(self._given, spelling):
            return None
        return self._disk.file(includer.folder, spelling[1:-1])

    def _search(self, spelling: str, next_of: ScannedHeader | None = None) -> tuple[str | Unresolved, bool]:
        """The file's path, and whether only its ending led to it. `next_of` has an `#include_next` for it."""
        name, quoted = spelling[1:-1], spelling[0] == '"'
        after = self._position_of(next_of, spelling) if next_of else None
        if found := look_up(self._disk, self._given, spelling, after=after):
            return found.path, False
        # A file that happens to be called time.h is no reason to think that <time.h> means it.
        matches = [] if not quoted and name in LANGUAGE else self._endings.of(name)
        candidates = {self._disk.real(path): path for path in matches}
        if next_of:
            candidates.pop(next_of.real, None)
        # Projects do have an <error.h> or an <io.h> of their own, so such a name stays ambiguous.
        if len(candidates) == 1 and (quoted or name not in STANDARD):
            [path] = candidates.values()
            return path, True
        if not candidates and (found := look_up(self._disk, self._given_and_system, spelling, after=after)):
            return found.path, False
        return Unresolved(name, quoted, tuple(sorted(candidates))), False

    def _position_of(self, includer: ScannedHeader, spelling: str) -> int | None:
        """Where `#include_next` goes on from: the folder in which the name is the includer itself."""
        after = None
        while found := look_up(self._disk, self._given_and_system, spelling, after=after):
            after = found.position
            if self._disk.real(found.path) == includer.real:
                return after
        return None
