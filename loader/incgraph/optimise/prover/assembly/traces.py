"""Reduces an unoptimised function to what it does, whatever its stack frame looks like.

The code of one statement is not quite the same in every function. Its temporaries get other places in the
frame, and other registers. A *trace* leaves those out, and keeps each operation with its symbols and numbers:

    movq -24(%rbp), %rax        (dropped)
    movl $5, %esi               movl $5, %
    call _Z3addPii              call _Z3addPii

It also tells the *main path* from the *unwinding* code, which only an exception reaches.

This knows x86 in AT&T's syntax. Any other code is kept whole, so that it is taken for different sooner.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

_FRAME_SLOT = re.compile(r"-?\d*\(%[re][bs]p\)")
_REGISTER = re.compile(r"%(?![fg]s:)\w+")
_ADJUSTS_FRAME = re.compile(r"%[re][bs]p$")
# An instruction that only moves a value within the function. Here `%` is any register, and `@` any slot.
_ONLY_MOVES = re.compile(
    r"(?:(?:mov[bwlq]?|movs[sd]|mov[au]ps|lea[lq]?|push[lq]?|pop[lq]?)\s+[%@](?:, [%@])?|nop|leave|ret[lq]?)$"
)
_JUMP = re.compile(r"(j\w+)\s+(\.?L\w+)$")
_ENDS_FLOW = re.compile(r"(?:jmp[lq]?\s+[^*\s]|ret[lq]?$|ud2$)")
_JUMPS_THROUGH_TABLE = re.compile(r"(?:notrack\s+)?jmp[lq]?\s+\*")
_COMMENT = re.compile(r"\s+#.*")


class Trace(NamedTuple):
    """A function's operations. Its labels and jumps stand among them, with the compiler's own numbers."""

    main_path: list[str]
    unwinding: list[str]


def trace(lines: list[str]) -> Trace:
    """`lines` are those of one function's atom."""
    code = [_COMMENT.sub("", line) for line in lines if line.endswith(":") or not line.startswith(".")]
    reached = _reached_without_exceptions(code)
    return Trace(
        main_path=[*_operations(line for number, line in enumerate(code) if number in reached)],
        unwinding=[*_operations(line for number, line in enumerate(code) if number not in reached)],
    )


def jump_target(operation: str) -> str | None:
    """The label within the function to which an operation jumps, if it is a jump."""
    found = _JUMP.match(operation)
    return found[2] if found else None


def without_labels(operations: list[str]) -> list[str]:
    """Drops the labels and the unconditional jumps. Of a conditional jump, the condition stays."""
    kept = []
    for operation in operations:
        if jump := _JUMP.match(operation):
            if not jump[1].startswith("jmp"):
                kept.append(jump[1])
        elif not operation.endswith(":"):
            kept.append(operation)
    return kept


def _reached_without_exceptions(code: list[str]) -> set[int]:
    """The numbers of the lines that the function's entry leads to."""
    if any(map(_JUMPS_THROUGH_TABLE.match, code)):
        return set(range(len(code)))
    line_of_label = {line[:-1]: number for number, line in enumerate(code) if line.endswith(":")}
    reached: set[int] = set()
    starts = [0]
    while starts:
        number = starts.pop()
        while number < len(code) and number not in reached:
            reached.add(number)
            if (target := jump_target(code[number])) in line_of_label:
                starts.append(line_of_label[target])
            if _ENDS_FLOW.match(code[number]):
                break
            number += 1
    return reached


def _operations(code: Iterator[str]) -> Iterator[str]:
    for line in code:
        if not _ADJUSTS_FRAME.search(line):
            operation = _REGISTER.sub("%", _FRAME_SLOT.sub("@", line))
            if not _ONLY_MOVES.match(operation):
                yield operation
