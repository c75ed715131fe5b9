"""Puts a unit's search folders in the order in which its compiler tries them."""

import os
import sys
from collections.abc import Sequence
from typing import NamedTuple

from incgraph.build.compiler.system_folders import FRAMEWORKS, own_folders
from incgraph.build.flags.dialects import DIALECTS, is_clang, program_name
from incgraph.build.flags.dialects.gnu import GNU
from incgraph.build.units import TranslationUnit
from incgraph.files import input_tracker
from incgraph.files.disk import Disk
from incgraph.files.project import Project, suffix

# Compilers keep these in their own place at the end, even if -I names them.
_ALWAYS_SYSTEM = ("/usr/local/include", "/usr/include")
# Where Clang looks for frameworks in an Apple SDK, after its other folders.
_SDK_FRAMEWORKS = ("System/Library/Frameworks", "System/Library/SubFrameworks", "Library/Frameworks")
_NOT_CPP = (".c", ".h", ".s", ".sx")
# These are the toolchain's, and a build does not depend on their being there.
_UNNAMED = ("tools", "internal")
_SETTINGS = ("sysroot", "header-sysroot", "no-system", "no-library", "library", "no-own-folder")


class IncludePath(NamedTuple):
    folders: tuple[str, ...]
    angled_from: int  # The folders before this one serve only quotes.
    any_case: bool = False
    own_folder: bool = True  # Quotes first try the includer's folder.
    includers_folders: bool = False  # And then, as MSVC does, those of the includer's includers.
    complete: bool = False  # The compiler searches no folder that is not here.
    system_from: int = sys.maxsize  # The headers of this folder and those after it count as the system's.
    embed: tuple[str, ...] = ()  # Where `#embed` looks.


def find(disk: Disk, folder: str, name: str, any_case: bool) -> str | None:
    """`name` in one folder of a search path."""
    if not folder.startswith(FRAMEWORKS):
        return disk.file(folder, name, any_case)
    framework, _, rest = name.partition("/")
    folder = folder.removeprefix(FRAMEWORKS)
    return disk.file(folder, f"{framework}.framework/Headers/{rest}") or disk.file(
        folder, f"{framework}.framework/PrivateHeaders/{rest}"
    )


def language(unit: TranslationUnit) -> str:
    """As `-x` would name it: `c`, `c++`, `objective-c`, `objective-c++`, or another that `-x` gave."""
    if given := unit.flags.settings.get("language"):
        return given.removesuffix("-header")
    ending = suffix(unit.source)
    if ending == ".mm" or unit.source.endswith(".M"):
        return "objective-c++"
    if ending == ".m":
        return "objective-c"
    driver = "++" in program_name(unit.arguments[0]) or "--driver-mode=g++" in unit.arguments
    return "c++" if driver or unit.source.endswith((".C", ".H")) or ending not in _NOT_CPP else "c"


