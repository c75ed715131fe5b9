"""Most entries differ from an earlier one only in their source and their object, and need no parsing.

That makes a database of CMake's, with 70 flags a command, about four times as fast to read.
"""

import os
import re
from typing import NamedTuple

from incgraph.build.database.entries import DatabaseEntry
from incgraph.build.units import TranslationUnit
from incgraph.facts import SOURCE_SUFFIXES
from incgraph.files.disk import Disk
from incgraph.files.project import suffix

# A name that no shell, launcher or compiler reads anything into.
_PLAIN = re.compile(r"[\w./][\w./+-]*", re.A)
_OUTPUT = re.compile(r" -o (\S+)")


class CommandTemplate(NamedTuple):
    """An entry's directory, its source's suffix, and its command with marks for the source and the object."""

    key: tuple[str, str, str]
    file: str
    output: str


def shape_of(entry: DatabaseEntry) -> CommandTemplate | None:
    command, file = entry.command, entry.file
    if isinstance(command, str):
        output = found[1] if (found := _OUTPUT.search(command)) else ""
    else:
        output = command[command.index("-o") + 1] if "-o" in command[:-1] else ""
    if not (_PLAIN.fullmatch(file) and _PLAIN.fullmatch(output) and output.endswith((".o", ".obj"))):
        return None
    if suffix(file) not in SOURCE_SUFFIXES or (
        entry.output and not f"/{entry.output}".endswith(f"/{output}")
    ):
        return None
    text = command if isinstance(command, str) else "\0\0".join(["", *command])
    return CommandTemplate(
        (entry.directory, suffix(file), text.replace(output, "\0o").replace(file, "\0f")), file, output
    )


class Repeats:
    def __init__(self, disk: Disk) -> None:
        self._disk = disk
        self._models: dict[object, tuple[CommandTemplate, TranslationUnit, list[tuple[int, str]]]] = {}

    def remember(self, shape: CommandTemplate, unit: TranslationUnit) -> None:
        """Only if the two names serve as nothing but the source, the object and the depfile."""
        places = [
            (at, word) for at, word in enumerate(unit.arguments) if shape.output in word or shape.file in word
        ]
        usual = {shape.file, shape.output, shape.output + ".d"}
        others = (*unit.flags.forced, *(name for _, name in unit.flags.folders), *unit.flags.macros)
        settings = unit.flags.settings
        others += tuple(value for key, value in settings.items() if key not in ("output", "depfile"))
        marks = shape.key[2].count("\0o") + shape.key[2].count("\0f")
        if (
            len(places) == marks
            and all(word in usual for _, word in places)
            and not any(shape.output in text or shape.file in text for text in others)
            and unit.arguments.count(shape.file) == 1
            and settings.get("output") == shape.output
            and not unit.any_case
            and unit.path == self._disk.file(unit.directory, shape.file)
        ):
            self._models[shape.key] = shape, unit, places

    def unit(self, shape: CommandTemplate) -> TranslationUnit | None:
        if not (model := self._models.get(shape.key)):
            return None
        old, unit, places = model
        if not (path := self._disk.file(unit.directory, shape.file)):
            return None
        names = {old.file: shape.file, old.output: shape.output, old.output + ".d": shape.output + ".d"}
        words = unit.arguments.copy()
        for at, word in places:
            words[at] = names[word]
        settings = {key: names.get(value, value) for key, value in unit.flags.settings.items()}
        return unit._replace(
            path=path,
            source=self._disk.real(path),
            arguments=words,
            flags=unit.flags._replace(settings=settings),
            output=os.path.normpath(os.path.join(unit.directory, shape.output)),
        )
