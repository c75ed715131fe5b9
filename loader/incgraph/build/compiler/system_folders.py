"""Learns the include path from a compiler: from what `-v` printed, or by asking the machine's own.

`--system` needs the folders that a compiler searches without being told. Only `--exact` may run a program
that the input names, so `own_folders` asks the `cc`, `gcc` or `clang` on the PATH, with fixed arguments.
"""

import os
import shutil
from functools import cache

from incgraph.build.compiler.failures import CompilerAbortedError
from incgraph.build.compiler.runner import run_compiler
from incgraph.errors import InputError
from incgraph.files import input_tracker

MACHINES_COMPILERS = ("cc", "gcc", "clang")
FRAMEWORKS = "-F"
"""The prefix that marks a folder of an include path as one that holds Apple frameworks."""

_QUOTED_START = '#include "..." search starts here:'
_ANGLED_START = "#include <...> search starts here:"
_END = "End of search list."
_FRAMEWORK_NOTE = " (framework directory)"
_TIMEOUT_SECONDS = 60


def listed_folders(report: str, directory: str) -> tuple[list[str], list[str]]:
    """The include path in what `-v` printed: the folders for quoted includes only, and those for all.

    `directory` is where the compiler ran. The results are real paths.
    """
    listing = report.partition(_QUOTED_START)[2].partition(_END)[0]
    quoted, _, angled = listing.partition(_ANGLED_START)
    return _folders_in(quoted, directory), _folders_in(angled, directory)


def _folders_in(listing: str, directory: str) -> list[str]:
    folders = []
    for line in listing.split("\n"):
        if line.startswith(" "):
            name = line[1:].removesuffix(_FRAMEWORK_NOTE)
            folder = os.path.realpath(os.path.join(directory, name))
            folders.append(FRAMEWORKS + folder if line.endswith(_FRAMEWORK_NOTE) else folder)
    return folders


def own_folders(cpp: bool, clang: bool = False, options: tuple[str, ...] = ()) -> list[str]:
    """The built-in include path of the machine's compiler, for C++ if `cpp` and otherwise for C.

    With `clang`, Clang is asked first. `options` are those that change the answer, such as `--sysroot`.
    """
    names = dict.fromkeys(["clang", *MACHINES_COMPILERS] if clang else MACHINES_COMPILERS)
    for name in names:
        input_tracker.program(name)
        if program := shutil.which(name):
            command = (program, *options, "-E", "-v", "-x", "c++" if cpp else "c", "-")
            report = _report(command, os.stat(program).st_mtime_ns)
            if _END in report:
                return listed_folders(report, "/")[1]
    raise InputError(
        "--system asks cc, gcc or clang for its folders, and none on the PATH answered\n"
        "Install one, or give the folders with -I."
    )


@cache
def _report(command: tuple[str, ...], mtime: int) -> str:
    """`mtime` is only part of the cache's key, so that a program that was replaced is asked again."""
    try:
        return os.fsdecode(run_compiler(list(command), "/", timeout=_TIMEOUT_SECONDS).stderr)
    except (InputError, CompilerAbortedError):
        return ""
