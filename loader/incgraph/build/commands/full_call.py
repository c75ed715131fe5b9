"""A compiler's call, parsed with all that files and variables add to it."""

import os
import re
from functools import partial
from typing import NamedTuple

from incgraph.build.commands.architectures import slices
from incgraph.build.commands.launchers import Call
from incgraph.build.commands.option_files import OptionFiles
from incgraph.build.commands.splitting import split, with_response_files
from incgraph.build.flags import parser
from incgraph.build.flags.dialects.gnu import GNU
from incgraph.build.flags.parser import Argument, IncludeFlags


class Parsed(NamedTuple):
    call: Call
    flags: IncludeFlags
    arguments: list[Argument]
    assumed_architecture: str  # As in `Slices.assumed`.


def parse_call(call: Call, files: OptionFiles, windows: bool, file: str) -> list[Parsed]:
    """One for each architecture that the call compiles for."""
    dialect, directory, given = call.dialect or GNU, call.directory, call.words
    environment = call.environment
    if call.environment_file:
        environment = environment | files.variables(directory, call.environment_file)
    for name, value in call.environment.items():
        if re.fullmatch(dialect.variables_before, name):
            given = [given[0], *split(value, windows), *given[1:]]
        elif re.fullmatch(dialect.variables_after, name):
            given = [*given, *split(value, windows)]
        else:
            continue
        environment = {other: text for other, text in environment.items() if other != name}
    read = partial(files.response, directory, windows, dialect.name in ("iar", "ti", "armcc"))
    given = given[:1] + with_response_files(given[1:], read, dialect.option_files)
    found, arguments = parser.parse(given, dialect, environment, file)
    if "config" in found.settings:
        configs = [argument for argument in arguments if argument.meaning == "config"]
        added = [word for config in configs for word in files.config(config.value, given, directory)]
        given = [given[0], *added, *without(given, configs)[1:]]
        found, arguments = parser.parse(given, dialect, environment, file)
    commands, assumed = slices(given) if dialect is GNU else ([given], "")
    parsed = []
    for command in commands:
        if command is not given:
            found, arguments = parser.parse(command, dialect, environment, file)
        if "specs" in found.settings:
            found = _with_specs(files, found, arguments, directory)
        own_call = call._replace(words=command, environment=environment)
        parsed.append(Parsed(own_call, found, arguments, assumed))
    return parsed


def _with_specs(
    files: OptionFiles, own: IncludeFlags, arguments: list[Argument], directory: str
) -> IncludeFlags:
    """GCC puts what they say after the command's `-I`, and before its other options."""
    tools = [os.path.join(directory, folder) for kind, folder in own.folders if kind == "tools"]
    names = [argument.value for argument in arguments if argument.meaning == "specs"]
    given = [word for name in names for word in files.specs(name, [directory, *tools])]
    added, _ = parser.parse(["gcc", *given], GNU)
    folders = [folder for folder in added.folders if folder[0] != "include"]
    folders += [*own.folders, *(folder for folder in added.folders if folder[0] == "include")]
    settings = {**added.settings, **own.settings}
    return IncludeFlags(tuple(folders), added.forced + own.forced, added.macros + own.macros, settings)


def without(given: list[str], arguments: list[Argument]) -> list[str]:
    places = {place for argument in arguments for place in argument.places}
    return [word for place, word in enumerate(given) if place not in places]
