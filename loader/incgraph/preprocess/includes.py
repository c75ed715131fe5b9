"""What goes into tracing a translation unit, and what comes out.

The interpreter and the fallback to the real compiler both take a `Job` and both give `TakenInclude`s, so the
code that uses their results need not know which of them did the work.
"""

from enum import IntEnum
from typing import NamedTuple

from incgraph.build.include_paths import IncludePath
from incgraph.build.units import TranslationUnit
from incgraph.preprocess.search import UnitBits, Unresolved


class Job(NamedTuple):
    """A translation unit to trace, with the parts of its include path that are known without its compiler."""

    unit: TranslationUnit
    named: IncludePath  # The folders that the command names, as opposed to the compiler's own.
    given: tuple[str, ...]  # The folders that `load -I` adds.


class FoundIn(IntEnum):
    """Where an included file was found. That tells a library's header from one of the system."""

    BESIDE = 0  # From its includer's folder, or by an absolute name.
    NAMED = 1  # In a folder that the command names, as with `-I`.
    OWN = 2  # In one of the compiler's built-in folders.


class Module(NamedTuple):
    """A C++20 module that a line names. Its file is known only once all units are traced: see `modules`."""

    name: str  # A partition is written in full, as `app:part`.
    role: str  # "import", "module" or "export_module", as the line says.


class TakenInclude(NamedTuple):
    """An include that the preprocessor carried out, even if an include guard then kept the file out."""

    includer: str  # A real path.
    line: int | None  # None for a forced include, as with `-include`. The includer is then the source.
    spelling: str  # With its quotes or angle brackets.
    included: str | Unresolved | Module  # A real path, if a file was found.
    origin: FoundIn = FoundIn.BESIDE
    # The file was only looked for, as by `__has_include`. Clang's depfile then lists it, and GCC's does not.
    probes: bool = False


UnitsByIncludes = dict[tuple[TakenInclude, ...], UnitBits]
"""Groups of includes, each with the set of units that take all of them.

Most units take the same includes in a header, so this is far smaller than a list for each unit. An include
may be in several groups. In the result of one batch of jobs, bit 0 stands for the batch's first unit.
"""
