"""Finds the macros that a file may set and those that its conditions test, in any configuration."""

import re
from collections import defaultdict

from incgraph.optimise.fix.source.outline import Outline
from incgraph.optimise.fix.source.structure import IDENTIFIER

_CONDITIONS = frozenset({"if", "ifdef", "ifndef", "elif", "elifdef", "elifndef"})
# CMake and Autoconf write an option that is off as `/* #undef X */`, and people as `// #define X`.
_OPTION_THAT_IS_OFF = re.compile(rb"[ \t]*(?://|/\*)[ \t]*#[ \t]*(?:undef|define)[ \t]+(\w+)")


class FileMacros:
    """Reads every branch of an `#if`. The results are the public attributes, each by a macro's name."""

    def __init__(self, content: bytes, outline: Outline) -> None:
        self.set_at: dict[str, int] = {}  # The first line that may define or undefine it.
        self.bodies: defaultdict[str, set[str]] = defaultdict(set)  # The names in its definitions.
        self.tested_at: defaultdict[str, list[int]] = defaultdict(list)  # The conditions that name it.
        for line, directive, text in outline.directives:
            names = IDENTIFIER.findall(text)
            if directive in _CONDITIONS:
                for name in set(names) - {"defined"}:
                    self.tested_at[name].append(line)
            elif directive in ("define", "undef") and names:
                self.set_at.setdefault(names[0], line)
                self.bodies[names[0]].update(names[1:])
        for line, raw_text in enumerate(content.split(b"\n"), 1):
            if option := _OPTION_THAT_IS_OFF.match(raw_text):
                self.set_at.setdefault(option[1].decode(), line)
