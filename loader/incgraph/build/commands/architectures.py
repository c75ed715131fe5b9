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
from incgraph.build.flags.pass_through import SEPARATE

_FOR_ONE = "-Xarch_"
_APPLE = re.compile(r"-(?:apple|darwin|macos|ios|tvos|watchos)|-macho")
# In a command that also compiles for a GPU, `-Xarch_` chooses between the host and the devices.
_OFFLOADING = re.compile(
    r"--(?:offload-|cuda-gpu-)arch|-fopenmp-targets|-fsycl|(?:-x)?(?:cuda|hip)$|[^-].*\.(?:cu|hip)$"
)


class Slices(NamedTuple):
    """Apple calls the part of a universal binary for one architecture a slice."""

    commands: list[list[str]]
    assumed: str = ""  # The architecture, if the command does not settle which `-Xarch_` flags apply.


def slices(words: list[str]) -> Slices:
    """`words` begin with the name of a compiler that takes GCC's options."""
    if words.count("-arch") < 2 and _FOR_ONE not in "".join(words):
        return Slices([words])
    if any(map(_OFFLOADING.match, words)):
        return Slices([words])
    options = list(_options(words))
    target = _target(words[0], options)
    is_apple = bool(_APPLE.search(target))
    named = [value for option, *values in options if option == "-arch" for value in values]
    if named and (is_apple or not target):
        return Slices([_command_for(name, options) for name in dict.fromkeys(named)])
    default = _apples_name(target.partition("-")[0] or platform.machine())
    is_chosen = any(option.startswith(_FOR_ONE) and option != "-Xarch_host" for option, *_ in options)
    return Slices([_command_for(default, options)], default if is_chosen and not is_apple else "")


def _options(words: list[str]) -> Iterator[list[str]]:
    """Each word, with the next one if that is its value. `-Xlinker -arch` thus names no architecture."""
    remaining = iter(words)
    for word in remaining:
        takes_next = word in GNU.separate or word in SEPARATE or word.startswith(_FOR_ONE)
        value = next(remaining, None) if takes_next else None
        yield [word] if value is None else [word, value]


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
    words = []
    for option, *values in options:
        if option.startswith(_FOR_ONE):
            if _apples_name(option.removeprefix(_FOR_ONE)) in (architecture, "host"):
                words += values
        elif option != "-arch" or values == [architecture]:
            words += [option, *values]
    return words


def _apples_name(architecture: str) -> str:
    return "arm64" if architecture == "aarch64" else architecture
