"""The baseline: a JSON file of the violations that are accepted for now, so that only new ones fail.

Version 1 lists each violation's key. Version 2, which `--ratchet` writes, adds the figure of each broken
budget, and that figure may then not grow.
"""

import json
import uuid
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel

from incgraph.errors import InputError, readable
from incgraph.reports.check.validation import read_validated

_PLAIN_VERSION = 1
_RATCHET_VERSION = 2


class ViolationKey(NamedTuple):
    """What a baseline knows a violation by. It has no line and no chain, since any edit changes those."""

    rule: str
    includer: str  # For a budget, the header.
    included: str  # For a budget, the name of the figure that is over its limit.


Baseline = dict[ViolationKey, int | None]
"""The violations that may pass, each with the figure that it may not grow past, if any."""


class _BaselineVersion(BaseModel):
    """What is read first, since the rest of a newer file may have any form."""

    version: int


class _BaselineFile(_BaselineVersion):
    violations: list[tuple[str, str, str] | tuple[str, str, str, int]]


def read_baseline(path: Path) -> Baseline:
    if not path.exists():
        raise InputError(f"{path}: no such baseline\nRecord one with --update-baseline.")
    entries = _read(path).violations
    return {ViolationKey(*entry[:3]): entry[3] if len(entry) == 4 else None for entry in entries}


def write_baseline(path: Path, violations: Baseline, ratchet: bool) -> Baseline:
    """Replaces the file, and returns what it now holds. A file that has figures goes on having them.

    Each violation has a line of its own, in sorted order, so that a diff shows what was let in.
    """
    if path.exists() and path.stat().st_size:
        # Reading it also refuses to overwrite a file that is no baseline.
        ratchet |= _read(path).version >= _RATCHET_VERSION
    recorded = violations if ratchet else dict.fromkeys(violations)
    entries = (key if recorded[key] is None else (*key, recorded[key]) for key in sorted(recorded))
    lines = ",\n".join("  " + json.dumps(entry, ensure_ascii=False) for entry in entries)
    version = _RATCHET_VERSION if ratchet else _PLAIN_VERSION
    temporary = path.with_name(f"{path.name}.{uuid.uuid4().hex}")
    with readable(path), temporary.open("x", encoding="utf-8") as file:
        file.write(f'{{"version": {version}, "violations": [\n{lines}\n]}}\n')
    temporary.replace(path)
    return recorded


def _read(path: Path) -> _BaselineFile:
    if read_validated(path, json.loads, _BaselineVersion).version > _RATCHET_VERSION:
        raise InputError(f"{path}: a newer incgraph wrote this baseline\nUpgrade incgraph.")
    return read_validated(path, json.loads, _BaselineFile)
