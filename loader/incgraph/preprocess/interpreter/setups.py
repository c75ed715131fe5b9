"""Divides a command: what we apply ourselves, and the rest, which the compiler is asked about once."""

import os
import re
from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

from incgraph.build.compiler import modules_flag, without_outputs
from incgraph.build.flags import GNU, located
from incgraph.build.include_paths import IncludePath
from incgraph.build.units import TranslationUnit
from incgraph.files.disk import Disk
from incgraph.preprocess.includes import Job
from incgraph.preprocess.interpreter.compilers import FOLDER_OPTIONS, CompilerProfile, Invocation
from incgraph.preprocess.interpreter.pragma_calls import mentions_pragma
from incgraph.preprocess.syntax.lexer import name_in
from incgraph.preprocess.undecidable import UndecidableError

# By what an option means in `dialects.gnu`.
_FOLDERS = dict(zip(("quote", "include", "system", "after"), FOLDER_OPTIONS, strict=True))
_APPLIED = frozenset(
    {"define", "undefine", "forced", "forced-macros", "embed", "input", "inputs", "output", "depfile"}
)
_NO_FOLDER = _APPLIED | {
    "",
    "language",
    "compiles",
    "library",
    "no-system",
    "no-library",
    "sysroot",
    "header-sysroot",
    "tools",
    "specs",
    "config",
    "precompiled",
}
# These differ from unit to unit, and change no macro.
_IDLE = re.compile(
    r"-W(?!(?:no-)?deprecated$|p,)|-f(?:random-seed|\w+-prefix-map|debug-compilation-dir|module-file)|--$"
)
_UNSUPPORTED = re.compile(
    r"-(?:i?vfsoverlay|traditional|remap|fpreprocessed|fms-compatibility$|f(?:input|exec)-charset=(?!(?i:utf-?8)))"
)
_MAY_NAME_A_FILE = re.compile(
    r"""[^-] | .*/                                             # An operand, or a path
      | -+(?:B|specs|i?sysroot|config|fplugin|gcc-)             # An option that finds tools or folders
      | -f(?:xray-|[\w-]*list=|[\w-]*-use=)  | [^=]*=.*\.[a-z]  # An option that reads a file""",
    re.X,
)
_PATH_VARIABLES = [name for name, *_ in GNU.folder_variables]


class Setup(NamedTuple):
    invocation: Invocation
    folders: tuple[tuple[str, str], ...]  # Each option of `FOLDER_OPTIONS`, and its folder as written.
    macros: dict[bytes, bytes | None]
    macro_files: list[str]  # `-imacros`
    forced: list[str]


def divide(unit: TranslationUnit, given: tuple[str, ...]) -> Setup:
    """`given` are the folders of `load -I`."""
    if unit.dialect != "gnu" or unit.path.endswith((".i", ".ii")):
        raise UndecidableError("only the command lines of GCC and Clang are interpreted")
    options = located(unit.arguments, GNU, unit.path)
    values: defaultdict[str, list[str]] = defaultdict(list)
    for meaning, value, _, _ in options:
        values[meaning].append(value)
    if len(values["input"]) != 1:
        raise UndecidableError("the command does not name one source")
    folders = [(_FOLDERS[meaning], value) for meaning, value, _, _ in options if meaning in _FOLDERS]
    # With an unusual option among them, the order of the folders is left to the compiler.
    odd = bool(values.keys() - _NO_FOLDER - _FOLDERS.keys()) or any(
        name.startswith(("=", "$SYSROOT")) for _, name in folders
    )
    rest: list[str | None] = [*unit.arguments]
    staying = {
        start
        for meaning, _, start, _ in options
        if meaning not in _APPLIED and (odd or meaning not in _FOLDERS)
    }
    for _, _, start, end in options:
        if start not in staying:
            rest[start:end] = [None] * (end - start)
    words, placed = _probing(tuple(filter(None, rest)))
    words += tuple(modules_flag(unit))
    extra = tuple(("-I", folder) for folder in given)
    # Most builds run in many folders, and the compiler answers the same in each.
    placed = placed or odd or bool(unit.environment) or any(map(os.environ.get, _PATH_VARIABLES))
    return Setup(
        Invocation(
            words, os.path.splitext(unit.path)[1], unit.directory if placed else "/", unit.environment
        ),
        extra if odd else (*folders, *extra),
        dict(_definition(meaning, value) for meaning, value, _, _ in options if meaning.endswith("define")),
        values["forced-macros"],
        values["forced"],
    )


@lru_cache(maxsize=1024)
def _probing(words: tuple[str, ...]) -> tuple[tuple[str, ...], bool]:
    """The words to ask the compiler with, and whether one may depend on the command's folder."""
    kept = [word for word in without_outputs([*words[1:]], msvc=False) if not _IDLE.match(word)]
    if unsupported := next(filter(_UNSUPPORTED.match, kept), None):
        raise UndecidableError(f"{unsupported} is not interpreted")
    placed = any(map(_MAY_NAME_A_FILE.match, kept))
    return (words[0], *kept), placed or ("/" in words[0] and not words[0].startswith("/"))


@lru_cache(maxsize=1 << 14)
def _definition(meaning: str, value: str) -> tuple[bytes, bytes | None]:
    head, equals, body = os.fsencode(value).partition(b"\n")[0].partition(b"=")
    if mentions_pragma(body):
        raise UndecidableError(f"the command defines {os.fsdecode(head)} as a pragma")
    return name_in(head), None if meaning == "undefine" else head + b" " + (body if equals else b"1")


def search_path(setup: Setup, compiler: CompilerProfile, job: Job, disk: Disk) -> IncludePath:
    """The compiler's list with the unit's folders in it, less the repeats that the compiler would drop."""
    directory = job.unit.directory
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
    return IncludePath(
        (*quoted, *angled), len(quoted), own_folder=job.named.own_folder, complete=True, embed=job.named.embed
    )
