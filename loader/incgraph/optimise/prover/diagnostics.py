"""Reads the errors and warnings that GCC and Clang print."""

import re
from collections.abc import Callable
from typing import NamedTuple

# `a.h:3:7: error: text`, or `cc1plus: warning: text` for one about the command.
DIAGNOSTIC = re.compile(
    r"(?:(?P<path>.+?):(?P<line>\d+):(?:\d+:)?|[^:]*:) (?:fatal )?(?P<level>error|warning): (?P<message>.*)"
)
# GCC's `a.cc:9:4:   required from here`, or Clang's `a.cc:9:4: note: in instantiation of ... here`.
INSTANTIATION = re.compile(
    r"(?P<path>.+?):\d+:(?:\d+:)? +(?:(?:recursively )?required|(?P<note>note): in .* here)"
)


class Diagnostic(NamedTuple):
    """One error or warning of a compiler."""

    path: str  # A real path. It is empty if the diagnostic is about the command.
    line: int
    message: str
    instantiated_from: list[str]  # If it arose in a template: the files that asked for that, innermost first.

    def formatted(self, level: str, show: Callable[[str], str]) -> str:
        """As the compiler would print it. `show` spells its path."""
        location = f"{show(self.path)}:{self.line}: " if self.path else ""
        return f"{location}{level}: {self.message}"


def errors_and_warnings(
    printed: str, real_path: Callable[[str], str]
) -> tuple[list[Diagnostic], list[Diagnostic]]:
    """Parses a compiler's standard error. `real_path` resolves a path as the compiler spelled it."""
    by_level: dict[str, list[Diagnostic]] = {"error": [], "warning": []}
    # GCC lists the instantiations before their diagnostic, and Clang in notes after it.
    instantiations: list[str] = []
    last: Diagnostic | None = None
    for line in printed.splitlines():
        if found := DIAGNOSTIC.match(line):
            path = real_path(found["path"]) if found["path"] else ""
            last = Diagnostic(path, int(found["line"] or 0), found["message"], instantiations)
            by_level[found["level"]].append(last)
            instantiations = []
        elif found := INSTANTIATION.match(line):
            if found["note"] and last:
                last.instantiated_from.append(real_path(found["path"]))
            else:
                instantiations.append(real_path(found["path"]))
    return by_level["error"], by_level["warning"]
