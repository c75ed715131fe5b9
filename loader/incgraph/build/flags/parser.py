"""Reads a compiler's arguments for what they say about includes: folders, forced includes and macros.

`located` gives each option its meaning from the dialect's table, and `parse` sums those up as `IncludeFlags`.
Both run for tens of thousands of commands, so they work with plain tuples and cache what they can.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache
from operator import length_hint
from typing import NamedTuple

from incgraph.build.flags.dialects.dialect import Dialect, Option
from incgraph.build.flags.dialects.gnu import GNU
from incgraph.build.flags.pass_through import SEPARATE_WRAPPERS, is_followed_by_depfile, is_wrapper, unwrapped

FOLDER_KINDS = frozenset({
    "quote",             # -iquote
    "include",           # -I
    "framework",         # -F
    "path",              # CPATH
    "prefixed-before",   # -iwithprefixbefore
    "tools",             # -B, whose subfolder `include` is searched
    "system",            # -isystem
    "system-framework",  # -iframework
    "prefixed",          # -iwithprefix
    "c", "c++", "objective-c", "objective-c++",  # For one language, as with C_INCLUDE_PATH
    "library-folder",    # -stdlib++-isystem
    "internal",          # The toolchain's own, as with cl's INCLUDE
    "after",             # -idirafter
    "embed",             # --embed-dir
})  # fmt: skip
"""The ways in which a command can add a folder to the include path. `include_paths` has their order."""

_LOCATED_MEANINGS = frozenset({"input", "forced", "precompiled", "config", "specs"})
_MOST_CACHED_ARGUMENTS = 1 << 16

LocatedOption = tuple[str, str, int, int]
"""An option's meaning and value, then the start and the end of the slice of the arguments that holds it."""

_HandedOn = tuple[str, str, int, int]
"""An argument for a later stage: its wrapper, the argument, and the slice of the command that holds it."""


class IncludeFlags(NamedTuple):
    """All that a command says about how its includes are found."""

    folders: tuple[tuple[str, str], ...]  # Pairs of a kind in `FOLDER_KINDS` and a folder as it is written.
    forced: tuple[str, ...]  # The forced includes in the order of reading: `-imacros`, then `-include`.
    macros: tuple[str, ...]  # Each as it would follow `#define`.
    settings: Mapping[str, str]  # By meaning, the last value of each other option. A switch has "".


class FileArgument(NamedTuple):
    """A file that a command names, and where, so that it can be taken out of the command or replaced."""

    meaning: str  # `input`, `forced`, `precompiled`, `config` or `specs`.
    value: str
    positions: range  # The indexes of the option and its value among the arguments.
    language: str = ""  # For an input, what the last `-x` before it said.


def parse(
    arguments: Sequence[str],
    dialect: Dialect,
    environment: Mapping[str, str] | None = None,
    file: str = "",
) -> tuple[IncludeFlags, list[FileArgument]]:
    """The flags of a command, and the files that it names. `arguments` and `file` are as for `located`."""
    folders: list[tuple[str, str]] = []
    forced: dict[str, list[str]] = {"forced-macros": [], "forced": []}
    macros: dict[str, str] = {}
    settings: dict[str, str] = {}
    files: list[FileArgument] = []
    environment = environment or {}
    for meaning, value, start, end in located(arguments, dialect, file):
        if meaning == "define":
            name, definition = _definition(value)
            macros[name] = definition
        elif meaning in FOLDER_KINDS:
            prefix = settings.get("prefix", "") if meaning.startswith("prefixed") else ""
            folders.append((meaning, prefix + value))
        elif meaning == "undefine":
            macros.pop(value, None)
        elif meaning == "barrier":  # `-I-` leaves the folders before it to quoted includes.
            folders = [("quote" if kind == "include" else kind, folder) for kind, folder in folders]
            settings["no-own-folder"] = ""
        elif meaning.endswith("-in-sysroot"):
            folders.append((meaning.removesuffix("-in-sysroot"), "=" + value))
        elif meaning == "system-variable":
            folders += [("system", folder) for folder in environment.get(value, "").split(";") if folder]
        elif meaning in forced:
            forced[meaning].append(value)
        elif meaning != "input":
            settings[meaning] = value
        if meaning in _LOCATED_MEANINGS:
            files.append(FileArgument(meaning, value, range(start, end), settings.get("language", "")))
    if environment:
        folders += _folders_in_variables(dialect, environment)
    all_forced = (*forced["forced-macros"], *forced["forced"])
    return IncludeFlags(tuple(folders), all_forced, tuple(macros.values()), settings), files


