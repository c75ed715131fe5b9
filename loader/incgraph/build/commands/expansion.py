"""Completes a compiler's call with the arguments that it gets from elsewhere, and parses the result.

Those come from environment variables such as cl's `CL`, from response files, from Clang's `--config` files
and from GCC's `-specs`. All but the specs are written into the arguments, so later steps need not know them.
"""

import os
import re
from functools import partial
from typing import NamedTuple

from incgraph.build.commands.architectures import Slices, slices
from incgraph.build.commands.launchers import CompilerCall
from incgraph.build.commands.option_files import OptionFiles
from incgraph.build.commands.response_files import with_response_files
from incgraph.build.commands.splitting import split
from incgraph.build.flags.dialects.dialect import Dialect
from incgraph.build.flags.dialects.gnu import GNU
from incgraph.build.flags.parser import FileArgument, IncludeFlags, parse, without

_WITH_COMMENTS_IN_RESPONSE_FILES = ("iar", "ti", "armcc")


class ParsedCall(NamedTuple):
    """A compiler's complete call for one architecture, and what its arguments say."""

    call: CompilerCall
    flags: IncludeFlags
    files: list[FileArgument]
    assumed_architecture: str  # As in `Slices.assumed`.


def parse_call(call: CompilerCall, option_files: OptionFiles, windows: bool, file: str) -> list[ParsedCall]:
    """One result for each architecture that the call compiles for. `file` is the source of its entry."""
    dialect, directory = call.dialect or GNU, call.directory
    arguments, environment = _with_variables(call, dialect, windows)
    if call.environment_file:
        environment |= option_files.variables(directory, call.environment_file)

    has_comments = dialect.name in _WITH_COMMENTS_IN_RESPONSE_FILES
    read = partial(option_files.response, directory, windows, has_comments)
    arguments = arguments[:1] + with_response_files(arguments[1:], read, dialect.option_files)
    flags, files = parse(arguments, dialect, environment, file)

    if "config" in flags.settings:
        configs = [each for each in files if each.meaning == "config"]
        added = [
            each for config in configs for each in option_files.config(config.value, arguments, directory)
        ]
        arguments = [arguments[0], *added, *without(arguments, configs)[1:]]
        flags, files = parse(arguments, dialect, environment, file)

    commands, assumed_architecture = slices(arguments) if dialect is GNU else Slices([arguments])
    parsed = []
    for command in commands:
        if command is not arguments:
            flags, files = parse(command, dialect, environment, file)
        if "specs" in flags.settings:
            flags = _with_specs(flags, files, option_files, directory)
        complete_call = call._replace(arguments=command, environment=environment)
        parsed.append(ParsedCall(complete_call, flags, files, assumed_architecture))
    return parsed


def _with_variables(call: CompilerCall, dialect: Dialect, windows: bool) -> tuple[list[str], dict[str, str]]:
    """The arguments with those that variables hold, and the environment without those variables."""
    arguments = call.arguments
    environment = {}
    for name, value in call.environment.items():
        if re.fullmatch(dialect.variables_before, name):
            arguments = [arguments[0], *split(value, windows), *arguments[1:]]
        elif re.fullmatch(dialect.variables_after, name):
            arguments = [*arguments, *split(value, windows)]
        else:
            environment[name] = value
    return arguments, environment


def _with_specs(
    own: IncludeFlags, files: list[FileArgument], option_files: OptionFiles, directory: str
) -> IncludeFlags:
    """Adds what the specs files say. GCC puts that after the command's `-I`, and before its other options."""
    tool_folders = [os.path.join(directory, folder) for kind, folder in own.folders if kind == "tools"]
    arguments = ["gcc"]
    for each in files:
        if each.meaning == "specs":
            arguments += option_files.specs(each.value, [directory, *tool_folders])
    added, _ = parse(arguments, GNU)
    before = [(kind, folder) for kind, folder in added.folders if kind != "include"]
    after = [(kind, folder) for kind, folder in added.folders if kind == "include"]
    return IncludeFlags(
        folders=(*before, *own.folders, *after),
        forced=added.forced + own.forced,
        macros=added.macros + own.macros,
        settings={**added.settings, **own.settings},
    )
