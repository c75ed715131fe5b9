"""What the user can tell the readers."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

from incgraph.errors import FileError
from incgraph.progress import Progress, silent


class InputKind(StrEnum):
    """The values of `--as`."""

    DOXYGEN = "doxygen"
    INCLUDE_MAP = "include-map"
    INCLUDED_BY_MAP = "included-by-map"
    COMPILE_COMMANDS = "compile-commands"
    SOURCES = "sources"
    DEPFILES = "depfiles"
    NINJA_DEPS = "ninja-deps"
    TIMES = "times"


DOXYGEN_KINDS = frozenset({InputKind.DOXYGEN, InputKind.INCLUDE_MAP, InputKind.INCLUDED_BY_MAP})


@dataclass(frozen=True)
class ReadOptions:
    """How to read the inputs of one load. Most fields are the flags of `load` with the same names."""

    kind: InputKind | None = None  # From `--as`. None to recognise each input by its content.
    root: Path | None = None
    include_dirs: tuple[Path, ...] = ()  # From `-I`.
    exclude: tuple[str, ...] = ()  # Globs for the files to leave out of the graph.
    exact: bool = False  # Preprocess each translation unit, rather than scan every branch.
    system: bool = False  # Read the system's headers too.
    docs_url: str | None = None  # Where Doxygen's HTML is published.
    progress: Progress = silent
    ask_compiler: bool = False  # With `exact`: run the compiler on every unit.
    path_map: tuple[tuple[str, str], ...] = ()  # Each FROM and TO of `--map`. TO is absolute.
    # False if a settings file alone asked for `exact`: a cloned repository must not choose what runs.
    trusted: bool = True
    # By real path, what to read in place of the file on disk; None if it is to be absent.
    overlay: Mapping[str, bytes | None] = field(default_factory=dict)
    sources: frozenset[str] | None = None  # If given, only the units of these real paths are read.
    # Sources that no command names, each with the source whose commands it is read with. All are real paths.
    lenders: Mapping[str, str] = field(default_factory=dict)

    def check_root(self) -> None:
        if self.root and not self.root.is_dir():
            raise FileError(self.root, "no such folder for the root")
