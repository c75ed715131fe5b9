"""One file for each family of compilers, and which of them a program belongs to."""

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


def program_name(word: str) -> str:
    return word.replace("\\", "/").rpartition("/")[2].lower().removesuffix(".exe")


@lru_cache(maxsize=1024)
def dialect_of(program: str) -> Dialect | None:
    name = program_name(program)
    if program.startswith("-") or len(name) > 255:
        return None
    return next((dialect for dialect in DIALECTS.values() if re.fullmatch(dialect.programs, name)), None)


@lru_cache(maxsize=1024)
def behind_links(program: str, directory: str) -> str:
    """The name of the file that runs as `program`: `cc` may be either compiler, and a link has any name."""
    found = os.path.join(directory, program) if "/" in program else shutil.which(program)
    return program_name(os.path.realpath(found) if found else program)


def is_clang(program: str, directory: str) -> bool:
    return any(
        CLANG.fullmatch(name[:255]) for name in (program_name(program), behind_links(program, directory))
    )
