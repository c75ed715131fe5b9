"""Parses the JSON of a compile database, and checks that each entry has the fields that it must have."""

import json
import os
from typing import NamedTuple

from incgraph.errors import InputError
from incgraph.files.text import read_text


class DatabaseEntry(NamedTuple):
    """One entry, with its paths and its command as they are written."""

    directory: str
    file: str
    command: str | list[str]  # Text for a shell, or arguments. Empty for one of ninja's phony steps.
    output: str


def raw_entries(path: str) -> list[object]:
    """The items of the file's list, not yet checked, so that one bad entry need not spoil the rest."""
    text = read_text(path).rstrip()
    if not text:
        raise InputError(f"{path}: the file is empty")
    # The entries that `clang -MJ` writes each end in a comma, and are joined with or without brackets.
    if text.endswith("]"):
        text = text[:-1].rstrip().removesuffix(",") + "]"
    elif text.lstrip().startswith("{") and '"file"' in text:
        text = f"[{text.removesuffix(',')}]"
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


def checked_entry(raw: object) -> DatabaseEntry:
    """Raises an `InputError` that says what is wrong with the entry.

    This does without pydantic, whose import takes longer than reading a thousand entries.
    """
    if not isinstance(raw, dict):
        raise InputError('expected an object with "directory", "file" and "command" or "arguments"')
    for key in ("directory", "file", "command", "output"):
        value = raw.get(key)
        if value is None and key in ("directory", "file"):
            raise InputError(f'"{key}": field required')
        if value is not None and not isinstance(value, str):
            raise InputError(f'"{key}": input should be a valid string')
    arguments = raw.get("arguments")
    if arguments is not None and not (isinstance(arguments, list) and set(map(type, arguments)) <= {str}):
        raise InputError('"arguments": input should be a list of strings')

    command = (raw.get("command") or "").strip()
    entry = DatabaseEntry(raw["directory"], raw["file"], arguments or command, raw.get("output") or "")
    may_be_phony = "command" in raw and entry.output and not entry.output.endswith((".o", ".obj"))
    if not entry.command and not may_be_phony:
        raise InputError('it has neither "command" nor "arguments"')
    if not entry.file and not entry.output:
        raise InputError('"file": it is empty')
    _check_characters("".join([entry.directory, entry.file, command, entry.output, *(arguments or ())]))
    return entry


def _check_characters(text: str) -> None:
    """JSON can hold characters that no path or argument can."""
    if "\0" in text:
        raise InputError("it holds a NUL character")
    try:
        os.fsencode(text)
    except UnicodeEncodeError as error:
        raise InputError("it holds half of a surrogate pair") from error
