"""What readers tell the graph. A reader yields these small tuples, and `incgraph.graph` merges them.

A fact names a file by its *key*. A project file's key is its path: relative to the root, with `/`, without
`./` or `..`. An external file's key is `external_key(...)` of whatever identifies it: its real path if it was
found, else its name as written. Facts may come in any order and may repeat; a key that no `File` describes
still becomes a node.

`File`, `Include` and `Reach` make the graph itself. The facts from `Compilation` to `Timing` add what is
known of each translation unit, or *unit* for short, and those in `targets` what the build links and tests.
`Problem`, `Skipped` and `Note` tell the user what the input lacks.
"""

import posixpath
from collections.abc import Mapping
from enum import IntEnum, StrEnum
from typing import NamedTuple

from incgraph.facts.targets import TargetFact

EXTERNAL = "<external>/"
SOURCE_SUFFIXES = frozenset({".c", ".cc", ".cp", ".cpp", ".cxx", ".c++", ".m", ".mm", ".cu", ".s", ".sx"})


def tidy_path(name: str) -> str:
    """`name` without `.` and `..` components or a leading slash."""
    return posixpath.normpath("/" + name.lstrip("/"))[1:]


def external_key(identity: str) -> str:
    """The key of a file outside the project, from its real path or else its name as written."""
    return EXTERNAL + tidy_path(identity)


def storable(name: str) -> str:
    """`name` as valid Unicode, which Neo4j needs. A stray byte in a file's name becomes `\\xNN`."""
    return name.encode("utf-8", "surrogateescape").decode("utf-8", "backslashreplace")


def looks_like_source(path: str) -> bool:
    """Whether files of this name are usually compiled on their own."""
    return posixpath.splitext(path)[1].lower() in SOURCE_SUFFIXES


class Role(StrEnum):
    """The part that a file plays in a unity build, or in precompiling a header."""

    UNITY_FILE = "unity-file"  # A generated source, which includes the sources that are compiled together.
    UNITY_MEMBER = "unity-member"  # A source that is compiled only through unity files.
    PCH_WRAPPER = "pch-wrapper"  # A generated header, which includes the headers to precompile.


class File(NamedTuple):
    """A file exists. A field left at its default says nothing, and another fact may fill it."""

    key: str
    source: bool | None = None  # Compiled on its own. True beats False; if no fact says, the suffix does.
    bytes: int | None = None
    lines: int | None = None
    spelling: str | None = None  # An external file's name as written, where the key holds its real path.
    url: str | None = None  # Its documentation page.
    objects: tuple[str, ...] = ()  # For a source, the object files that it is compiled into.
    targets: tuple[str, ...] = ()  # For a source, the targets that those objects belong to.
    role: Role | None = None  # The graph itself finds the members of a unity file.


class Include(NamedTuple):
    """A direct include. Repeats of a pair merge: lines add up, and it is conditional only if all are."""

    includer: str
    included: str
    line: int | None = None
    conditional: bool | None = None  # Whether it stands under an `#if` other than the include guard.
    forced: bool = False  # From `-include` or `/FI`, not from a line.
    derived: bool = False  # Proved from a map's layout, not named by the input.


class Reach(NamedTuple):
    """A transitive include, by a route that the input does not show.

    The graph drops those that other edges imply.
    """

    includer: str
    included: str


class ByEnding(NamedTuple):
    """Marks an `Include` that no include path resolved: its file is the only one that ends in the name."""

    includer: str
    included: str


class Probe(NamedTuple):
    """Marks an `Include` that stands for a `__has_include`, after which Clang's build depends on the file."""

    includer: str
    included: str


class Known(IntEnum):
    """How much the input shows of what one unit reads."""

    NOTHING = 0  # It is taken to follow every edge that leads on from its source.
    FILES = 1  # `Opened` lists its files, and it is taken to follow every edge between two of them.
    INCLUDES = 2  # `Opened` lists its files, and `Taken` its edges.


class Compilation(NamedTuple):
    """A translation unit: one run of the compiler on one source.

    A number may be stated again when more is known of its unit. The highest `known` then holds.
    """

    number: int  # From 0. A set of units is an integer with their bits set.
    source: str
    object: str  # As in `File.objects`.
    known: Known = Known.NOTHING


class UsesPrecompiled(NamedTuple):
    """This unit does not read this header, or what it includes, since another unit has precompiled it."""

    number: int  # As in `Compilation`.
    header: str


class ObjectOf(NamedTuple):
    """Says for which target an object is compiled, since its source may belong to several."""

    object: str  # As in `File.objects`.
    target: str


class Opened(NamedTuple):
    """These units read this file, as their source or through includes. Repeats add up."""

    key: str
    units: int


class Taken(NamedTuple):
    """These units carry out this `Include`, or take the route of this `Reach`. Repeats add up."""

    includer: str
    included: str
    units: int


class Timing(NamedTuple):
    """How long the build took to compile one object."""

    object: str  # As in `Compilation.object`.
    seconds: float
    files: Mapping[str, float] | None = None  # From a trace: by key, a file's own time without its includes'.


class Effect(StrEnum):
    """What a problem does to answers."""

    NONE = "none"
    HIDES = "hides"  # Includes may be missing: the graph is incomplete, and answers are lower bounds.
    OVERSTATES = "overstates"  # The graph joins what no one compilation does: answers are upper bounds.


class Problem(NamedTuple):
    """Something that the input lacks or leaves uncertain. It becomes a row of `doctor`."""

    problem: str  # A stable name, such as `ambiguous-include`.
    path: str  # The key of the file concerned, else the input's path.
    detail: str  # What is wrong here.
    fix: str  # What the user can try.
    effect: Effect = Effect.NONE
    line: int | None = None


class Skipped(NamedTuple):
    """An input file could not be read. It is a warning, or an error if strict or if nothing else loads."""

    path: str
    cause: str


class Remedy(NamedTuple):
    """What `doctor` should suggest for a file that is `Skipped`, where mending the file is not the way."""

    path: str
    fix: str


class Note(NamedTuple):
    """A sentence for the load's summary: what was used, and what is unknown."""

    text: str


class Root(NamedTuple):
    """The absolute folder on disk that project paths are relative to."""

    path: str


UnitFact = Compilation | UsesPrecompiled | ObjectOf | Opened | Taken | Timing
Fact = (
    File
    | Include
    | Reach
    | ByEnding
    | Probe
    | Problem
    | Skipped
    | Remedy
    | Note
    | Root
    | UnitFact
    | TargetFact
)