class IncludePaths:
    def __init__(self, project: Project, given: Sequence[str], system: bool) -> None:
        self.absent: set[str] = set()  # Search folders that do not exist, or not yet.
        self._project = project
        self.given = given
        self._system = system
        self._known: dict[object, IncludePath] = {}

    def of(self, unit: TranslationUnit) -> IncludePath:
        settings = map(unit.flags.settings.get, _SETTINGS)
        key = (unit.directory, unit.flags.folders, unit.arguments[0], unit.dialect, language(unit), *settings)
        if (path := self._known.get(key)) is None:
            path = self._known[key] = self._build(unit)
        return path

    def _build(self, unit: TranslationUnit) -> IncludePath:
        settings = unit.flags.settings
        sysroot = settings.get("header-sysroot") or settings.get("sysroot", "")
        clang = unit.dialect == "gnu" and is_clang(unit.arguments[0], unit.directory)
        quoted, named, system, after = (self._folders(unit, sysroot, ranks) for ranks in _order(unit, clang))
        named += self.given
        own = self._own(unit, sysroot, clang)
        late = [*system, *own, *(folder for folder in _ALWAYS_SYSTEM if folder in named), *after]
        if unit.dialect == "armcc":  # Quotes try -I first, and angle brackets -J.
            quoted, named, late = [*quoted, *named], [], [*system, *named]
        elif unit.dialect in ("gnu", "nvcc", "unknown"):
            # A folder given both ways keeps its place among the system folders.
            named = [folder for folder in named if folder not in late]
            if not clang:
                quoted = quoted[:-1] if quoted[-1:] == named[:1] else quoted
                quoted = [folder for folder in quoted if folder not in late]
        quoted, angled = list(dict.fromkeys(quoted)), list(dict.fromkeys([*named, *late]))
        return IncludePath(
            (*quoted, *angled),
            len(quoted),
            unit.any_case,
            "no-own-folder" not in settings,
            DIALECTS.get(unit.dialect, GNU).includers_folders,
            self._system or "no-system" in settings,
            len(quoted) + len(set(named)),
            tuple(self._folders(unit, sysroot, ["embed"])),
        )

    def _folders(self, unit: TranslationUnit, sysroot: str, ranks: Sequence[str]) -> list[str]:
        """Those that exist, by the rank of their kind and then as the command has them."""
        found = []
        for kind, name in (item for rank in ranks for item in unit.flags.folders if item[0] in rank.split()):
            if name.startswith(("=", "$SYSROOT")):
                name = sysroot + name.removeprefix("=").removeprefix("$SYSROOT")
            name += "/include" * (kind == "tools")
            if folder := self._project.disk.folder(unit.directory, name, unit.any_case):
                found.append(FRAMEWORKS * kind.endswith("framework") + folder)
            else:
                folder = os.path.normpath(os.path.join(unit.directory, name))
                self.absent.update([folder] if kind not in _UNNAMED else [])
            input_tracker.folder(folder)
        return found

    def _own(self, unit: TranslationUnit, sysroot: str, clang: bool) -> list[str]:
        """The compiler's own folders, as far as they are wanted."""
        settings, disk = unit.flags.settings, self._project.disk
        if "no-system" in settings:
            return []
        root = sysroot and disk.folder(unit.directory, sysroot, unit.any_case)
        if unit.msvc:
            names = os.environ.get("INCLUDE", "").split(";") if self._system else []
            return [folder for name in names if name and (folder := disk.folder("/", name, True))]
        in_sdk = [disk.folder(root, name) for name in _SDK_FRAMEWORKS] if root else []
        frameworks = [
            FRAMEWORKS + folder
            for folder in in_sdk
            if folder and (self._system or self._project.holds(folder))
        ]
        if not self._system:
            usual = [disk.folder(root, name[1:]) for name in _ALWAYS_SYSTEM] if root else []
            return [folder for folder in usual if folder and self._project.holds(folder)] + frameworks
        options = [f"--sysroot={root}"] if root else []
        options += ["-nostdinc++"] * ("no-library" in settings)
        options += ["-stdlib=libc++"] * (settings.get("library") == "libc++")
        is_cpp = "++" in language(unit) or unit.source.endswith(".cu")
        return own_folders(is_cpp, clang, tuple(options)) + frameworks


def _order(unit: TranslationUnit, clang: bool) -> tuple[Sequence[str], ...]:
    """The kinds of folder for quotes alone, for both forms, before the compiler's own, and after those.

    Kinds that share a string are searched in the order of the command.
    """
    spoken = language(unit)
    if not clang:
        cleared = unit.msvc and "no-system" in unit.flags.settings  # /X is about the INCLUDE variable.
        system = ["tools", "system system-framework prefixed", spoken, *([] if cleared else ["internal"])]
        return ["quote"], ["include framework", "prefixed-before", "path"], system, ["after"]
    system = ["system", "system-framework", spoken, *["library-folder"] * ("++" in spoken), "internal"]
    return ["quote"], ["include framework", "path", "prefixed-before"], system, ["prefixed", "after"]
