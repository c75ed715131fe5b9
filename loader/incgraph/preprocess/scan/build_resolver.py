"""Resolves includes as the compiler does, for all the translation units of a build at once.

A build may have thousands of include paths, so searching each for each name would be slow. The search is
turned around: an index gives the few folders that hold the name, and each of those knows the include paths
that use it, and at which position. On each path, the match at the lowest position wins.
"""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from incgraph.build.include_paths import IncludePath
from incgraph.files.known_names import SYSTEM_FOLDER_NAMES
from incgraph.files.project import TEMPLATE_SUFFIXES, Project
from incgraph.preprocess.scan.headers import Answer, ScannedHeader, ScannedHeaders, only
from incgraph.preprocess.search import (
    Umbrellas,
    UnitBits,
    Unresolved,
    find_in_subframeworks,
    look_up,
    umbrellas_of,
)
from incgraph.preprocess.search.folder_index import FolderIndex
from incgraph.preprocess.search.lookup import first_position, looks_beside


class _FolderUse(NamedTuple):
    """A folder's place on one include path."""

    position: int
    path_number: int
    path: IncludePath


class BuildResolver:
    """The `Resolver` for a build, whose units each have their own include path."""

    def __init__(
        self, project: Project, headers: ScannedHeaders, paths: Mapping[IncludePath, UnitBits], unbuilt: bool
    ) -> None:
        """`paths` has the units that use each include path.

        `unbuilt` says that one of the project's include folders does not exist yet, so that any name may be
        a header that the build will generate there.
        """
        self._unbuilt = unbuilt
        self._project = project
        self._disk = project.disk
        self._headers = headers
        self._index = FolderIndex(project.disk, (folder for path in paths for folder in path.folders))
        self._uses: defaultdict[str, list[_FolderUse]] = defaultdict(list)
        self._units_by_number = list(paths.values())
        self._all_units: UnitBits = 0
        # The include paths without their folders: few differ in how they look beside the includer.
        self._styles: dict[IncludePath, UnitBits] = defaultdict(int)
        self._embed_paths: dict[IncludePath, UnitBits] = defaultdict(int)
        for number, (path, units) in enumerate(paths.items()):
            self._all_units |= units
            self._styles[IncludePath((), 0, path.any_case, path.own_folder)] |= units
            self._embed_paths[IncludePath(path.embed, 0, path.any_case)] |= units
            for position, folder in enumerate(path.folders):
                self._uses[folder].append(_FolderUse(position, number, path))
        self._searched: dict[tuple[str, str | None], Answer] = {}

    def resolve(self, includer: ScannedHeader, spelling: str, is_next: bool) -> Answer:
        is_absolute = spelling[1] == "/"
        if is_next and not is_absolute:
            answer = self._on_include_paths(spelling, after=includer.via)
        else:
            answer = self.resolve_from(includer.folder, spelling)
        if umbrellas := umbrellas_of(self._disk, includer.folder, includer.inherited):
            return tuple((self._under(umbrellas, target), units) for target, units in answer)
        return answer

    def resolve_from(self, folder: str, spelling: str) -> Answer:
        """Where a plain `#include` leads from a file in `folder`."""
        name = spelling[1:-1]
        beside: Answer = ()
        other_units = self._all_units
        for style, units in self._styles.items():
            if looks_beside(style, spelling) and (path := self._disk.file(folder, name, style.any_case)):
                beside += ((self._headers.at(path, None, name.replace("\\", "/")), units),)
                other_units &= ~units
        if not beside:
            return self._on_include_paths(spelling)
        if not other_units:
            return beside
        return beside + only(self._on_include_paths(spelling), other_units)

    def embed(self, includer: ScannedHeader, spelling: str) -> Answer:
        name = spelling[1:-1]
        answer: defaultdict[ScannedHeader | Unresolved, UnitBits] = defaultdict(int)
        for path, units in self._embed_paths.items():
            if found := look_up(self._disk, path, spelling, [includer.folder]):
                answer[self._headers.unfollowed(found.path, name)] |= units
            else:
                answer[Unresolved(name, spelling[0] == '"', embedded=True)] |= units
        return tuple(answer.items())

    def is_projects(self, name: str) -> bool:
        """True if an include folder of the project has the name's first folder, or a template for it."""
        first_step, slash, _ = name.partition("/")
        if first_step in SYSTEM_FOLDER_NAMES:
            return False
        if self._unbuilt:
            return True
        for folder in filter(self._project.holds_or_is, self._uses):
            if slash and first_step in self._disk.listing(folder).folders:
                return True
            if any(self._disk.file(folder, name + ending) for ending in TEMPLATE_SUFFIXES):
                return True
        return False

    def _under(self, umbrellas: Umbrellas, target: ScannedHeader | Unresolved) -> ScannedHeader | Unresolved:
        """Adapts the result of the usual search to an includer that lies within umbrella frameworks."""
        if isinstance(target, ScannedHeader):
            return self._headers.under(umbrellas, target)
        if path := find_in_subframeworks(self._disk, umbrellas, target.name):
            return self._headers.under(umbrellas, self._headers.at(path, None, target.name))
        return target

    def _on_include_paths(self, spelling: str, after: str | None = None) -> Answer:
        """What `look_up` gives on each include path. `#include_next` goes on from the folder `after`."""
        if (answer := self._searched.get((spelling, after))) is None:
            answer = self._searched[spelling, after] = self._search(spelling, after)
        return answer

    def _search(self, spelling: str, after: str | None) -> Answer:
        name = spelling[1:-1].replace("\\", "/")
        answer: defaultdict[ScannedHeader | Unresolved, UnitBits] = defaultdict(int)
        without_match = self._all_units
        for number, (_, folder, file) in self._first_matches(spelling, after).items():
            units = self._units_by_number[number]
            answer[self._headers.at(file, folder, name)] |= units
            without_match &= ~units
        if without_match:
            answer[Unresolved(name, spelling[0] == '"')] = without_match
        return tuple(answer.items())

    def _first_matches(self, spelling: str, after: str | None) -> dict[int, tuple[int, str, str]]:
        """For each include path that has the name, by number: the first match's position, folder and file."""
        position_of_after = {use.path_number: use.position for use in self._uses.get(after or "", ())}
        firsts: dict[int, tuple[int, str, str]] = {}
        for any_case in {style.any_case for style in self._styles}:
            for folder, file in self._index.matches(spelling[1:-1], any_case).items():
                for position, number, path in self._uses[folder]:
                    start = first_position(path, spelling, position_of_after.get(number))
                    if path.any_case == any_case and position >= start:
                        match = (position, folder, file)
                        firsts[number] = min(match, firsts.get(number, match))
        return firsts
