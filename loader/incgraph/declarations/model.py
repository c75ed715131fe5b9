"""What is known of a header's declarations and their uses. Worker processes import this, so it stays light.

A *declaration* is one thing that the header has at namespace scope. Members and enumerators belong to their
type. All paths are real paths.
"""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple


class Kind(StrEnum):
    """The values of a row's `kind`."""

    TYPE = "type"
    FUNCTION = "function"
    VARIABLE = "variable"
    TEMPLATE = "template"
    MACRO = "macro"
    FORWARD = "forward"  # A class that the header declares, and does not define.
    USING = "using"  # A using-declaration or a using-directive.


class Key(NamedTuple):
    """Tells a declaration from its overloads, and is the same in every unit."""

    line: int
    name: str  # With its namespaces.


@dataclass
class Declaration:
    """One declaration, with all the places at which the header declares or defines it or its members."""

    key: Key
    kind: Kind
    spans: set[tuple[int, int]] = field(default_factory=set)  # Each is a first and a last line.
    members: set[str] = field(default_factory=set)
    # What nobody can use this without: base classes, the macros in a macro, and specialisations.
    implies: set[Key] = field(default_factory=set)
    acts_unseen: bool = False  # The syntax tree may not show who needs it, so every includer may.


@dataclass
class Uses:
    """What some piece of code uses."""

    named: set[Key] = field(default_factory=set)  # Any declaration of these would do, such as a forward one.
    needed: set[Key] = field(default_factory=set)  # Only the header's own will do.
    declared: set[Key] = field(default_factory=set)  # The code declares these too.
    files: set[str] = field(default_factory=set)  # The other files whose declarations and macros it uses.
    # The names that it may use, though the syntax tree does not show it: the words in skipped `#if` branches
    # and in macros' bodies and arguments, and what `code.py` takes to be called implicitly.
    unread_words: set[str] = field(default_factory=set)
    has_pragma: bool = False  # A macro in it expands to `_Pragma`.

    def add(self, other: "Uses") -> None:
        self.named |= other.named
        self.needed |= other.needed
        self.declared |= other.declared
        self.files |= other.files
        self.unread_words |= other.unread_words
        self.has_pragma |= other.has_pragma


@dataclass
class Findings:
    """What the front end found in one translation unit, or in several together."""

    declarations: dict[Key, Declaration] = field(default_factory=dict)
    by_file: dict[str, Uses] = field(default_factory=dict)  # It has every file that was analysed.
    by_line: dict[int, Uses] = field(default_factory=dict)  # The header's own code, by where a piece starts.
    skipped_lines: set[int] = field(default_factory=set)  # The header's lines in branches that are not taken.

    def add(self, other: "Findings") -> None:
        for key, declaration in other.declarations.items():
            known = self.declarations.setdefault(key, declaration)
            known.spans |= declaration.spans
            known.members |= declaration.members
            known.implies |= declaration.implies
        for path, uses in other.by_file.items():
            self.by_file.setdefault(path, Uses()).add(uses)
        for line, uses in other.by_line.items():
            self.by_line.setdefault(line, Uses()).add(uses)
        self.skipped_lines |= other.skipped_lines


class Job(NamedTuple):
    """One translation unit for the front end."""

    library: str  # The path of libclang.
    directory: str
    arguments: list[str]
    source: str
    header: str
    root: str  # The files below it are analysed,
    includers: frozenset[str]  # and so are these.


class Failure(NamedTuple):
    """Why a unit could not be parsed."""

    message: str
    path: str = ""  # The file with the error, if there is one.
    line: int = 0
