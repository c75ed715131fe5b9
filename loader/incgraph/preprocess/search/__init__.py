"""Header search: which file the name in an include line means."""

from incgraph.preprocess.search.endings import Endings
from incgraph.preprocess.search.lookup import look_up
from incgraph.preprocess.search.results import EVERY_UNIT, UnitBits, Unresolved
from incgraph.preprocess.search.subframeworks import Umbrellas, find_in_subframeworks, umbrellas_of

__all__ = [
    "EVERY_UNIT",
    "Endings",
    "Umbrellas",
    "UnitBits",
    "Unresolved",
    "find_in_subframeworks",
    "look_up",
    "umbrellas_of",
]
