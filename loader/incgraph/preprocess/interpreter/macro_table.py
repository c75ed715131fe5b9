"""What the macro table holds: the whole state of a unit while it is preprocessed.

A macro's name maps to the text after `#define`, and an undefined one to None or to no entry. All other state
is kept in the same table, so that replay notices when a segment depends on it. Its names begin with a NUL,
which no source can spell. Every value is hashable and is never changed in place.
"""

from collections.abc import Callable
from typing import Any

MacroTable = dict[bytes, Any]
LookUpMacro = Callable[[bytes], Any]

UNDEFINED_BUILT_IN = b""
"""The value after `#undef __has_include`. None would not do, as the compiler would still supply the name."""

ALWAYS = b"\0always"  # True. It is the `stop` of a file that is never entered.
NEVER = b"\0never"  # Never set. It is the `stop` of a file that is always entered.
SEARCH = b"\0search"  # The unit's `HeaderSearch`.
COMPILER = b"\0compiler"  # The unit's `CompilerProfile`.
TRAITS = b"\0traits"  # Its `Traits`. Many profiles share these, and so share effects.
MODULE = b"\0module"  # The name of the C++20 module that the unit belongs to.
OPTIONS = b"\0options"  # The `GCC target` and `GCC optimize` pragmas in force.
PUSHED_OPTIONS = b"\0pushed options"  # The stack of `GCC push_options`.

# Each of these is the start of many names.
ANSWER = b"\0?"  # Before a question: the compiler's answer.
PUSHED = b"\0pushed "  # Before a macro's name: the definitions that `push_macro` has saved.
ONCE = b"\0once "  # Before a file's path: True once its `#pragma once` has been read.
ONCE_BY_CONTENT = b"\0twins "  # The same, before a file's time and checksums.


def is_macro(name: bytes) -> bool:
    """Whether an entry is a real macro, and none of the above."""
    return not name.startswith(b"\0")
