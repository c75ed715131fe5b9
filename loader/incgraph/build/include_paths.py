"""Works out a unit's include path: the folders that its compiler searches, in the order in which it does.

The order is not that of the command. Every compiler searches four groups in turn: the folders for quoted
includes only (`-iquote`), the ordinary ones (`-I`), the system's (`-isystem`, then its built-in ones), and
those that come last (`-idirafter`). GCC and Clang differ in where the rarer options belong. No compiler is
run here, except that `--system` asks one for its built-in folders.
"""

import os
import sys
from collections.abc import Sequence
from typing import NamedTuple

from incgraph.build.compiler.system_folders import FRAMEWORKS, own_folders
from incgraph.build.flags.dialects import DIALECTS, is_clang
from incgraph.build.flags.dialects.gnu import GNU
from incgraph.build.units import TranslationUnit, language
from incgraph.files import input_tracker
from incgraph.files.disk import Disk
from incgraph.files.project import Project

# Compilers keep these among the system's folders, even if -I names them.
_ALWAYS_SYSTEM = ("/usr/local/include", "/usr/include")
# Where Clang looks for frameworks in an Apple SDK, after its other folders.
_SDK_FRAMEWORKS = ("System/Library/Frameworks", "System/Library/SubFrameworks", "Library/Frameworks")
# Folders of these kinds are the toolchain's, and a build does not depend on their being there.
_OPTIONAL_KINDS = ("tools", "internal")
# The settings that bear on the include path.
_SETTINGS = ("sysroot", "header-sysroot", "no-system", "no-library", "library", "no-own-folder")


class IncludePath(NamedTuple):
    """Where and how a compiler looks for headers."""

    folders: tuple[str, ...]  # Real paths. A folder of frameworks has `FRAMEWORKS` in front.
    angled_from: int  # The folders before this index serve only quoted includes.
    any_case: bool = False  # As in `TranslationUnit`.
    own_folder: bool = True  # A quoted include is first looked for beside its includer.
    includers_folders: bool = False  # And then, as MSVC does, beside each file on the include stack.
    complete: bool = False  # The compiler searches no folder that is not listed here.
    system_from: int = sys.maxsize  # The folders from this index on hold system headers.
    embed: tuple[str, ...] = ()  # Where `#embed` looks.


class _SearchOrder(NamedTuple):
    """The kinds of folder in each group. Kinds that share a string are searched in the command's order."""

    quoted: list[str]
    ordinary: list[str]
    system: list[str]  # These come before the built-in folders.
    last: list[str]


def find(disk: Disk, folder: str, name: str, any_case: bool) -> str | None:
    """The path of the header `name` in one folder of an include path, or None if it is not there."""
    if not folder.startswith(FRAMEWORKS):
        return disk.file(folder, name, any_case)
    framework, _, header = name.partition("/")
    folder = folder.removeprefix(FRAMEWORKS)
    public = disk.file(folder, f"{framework}.framework/Headers/{header}")
    return public or disk.file(folder, f"{framework}.framework/PrivateHeaders/{header}")


