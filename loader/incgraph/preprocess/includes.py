"""What goes into finding a unit's includes, and what comes out, whether the compiler does it or we do."""

from enum import IntEnum
from typing import NamedTuple

from incgraph.build.include_paths import IncludePath
from incgraph.build.units import TranslationUnit
from incgraph.preprocess.search import UnitBits, Unresolved


class Job(NamedTuple):
    unit: TranslationUnit
    named: IncludePath  # The folders that the command names, as opposed to the compiler's own.
    given: tuple[str, ...]  # Those of `load -I`.


class FoundIn(IntEnum):
    """Where an included file was found."""

    BESIDE = 0  # From its includer's folder, or by an absolute name.
    NAMED = 1
    OWN = 2


class Module(NamedTuple):
    """A C++20 module, which only another unit can tie to a file."""

    name: str
    role: str  # "import", "module" or "export_module", as the line says.


class TakenInclude(NamedTuple):
    """An include that was carried out, between real paths, also if a guard then kept the file out."""

    includer: str
    line: int | None  # None if forced.
    spelling: str
    included: str | Unresolved | Module
    origin: FoundIn = FoundIn.BESIDE
    probes: bool = False  # Only `__has_include` found it. Clang's depfile then lists it, and GCC's does not.


UnitsByIncludes = dict[tuple[TakenInclude, ...], UnitBits]
"""Steps that the same units take. In a batch of jobs, bit 0 stands for the number of its first unit."""
