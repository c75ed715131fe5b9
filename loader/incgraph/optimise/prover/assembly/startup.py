"""Splits the function that runs GCC's static initialisers into steps.

GCC puts all the initialisers of a unit into one function, so that of a unity group equals none of its
sources'. But its trace is theirs, one after the other. Each operation of the trace is a step.

Two kinds of step need more than one operation. An inline variable, or a template's static member, is
initialised behind a guard, by whichever unit comes first. And up to GCC 12, <iostream> starts the streams.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from incgraph.optimise.prover.assembly.references import STREAMS_INITIALISER
from incgraph.optimise.prover.assembly.traces import jump_target, trace, without_labels

ALL_INITIALISERS = re.compile(r"_?_Z41__static_initialization_and_destruction_0")
"""The name of that function."""

_GUARD_VARIABLE = re.compile(r"\b_?_ZGV")
_DEFAULT_PRIORITY = "$65535,"  # Up to GCC 12, the function begins by testing its two arguments.
_PROLOGUE_LENGTH = 6


class Operations(NamedTuple):
    """One step."""

    lines: list[str]
    is_guarded: bool = False


def steps_of(lines: list[str]) -> Iterator[Operations]:
    """`lines` are those of the function's atom. Its unwinding code never runs, as no handler is outside."""
    operations = _without_prologue(trace(lines).main_path)
    position = 0
    while position < len(operations):
        operation = operations[position]
        end = position + 1
        is_guarded = bool(_GUARD_VARIABLE.search(operation))
        if is_guarded:
            end = _end_of_guarded_block(operations, position)
        elif STREAMS_INITIALISER in operation:
            end = _end_of_streams(operations, position)
        if step := without_labels(operations[position:end]):
            yield Operations(step, is_guarded and end > position + 1)
        position = end


def _without_prologue(operations: list[str]) -> list[str]:
    code = [number for number, operation in enumerate(operations) if not operation.endswith(":")]
    for number in code[:_PROLOGUE_LENGTH]:
        if operations[number].startswith("cmp") and _DEFAULT_PRIORITY in operations[number]:
            return operations[number + 2 :]
    return operations


def _end_of_guarded_block(operations: list[str], start: int) -> int:
    """The first jump after the guard is read skips the block."""
    target = next(filter(None, map(jump_target, operations[start:])), None)
    label = f"{target}:"
    return operations.index(label, start) if label in operations[start:] else start + 1


def _end_of_streams(operations: list[str], start: int) -> int:
    """The object is constructed, and then its destructor is registered."""
    ends = (number + 1 for number in range(start, len(operations)) if "atexit" in operations[number])
    return next(ends, start + 1)
