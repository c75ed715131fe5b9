"""Divides a command: what we apply ourselves, and the rest, which the compiler is asked about once."""

import os
import re
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from incgraph.readers.code.commands.search_paths import SearchPath
from incgraph.readers.code.commands.units import Unit
from incgraph.readers.code.commands.wrapped import wrapped
from incgraph.readers.code.compiler.command import harmless
from incgraph.readers.code.files.disk import Disk
from incgraph.readers.code.preprocessor.compilers import FOLDER_OPTIONS, Compiler, Invocation
from incgraph.readers.code.preprocessor.doubt import UndecidableError
from incgraph.readers.code.preprocessor.lexed import name_in

_APPLIED = re.compile(
    r"(-I|-iquote|-isystem(?!-after)|-idirafter|-D|-U|-include(?!-pch)|-imacros|--embed-dir)(.*)", re.S
)
# These differ from unit to unit, and change no macro.
_IDLE = re.compile(
    r"-W(?!(?:no-)?deprecated$)|-f(?:random-seed|\w+-prefix-map|debug-compilation-dir|module-file)|--$"
)
# With one of these, the order of the folders is left to the compiler.
_ODD_FOLDER = re.compile(r"-i(?!sysroot)|--include|-F|-cxx-isystem|-stdlib\+\+-isystem|-internal-")
_UNSUPPORTED = re.compile(
    r"-(?:i?vfsoverlay|traditional|remap|fpreprocessed|fms-compatibility$|f(?:input|exec)-charset=(?!(?i:utf-?8)))"
)
_WITH_VALUE = frozenset({"-x", "-Xlinker", "-Xassembler", "-mllvm"})


class Setup(NamedTuple):
    invocation: Invocation
    folders: tuple[tuple[str, str], ...]  # Each option of `FOLDER_OPTIONS`, and its folder as written.
    macros: dict[bytes, bytes | None]
    macro_files: list[str]  # `-imacros`
    forced: list[str]
    embed_folders: tuple[str, ...]


def divide(unit: Unit, given: tuple[str, ...]) -> Setup:
    """`given` are the folders of `load -I`."""
    if unit.dialect != "gnu" or unit.msvc or unit.path.endswith((".i", ".ii")):
        raise UndecidableError("only the command lines of GCC and Clang are interpreted")
    name = unit.path.rpartition("/")[2]
    rest, sources, odd = [unit.words[0]], 0, False
    own: list[tuple[str, str]] = []
    handed_through: list[tuple[str, str]] = []  # These come last, as they do in the compilers.
    remaining = harmless(unit.words[1:], msvc=False)
    for wrapper, word in remaining:
        option, value = _meaning(word)
        if option == "unsupported":
            raise UndecidableError(f"{word} is not interpreted")
        if option.startswith("-"):
            value = value or next(remaining, ("", ""))[1]
            (handed_through if wrapper else own).append((option, value))
            odd |= option in FOLDER_OPTIONS and (value == "-" or value.startswith(("=", "$SYSROOT")))
        elif option == "name" and word.replace("\\", "/").rpartition("/")[2] == name:
            sources += 1
        elif option != "idle":
            odd |= option == "folder"
            rest += wrapped(wrapper, word)
            if word in _WITH_VALUE:
                rest += wrapped(*next(remaining, ("", "")))
    if sources != 1:
        raise UndecidableError("the command does not name its source once")
    applied = [*own, *(("-I", folder) for folder in given), *handed_through]
    folders = tuple(each for each in applied if each[0] in FOLDER_OPTIONS)
    if odd:
        rest, folders = _with_folders(unit, name, given), ()
    # Most builds run in many folders, and the compiler answers the same in each.
    placed = odd or unit.environment or os.environ.keys() & _PATH_VARIABLES or any(map(_is_placed, rest[1:]))
    placed = placed or ("/" in rest[0] and not rest[0].startswith("/"))
    return Setup(
        Invocation(
            tuple(rest), os.path.splitext(name)[1], unit.directory if placed else "/", unit.environment
        ),
        folders,
        dict(_definition(*each) for each in applied if each[0] in ("-D", "-U")),
        [value for option, value in applied if option == "-imacros"],
        [value for option, value in applied if option == "-include"],
        tuple(value.removeprefix("=") for option, value in applied if option == "--embed-dir"),
    )


_PATH_VARIABLES = frozenset({"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "OBJC_INCLUDE_PATH"})


@lru_cache(maxsize=1 << 14)
def _meaning(word: str) -> tuple[str, str]:
    if found := _APPLIED.match(word):
        return found[1], found[2]
    for meaning, pattern in (("unsupported", _UNSUPPORTED), ("idle", _IDLE), ("folder", _ODD_FOLDER)):
        if pattern.match(word):
            return meaning, ""
    return "other" if word.startswith("-") else "name", ""


def _is_placed(word: str) -> bool:
    """Whether it may name a file relative to the command's folder."""
    return (
        not word.startswith("-")
        or "/" in word
        or word.lstrip("-").startswith(("B", "specs", "sysroot", "isysroot", "config", "fplugin", "gcc-"))
    )


def _with_folders(unit: Unit, name: str, given: tuple[str, ...]) -> list[str]:
    """The command with its folders where they stand, and still without its source and its macros."""
    words = [unit.words[0]]
    remaining = harmless(unit.words[1:], msvc=False)
    for wrapper, word in remaining:
        option, value = _meaning(word)
        takes_next = (option.startswith("-") and not value) or word in _WITH_VALUE
        pieces = wrapped(wrapper, word) + (wrapped(*next(remaining, ("", ""))) if takes_next else [])
        is_source = option == "name" and word.replace("\\", "/").rpartition("/")[2] == name
        if option in FOLDER_OPTIONS or not (option.startswith("-") or option == "idle" or is_source):
            words += pieces
    return [*words, *(f"-I{folder}" for folder in given)]


@lru_cache(maxsize=1 << 14)
def _definition(option: str, value: str) -> tuple[bytes, bytes | None]:
    head, equals, body = os.fsencode(value).partition(b"\n")[0].partition(b"=")
    return name_in(head), None if option == "-U" else head + b" " + (body if equals else b"1")


def search_path(setup: Setup, compiler: Compiler, directory: str, disk: Disk) -> SearchPath:
    """The compiler's list with the unit's folders in it, less the repeats that the compiler would drop."""
    named: dict[str, list[str]] = {option: [] for option in FOLDER_OPTIONS}
    for option, name in setup.folders:
        if folder := disk.folder(directory, name):
            named[option].append(folder)
        elif disk.file(directory, name):
            raise UndecidableError(f"{name} may be a header map")

    def filled(listed: list[str]) -> list[str]:
        return list(dict.fromkeys(folder for entry in listed for folder in named.get(entry, [entry])))

    if "-I" not in compiler.angled or "-isystem" not in compiler.angled:
        raise UndecidableError("the compiler does not search where -I and -isystem say")
    first_system = compiler.angled.index("-isystem")
    system = filled(compiler.angled[first_system:])
    angled = [folder for folder in filled(compiler.angled[:first_system]) if folder not in system] + system
    quoted = filled(compiler.quoted)
    if not compiler.traits.clang:
        quoted = [folder for folder in quoted if folder not in system]
        quoted = quoted[:-1] if quoted[-1:] == angled[:1] else quoted
    words = setup.invocation.words
    split = "-I-" in words or ("-I", "-") in pairwise(words)
    return SearchPath((*quoted, *angled), len(quoted), own_folder=not split, complete=True)
