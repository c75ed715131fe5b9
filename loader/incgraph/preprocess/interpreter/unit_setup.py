"""Divides a unit's compile command into what the interpreter applies itself, and the rest.

The interpreter applies `-D`, `-U`, `-include` and the include folders, which are what differs from unit to
unit. The rest is the `Invocation`, for which the compiler is probed. A large build has only a few of those.
"""

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from incgraph.build.compiler import modules_flag, without_outputs
from incgraph.build.flags import GNU, located
from incgraph.build.include_paths import IncludePath
from incgraph.build.units import TranslationUnit
from incgraph.files.disk import Disk
from incgraph.preprocess.includes import Job
from incgraph.preprocess.interpreter.compiler_profile import FOLDER_OPTIONS, CompilerProfile, Invocation
from incgraph.preprocess.interpreter.pragma_calls import mentions_pragma
from incgraph.preprocess.syntax.lexer import name_in
from incgraph.preprocess.undecidable import UndecidableError

# The next three go by an option's meaning, as the parser of GCC's command lines names it.
_FOLDER_OPTION = dict(zip(("quote", "include", "system", "after"), FOLDER_OPTIONS, strict=True))
_APPLIED = frozenset(
    {"define", "undefine", "forced", "forced-macros", "embed", "input", "inputs", "output", "depfile"}
)
# These add no folder among those of `_FOLDER_OPTION`. Any other, such as `-iwithprefix`, may.
_ADDS_NO_FOLDER = _APPLIED | {
    "", "language", "compiles", "library", "no-system", "no-library", "sysroot", "header-sysroot", "tools",
    "specs", "config", "precompiled",
}  # fmt: skip

# These differ from unit to unit and change no macro, so they would only multiply the invocations.
_IRRELEVANT = re.compile(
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

_Option = tuple[str, str, int, int]
"""An option's meaning and value, and the start and end of its arguments in the command."""


class UnitSetup(NamedTuple):
    """A compile command, divided."""

    invocation: Invocation
    folders: tuple[tuple[str, str], ...]  # In order: one of `FOLDER_OPTIONS`, and its folder as written.
    macros: dict[bytes, bytes | None]  # Those of `-D`, and with None those of `-U`.
    macro_files: list[str]  # `-imacros`
    forced: list[str]  # `-include`


def setup_of(unit: TranslationUnit, given: tuple[str, ...]) -> UnitSetup:
    """`given` are the folders of `load -I`. A command that is not understood is undecidable."""
    if unit.dialect != "gnu" or unit.path.endswith((".i", ".ii")):
        raise UndecidableError("only the command lines of GCC and Clang are interpreted")
    options = located(unit.arguments, GNU, unit.path)
    values: defaultdict[str, list[str]] = defaultdict(list)
    for meaning, value, _, _ in options:
        values[meaning].append(value)
    if len(values["input"]) != 1:
        raise UndecidableError("the command does not name one source")
    folders = [
        (_FOLDER_OPTION[meaning], name) for meaning, name, _, _ in options if meaning in _FOLDER_OPTION
    ]
    # With an unusual way of naming a folder, all folders stay in the invocation for the compiler to order.
    has_unusual_option = bool(values.keys() - _ADDS_NO_FOLDER - _FOLDER_OPTION.keys())
    leaves_folders = has_unusual_option or any(name.startswith(("=", "$SYSROOT")) for _, name in folders)
    if leaves_folders:
        folders = []
    return UnitSetup(
        _invocation(unit, options, leaves_folders),
        (*folders, *(("-I", folder) for folder in given)),
        dict(_definition(meaning, value) for meaning, value, _, _ in options if meaning.endswith("define")),
        values["forced-macros"],
        values["forced"],
    )


def _invocation(unit: TranslationUnit, options: Sequence[_Option], leaves_folders: bool) -> Invocation:
    # One argument may hold several options, as `-Wp,` does. It stays if any of them does.
    staying = {
        start
        for meaning, _, start, _ in options
        if meaning not in _APPLIED and (leaves_folders or meaning not in _FOLDER_OPTION)
    }
    rest: list[str | None] = [*unit.arguments]
    for _, _, start, end in options:
        if start not in staying:
            rest[start:end] = [None] * (end - start)
    arguments, may_name_file = _probe_arguments(tuple(filter(None, rest)))
    # Most builds run in many directories. Where the compiler answers the same in each, one probe serves all.
    needs_directory = (
        may_name_file or leaves_folders or bool(unit.environment) or any(map(os.environ.get, _PATH_VARIABLES))
    )
    return Invocation(
        (*arguments, *modules_flag(unit)),
        os.path.splitext(unit.path)[1],
        unit.directory if needs_directory else "/",
        unit.environment,
    )


@lru_cache(maxsize=1024)
def _probe_arguments(command: tuple[str, ...]) -> tuple[tuple[str, ...], bool]:
    """The arguments to probe the compiler with, and whether one may be a path from the working directory."""
    program, *arguments = command
    kept = [each for each in without_outputs(arguments, msvc=False) if not _IRRELEVANT.match(each)]
    if unsupported := next(filter(_UNSUPPORTED.match, kept), None):
        raise UndecidableError(f"{unsupported} is not interpreted")
    program_is_relative = "/" in program and not program.startswith("/")
    return (program, *kept), program_is_relative or any(map(_MAY_NAME_A_FILE.match, kept))


@lru_cache(maxsize=1 << 14)
def _definition(meaning: str, value: str) -> tuple[bytes, bytes | None]:
    """The macro table's entry for a `-D` or `-U`. `-DX` defines X as 1, and a value ends at a line end."""
    head, equals, body = os.fsencode(value).partition(b"\n")[0].partition(b"=")
    if mentions_pragma(body):
        raise UndecidableError(f"the command defines {os.fsdecode(head)} as a pragma")
    if meaning == "undefine":
        return name_in(head), None
    return name_in(head), head + b" " + (body if equals else b"1")


def include_path_of(setup: UnitSetup, compiler: CompilerProfile, job: Job, disk: Disk) -> IncludePath:
    """The compiler's include path with the unit's folders put in, less the repeats that it would drop."""
    named: dict[str, list[str]] = {option: [] for option in FOLDER_OPTIONS}
    for option, name in setup.folders:
        if folder := disk.folder(job.unit.directory, name):
            named[option].append(folder)
        elif disk.file(job.unit.directory, name):
            raise UndecidableError(f"{name} may be a header map")

    def filled(entries: list[str]) -> list[str]:
        """Replaces each option by the unit's folders for it, and keeps the first of a repeated folder."""
        return list(dict.fromkeys(folder for entry in entries for folder in named.get(entry, [entry])))

    template = compiler.angled_folders
    if "-I" not in template or "-isystem" not in template:
        raise UndecidableError("the compiler does not search where -I and -isystem say")
    # A system folder keeps its late position, even if `-I` names it too.
    first_system = template.index("-isystem")
    system = filled(template[first_system:])
    angled = [folder for folder in filled(template[:first_system]) if folder not in system] + system
    quoted = filled(compiler.quoted_folders)
    if not compiler.traits.clang:
        # GCC does the same for `-iquote`, and drops the last such folder if it is the next to be searched.
        quoted = [folder for folder in quoted if folder not in system]
        if quoted[-1:] == angled[:1]:
            quoted = quoted[:-1]
    return IncludePath(
        (*quoted, *angled), len(quoted), own_folder=job.named.own_folder, complete=True, embed=job.named.embed
    )
