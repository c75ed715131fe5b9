"""One file for each family of compilers, and which of them a program belongs to."""

import re
from functools import lru_cache

from incgraph.readers.code.commands.dialects.armcc import ARMCC
from incgraph.readers.code.commands.dialects.dialect import Dialect
from incgraph.readers.code.commands.dialects.gnu import GNU
from incgraph.readers.code.commands.dialects.iar import IAR
from incgraph.readers.code.commands.dialects.msvc import CLANG_CL, MSVC
from incgraph.readers.code.commands.dialects.nvcc import NVCC
from incgraph.readers.code.commands.dialects.ti import TI

DIALECTS = {dialect.name: dialect for dialect in (GNU, MSVC, CLANG_CL, NVCC, IAR, TI, ARMCC)}


def program_name(word: str) -> str:
    return word.replace("\\", "/").rpartition("/")[2].lower().removesuffix(".exe")


@lru_cache(maxsize=1024)
def dialect_of(program: str) -> Dialect | None:
    name = program_name(program)
    if program.startswith("-") or len(name) > 255:
        return None
    return next((dialect for dialect in DIALECTS.values() if re.fullmatch(dialect.programs, name)), None)
