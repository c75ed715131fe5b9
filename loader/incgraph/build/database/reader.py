"""Reads `compile_commands.json` into translation units."""

import os
from collections.abc import Iterable, Iterator

from incgraph.build.database.entries import entry_of, raw_entries
from incgraph.build.database.entry_reader import OTHER_LANGUAGES, EntryReader
from incgraph.build.database.lost_folder import from_the_top
from incgraph.build.database.precompiled import LeadingInclude, Precompiled
from incgraph.build.path_map import PathMap
from incgraph.build.units import TranslationUnit
from incgraph.errors import InputError
from incgraph.facts import Note, Problem, Skipped, storable
from incgraph.files.disk import Disk
from incgraph.files.project import suffix
from incgraph.prose import counted


def read_database(
    path: str, disk: Disk, leading_include: LeadingInclude, path_map: Iterable[tuple[str, str]] = ()
) -> Iterator[TranslationUnit | Skipped | Problem | Note]:
    reader = EntryReader(path, disk, PathMap(path_map))
    units: list[TranslationUnit] = []
    unlisted: dict[str, list[TranslationUnit]] = {}
    causes: list[str] = []
    idle: list[str] = []
    foreign = 0
    for number, raw in enumerate(raw_entries(path), start=1):
        name = f"entry {number}"
        try:
            entry = entry_of(raw)
            name += f" ({storable(entry.file)})"
            if suffix(entry.file) in OTHER_LANGUAGES:
                foreign += 1
            elif found := reader.units(entry):
                by_source: dict[str, list[TranslationUnit]] = {}
                for unit in found:
                    by_source.setdefault(unit.source, []).append(unit)
                units += by_source.pop(found[0].source)
                unlisted |= by_source
            else:
                idle.append(name)
        except InputError as error:
            causes.append(f"{name}: {error}")
    if not units:
        step = f"{idle[0]} compiles nothing, and " if idle else ""
        raise InputError(f"{path}: {causes[0] if causes else step + 'it lists no C or C++ compile command'}")
    # A step that only preprocesses, as in the scan for modules, adds nothing to a source that is compiled.
    compiled = {unit.source for unit in units if "preprocesses" not in unit.flags.settings}
    kept = [
        unit for unit in units if "preprocesses" not in unit.flags.settings or unit.source not in compiled
    ]
    steps = len(idle) + len(units) - len(kept)
    # ninja lists a command once, under the first of its sources.
    listed = {unit.source for unit in units}
    kept += [unit for source, own in unlisted.items() if source not in listed for unit in own]
    gone = {folder for folder in {unit.directory for unit in kept} if not os.path.isdir(folder)}
    for unit in map(Precompiled(kept, disk, reader.doubts, leading_include).replaced, kept):
        lost = unit.directory in gone and unit.can_be_asked and disk.is_file(unit.source)
        yield from_the_top(unit) if lost else unit
    yield from (Skipped(path, cause) for cause in causes)
    yield from reader.option_files.problems()
    yield from reader.doubts.problems()
    if foreign:
        yield Note(f"Left out {counted(foreign, 'command')} for other languages.")
    if steps:
        yield Note(f"Left out {counted(steps, 'step')} that the build runs without compiling.")
