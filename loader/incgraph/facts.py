"""What readers tell the graph.

A fact names a file by its *key*. A project file's key is its path: relative to the root, with `/`,
without `./` or `..`. An external file's key is `external_key(...)` of whatever identifies it: its real
path if it was found, else its name as written. Facts may come in any order and may repeat; a key that
no `File` describes still becomes a node.
"""

import posixpath
from enum import StrEnum
from typing import NamedTuple

EXTERNAL = "<external>/"
SOURCE_SUFFIXES = frozenset({".c", ".cc", ".cp", ".cpp", ".cxx", ".c++", ".m", ".mm", ".cu", ".s", ".sx"})


def tidy_path(name: str) -> str:
    """`name` without `.` and `..` components or a leading slash."""
    return posixpath.normpath("/" + name.lstrip("/"))[1:]


def external_key(identity: str) -> str:
    return EXTERNAL + tidy_path(identity)


def storable(name: str) -> str:
    """Bolt carries only valid Unicode, so the stray bytes of a file name become `\\xNN`."""
    return name.encode("utf-8", "surrogateescape").decode("utf-8", "backslashreplace")


def looks_like_source(path: str) -> bool:
    """Whether files of this name are usually compiled on their own."""
    return posixpath.splitext(path)[1].lower() in SOURCE_SUFFIXES


class File(NamedTuple):
    """A file exists. A field left at its default says nothing, and another fact may fill it."""

    key: str
    source: bool | None = None  # Compiled on its own. True beats False; if no fact says, the suffix does.
    bytes: int | None = None
    lines: int | None = None
    spelling: str | None = None  # An external file's name as written, where the key holds its real path.
    url: str | None = None  # Its documentation page.
    objects: tuple[str, ...] = ()
    targets: tuple[str, ...] = ()


class Include(NamedTuple):
    """A direct include. Repeats of a pair merge: lines add up, and it is conditional only if all are."""

    includer: str
    included: str
    line: int | None = None
    conditional: bool | None = None
    forced: bool = False  # From `-include` or `/FI`, not from a line.
    derived: bool = False  # Proved from a map's layout, not named by the input.


class Reach(NamedTuple):
    """An include by a route that the input does not show. The graph drops those that other edges imply."""

    includer: str
    included: str


class Effect(StrEnum):
    """What a problem does to answers."""

    NONE = "none"
    HIDES = "hides"  # Includes may be missing: the graph is incomplete, and answers are lower bounds.
    OVERSTATES = "overstates"  # The graph joins what no one compilation does: answers are upper bounds.


class Problem(NamedTuple):
    """A row for `doctor`."""

    problem: str  # A stable name, such as `ambiguous-include`.
    path: str  # The key of the file concerned, else the input's path.
    detail: str
    fix: str
    effect: Effect = Effect.NONE
    line: int | None = None


class Skipped(NamedTuple):
    """An input file could not be read. It is a warning, or an error if strict or if nothing else loads."""

    path: str
    cause: str


class Note(NamedTuple):
    """A sentence for the load's summary: what was used, and what is unknown."""

    text: str


class Root(NamedTuple):
    """The absolute folder on disk that project paths are relative to."""

    path: str


Fact = File | Include | Reach | Problem | Skipped | Note | Root
