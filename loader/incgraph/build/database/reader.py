"""Takes a whole compile database through the steps that the package describes."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from incgraph.build.database.entries import checked_entry, raw_entries
from incgraph.build.database.entry_reader import EntryReader
from incgraph.build.database.missing_directory import with_absolute_paths
from incgraph.build.database.precompiled import LeadingInclude, PrecompiledHeaders
from incgraph.build.database.sources import OTHER_LANGUAGES
from incgraph.build.path_map import PathMap
from incgraph.build.units import TranslationUnit
from incgraph.errors import InputError
from incgraph.facts import Note, Problem, Skipped, storable
from incgraph.files.disk import Disk
from incgraph.files.project import suffix
from incgraph.prose import counted


@dataclass
class _SortedEntries:
    """What became of a database's entries."""

    units: list[TranslationUnit] = field(default_factory=list)  # For the source that each entry lists.
    other_sources: dict[str, list[TranslationUnit]] = field(default_factory=dict)  # Of the same commands.
    errors: list[str] = field(default_factory=list)
    not_compiling: list[str] = field(default_factory=list)  # The names of link steps and the like.
    other_languages: int = 0


def read_database(
    path: str, disk: Disk, leading_include: LeadingInclude, path_map: Iterable[tuple[str, str]] = ()
) -> Iterator[TranslationUnit | Skipped | Problem | Note]:
    """The units of the database at `path`, and then what was skipped, unknown or left out.

    A bad entry is skipped. Only a database that gives no unit at all is an error.
    """
    reader = EntryReader(path, disk, PathMap(path_map))
    entries = _sort_entries(path, reader)
    if not entries.units:
        raise InputError(f"{path}: {_why_no_units(entries)}")

    units = _without_preprocessing_steps(entries.units)
    steps_left_out = len(entries.not_compiling) + len(entries.units) - len(units)
    # ninja lists a command with several sources only once, under the first of them.
    listed = {unit.source for unit in entries.units}
    for source, its_units in entries.other_sources.items():
        if source not in listed:
            units += its_units

    precompiled = PrecompiledHeaders(units, disk, reader.problems, leading_include)
    missing = {folder for folder in {unit.directory for unit in units} if not os.path.isdir(folder)}
    for unit in map(precompiled.resolved, units):
        if unit.directory in missing and unit.can_be_asked and disk.is_file(unit.source):
            yield with_absolute_paths(unit)
        else:
            yield unit

    yield from (Skipped(path, error) for error in entries.errors)
    yield from reader.option_files.problems()
    yield from reader.problems.rows()
    if entries.other_languages:
        yield Note(f"Left out {counted(entries.other_languages, 'command')} for other languages.")
    if steps_left_out:
        yield Note(f"Left out {counted(steps_left_out, 'step')} that the build runs without compiling.")


def _sort_entries(path: str, reader: EntryReader) -> _SortedEntries:
    entries = _SortedEntries()
    for number, raw in enumerate(raw_entries(path), start=1):
        name = f"entry {number}"
        try:
            entry = checked_entry(raw)
            name += f" ({storable(entry.file)})"
            if suffix(entry.file) in OTHER_LANGUAGES:
                entries.other_languages += 1
            elif units := reader.units(entry):
                by_source: dict[str, list[TranslationUnit]] = {}
                for unit in units:
                    by_source.setdefault(unit.source, []).append(unit)
                entries.units += by_source.pop(units[0].source)
                entries.other_sources |= by_source
            else:
                entries.not_compiling.append(name)
        except InputError as error:
            entries.errors.append(f"{name}: {error}")
    return entries


def _why_no_units(entries: _SortedEntries) -> str:
    if entries.errors:
        return entries.errors[0]
    if entries.not_compiling:
        return f"{entries.not_compiling[0]} compiles nothing, and it lists no C or C++ compile command"
    return "it lists no C or C++ compile command"


def _without_preprocessing_steps(units: list[TranslationUnit]) -> list[TranslationUnit]:
    """A step that only preprocesses, such as a module scan, adds nothing to a source that is compiled."""
    compiled = {unit.source for unit in units if "preprocesses" not in unit.flags.settings}
    return [
        unit for unit in units if "preprocesses" not in unit.flags.settings or unit.source not in compiled
    ]
