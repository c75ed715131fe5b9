"""How a graph was loaded, kept with it so that the load can be repeated."""

import json
import os
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

from incgraph.errors import InputError
from incgraph.progress import Progress, silent
from incgraph.readers.options import InputKind, ReadOptions
from incgraph.store.schema import GraphInfo


@dataclass(frozen=True)
class Recipe:
    """The arguments of a load. Paths are absolute."""

    paths: list[str]
    kind: str | None
    root: str | None
    include_dirs: list[str]
    exclude: list[str]
    exact: bool
    system: bool
    docs_url: str | None
    ask_compiler: bool
    path_map: list[tuple[str, str]]
    trusted: bool = True

    @classmethod
    def of(cls, info: GraphInfo) -> Self | None:
        """None for a graph of schema 1, or of a reader of the user's own."""
        return cls(**json.loads(info.recipe)) if info.recipe else None

    def text(self) -> str:
        return json.dumps(asdict(self))

    def options(self, progress: Progress = silent) -> ReadOptions:
        return ReadOptions(
            kind=InputKind(self.kind) if self.kind else None,
            root=None if self.root is None else Path(self.root),
            include_dirs=tuple(map(Path, self.include_dirs)),
            exclude=tuple(self.exclude),
            exact=self.exact or self.ask_compiler,
            system=self.system,
            docs_url=self.docs_url,
            progress=progress,
            ask_compiler=self.ask_compiler,
            path_map=tuple((old, new) for old, new in self.path_map),
            trusted=self.trusted,
        )


def mapping(given: str | tuple[str, str | os.PathLike[str]], base: Path) -> tuple[str, str]:
    """FROM as it was written, since it may be a path of Windows, and TO made real from `base`."""
    old, new = given.partition("=")[::2] if isinstance(given, str) else given
    if not (old and new):
        raise InputError(f'--map "{given}" is not FROM=TO\nFor example: --map /app=.')
    # A shell expands no `~` after the equals sign.
    return old, os.path.realpath(base / os.path.expanduser(new))  # noqa: PTH111