def without(arguments: list[str], unwanted: list[FileArgument]) -> list[str]:
    """`arguments` less some of the files that `parse` found in them, and the options that name those."""
    positions = {position for each in unwanted for position in each.positions}
    return [argument for position, argument in enumerate(arguments) if position not in positions]


@lru_cache(maxsize=4096)
def _definition(value: str) -> tuple[str, str]:
    """The name and the definition in the value of a `-D`: `F(x)=x` gives `F` and `F(x) x`."""
    head, equals, body = value.partition("=")
    return head.partition("(")[0], f"{head} {body if equals else 1}"


def _folders_in_variables(dialect: Dialect, environment: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    for pattern, kind, separator in dialect.folder_variables:
        for name, value in environment.items():
            if not value or not re.fullmatch(pattern, name):
                continue
            for folder in value.split(";" if ";" in value else separator):
                if folder or separator == ":":  # To GCC and Clang an empty element is the working directory.
                    yield kind, folder.strip() or "."


class _OptionCache(dict[str, Option | None]):
    """What each argument means in one dialect. Most arguments recur in most commands of a build."""

    def __init__(self, dialect: Dialect) -> None:
        self._dialect = dialect

    def __missing__(self, argument: str) -> Option | None:
        if len(self) > _MOST_CACHED_ARGUMENTS:
            self.clear()
        option: Option | None
        if is_wrapper(argument):
            option = "wrapper", (None if argument in SEPARATE_WRAPPERS else argument)
        else:
            option = self._dialect.option(argument)
        self[argument] = option
        return option


_option_cache = cache(_OptionCache)


def located(arguments: Sequence[str], dialect: Dialect, file: str) -> list[LocatedOption]:
    """The options that the dialect's table knows, in the order in which the preprocessor gets them.

    `arguments` begin with the compiler's name. `file` counts as an input whatever it looks like, since cl
    would read `/Users/a.c` as the option `/U`. What nvcc hands to the host's compiler comes first, and what
    a wrapper such as `-Wp,` hands on comes last, as they do in the compilers.
    """
    own: list[LocatedOption] = []
    for_host: list[_HandedOn] = []
    passed_through: list[_HandedOn] = []
    options, list_separators, count = _option_cache(dialect), dialect.lists, len(arguments)
    remaining = iter(arguments)
    next(remaining, None)
    for argument in remaining:
        option = ("input", argument) if argument == file else options[argument]
        if option is None:
            continue
        meaning, value = option
        start = count - length_hint(remaining) - 1  # Cheaper than counting the arguments that are skipped.
        end = start + 1
        if value is None:
            value = next(remaining, "")
            end += 1
        if meaning == "wrapper":
            passed_through += [(*pair, start, end) for pair in unwrapped(arguments[start:end])]
        elif meaning == "host":
            for_host += [
                ("", inner, start, end) for inner in value.replace(",", " ").replace('"', "").split()
            ]
        elif meaning == "end":
            break
        elif meaning == "inputs":
            own += [("input", name, index, index + 1) for index, name in enumerate(remaining, end)]
        elif meaning in list_separators:
            own += [(meaning, part, start, end) for part in value.split(list_separators[meaning]) if part]
        else:
            own.append((meaning, value, start, end))
    if not for_host and not passed_through:
        return own
    return [*_options_handed_on(for_host), *own, *_options_handed_on(passed_through)]


def _options_handed_on(arguments: list[_HandedOn]) -> Iterator[LocatedOption]:
    """Reads them as GCC's options. A value may have a wrapper of its own: `-Xclang -include -Xclang a.h`."""
    remaining = iter(arguments)
    for wrapper, argument, start, end in remaining:
        option = (
            ("depfile", None) if is_followed_by_depfile(wrapper, argument) else _option_cache(GNU)[argument]
        )
        if option is None or option[0] in ("input", "inputs", "wrapper"):
            continue
        meaning, value = option
        if value is None:
            _, value, _, end = next(remaining, ("", "", start, end))
        yield meaning, value, start, end