class IncludePaths:
    """Gives the include path of each unit. Units with the same flags share one."""

    def __init__(self, project: Project, given: Sequence[str], system: bool) -> None:
        """`given` are the folders of `load -I`. With `system`, the compiler's built-in folders are added."""
        self.given = given
        self.absent: set[str] = set()  # Folders that commands name, and that do not exist, or not yet.
        self._project = project
        self._system = system
        self._known: dict[object, IncludePath] = {}

    def of(self, unit: TranslationUnit) -> IncludePath:
        settings = map(unit.flags.settings.get, _SETTINGS)
        key = (unit.directory, unit.flags.folders, unit.arguments[0], unit.dialect, language(unit), *settings)
        path = self._known.get(key)
        if path is None:
            path = self._known[key] = self._work_out(unit)
        return path

    def _work_out(self, unit: TranslationUnit) -> IncludePath:
        settings = unit.flags.settings
        clang = unit.dialect == "gnu" and is_clang(unit.arguments[0], unit.directory)
        order = _clang_order(unit) if clang else _gcc_order(unit)
        quoted, ordinary, named_system, last = (self._existing_folders(unit, kinds) for kinds in order)
        ordinary += self.given
        always_system = [folder for folder in _ALWAYS_SYSTEM if folder in ordinary]
        system = [*named_system, *self._built_in_folders(unit, clang), *always_system, *last]

        if unit.dialect == "armcc":  # Quoted includes try -I first, and angled ones -J.
            quoted = [*quoted, *ordinary]
            system = [*named_system, *ordinary]
            ordinary = []
        elif unit.dialect in ("gnu", "nvcc", "unknown"):
            # A folder that is given both ways keeps its place among the system's.
            ordinary = [folder for folder in ordinary if folder not in system]
            if not clang:
                if quoted[-1:] == ordinary[:1]:  # GCC drops a duplicate where the two lists meet.
                    quoted = quoted[:-1]
                quoted = [folder for folder in quoted if folder not in system]

        quoted = list(dict.fromkeys(quoted))
        return IncludePath(
            folders=(*quoted, *dict.fromkeys([*ordinary, *system])),
            angled_from=len(quoted),
            any_case=unit.any_case,
            own_folder="no-own-folder" not in settings,
            includers_folders=DIALECTS.get(unit.dialect, GNU).includers_folders,
            complete=self._system or "no-system" in settings,
            system_from=len(quoted) + len(set(ordinary)),
            embed=tuple(self._existing_folders(unit, ["embed"])),
        )

    def _existing_folders(self, unit: TranslationUnit, group: list[str]) -> list[str]:
        """The command's folders of one group of a `_SearchOrder`."""
        found = []
        for kinds in map(str.split, group):
            for kind, name in unit.flags.folders:
                if kind in kinds and (folder := self._existing_folder(unit, kind, name)):
                    found.append(FRAMEWORKS + folder if kind.endswith("framework") else folder)
        return found

    def _existing_folder(self, unit: TranslationUnit, kind: str, name: str) -> str | None:
        if name.startswith(("=", "$SYSROOT")):
            name = _sysroot(unit) + name.removeprefix("=").removeprefix("$SYSROOT")
        if kind == "tools":
            name += "/include"
        if folder := self._project.disk.folder(unit.directory, name, unit.any_case):
            input_tracker.folder(folder)
            return folder
        absent = os.path.normpath(os.path.join(unit.directory, name))
        input_tracker.folder(absent)
        if kind not in _OPTIONAL_KINDS:
            self.absent.add(absent)
        return None

    def _built_in_folders(self, unit: TranslationUnit, clang: bool) -> list[str]:
        """All of them with `--system`. Otherwise only those of a sysroot that lies in the project."""
        settings, project, disk = unit.flags.settings, self._project, self._project.disk
        if "no-system" in settings:
            return []
        sysroot = disk.folder(unit.directory, _sysroot(unit), unit.any_case) if _sysroot(unit) else None
        if unit.msvc:
            names = os.environ.get("INCLUDE", "").split(";") if self._system else []
            return [folder for name in names if name and (folder := disk.folder("/", name, any_case=True))]

        def in_sysroot(names: Sequence[str]) -> list[str]:
            found = [disk.folder(sysroot, name.removeprefix("/")) for name in names] if sysroot else []
            return [folder for folder in found if folder and (self._system or project.holds(folder))]

        frameworks = [FRAMEWORKS + folder for folder in in_sysroot(_SDK_FRAMEWORKS)]
        if not self._system:
            return in_sysroot(_ALWAYS_SYSTEM) + frameworks
        options = []
        if sysroot:
            options.append(f"--sysroot={sysroot}")
        if "no-library" in settings:
            options.append("-nostdinc++")
        if settings.get("library") == "libc++":
            options.append("-stdlib=libc++")
        is_cpp = "++" in language(unit) or unit.source.endswith(".cu")
        return own_folders(is_cpp, clang, tuple(options)) + frameworks


def _sysroot(unit: TranslationUnit) -> str:
    """For headers, `-isysroot` overrules `--sysroot`."""
    return unit.flags.settings.get("header-sysroot") or unit.flags.settings.get("sysroot", "")


def _gcc_order(unit: TranslationUnit) -> _SearchOrder:
    """This also serves for every other compiler but Clang."""
    system = ["tools", "system system-framework prefixed", language(unit)]
    if not (unit.msvc and "no-system" in unit.flags.settings):  # cl's /X ignores the INCLUDE variable.
        system.append("internal")
    return _SearchOrder(["quote"], ["include framework", "prefixed-before", "path"], system, ["after"])


def _clang_order(unit: TranslationUnit) -> _SearchOrder:
    system = ["system", "system-framework", language(unit)]
    if "++" in language(unit):
        system.append("library-folder")
    system.append("internal")
    ordinary = ["include framework", "path", "prefixed-before"]
    return _SearchOrder(["quote"], ordinary, system, ["prefixed", "after"])
