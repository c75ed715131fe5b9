"""Reads a load's compile databases, and decides which translation units are wanted and may be run."""

from collections import defaultdict
from typing import NamedTuple

from incgraph.build.database import read_database
from incgraph.build.trust import projects_own_compiler, refusals
from incgraph.build.units import TranslationUnit, with_source
from incgraph.errors import FileError, InputError
from incgraph.facts import Fact
from incgraph.files.disk import Disk
from incgraph.files.project import Project
from incgraph.preprocess.syntax import SourceText, has_tokens, scan
from incgraph.readers.code.inputs import CodeInputs
from incgraph.readers.kinds import DATABASE
from incgraph.readers.options import ReadOptions


class CompileDatabases(NamedTuple):
    """The units of all of a load's databases. Each unit's number is its index in `units`."""

    units: list[TranslationUnit]
    by_path: dict[str, list[TranslationUnit]]  # The same units, by the path of their database.
    remarks: list[Fact]  # What was left out or not understood.


def check_options(inputs: CodeInputs, options: ReadOptions) -> None:
    """Refuse options and inputs that make no sense together, before any work is done."""
    if options.exact and not inputs.databases:
        raise InputError(
            f"--exact runs the commands of a compile database\nLoad a {DATABASE}, or leave --exact out."
        )
    if inputs.times and not (inputs.databases or inputs.depfiles or inputs.deps_logs):
        raise FileError(inputs.times[0], f"compile times belong to a build\nLoad them with its {DATABASE}.")
    for folder in options.include_dirs:
        if not folder.is_dir():
            raise FileError(folder, "no such folder for -I")


def read_databases(inputs: CodeInputs, disk: Disk, options: ReadOptions) -> CompileDatabases:
    """Read each database once, and number the units across all of them."""
    found = CompileDatabases([], {}, [])
    for path in dict.fromkeys(inputs.databases):
        first = len(found.units)
        for item in read_database(path, disk, leading_include, options.path_map):
            if isinstance(item, TranslationUnit):
                found.units.append(item._replace(number=len(found.units)))
            else:
                found.remarks.append(item)
        found.by_path[path] = found.units[first:]
    return found


def wanted_units(
    units: list[TranslationUnit], project: Project, options: ReadOptions
) -> list[TranslationUnit]:
    """The units whose sources are not excluded and, if the load is of some sources only, are among those.

    A source that borrows another's commands gets units of its own, which are numbered after the listed ones.
    """
    borrowers = defaultdict(list)
    for source, lender in options.lenders.items():
        borrowers[lender].append(source)
    borrowed = (with_source(unit, source) for unit in units for source in borrowers.get(unit.source, ()))
    numbered = [unit._replace(number=number) for number, unit in enumerate(borrowed, start=len(units))]
    return [
        unit
        for unit in (*units, *numbered)
        if not project.excludes(unit.source) and (options.sources is None or unit.source in options.sources)
    ]


def check_trust(units: list[TranslationUnit], project: Project, options: ReadOptions) -> None:
    """Refuse to run a program that the project chose, if only the project's settings file asked for that.

    Otherwise, cloning a repository and asking for a report would be enough to run its code.
    """
    if options.trusted:
        return
    if not options.exact:
        if options.system and (program := projects_own_compiler(project.root)):
            raise FileError(
                program,
                "this compiler lies inside the project, so a settings file alone may not run it\n"
                "If you trust this project, allow it with --system on the command line.",
            )
        return
    for unit, cause in refusals((unit for unit in units if unit.can_be_asked), project.root):
        raise FileError(
            project.show(unit.source),
            f"{cause}, so a settings file alone may not run it\n"
            "If you trust this project, allow it with --exact on the command line.",
        )


def leading_include(content: bytes, path: str) -> str | None:
    """The first include of a source, as it is spelled, if no code comes before it.

    That is the only include for which GCC takes a precompiled header.
    """
    includes = scan(content, path).includes
    if not includes:
        return None
    line, spelling, _, _ = includes[0]
    text_before = b"\n".join(content.splitlines()[: line - 1])
    return None if has_tokens(SourceText(text_before).text) else spelling
