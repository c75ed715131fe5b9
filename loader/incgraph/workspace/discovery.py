"""Looks at a project for `init`: where its build is, whether its compiler may be asked, what to leave out."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from incgraph.build.trust import refusal
from incgraph.build.units import TranslationUnit
from incgraph.errors import InputError, cause_of
from incgraph.facts import storable
from incgraph.readers.builds import open_build
from incgraph.readers.options import InputKind, ReadOptions
from incgraph.workspace.settings import DATABASE

_BUILD_MARKS = ("CMakeCache.txt", "meson-info", "args.gn", "pyvenv.cfg")
_NEVER_OURS = ("node_modules",)
_VENDORED = ("third_party", "third-party", "thirdparty", "3rdparty", "vendor", "external", "extern", "deps")


@dataclass(frozen=True)
class ProjectSurvey:
    build: str | None  # The input that holds the compile database, from the project's folder.
    refusal: str | None  # Why the settings cannot ask for `exact`.
    passed_over: list[str]  # A sentence for each other compile database.
    excludes: list[str]
    vendored: list[str]  # Only suggested: the build compiles them, so answers without them are too small.


def look_at(folder: Path) -> ProjectSurvey:
    build, why_not, remarks = None, None, []
    for database in _databases(folder):
        name, inside = os.path.relpath(database, folder), database.is_relative_to(folder)
        if build:
            remarks += [f"Another build is in {name}: see `inputs`."] * inside
            continue
        try:
            units = open_build([database], ReadOptions(InputKind.COMPILE_COMMANDS, root=folder)).units
        except InputError as error:
            remarks += [f"Passed over {name}: {cause_of(error).splitlines()[0]}"] * inside
            continue
        # What lies beside the database may be generated, or all of another project.
        beside = database.resolve().parent
        own = [Path(unit.source) for unit in units if Path(unit.source).is_relative_to(folder)]
        is_build_folder = any((beside / mark).exists() for mark in _BUILD_MARKS) and not _is_source(beside)
        if any(not (is_build_folder and source.is_relative_to(beside)) for source in own):
            build, why_not = os.path.dirname(name) or name, _refusal(units, folder)
        elif units and inside:
            remarks.append(f"Passed over {name}: it was made for other files, such as {units[0].source}.")
    used = build and (folder / build).resolve()  # It may be a link to the database.
    made = [each for each in _made_folders(folder) if not (used and used.is_relative_to(each))]
    excludes = [glob_of(each.relative_to(folder).as_posix()) for each in made]
    vendored = [glob_of(name) for name in _VENDORED if (folder / name).is_dir()]
    return ProjectSurvey(build, why_not, remarks, excludes, vendored)


def glob_of(folder: str) -> str:
    return "/" + re.sub(r"[*?\[\]\\]", r"\\\g<0>", folder) + "/"


def _databases(folder: Path) -> list[Path]:
    """The one at the top, as editors expect it; then the project's own and those beside it, newest first."""

    def newest(places: list[Path]) -> list[Path]:
        found = [place / DATABASE for place in places if os.path.isfile(place / DATABASE)]
        return sorted(found, key=lambda path: -path.stat().st_mtime_ns)

    beside = [each for each in _subfolders(folder.parent) if each != folder and _may_build(each, folder)]
    found = [*newest([folder]), *newest([*_two_deep(folder)]), *newest(beside)]
    first: dict[Path, Path] = {}
    for path in found:
        first.setdefault(path.resolve(), path)
    return [*first.values()]


def _may_build(sibling: Path, folder: Path) -> bool:
    """A home or /tmp holds many folders, and reading a stranger's database takes seconds."""
    name = sibling.name.lower()
    return folder.name.lower() in name or name.startswith(("build", "_build", "cmake-build", "out", "obj"))


def _refusal(units: list[TranslationUnit], folder: Path) -> str | None:
    if not any(unit.can_be_asked for unit in units):
        return "the build's compiler is not one that incgraph can ask"
    causes = ((unit, refusal(unit, str(folder))) for unit in units if unit.can_be_asked)
    return next((f"for {os.path.basename(unit.source)}, {cause}" for unit, cause in causes if cause), None)


def _made_folders(folder: Path) -> list[Path]:
    made = [
        each
        for each in _two_deep(folder)
        if each.name in _NEVER_OURS
        or (any(os.path.exists(each / mark) for mark in _BUILD_MARKS) and not _is_source(each))
    ]
    return [each for each in made if each.parent not in made]


def _is_source(folder: Path) -> bool:
    """A build in the source's own folder leaves its marks there."""
    return os.path.exists(folder / "CMakeLists.txt")


def _two_deep(folder: Path) -> Iterator[Path]:
    for above in _subfolders(folder):
        yield above
        yield from _subfolders(above)


def _subfolders(folder: Path) -> list[Path]:
    """Less those whose names TOML cannot hold."""
    try:
        names = sorted(entry.name for entry in os.scandir(folder) if os.path.isdir(entry))
    except OSError:
        return []
    return [folder / name for name in names if name != ".git" and storable(name) == name]
