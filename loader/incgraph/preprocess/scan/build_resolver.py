"""Resolves includes as the compiler does, for all the units of a build at once."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from incgraph.build.compiler import FRAMEWORKS
from incgraph.build.include_paths import IncludePath, find
from incgraph.files.disk import Disk
from incgraph.files.known_names import SYSTEM_FOLDER_NAMES
from incgraph.files.project import TEMPLATE_SUFFIXES, Project
from incgraph.preprocess.scan.headers import Answer, ScannedHeader, ScannedHeaders
from incgraph.preprocess.search import (
    Umbrellas,
    UnitBits,
    Unresolved,
    find_in_subframeworks,
    look_up,
    umbrellas_of,
)
from incgraph.preprocess.search.lookup import first_position, looks_beside


class FolderIndex:
    """Which of many folders hold a name, without trying each."""

    def __init__(self, disk: Disk, folders: Iterable[str]) -> None:
        self._disk = disk
        self._all = list(dict.fromkeys(folders))
        self._holding: defaultdict[str, list[str]] = defaultdict(list)
        for folder in self._all:
            for entry in disk.listing(folder.removeprefix(FRAMEWORKS)).by_lower_case:
                self._holding[entry.removesuffix(".framework")].append(folder)

    def matches(self, name: str, any_case: bool) -> dict[str, str]:
        """For each folder that holds `name`, the file's path."""
        first = (name.replace("\\", "/") if any_case else name).partition("/")[0]
        folders = self._all if first in (".", "..") else self._holding.get(first.lower(), ())
        return {folder: path for folder in folders if (path := find(self._disk, folder, name, any_case))}


class BuildResolver:
    def __init__(
        self, project: Project, places: ScannedHeaders, paths: Mapping[IncludePath, UnitBits], unbuilt: bool
    ) -> None:
        """`unbuilt`: a search folder of the project does not exist yet, so any name may be due there."""
        self._unbuilt = unbuilt
        self._project = project
        self._disk = project.disk
        self._places = places
        self._index = FolderIndex(project.disk, (folder for path in paths for folder in path.folders))
        self._users: defaultdict[str, list[tuple[int, int, IncludePath]]] = defaultdict(list)
        self._every: UnitBits = 0
        # Search paths without their folders, for what lies beside the includer; and those of `#embed`.
        self._ways: dict[IncludePath, UnitBits] = defaultdict(int)
        self._embedding: dict[IncludePath, UnitBits] = defaultdict(int)
        for number, (path, units) in enumerate(paths.items()):
            self._every |= units
            self._ways[IncludePath((), 0, path.any_case, path.own_folder)] |= units
            self._embedding[IncludePath(path.embed, 0, path.any_case)] |= units
            for position, folder in enumerate(path.folders):
                self._users[folder].append((position, number, path))
        self._units = list(paths.values())
        self._searched: dict[tuple[str, str | None], Answer] = {}

    def resolve(self, includer: ScannedHeader, spelling: str, is_next: bool) -> Answer:
        if is_next and spelling[1] != "/":
            answer = self.search(spelling, includer.via)
        else:
            answer = self.resolve_from(includer.folder, spelling)
        if umbrellas := umbrellas_of(self._disk, includer.folder, includer.inherited):
            return tuple((self._under(umbrellas, target), units) for target, units in answer)
        return answer

    def _under(self, umbrellas: Umbrellas, target: ScannedHeader | Unresolved) -> ScannedHeader | Unresolved:
        """What the usual search gave, for an includer that lies within umbrella frameworks."""
        if isinstance(target, ScannedHeader):
            return self._places.under(umbrellas, target)
        if path := find_in_subframeworks(self._disk, umbrellas, target.name):
            return self._places.under(umbrellas, self._places.at(path, None, target.name))
        return target

    def resolve_from(self, folder: str, spelling: str) -> Answer:
        name, rest = spelling[1:-1], self._every
        beside: Answer = ()
        for way, units in self._ways.items():
            if looks_beside(way, spelling) and (path := self._disk.file(folder, name, way.any_case)):
                beside += ((self._places.at(path, None, name.replace("\\", "/")), units),)
                rest &= ~units
        if not beside:
            return self.search(spelling)
        return beside + only(self.search(spelling), rest) if rest else beside

    def embed(self, includer: ScannedHeader, spelling: str) -> Answer:
        name = spelling[1:-1]
        answer: defaultdict[ScannedHeader | Unresolved, UnitBits] = defaultdict(int)
        for path, units in self._embedding.items():
            if found := look_up(self._disk, path, spelling, [includer.folder]):
                answer[self._places.unfollowed(found.path, name)] |= units
            else:
                answer[Unresolved(name, spelling[0] == '"', embedded=True)] |= units
        return tuple(answer.items())

    def search(self, spelling: str, after: str | None = None) -> Answer:
        if (answer := self._searched.get((spelling, after))) is None:
            answer = self._searched[spelling, after] = self._search(spelling, after)
        return answer

    def _search(self, spelling: str, after: str | None) -> Answer:
        """`look_up` on every search path at once, since a build may have thousands."""
        name, quoted = spelling[1:-1], spelling[0] == '"'
        includers = {number: position for position, number, _ in self._users.get(after or "", ())}
        firsts: dict[int, tuple[int, str, str]] = {}  # By search path: its first match.
        for any_case in {way.any_case for way in self._ways}:
            for folder, file in self._index.matches(name, any_case).items():
                for position, number, path in self._users[folder]:
                    begin = first_position(path, spelling, includers.get(number))
                    if path.any_case == any_case and position >= begin:
                        match = (position, folder, file)
                        firsts[number] = min(match, firsts.get(number, match))
        name = name.replace("\\", "/")
        answer: defaultdict[ScannedHeader | Unresolved, UnitBits] = defaultdict(int)
        rest = self._every
        for number, (_, folder, file) in firsts.items():
            answer[self._places.at(file, folder, name)] |= self._units[number]
            rest &= ~self._units[number]
        if rest:
            answer[Unresolved(name, quoted)] = rest
        return tuple(answer.items())

    def is_projects(self, name: str) -> bool:
        first, slash, _ = name.partition("/")
        if first in SYSTEM_FOLDER_NAMES:
            return False
        if self._unbuilt:
            return True
        for folder in filter(self._project.holds_or_is, self._users):
            if slash and first in self._disk.listing(folder).folders:
                return True
            if any(self._disk.file(folder, name + ending) for ending in TEMPLATE_SUFFIXES):
                return True
        return False


def only(answer: Answer, units: UnitBits) -> Answer:
    return tuple((target, these & units) for target, these in answer if these & units)
