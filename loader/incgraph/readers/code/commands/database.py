"""Reads `compile_commands.json` into translation units."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from typing import Self

from pydantic import BaseModel, Field, ValidationError, model_validator

from incgraph.errors import InputError, cause_of
from incgraph.facts import Effect, Note, Problem, Skipped, storable
from incgraph.prose import counted
from incgraph.readers.code.commands import flags, words
from incgraph.readers.code.commands.units import Unit
from incgraph.readers.code.files.disk import Disk, parent
from incgraph.readers.code.files.project import suffix
from incgraph.readers.code.files.text import read_text

# What builds list beside C and C++.
_OTHER_LANGUAGES = frozenset(
    {
        ".f",
        ".for",
        ".f77",
        ".f90",
        ".f95",
        ".f03",
        ".f08",
        ".rs",
        ".swift",
        ".go",
        ".d",
        ".vala",
        ".asm",
        ".o",
        ".obj",
        ".a",
    }
)
_WINDOWS_PROGRAM = re.compile(r"(?i)[a-z]:[\\/]|.*\.exe$")


class Entry(BaseModel):
    directory: str
    file: str = Field(min_length=1)
    command: str | None = None
    arguments: list[str] | None = None
    output: str | None = None

    @model_validator(mode="after")
    def _is_usable(self) -> Self:
        if not self.arguments and not (self.command or "").strip():
            raise ValueError('it has neither "command" nor "arguments"')
        text = "".join(
            [self.directory, self.file, self.command or "", self.output or "", *(self.arguments or ())]
        )
        if b"\0" in os.fsencode(text):
            raise ValueError("it holds a NUL character")
        return self


def read_database(
    path: str, disk: Disk, path_map: Iterable[tuple[str, str]] = ()
) -> Iterator[Unit | Skipped | Problem | Note]:
    reader = _Reader(path, disk)
    causes: list[str] = []
    entries = _entries(path)
    foreign = 0
    for number, raw in enumerate(entries, start=1):
        try:
            entry = Entry.model_validate(raw)
            if suffix(entry.file) in _OTHER_LANGUAGES:
                foreign += 1
            else:
                yield reader.unit(entry)
        except ValidationError as error:
            causes.append(f"entry {number}: {_worded(error)}")
        except InputError as error:
            causes.append(f"entry {number} ({storable(entry.file)}): {error}")
    if len(causes) + foreign == len(entries):
        raise InputError(f"{path}: {causes[0] if causes else 'it lists no C or C++ compile command'}")
    yield from (Skipped(path, cause) for cause in causes)
    for name, cause in reader.lost_response_files.items():
        fix = (
            "Build with response files kept (ninja -d keeprsp), or export them expanded (ninja -t compdb -x)."
        )
        yield Problem("missing-response-file", name, f"its flags are unknown: {cause}", fix, Effect.HIDES)
    if foreign:
        yield Note(f"Left out {counted(foreign, 'command')} for other languages.")


def _entries(path: str) -> list[object]:
    text = read_text(path).rstrip()
    if not text:
        raise InputError(f"{path}: the file is empty")
    # The entries that `clang -MJ` writes each end in a comma, and are simply put between brackets.
    if text.endswith("]"):
        text = text[:-1].rstrip().removesuffix(",") + "]"
    try:
        entries = json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{path}:{error.lineno}: not valid JSON: {error.msg} (column {error.colno})"
        ) from error
    except (RecursionError, ValueError) as error:
        raise InputError(f"{path}: not a compile database: {error}") from error
    if not isinstance(entries, list):
        raise InputError(f"{path}: not a compile database, which is a JSON list of compile commands")
    return entries


def _worded(error: ValidationError) -> str:
    first = error.errors()[0]
    if first["type"] == "model_type":
        return 'expected an object with "directory", "file" and "command" or "arguments"'
    message = first["msg"].removeprefix("Value error, ")
    return f'"{first["loc"][0]}": {message.lower()}' if first["loc"] else message


class _Reader:
    def __init__(self, path: str, disk: Disk) -> None:
        self.lost_response_files: dict[str, str] = {}
        self._home = parent(os.path.realpath(path))
        self._disk = disk
        self._response_files: dict[tuple[str, bool], list[str]] = {}
        self._shared: dict[str, str] = {}  # Most words are in most commands.

    def unit(self, entry: Entry) -> Unit:
        command = entry.command or ""
        # Windows' rules keep backslashes, so they serve to learn whose rules apply.
        opening = flags.without_launchers(entry.arguments or words.split(command[:1000], windows=True))
        windows = flags.is_msvc(opening) or bool(opening and _WINDOWS_PROGRAM.match(opening[0]))
        directory = self._disk.folder(self._home, entry.directory, windows) or self._disk.locate(
            self._home, entry.directory, windows
        )
        given = flags.without_launchers(entry.arguments or words.split(command, windows))
        given = words.with_response_files(given, lambda name: self._response_file(directory, name, windows))
        if not given:
            raise InputError("the command names no compiler")
        given = list(map(self._shared.setdefault, given, given))
        msvc = flags.is_msvc(given)
        # To cl, /Users/me/a.c would read as /U.
        parsed = flags.parse([word for word in given[1:] if word != entry.file], msvc)
        windows = windows or msvc
        path = self._disk.file(directory, entry.file, windows) or self._disk.locate(
            directory, entry.file, windows
        )
        output = (entry.output or parsed.settings.get("output", "")).replace("\\" if windows else "/", "/")
        if not output or output.endswith("/"):
            output += path.rpartition("/")[2].rpartition(".")[0] + (".obj" if msvc else ".o")
        # CMake writes "output" relative to the top of the build, and -o relative to "directory".
        if entry.output and (own := parsed.settings.get("output")) and output.endswith("/" + own):
            output = own
        output = os.path.normpath(os.path.join(directory, output))
        return Unit(path, self._disk.real(path), directory, given, parsed, output, msvc, windows)

    def _response_file(self, directory: str, name: str, windows: bool) -> list[str]:
        path = self._disk.locate(directory, name, windows)
        if (path, windows) not in self._response_files:
            try:
                found = words.split(read_text(path), windows)
            except InputError as error:
                found = []
                # CMake names a map of C++ modules, written only during the build, which holds no search path.
                if not name.endswith(".modmap"):
                    self.lost_response_files[storable(path)] = cause_of(error)
            self._response_files[path, windows] = found
        return self._response_files[path, windows]
