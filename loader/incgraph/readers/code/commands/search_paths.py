"""Puts a unit's search folders in the order in which its compiler tries them."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from incgraph.readers.code.commands.compiler_folders import FRAMEWORKS, own_folders
from incgraph.readers.code.commands.flags import program_name
from incgraph.readers.code.commands.units import Unit
from incgraph.readers.code.files.disk import Disk
from incgraph.readers.code.files.project import Project, suffix

# Compilers keep these in their own place at the end, even if -I names them.
_ALWAYS_SYSTEM = ("/usr/local/include", "/usr/include")
_NOT_CPP = (".c", ".m", ".s", ".sx")


class SearchPath(NamedTuple):
    folders: tuple[str, ...]
    angled_from: int  # The folders before this one serve only quotes.
    any_case: bool = False
    own_folder: bool = True  # Quotes first try the includer's folder.
    includers_folders: bool = False  # And then, as MSVC does, those of the includer's includers.
    complete: bool = False  # The compiler searches no folder that is not here.


def find(disk: Disk, folder: str, name: str, any_case: bool) -> str | None:
    """`name` in one folder of a search path."""
    if not folder.startswith(FRAMEWORKS):
        return disk.file(folder, name, any_case)
    framework, _, rest = name.partition("/")
    folder = folder.removeprefix(FRAMEWORKS)
    return disk.file(folder, f"{framework}.framework/Headers/{rest}") or disk.file(
        folder, f"{framework}.framework/PrivateHeaders/{rest}"
    )


class SearchPaths:
    def __init__(self, project: Project, given: Sequence[str], system: bool) -> None:
        self.absent: set[str] = set()  # Search folders that do not exist, or not yet.
        self._project = project
        self.given = given
        self._system = system
        self._known: dict[object, SearchPath] = {}

    def of(self, unit: Unit) -> SearchPath:
        settings = [item for item in unit.flags.settings.items() if item[0] not in ("output", "depfile")]
        key = (unit.directory, unit.flags.folders, unit.words[0], unit.msvc, suffix(unit.source), *settings)
        if key not in self._known:
            self._known[key] = self._build(unit)
        return self._known[key]

    def _build(self, unit: Unit) -> SearchPath:
        settings = unit.flags.settings
        sysroot = settings.get("header-sysroot") or settings.get("sysroot", "")
        kinds: dict[str, list[str]] = {"quote": [], "include": [], "system": [], "after": []}
        for kind, name in unit.flags.folders:
            if name.startswith(("=", "$SYSROOT")):
                name = sysroot + name.removeprefix("=").removeprefix("$SYSROOT")
            if not (folder := self._project.disk.folder(unit.directory, name, unit.any_case)):
                self.absent.add(os.path.normpath(os.path.join(unit.directory, name)))
            elif kind.endswith("framework"):
                kinds["include" if kind == "framework" else "system"].append(FRAMEWORKS + folder)
            else:
                kinds[kind].append(folder)
        named = [*kinds["include"], *self.given]
        late = [*kinds["system"], *self._own(unit, sysroot)]
        late += [*(folder for folder in _ALWAYS_SYSTEM if folder in named), *kinds["after"]]
        # A folder given both ways keeps its place among the system folders.
        system = set() if unit.msvc else set(late)
        quoted = dict.fromkeys(folder for folder in kinds["quote"] if folder not in system)
        angled = dict.fromkeys([*(folder for folder in named if folder not in system), *late])
        complete = self._system or "no-system" in settings
        own_folder = "no-own-folder" not in settings
        return SearchPath((*quoted, *angled), len(quoted), unit.any_case, own_folder, unit.msvc, complete)

    def _own(self, unit: Unit, sysroot: str) -> list[str]:
        """The compiler's own folders, as far as they are wanted."""
        settings, disk = unit.flags.settings, self._project.disk
        if "no-system" in settings:
            return []
        root = sysroot and disk.folder(unit.directory, sysroot, unit.any_case)
        if unit.msvc:
            names = os.environ.get("INCLUDE", "").split(";") if self._system else []
            return [folder for name in names if name and (folder := disk.folder("/", name, True))]
        if not self._system:
            usual = [disk.folder(root, name[1:]) for name in _ALWAYS_SYSTEM] if root else []
            return [folder for folder in usual if folder and self._project.holds(folder)]
        program = program_name(unit.words[0])
        language = settings.get("language")
        cpp = (
            "++" in language
            if language
            else "++" in program or unit.source.endswith(".C") or suffix(unit.source) not in _NOT_CPP
        )
        options = [f"--sysroot={root}"] if root else []
        options += ["-nostdinc++"] * ("no-library" in settings)
        options += ["-stdlib=libc++"] * (settings.get("library") == "libc++")
        return own_folders(cpp, "clang" in program, tuple(options))
