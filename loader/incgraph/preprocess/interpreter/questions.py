"""Puts questions such as `__has_builtin(__builtin_expect)` to the compiler, and reads its answers.

The questions become the lines of a probe file, `@0 = __has_builtin(__builtin_expect);`, and the answers stand
in its preprocessed output, `@0 = 1;`.
"""

import os
import re
from collections.abc import Iterable, Sequence

from incgraph.preprocess.syntax.lexer import name_in

Question = bytes
"""The macro definitions that a call needs, and then the call, with a NUL between each two."""

ASKED_OPERATORS = frozenset({
    "__has_attribute", "__has_builtin", "__has_c_attribute", "__has_constexpr_builtin", "__has_cpp_attribute",
    "__has_declspec_attribute", "__has_extension", "__has_feature", "__has_warning", "__is_identifier",
    "__is_target_arch", "__is_target_environment", "__is_target_os", "__is_target_variant_environment",
    "__is_target_variant_os", "__is_target_vendor", "__building_module",
})  # fmt: skip
ASKED_CONSTANTS = frozenset({"__FLT_EVAL_METHOD__"})  # Built in, with no operand, and fixed by the flags.

# A line marker may stand between the `=` and the value.
_ANSWER = re.compile(rb"^\s*@ *(\d+) *=\s*(?:#.*\s*)*(-?\d+)[lL]*\s*;", re.M)


def question(call: str, definitions: Iterable[bytes] = ()) -> Question:
    """Each of the `definitions` is what follows a `#define`."""
    return b"\0".join([*definitions, os.fsencode(call)])


def operator_of(asked: Question) -> str:
    return name_in(asked.rpartition(b"\0")[2]).decode()


def probe_text(questions: Sequence[Question]) -> str:
    """Source text that asks the questions. Each one's definitions are undone before the next."""
    lines = []
    for number, asked in enumerate(questions):
        *definitions, call = asked.split(b"\0")
        names = [name_in(definition) for definition in definitions]
        for name, definition in zip(names, definitions, strict=True):
            lines += [b'#pragma push_macro("%b")' % name, b"#undef " + name, b"#define " + definition]
        lines.append(b"@%d = %b;" % (number, call))
        lines += [b'#pragma pop_macro("%b")' % name for name in names]
    return os.fsdecode(b"".join(line + b"\n" for line in lines))


def answers_in(output: bytes, questions: Sequence[Question]) -> dict[Question, str]:
    """The answers in the preprocessed `probe_text`. A question that did not become a number has none."""
    return {questions[int(number)]: value.decode() for number, value in _ANSWER.findall(output)}
