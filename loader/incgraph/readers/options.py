"""What the user can tell the readers."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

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


DOXYGEN_KINDS = frozenset({InputKind.DOXYGEN, InputKind.INCLUDE_MAP, InputKind.INCLUDED_BY_MAP})


@dataclass(frozen=True)
class ReadOptions:
    kind: InputKind | None = None
    root: Path | None = None
    include_dirs: tuple[Path, ...] = ()
    exclude: tuple[str, ...] = ()
    exact: bool = False
    system: bool = False
    docs_url: str | None = None
    progress: Progress = silent
