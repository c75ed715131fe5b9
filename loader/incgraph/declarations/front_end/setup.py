"""Finds a libclang, and turns a unit's compile command into arguments for it.

libclang must read the same standard library in the same language as the build's compiler, which may be GCC.
So that compiler is asked for its include path, its target and its default standard, and libclang is given
those. Only the compiler's private headers, such as <stddef.h>, are exchanged for Clang's own.
"""

import os
import re
import shutil
from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from incgraph.build.compiler import (
    FRAMEWORKS,
    listed_folders,
    parsing_arguments,
    preprocessing_command,
    program_of,
    run_compiler,
    runs_clang,
)
from incgraph.build.units import TranslationUnit, language, with_source
from incgraph.errors import InputError

CLANG_VARIABLE = "INCGRAPH_CLANG"
HOW_TO_RENEW = (
    f"Install a newer Clang with its libclang, and put it on the PATH or name it in {CLANG_VARIABLE}."
)

_LIBRARY_NAMES = ("libclang.so*", "libclang-[0-9]*.so*", "libclang.dylib")
# Each standard, with the first value of `__cplusplus` or `__STDC_VERSION__` that lies beyond the one before.
_CPP_STANDARDS = {202303: "2c", 202003: "2b", 201704: "2a", 201403: "17", 201104: "14", 199712: "11", 0: "98"}
_C_STANDARDS = {201711: "2x", 201113: "17", 199902: "11", 199410: "99", 0: "89"}


class LibClang(NamedTuple):
    """An installed libclang."""

    library: str
    own_headers: str | None  # The folder of its <stddef.h>. The one that comes with the bindings has none.


def find_libclang(units: Sequence[TranslationUnit]) -> LibClang:
    """The first that exists of: the named Clang's, the build's, that on the PATH, and the bindings' own."""
    bindings = find_spec("clang")
    if bindings is None or not bindings.submodule_search_locations:
        raise InputError(
            "reading declarations needs libclang's bindings, which are not installed\n"
            "Install incgraph with its extra: pip install 'incgraph[clang]'"
        )
    if named := os.environ.get(CLANG_VARIABLE):
        if found := _of_clang(named):
            return found
        raise InputError(f"{CLANG_VARIABLE} names {named}, which is no Clang that has a libclang beside it")
    of_build = [program_of(unit) for unit in units[:1] if runs_clang(unit)]
    for program in filter(None, [*of_build, shutil.which("clang")]):
        if found := _of_clang(program):
            return found
    for library in _libraries_in(Path(bindings.submodule_search_locations[0], "native")):
        return LibClang(library, None)
    raise InputError(f"no libclang was found\n{HOW_TO_RENEW}")


def _of_clang(program: str) -> LibClang | None:
    """Clang keeps its own headers in `lib/clang/VERSION`, and its libraries in `lib`."""
    resources = Path(os.fsdecode(run_compiler([program, "-print-resource-dir"], "/").stdout).strip())
    for library in _libraries_in(resources.parent.parent) if resources.is_absolute() else ():
        return LibClang(library, str(resources / "include"))
    return None


def _libraries_in(folder: Path) -> Iterator[str]:
    return (str(path) for name in _LIBRARY_NAMES for path in sorted(folder.glob(name)) if path.exists())


class ArgumentMaker:
    """Makes the arguments of a build's units. It runs the compiler once for each distinct set of flags."""

    def __init__(self, libclang: LibClang, given_folders: Sequence[str]) -> None:
        """`given_folders` are those of `load -I`."""
        self._libclang = libclang
        self._given = given_folders
        self._learnt: dict[tuple[str, ...], list[str]] = {}

    def arguments(self, unit: TranslationUnit) -> list[str]:
        probe = preprocessing_command(with_source(unit, os.devnull), self._given, ["-dM"])
        probe[1:1] = ["-x", language(unit)]
        key = (unit.directory, *probe)
        if key not in self._learnt:
            run = run_compiler(probe, unit.directory, unit.environment)
            self._learnt[key] = self._like_the_compiler(
                unit, os.fsdecode(run.stderr), os.fsdecode(run.stdout)
            )
        own = (each for each in parsing_arguments(unit) if not each.startswith(("-std=", "--std=")))
        return [*self._learnt[key], *own]

    def _like_the_compiler(self, unit: TranslationUnit, report: str, macros: str) -> list[str]:
        """A folder that the unit's own flags name again keeps the place that it has here."""
        arguments = ["-x", language(unit), f"-std={_standard(macros)}", "-Wno-everything", "-nostdinc"]
        if target := re.search(r"(?m)^Target: (\S+)", report):
            arguments.append(f"--target={target[1]}")
        for folder in listed_folders(report, unit.directory)[1]:
            if folder.startswith(FRAMEWORKS):
                arguments += ["-iframework", folder.removeprefix(FRAMEWORKS)]
                continue
            is_compilers_own = re.search(r"/(?:gcc(?:-cross)?/[^/]+|clang)/[^/]+/include$", folder)
            arguments += ["-isystem", (is_compilers_own and self._libclang.own_headers) or folder]
        return arguments


def _standard(macros: str) -> str:
    """The value for `-std`, from the macros that a compiler predefines, as an old Clang would name it."""
    version = re.search(r"#define (__cplusplus|__STDC_VERSION__) (\d+)", macros)
    is_cpp = bool(version and version[1] == "__cplusplus")
    standards = _CPP_STANDARDS if is_cpp else _C_STANDARDS
    year = next(name for start, name in standards.items() if int(version[2] if version else 0) >= start)
    dialect = "c" if "#define __STRICT_ANSI__" in macros else "gnu"
    return f"{dialect}{'++' if is_cpp else ''}{year}"
