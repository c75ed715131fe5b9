"""Finds the program that a unit's command names, and asks it which compiler it is."""

import os
import shutil
from functools import cache

from incgraph.build.compiler.failures import CompilerAbortedError
from incgraph.build.compiler.runner import run_compiler
from incgraph.build.units import TranslationUnit
from incgraph.errors import InputError


def program_of(unit: TranslationUnit) -> str:
    """The unit's compiler, by a name that holds in any working directory."""
    name = unit.arguments[0]
    if "/" in name:
        return os.path.join(unit.directory, name)
    return shutil.which(name, path=dict(unit.environment).get("PATH")) or name


def version_of(program: str) -> str:
    """Text that changes when the compiler does: its version and its mtime. Empty if it cannot be run."""
    try:
        mtime = os.stat(program).st_mtime_ns
        return f"{_version(program, mtime)} {mtime}"
    except (OSError, InputError, CompilerAbortedError):
        return ""


def runs_clang(unit: TranslationUnit) -> bool:
    """Whether the unit's compiler says that it is Clang. Its name cannot tell, since `cc` may be either."""
    return "clang" in version_of(program_of(unit))


@cache
def _version(program: str, mtime: int) -> str:
    """`mtime` is only part of the cache's key, so that a program that was replaced is asked again."""
    return os.fsdecode(run_compiler([program, "--version"], "/").stdout)
