"""Splits a command for Apple's universal binaries into one command for each architecture.

Given `-arch arm64 -arch x86_64`, Clang compiles the source twice, with different macros, and joins the
results into one object file. It refuses to preprocess such a command. `-Xarch_arm64 FLAG` gives FLAG to one
of those runs. Both options are resolved here, so that nothing later has to know them.
"""

import platform
import re
from collections.abc import Iterator
from typing import NamedTuple

from incgraph.build.flags.dialects import program_name
from incgraph.build.flags.dialects.gnu import GNU
from incgraph.build.flags.pass_through import SEPARATE_WRAPPERS

_XARCH = "-Xarch_"
_APPLE = re.compile(r"-(?:apple|darwin|macos|ios|tvos|watchos)|-macho")
# In a command that also compiles for a GPU, `-Xarch_` chooses between the host and the devices.
_OFFLOADING = re.compile(
    r"--(?:offload-|cuda-gpu-)arch|-fopenmp-targets|-fsycl|(?:-x)?(?:cuda|hip)$|[^-].*\.(?:cu|hip)$"
)


class Slices(NamedTuple):
    """One command for each slice, as Apple calls the part of a universal binary for one architecture."""

    commands: list[list[str]]
    assumed: str = ""  # The architecture that had to be guessed to choose among `-Xarch_` flags, if any.


def slices(arguments: list[str]) -> Slices:
    """`arguments` begin with the name of a compiler that takes GCC's options."""
    if arguments.count("-arch") < 2 and _XARCH not in "".join(arguments):
        return Slices([arguments])
    if any(map(_OFFLOADING.match, arguments)):
        return Slices([arguments])
    options = list(_options(arguments))
    target = _target(arguments[0], options)
    is_apple = bool(_APPLE.search(target))
    named = [value for option, *values in options if option == "-arch" for value in values]
    if named and (is_apple or not target):
        return Slices([_command_for(name, options) for name in dict.fromkeys(named)])
    # The command compiles once, for its target or else for this machine.
    default = _apples_name(target.partition("-")[0] or platform.machine())
    has_choices = any(option.startswith(_XARCH) and option != "-Xarch_host" for option, *_ in options)
    assumed = default if has_choices and not is_apple else ""
    return Slices([_command_for(default, options)], assumed)


def _options(arguments: list[str]) -> Iterator[list[str]]:
    """Each argument, with the next one if that is its value. `-Xlinker -arch` thus names no architecture."""
    remaining = iter(arguments)
    for argument in remaining:
        takes_next = argument in GNU.separate or argument in SEPARATE_WRAPPERS or argument.startswith(_XARCH)
        value = next(remaining, None) if takes_next else None
        yield [argument] if value is None else [argument, value]


def _target(compiler: str, options: list[list[str]]) -> str:
    """The triple in the command or in the name of an Apple cross compiler. Empty for the default one."""
    name = program_name(compiler)
    target = name if _APPLE.search(name) else ""
    for option, *values in options:
        if option == "-target" and values:
            target = values[0]
        elif option.startswith("--target="):
            target = option.removeprefix("--target=")
    return target


def _command_for(architecture: str, options: list[list[str]]) -> list[str]:
    """The command without the `-arch` and `-Xarch_` options of the other architectures."""
    arguments = []
    for option, *values in options:
        if option.startswith(_XARCH):
            if _apples_name(option.removeprefix(_XARCH)) in (architecture, "host"):
                arguments += values
        elif option != "-arch" or values == [architecture]:
            arguments += [option, *values]
    return arguments


def _apples_name(architecture: str) -> str:
    return "arm64" if architecture == "aarch64" else architecture
