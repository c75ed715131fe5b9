"""The folders that a compiler searches without being told, for `--system`.

Only `--exact` may run a program that the input names. So this asks the machine's own `cc` or `clang`, with
arguments of our choosing.
"""

import os
import shutil
import subprocess
from collections.abc import Iterable
from functools import cache

from incgraph.errors import InputError
from incgraph.files import input_tracker

MACHINES_COMPILERS = ("cc", "gcc", "clang")
FRAMEWORKS = "-F"
"""Put before a folder of a search path that holds Apple frameworks."""


def listed_folders(report: str, directory: str) -> tuple[list[str], list[str]]:
    """The folders for quotes alone, and those for both forms, in what `-v` printed."""
    listing = report.partition('#include "..." search starts here:')[2].partition("End of search list.")[0]
    quoted, _, both = listing.partition("#include <...> search starts here:")

    def folder(line: str) -> str:
        name = line[1:].removesuffix(" (framework directory)")
        return FRAMEWORKS * (name != line[1:]) + os.path.realpath(os.path.join(directory, name))

    return (
        [folder(line) for line in quoted.split("\n") if line.startswith(" ")],
        [folder(line) for line in both.split("\n") if line.startswith(" ")],
    )


@cache
def own_folders(cpp: bool, clang: bool = False, options: tuple[str, ...] = ()) -> list[str]:
    names = sorted(MACHINES_COMPILERS, key=lambda name: clang and name != "clang")
    for program in filter(None, map(shutil.which, names)):
        input_tracker.program(program)
        command = [program, *options, "-E", "-v", "-x", "c++" if cpp else "c", "-"]
        try:
            done = subprocess.run(
                command, input=b"", capture_output=True, cwd="/", env=environment(), timeout=60
            )
        except (OSError, subprocess.TimeoutExpired):
            continue
        if b"End of search list." in done.stderr:
            return listed_folders(os.fsdecode(done.stderr), "/")[1]
    raise InputError(
        "--system asks cc, gcc or clang for its folders, and none on the PATH answered\n"
        "Install one, or give the folders with -I."
    )


def environment(own: Iterable[tuple[str, str]] = ()) -> dict[str, str]:
    """English messages, and none of the variables that make a compiler or its cache write files.

    `own` is a unit's environment.
    """
    writing = ("DEPENDENCIES_OUTPUT", "SUNPRO_DEPENDENCIES", "CC_PRINT_", "CC_LOG_", "CCC_OVERRIDE")
    kept = {name: value for name, value in (os.environ | dict(own)).items() if not name.startswith(writing)}
    return kept | {"LC_ALL": "C", "CCACHE_DISABLE": "1"}
