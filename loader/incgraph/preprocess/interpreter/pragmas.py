"""Carries out the pragmas that change macros: `push_macro`, `pop_macro`, and GCC's `target` and `optimize`.

Any other pragma cannot change what is included, and is passed over. `#pragma once` is the segment
interpreter's own business.
"""

import re

from incgraph.preprocess.interpreter.compiler_profile import CompilerProfile
from incgraph.preprocess.interpreter.macro_table import COMPILER, OPTIONS, PUSHED, PUSHED_OPTIONS
from incgraph.preprocess.interpreter.pragma_calls import GCC_OPTIONS
from incgraph.preprocess.interpreter.segment_macros import SegmentMacros
from incgraph.preprocess.macros import Expander, lex
from incgraph.preprocess.undecidable import UndecidableError

_PUSH_OR_POP = re.compile(rb'(push|pop)_macro\s*+\(\s*+"([^"]*+)"\s*+\)')
_ESCAPE = re.compile(r'\\([\\"])')


def carry_out_pragma(pragma: bytes, macros: SegmentMacros, path: str) -> None:
    """`pragma` is what follows `#pragma` in the file at `path`, without comments."""
    if found := _PUSH_OR_POP.match(pragma):
        _push_or_pop(found[1], found[2], macros)
    elif found := GCC_OPTIONS.match(pragma):
        # The compiler's own headers switch targets a hundred times, only to declare each one's functions.
        is_compilers_own = "/lib/gcc/" in path or "/lib64/gcc/" in path
        if macros.traits.follows_target_pragma and not is_compilers_own:
            _change_options(found[1], pragma, macros)


def pragmas_in(line: bytes, macros: SegmentMacros) -> list[bytes]:
    """The text of each `_Pragma("...")` that a line of code expands to."""
    tokens = [token for token, _ in Expander(lex(line), macros)]
    last = macros.macro(tokens[-1]) if tokens else None
    if last and last.parameters is not None:
        raise UndecidableError(f"the arguments of {tokens[-1]} may be on its next line")
    pragmas = []
    for index, token in enumerate(tokens):
        if token != "_Pragma":
            continue
        match tokens[index + 1 : index + 4]:
            case ["(", literal, ")"] if literal.endswith('"'):
                text = _ESCAPE.sub(r"\1", literal.partition('"')[2][:-1])
                pragmas.append(text.strip().encode("utf-8", "surrogateescape"))
            case _:
                raise UndecidableError("a _Pragma has no string on its line")
    return pragmas


def _push_or_pop(action: bytes, name: bytes, macros: SegmentMacros) -> None:
    """An empty stack is stored as None, so that replay takes it for the state before any push."""
    stack = macros.value(PUSHED + name) or ()
    if action == b"push":
        macros.writes[PUSHED + name] = (*stack, macros.value(name))
    elif stack:
        macros.writes[name] = stack[-1]
        macros.writes[PUSHED + name] = stack[:-1] or None


def _change_options(action: bytes, pragma: bytes, macros: SegmentMacros) -> None:
    """Sets macros such as `__AVX2__` and `__OPTIMIZE__` to what the compiler has with the new options."""
    before = macros.value(OPTIONS) or ()
    stack = macros.value(PUSHED_OPTIONS) or ()
    if action == b"push_options":
        after = before
        stack = (*stack, before)
    elif action == b"pop_options":
        after = stack[-1] if stack else before
        stack = stack[:-1]
    elif action == b"reset_options":
        after = ()
    else:
        after = (*before, pragma)
    macros.writes[OPTIONS] = after or None
    macros.writes[PUSHED_OPTIONS] = stack or None
    if after != before:
        compiler: CompilerProfile = macros.value(COMPILER)
        old, new = compiler.predefined_after(before), compiler.predefined_after(after)
        for name in sorted(old.keys() | new.keys()):
            if old.get(name) != new.get(name):
                macros.writes[name] = new.get(name)
