"""A shortcut for the entries that differ from an earlier one only in their source and their object.

`cc -Iinc -c a.c -o a.o` and `cc -Iinc -c b.c -o b.o` have one template: the command with a mark in the place
of each of the two names. Only the first is parsed. The second's unit is a copy with the names exchanged. That
makes a database of CMake's, with 70 flags a command, about four times as fast to read.

The copy must equal what parsing would give. So a unit serves as a model only if its two names are used as
nothing but the source, the object and the depfile.
"""

import os
import re
from typing import NamedTuple

from incgraph.build.database.entries import DatabaseEntry
from incgraph.build.units import TranslationUnit
from incgraph.facts import SOURCE_SUFFIXES
from incgraph.files.disk import Disk
from incgraph.files.project import suffix

# A name in which no shell, launcher or compiler sees a special meaning.
_PLAIN_NAME = re.compile(r"[\w./][\w./+-]*", re.A)
_OUTPUT_OPTION = re.compile(r" -o (\S+)")
# No entry holds a NUL, so these cannot be confused with its own text.
_FILE_MARK, _OUTPUT_MARK, _ARGUMENT_MARK = "\0f", "\0o", "\0\0"


class CommandTemplate(NamedTuple):
    """An entry, divided into what it may share with others and its own two names."""

    key: tuple[str, str, str]  # The directory, the source's suffix, and the command with its marks.
    file: str
    output: str

    def names(self) -> tuple[str, str, str]:
        """The source, the object and the depfile."""
        return self.file, self.output, self.output + ".d"

    def is_named_in(self, text: str) -> bool:
        return self.output in text or self.file in text


class _Model(NamedTuple):
    template: CommandTemplate
    unit: TranslationUnit
    positions: list[int]  # Of the arguments that are one of the template's names.


def template_of(entry: DatabaseEntry) -> CommandTemplate | None:
    """None unless the entry compiles a plainly named source, with `-o`, into a plainly named object."""
    command, file = entry.command, entry.file
    output = _value_of_output_option(command)
    if not (_PLAIN_NAME.fullmatch(file) and suffix(file) in SOURCE_SUFFIXES):
        return None
    if not (_PLAIN_NAME.fullmatch(output) and output.endswith((".o", ".obj"))):
        return None
    if entry.output and not f"/{entry.output}".endswith(f"/{output}"):
        return None
    text = command if isinstance(command, str) else _ARGUMENT_MARK.join(["", *command])
    marked = text.replace(output, _OUTPUT_MARK).replace(file, _FILE_MARK)
    return CommandTemplate((entry.directory, suffix(file), marked), file, output)


def _value_of_output_option(command: str | list[str]) -> str:
    if isinstance(command, str):
        found = _OUTPUT_OPTION.search(command)
        return found[1] if found else ""
    return command[command.index("-o") + 1] if "-o" in command[:-1] else ""


class TemplateCache:
    """Keeps one parsed unit for each template, and makes the units of later entries from it."""

    def __init__(self, disk: Disk) -> None:
        self._disk = disk
        self._models: dict[tuple[str, str, str], _Model] = {}

    def remember(self, template: CommandTemplate, unit: TranslationUnit) -> None:
        """Keeps `unit` as the model of its template, if it is fit to be one."""
        flags, marked_command = unit.flags, template.key[2]
        positions = [index for index, each in enumerate(unit.arguments) if template.is_named_in(each)]
        marks = marked_command.count(_OUTPUT_MARK) + marked_command.count(_FILE_MARK)
        other_values = [*flags.forced, *(folder for _, folder in flags.folders), *flags.macros]
        other_values += [value for key, value in flags.settings.items() if key not in ("output", "depfile")]
        if (
            len(positions) == marks
            and all(unit.arguments[index] in template.names() for index in positions)
            and not any(map(template.is_named_in, other_values))
            and unit.arguments.count(template.file) == 1
            and flags.settings.get("output") == template.output
            and not unit.any_case
            and unit.path == self._disk.file(unit.directory, template.file)
        ):
            self._models[template.key] = _Model(template, unit, positions)

    def unit(self, template: CommandTemplate) -> TranslationUnit | None:
        """None if the entry has to be parsed, because it has no model or its source does not exist."""
        model = self._models.get(template.key)
        if not model:
            return None
        unit = model.unit
        path = self._disk.file(unit.directory, template.file)
        if not path:
            return None
        new_names = dict(zip(model.template.names(), template.names(), strict=True))
        arguments = unit.arguments.copy()
        for index in model.positions:
            arguments[index] = new_names[arguments[index]]
        settings = {key: new_names.get(value, value) for key, value in unit.flags.settings.items()}
        return unit._replace(
            path=path,
            source=self._disk.real(path),
            arguments=arguments,
            flags=unit.flags._replace(settings=settings),
            output=os.path.normpath(os.path.join(unit.directory, template.output)),
        )
