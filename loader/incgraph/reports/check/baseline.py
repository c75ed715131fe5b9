"""The baseline: a JSON file of the violations that are accepted for now, so that only new ones fail.

Version 1 lists each violation's key. Version 2, which `--ratchet` writes, adds the figure of each broken
budget, and that figure may then not grow. Version 3 adds the tolerance by which it may, in percent.
"""

import json
from collections.abc import Mapping
from fractions import Fraction
from pathlib import Path
from typing import Annotated, NamedTuple

from pydantic import BaseModel, Field

from incgraph.errors import InputError
from incgraph.files.output import write_file
from incgraph.reports.check.validation import read_validated

SIGNATURE = '{"version": '  # How every baseline that incgraph writes begins.
_PLAIN_VERSION = 1
_RATCHET_VERSION = 2
_TOLERANCE_VERSION = 3

_Percent = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class ViolationKey(NamedTuple):
    """What a baseline knows a violation by. It has no line and no chain, since any edit changes those."""

    rule: str
    includer: str  # For a budget, the header.
    included: str  # For a budget, the name of the figure that is over its limit.


class Cap(NamedTuple):
    """The recorded figure of a broken budget, and the fraction by which it may grow."""

    figure: int
    tolerance: Fraction = Fraction(0)

    def allows(self, figure: int) -> bool:
        return figure <= self.figure * (1 + self.tolerance)


Baseline = dict[ViolationKey, Cap | None]
"""The violations that may pass, each with the cap on its figure, if any."""


class _BaselineVersion(BaseModel):
    """What is read first, since the rest of a newer file may have any form."""

    version: int


class _BaselineFile(_BaselineVersion):
    violations: list[tuple[str, str, str] | tuple[str, str, str, int] | tuple[str, str, str, int, _Percent]]


def read_baseline(path: Path) -> Baseline:
    if not path.exists():
        raise InputError(f"{path}: no such baseline\nRecord one with --update-baseline.")
    return {ViolationKey(*entry[:3]): _cap(*entry[3:]) for entry in _read(path).violations}


def write_baseline(
    path: Path, figures: Mapping[ViolationKey, int | None], ratchet: bool, tolerance: Fraction | None
) -> Baseline:
    """Replaces the file, and returns what it now holds. It goes on having figures, and their tolerance.

    Each violation has a line of its own, in sorted order, so that a diff shows what was let in.
    """
    if path.is_file() and path.stat().st_size:
        # Reading it also refuses to overwrite a file that is no baseline.
        ratchet |= _read(path).version >= _RATCHET_VERSION
        if tolerance is None:
            tolerance = max((cap.tolerance for cap in read_baseline(path).values() if cap), default=None)
    recorded: Baseline = {
        key: Cap(figure, tolerance or Fraction(0)) if ratchet and figure is not None else None
        for key, figure in figures.items()
    }
    entries = ((*key, *_cap_items(recorded[key])) for key in sorted(recorded))
    lines = ",\n".join("  " + json.dumps(entry, ensure_ascii=False) for entry in entries)
    version = _RATCHET_VERSION if ratchet else _PLAIN_VERSION
    if tolerance:
        version = _TOLERANCE_VERSION
    write_file(path, f'{SIGNATURE}{version}, "violations": [\n{lines}\n]}}\n'.encode())
    return recorded


def _cap(figure: int | None = None, percent: float = 0) -> Cap | None:
    """The cap that the items after an entry's key stand for."""
    return None if figure is None else Cap(figure, Fraction(str(percent)) / 100)


def _cap_items(cap: Cap | None) -> list[float]:
    if cap is None:
        return []
    return [cap.figure, float(100 * cap.tolerance)] if cap.tolerance else [cap.figure]


def _read(path: Path) -> _BaselineFile:
    if read_validated(path, json.loads, _BaselineVersion).version > _TOLERANCE_VERSION:
        raise InputError(f"{path}: a newer incgraph wrote this baseline\nUpgrade incgraph.")
    return read_validated(path, json.loads, _BaselineFile)
