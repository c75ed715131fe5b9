"""Sets of translation units are kept as integers, in which bit N stands for the unit with the number N.

This module imports numpy, so code that runs in a worker process must not import it.
"""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray


def bitset(numbers: Iterable[int]) -> int:
    """The set of these numbers."""
    return sum(1 << number for number in set(numbers))


def members(units: int) -> NDArray[np.int64]:
    """The numbers of the units in a set, in ascending order. For example, 0b1010 gives 1 and 3."""
    # Most sources belong to one unit. Unpacking a long bitset for each of them would take quadratic time.
    if units.bit_count() == 1:
        return np.array([units.bit_length() - 1])
    packed = np.frombuffer(units.to_bytes(units.bit_length() // 8 + 1, "little"), np.uint8)
    return np.flatnonzero(np.unpackbits(packed, bitorder="little").view(np.bool_))
