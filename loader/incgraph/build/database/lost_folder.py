"""Lets a command run although its working folder is gone, as after `rm -r build` with the database kept."""

import os

from incgraph.build.flags import parser
from incgraph.build.flags.dialects import DIALECTS
from incgraph.build.units import TranslationUnit

_PATHS = (parser.FOLDERS - {"prefixed", "prefixed-before"}) | {"input", "prefix", "sysroot", "header-sysroot"}
_SEARCHED_FOR = ("forced", "forced-macros", "specs")


def from_the_top(unit: TranslationUnit) -> TranslationUnit:
    """`unit` with absolute paths, to be run in `/`."""

    def absolute(name: str) -> str:
        if name.startswith(("/", "=", "$SYSROOT")):
            return name
        return os.path.normpath(os.path.join(unit.directory, name)) + "/" * name.endswith("/")

    def searched_for(name: str) -> str:
        return absolute(name) if os.path.isfile(absolute(name)) else name

    dialect, words = DIALECTS[unit.dialect], [*unit.arguments]
    for meaning, value, _, end in parser.located(unit.arguments, dialect, unit.path):
        if value and (meaning in _PATHS or meaning in _SEARCHED_FOR):
            before, found, after = words[end - 1].rpartition(value)
            if found and (meaning != "input" or os.path.exists(absolute(value))):
                words[end - 1] = before + (absolute if meaning in _PATHS else searched_for)(value) + after
    if "/" in words[0]:
        words[0] = absolute(words[0])
    variables = {name for name, _, separator in dialect.folder_variables if separator == ":"}
    environment = tuple(
        (name, ":".join(map(absolute, value.split(":"))) if value and name in variables else value)
        for name, value in unit.environment
    )
    moved = unit.flags._replace(
        folders=tuple((kind, absolute(name)) for kind, name in unit.flags.folders),
        forced=tuple(map(searched_for, unit.flags.forced)),
        settings={
            key: absolute(value) if key in _PATHS else value for key, value in unit.flags.settings.items()
        },
    )
    return unit._replace(directory="/", arguments=words, environment=environment, flags=moved)
