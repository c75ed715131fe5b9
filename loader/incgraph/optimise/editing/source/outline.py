"""A file's tokens, and the names that it declares.

It reads every branch of an `#if` and expands no macro. So `class API Table {` and `namespace LIB_NS {`, which
a grammar of C++ rejects, are read as a person reads them.
"""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from incgraph.optimise.editing.source.structure import (
    IDENTIFIER,
    TOKEN,
    DeclaredName,
    FileStructure,
    NameKind,
)
from incgraph.preprocess.syntax import without_comments_and_literals

PADDING = (";",) * 4  # Ends `Outline.tokens`, so that a look ahead or behind never leaves the list.

# A directive's name and the rest of it, continuation lines included.
_DIRECTIVE = re.compile(r"^[ \t]*#[ \t]*(\w*)((?:[^\n\\]++|\\\r?\n?)*+)", re.M)
_FUNCTION_BODY = re.compile(r"\)[\w\s]*+(?:->[^;{]*+)?\{|=\s*default")
_LIBRARY_MACRO = re.compile(r"_GLIBCXX_|_LIBCPP_")


class DirectiveLine(NamedTuple):
    """A preprocessor directive, without its comments and literals."""

    line: int
    name: str  # Such as `ifdef`.
    text: str  # What follows the name.


def _directives_but_includes(text: str) -> Iterator[DirectiveLine]:
    line, counted_to = 1, 0
    for found in _DIRECTIVE.finditer(text):
        line += text.count("\n", counted_to, found.start())
        counted_to = found.start()
        if not found[1].startswith("include"):
            yield DirectiveLine(line, found[1], found[2])


class Outline:
    """What one file says. `without_comments` and `code` keep the file's line numbers.

    `directives` are all but the includes.
    """

    def __init__(self, content: bytes) -> None:
        self.without_comments = without_comments_and_literals(content).decode("utf-8-sig", "replace")
        # The same without the directives.
        self.code = _DIRECTIVE.sub(lambda found: "\n" * found[0].count("\n"), self.without_comments)
        self.directives = list(_directives_but_includes(self.without_comments))
        self._directive_text = " ; ".join(each.text for each in self.directives)
        self.identifiers = frozenset(IDENTIFIER.findall(f"{self.code} {self._directive_text}"))
        self.is_standard_library = bool(_LIBRARY_MACRO.search(self._directive_text))

    @cached_property
    def tokens(self) -> list[str]:
        """The tokens of the code, then those of the directives, then `PADDING`."""
        return [*TOKEN.findall(self.code), ";", *TOKEN.findall(self._directive_text), *PADDING]

    @cached_property
    def positions(self) -> dict[str, list[int]]:
        """For each identifier, where it stands in `tokens`."""
        positions: dict[str, list[int]] = {}
        for at, token in enumerate(self.tokens):
            if token in self.identifiers:
                positions.setdefault(token, []).append(at)
        return positions

    @property
    def defines_functions(self) -> bool:
        return bool(_FUNCTION_BODY.search(self.code))

    @cached_property
    def structure(self) -> FileStructure:
        """It is empty for a file of the C++ library, whose names are looked up in `standard` instead."""
        return FileStructure("" if self.is_standard_library else self.code)

    @cached_property
    def library_names(self) -> frozenset[str]:
        """A rough guess at what a file of the C++ library declares outside its classes."""
        declared = FileStructure(self.code).declared
        return frozenset(
            name for name in declared if any(each.kind is not NameKind.MEMBER for each in declared[name])
        )

    @cached_property
    def declared(self) -> dict[str, list[DeclaredName]]:
        """All that the file declares outside functions, its macros included."""
        declared = dict(self.structure.declared)
        for _, directive, rest in self.directives:
            if directive == "define" and (name := IDENTIFIER.search(rest)):
                declared[name[0]] = [*declared.get(name[0], ()), DeclaredName(NameKind.MACRO)]
        return declared
