"""Surveys a project for `init`: its compile database, whether its compiler may be run, what to exclude."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from incgraph.build.trust import refusal
from incgraph.build.units import TranslationUnit
from incgraph.errors import InputError, cause_of
from incgraph.facts import storable
from incgraph.readers.builds import open_build
from incgraph.readers.options import InputKind, ReadOptions
from incgraph.workspace.settings import DATABASE

# Files that mark a folder as generated: by CMake, Meson, GN or Python's venv.
_GENERATED_MARKERS = ("CMakeCache.txt", "meson-info", "args.gn", "pyvenv.cfg")
_NEVER_OURS = ("node_modules",)
_VENDORED = ("third_party", "third-party", "thirdparty", "3rdparty", "vendor", "external", "extern", "deps")
_BUILD_PREFIXES = ("build", "_build", "cmake-build", "out", "obj")


@dataclass
class ProjectSurvey:
    """What `init` has found out about a project. Paths are relative to the project's folder."""

    build: str | None = None  # The input to load: a compile database, or the folder that holds it.
    # Why the settings file may not turn on `exact`, which runs the build's compiler. None if it may.
    refusal: str | None = None
    passed_over: list[str] = field(default_factory=list)  # A sentence for each other compile database.
    excludes: list[str] = field(default_factory=list)  # Globs for the generated folders.
    # Globs for other people's code. They are only suggested, since the build does compile that code.
    vendored: list[str] = field(default_factory=list)


def look_at(folder: Path) -> ProjectSurvey:
    """Surveys the project in `folder`. Its build is the first compile database that compiles its sources."""
    survey = ProjectSurvey()
    for database in _compile_databases(folder):
        remark = _consider(database, folder, survey)
        if remark and database.is_relative_to(folder):  # One beside the project may be anybody's.
            survey.passed_over.append(remark)
    generated = _generated_folders(folder)
    if survey.build:
        # The chosen build's generated headers are part of the graph. Its path may be a link into its folder.
        chosen = (folder / survey.build).resolve()
        generated = [each for each in generated if not chosen.is_relative_to(each)]
    survey.excludes = [glob_of(each.relative_to(folder).as_posix()) for each in generated]
    survey.vendored = [glob_of(name) for name in _VENDORED if (folder / name).is_dir()]
    return survey


def glob_of(folder: str) -> str:
    """The `.gitignore` pattern that matches just this folder, which is relative to the root."""
    return "/" + re.sub(r"[*?\[\]\\]", r"\\\g<0>", folder) + "/"


def _consider(database: Path, folder: Path, survey: ProjectSurvey) -> str | None:
    """Makes this database the survey's build if it is the first that fits. Otherwise it may say why not."""
    name = os.path.relpath(database, folder)
    if survey.build:
        return f"Another build is in {name}: see `inputs`."
    try:
        units = open_build([database], ReadOptions(InputKind.COMPILE_COMMANDS, root=folder)).units
    except InputError as error:
        return f"Passed over {name}: {cause_of(error).splitlines()[0]}"
    if _compiles_project(database, units, folder):
        survey.build = os.path.dirname(name) or name
        survey.refusal = _reason_against_exact(units, folder)
    elif units:
        return f"Passed over {name}: it was made for other files, such as {units[0].source}."
    return None


def _compiles_project(database: Path, units: list[TranslationUnit], folder: Path) -> bool:
    """A source inside the build folder proves nothing: it may be generated, or a fetched dependency."""
    sources = [Path(unit.source) for unit in units if Path(unit.source).is_relative_to(folder)]
    build_folder = database.resolve().parent
    if _is_generated(build_folder):
        sources = [source for source in sources if not source.is_relative_to(build_folder)]
    return bool(sources)


def _compile_databases(folder: Path) -> list[Path]:
    """The candidates, best first, and each real file once.

    The one at the project's top comes first, since editors expect it there. Then come those in subfolders,
    and last those in folders beside the project, each group with the newest first.
    """

    def newest_first(folders: list[Path]) -> list[Path]:
        found = [each / DATABASE for each in folders if os.path.isfile(each / DATABASE)]
        return sorted(found, key=lambda path: -path.stat().st_mtime_ns)

    siblings = [each for each in _subfolders(folder.parent) if each != folder and _may_build(each, folder)]
    by_real_path: dict[Path, Path] = {}
    for group in ([folder], list(_two_levels_below(folder)), siblings):
        for path in newest_first(group):
            by_real_path.setdefault(path.resolve(), path)
    return list(by_real_path.values())


def _may_build(sibling: Path, folder: Path) -> bool:
    """Whether a sibling is named like the project's build. Reading every other database would take long."""
    name = sibling.name.lower()
    return folder.name.lower() in name or name.startswith(_BUILD_PREFIXES)


def _reason_against_exact(units: list[TranslationUnit], folder: Path) -> str | None:
    """Why a settings file could not have these commands run, or None if it could."""
    askable = [unit for unit in units if unit.can_be_asked]
    if not askable:
        return "the build's compiler is not one that incgraph can ask"
    for unit in askable:
        if cause := refusal(unit, str(folder)):
            return f"for {os.path.basename(unit.source)}, {cause}"
    return None


def _generated_folders(folder: Path) -> list[Path]:
    """The build folders and the like, leaving out those that lie in another."""
    found = [each for each in _two_levels_below(folder) if each.name in _NEVER_OURS or _is_generated(each)]
    return [each for each in found if each.parent not in found]


def _is_generated(folder: Path) -> bool:
    """An in-source build leaves its markers among the sources, and such a folder does not count."""
    if os.path.exists(folder / "CMakeLists.txt"):
        return False
    return any(os.path.exists(folder / marker) for marker in _GENERATED_MARKERS)


def _two_levels_below(folder: Path) -> Iterator[Path]:
    for subfolder in _subfolders(folder):
        yield subfolder
        yield from _subfolders(subfolder)


def _subfolders(folder: Path) -> list[Path]:
    """The subfolders, except `.git` and those whose names are not UTF-8, which TOML cannot hold."""
    try:
        names = sorted(entry.name for entry in os.scandir(folder) if os.path.isdir(entry))
    except OSError:
        return []
    return [folder / name for name in names if name != ".git" and storable(name) == name]
