"""The families of compilers, each with its table of options in a file, and which one a program belongs to.

To add a compiler, write its `Dialect` and list it in `DIALECTS`. No program is run here: names decide.
"""

import os
import re
import shutil
from functools import lru_cache

from incgraph.build.flags.dialects.armcc import ARMCC
from incgraph.build.flags.dialects.dialect import Dialect
from incgraph.build.flags.dialects.gnu import CLANG, GNU
from incgraph.build.flags.dialects.iar import IAR
from incgraph.build.flags.dialects.msvc import CLANG_CL, MSVC
from incgraph.build.flags.dialects.nvcc import NVCC
from incgraph.build.flags.dialects.ti import TI

DIALECTS = {dialect.name: dialect for dialect in (GNU, MSVC, CLANG_CL, NVCC, IAR, TI, ARMCC)}
_LONGEST_FILE_NAME = 255


def program_name(path: str) -> str:
    """The file name of a program, in lower case and without `.exe`."""
    return path.replace("\\", "/").rpartition("/")[2].lower().removesuffix(".exe")


@lru_cache(maxsize=1024)
def dialect_of(program: str) -> Dialect | None:
    """None if `program` is not the name or the path of a known compiler."""
    name = program_name(program)
    if program.startswith("-") or len(name) > _LONGEST_FILE_NAME:
        return None
    return next((dialect for dialect in DIALECTS.values() if re.fullmatch(dialect.programs, name)), None)


def find_program(program: str, directory: str) -> str | None:
    """The path of what a shell in `directory` would run. None for a bare name that is not on the PATH."""
    return os.path.join(directory, program) if "/" in program else shutil.which(program)


@lru_cache(maxsize=1024)
def name_behind_links(program: str, directory: str) -> str:
    """The name of the file that runs as `program`. `cc`, for one, may be a link to GCC or to Clang."""
    found = find_program(program, directory)
    return program_name(os.path.realpath(found) if found else program)


def is_clang(program: str, directory: str) -> bool:
    """Whether `program`, or the file that it links to, has a name of Clang's."""
    names = program_name(program), name_behind_links(program, directory)
    return any(CLANG.fullmatch(name[:_LONGEST_FILE_NAME]) for name in names)
