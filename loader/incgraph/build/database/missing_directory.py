"""Lets a command run although its working directory is gone, as it is after `rm -r build`."""

import os
from functools import partial

from incgraph.build.flags.dialects import DIALECTS
from incgraph.build.flags.parser import FOLDER_KINDS, IncludeFlags, located
from incgraph.build.units import TranslationUnit

# The meanings of the options whose value is a path from the working directory.
_PATHS = (FOLDER_KINDS - {"prefixed", "prefixed-before"}) | {"prefix", "sysroot", "header-sysroot"}
# The meanings of those whose file is looked for there first, and then in other folders.
_SEARCHED_FOR = ("forced", "forced-macros", "specs")


def with_absolute_paths(unit: TranslationUnit) -> TranslationUnit:
    """`unit` with its relative paths made absolute, and `/` as its working directory."""
    return unit._replace(
        directory="/", arguments=_arguments(unit), environment=_environment(unit), flags=_flags(unit)
    )


def _absolute(directory: str, name: str) -> str:
    if name.startswith(("/", "=", "$SYSROOT")):
        return name
    path = os.path.normpath(os.path.join(directory, name))
    return path + "/" if name.endswith("/") else path  # The slash matters in a prefix.


def _absolute_if_file(directory: str, name: str) -> str:
    path = _absolute(directory, name)
    return path if os.path.isfile(path) else name


def _arguments(unit: TranslationUnit) -> list[str]:
    directory, arguments = unit.directory, unit.arguments.copy()
    for meaning, value, _, end in located(unit.arguments, DIALECTS[unit.dialect], unit.path):
        if not value:
            continue
        # An input that does not exist may be the value of an option that the dialect does not know.
        if meaning in _PATHS or (meaning == "input" and os.path.exists(_absolute(directory, value))):
            replacement = _absolute(directory, value)
        elif meaning in _SEARCHED_FOR:
            replacement = _absolute_if_file(directory, value)
        else:
            continue
        before, found, after = arguments[end - 1].rpartition(value)
        if found:
            arguments[end - 1] = before + replacement + after
    if "/" in arguments[0]:
        arguments[0] = _absolute(directory, arguments[0])
    return arguments


def _environment(unit: TranslationUnit) -> tuple[tuple[str, str], ...]:
    path_lists = {name for name, _, separator in DIALECTS[unit.dialect].folder_variables if separator == ":"}
    environment = []
    for name, value in unit.environment:
        if value and name in path_lists:
            value = ":".join(_absolute(unit.directory, folder) for folder in value.split(":"))
        environment.append((name, value))
    return tuple(environment)


def _flags(unit: TranslationUnit) -> IncludeFlags:
    flags, absolute = unit.flags, partial(_absolute, unit.directory)
    return flags._replace(
        folders=tuple((kind, absolute(folder)) for kind, folder in flags.folders),
        forced=tuple(_absolute_if_file(unit.directory, name) for name in flags.forced),
        settings={key: absolute(value) if key in _PATHS else value for key, value in flags.settings.items()},
    )
