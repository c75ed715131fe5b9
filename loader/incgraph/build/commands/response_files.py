"""Replaces each `@file` in a command by the arguments in that file, however deeply such files nest."""

from collections.abc import Callable, Iterator
from itertools import chain

from incgraph.errors import InputError
from incgraph.limits import MAX_COMMAND_ARGUMENTS, MAX_NESTING

# On macOS these begin a library's install name, and are no response files.
_INSTALL_NAMES = ("@rpath", "@loader_path", "@executable_path")
_TAKING_LISTS = ("--options-file", "-optf")


def with_response_files(
    arguments: list[str], read: Callable[[str], list[str]], options: tuple[str, ...] = ()
) -> list[str]:
    """`read` gives the arguments in a file. `options` name such a file as `@` does, like armcc's `--via`."""
    joined = " ".join(arguments)
    may_name_files = "@" in joined or any(option in joined for option in options)
    if not may_name_files and len(arguments) <= MAX_COMMAND_ARGUMENTS:
        return arguments

    expanded: list[str] = []
    unfinished = [iter(arguments)]  # The rest of the command, then of each file that is being read.
    count = 0
    while unfinished:
        argument = next(unfinished[-1], None)
        if argument is None:
            unfinished.pop()
            continue
        count += 1
        if count > MAX_COMMAND_ARGUMENTS:
            raise InputError(f"the command is over the limit of {MAX_COMMAND_ARGUMENTS:,} words")
        names = _files_named(argument, unfinished[-1], options)
        if not names:
            expanded.append(argument)
        elif len(unfinished) > MAX_NESTING:
            raise InputError(f"{names[0]}: response files nest deeper than the limit of {MAX_NESTING}")
        else:
            unfinished.append(chain.from_iterable(map(read, names)))
    return expanded


def _files_named(argument: str, following: Iterator[str], options: tuple[str, ...]) -> list[str]:
    """The response files that `argument` names. A name that is the next argument is taken off `following`."""
    if argument.startswith("@"):
        return [] if argument.startswith(_INSTALL_NAMES) else [argument[1:]]
    option, _, name = argument.partition("=")
    if option in options:
        name = name or next(following, "")
        return name.split(",") if option in _TAKING_LISTS else [name]
    if argument.startswith("-@") and "-@" in options:
        return [argument[2:]]
    return []
