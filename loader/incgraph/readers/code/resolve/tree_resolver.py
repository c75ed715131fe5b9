"""Resolves includes without a build: by the includer's folder, then `-I`, then a unique suffix."""

from collections.abc import Sequence

from incgraph.readers.code.files.disk import parent
from incgraph.readers.code.files.project import TEMPLATE_SUFFIXES, Project
from incgraph.readers.code.resolve.endings import Endings
from incgraph.readers.code.resolve.places import EVERY_UNIT, Answer, Place, Places, Unresolved
from incgraph.readers.known_names import LANGUAGE, STANDARD, SYSTEM_FOLDER_NAMES


class TreeResolver:
    def __init__(
        self,
        project: Project,
        places: Places,
        files: Sequence[str],
        given: Sequence[str],
        system: Sequence[str],
    ) -> None:
        self._disk = project.disk
        self._places = places
        self._given = given
        self._system = system
        self._endings = Endings(files)
        self._folder_names = {folder.rpartition("/")[2] for folder in {parent(path) for path in files}}
        self._searched: dict[str, Answer] = {}

    def resolve(self, includer: Place, spelling: str, is_next: bool) -> Answer:
        if is_next:
            return self._search(spelling, includer)
        if spelling[0] == '"' or spelling[1] == "/":
            name = spelling[1:-1].replace("\\", "/")
            if path := self._disk.file(includer.folder, name):
                return ((self._places.at(path, None, name), EVERY_UNIT),)
        if (answer := self._searched.get(spelling)) is None:
            answer = self._searched[spelling] = self._search(spelling)
        return answer

    def is_projects(self, name: str) -> bool:
        first, slash, _ = name.partition("/")
        last = name.rpartition("/")[2]
        return bool(slash and first in self._folder_names and first not in SYSTEM_FOLDER_NAMES) or any(
            self._endings.of(last + ending) for ending in TEMPLATE_SUFFIXES
        )

    def _search(self, spelling: str, after: Place | None = None) -> Answer:
        name, quoted = spelling[1:-1].replace("\\", "/"), spelling[0] == '"'
        first = self._next_folder(name, after) if after else 0
        for folder in self._given[first:]:
            if path := self._disk.file(folder, name):
                return ((self._places.at(path, None, name), EVERY_UNIT),)
        # A file that happens to be called time.h is no reason to think that <time.h> means it.
        matches = [] if not quoted and name in LANGUAGE else self._endings.of(name)
        candidates = {self._disk.real(path): path for path in matches}
        if after:
            candidates.pop(after.real, None)
        # Projects do have an <error.h> or an <io.h> of their own, so those may be either.
        if len(candidates) == 1 and (quoted or name not in STANDARD):
            return ((self._places.at(candidates.popitem()[1], None, name), EVERY_UNIT),)
        if not candidates:
            for folder in self._system[max(0, first - len(self._given)) :]:
                if path := self._disk.file(folder, name):
                    return ((self._places.at(path, None, name), EVERY_UNIT),)
        return ((Unresolved(name, quoted, tuple(sorted(candidates))), EVERY_UNIT),)

    def _next_folder(self, name: str, place: Place) -> int:
        """Where `#include_next` goes on: after the search folder in which `name` is the includer itself."""
        for number, folder in enumerate([*self._given, *self._system], start=1):
            if (path := self._disk.file(folder, name)) and self._disk.real(path) == place.real:
                return number
        return 0
