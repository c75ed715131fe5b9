"""Types that the scan and the exact run share for saying where an include leads, and for which units."""

from typing import NamedTuple

UnitBits = int
"""A set of translation units, as the bits of an integer."""

EVERY_UNIT: UnitBits = -1


class Unresolved(NamedTuple):
    """A name in an include line that leads to no file, or to several with nothing to choose between them."""

    name: str
    quoted: bool  # It was written "name", and not <name>.
    candidates: tuple[str, ...] = ()  # The files that it might mean, if it is ambiguous.
    exists: bool | None = None  # Whether the compiler found it in its own folders, if it was asked.
    module: bool = False  # The name is that of a C++20 module.
    embedded: bool = False  # The name stands after `#embed`.
