"""Finds the macros that a file may set and those that its conditions test, in any configuration."""

import re
from collections import defaultdict
from itertools import filterfalse
from typing import NamedTuple

from incgraph.optimise.editing.source.outline import Outline
from incgraph.optimise.editing.source.structure import IDENTIFIER
from incgraph.preprocess.syntax import include_guard

CONDITIONS = frozenset({"if", "ifdef", "ifndef", "elif", "elifdef", "elifndef"})
# CMake and Autoconf write an option that is off as `/* #undef X */`. People write `// #define X`, or put
# the line inside a longer comment.
_OPTION_THAT_IS_OFF = re.compile(rb"[ \t/*!]*#[ \t]*(?:undef|define)[ \t]+(\w+)")
# Projects define these only for old compilers and C libraries, so it does not matter who does that first.
_DECIDES_NOTHING = re.compile(r"defined$|__has_|__STDC_(?:FORMAT|LIMIT|CONSTANT)_MACROS$")


class Condition(NamedTuple):
    """An `#if` or one of its kin."""

    line: int
    names: frozenset[str]


class FileMacros:
    """Reads every branch of an `#if`. The results are the public attributes."""

    def __init__(self, content: bytes, outline: Outline) -> None:
        self.set_at: dict[str, int] = {}  # For each macro, the first line that may define or undefine it.
        self.bodies: defaultdict[str, set[str]] = defaultdict(set)  # For each, the names in its definitions.
        self.pasting: set[str] = set()  # The macros that use `##`.
        self.conditions: list[Condition] = []
        self.guard = include_guard(content)
        for line, directive, text in outline.directives:
            names = IDENTIFIER.findall(text)
            if directive in CONDITIONS:
                self.conditions.append(Condition(line, frozenset(filterfalse(_DECIDES_NOTHING.match, names))))
            elif directive in ("define", "undef") and names:
                self.set_at.setdefault(names[0], line)
                self.bodies[names[0]].update(names[1:])
                if "##" in text:
                    self.pasting.add(names[0])
        for line, raw_text in enumerate(content.split(b"\n"), 1):
            if option := _OPTION_THAT_IS_OFF.match(raw_text):
                self.set_at.setdefault(option[1].decode(), line)
