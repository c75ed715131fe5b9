"""How a graph is loaded: from flags and settings, and kept with the graph so that it can be repeated."""

import json
import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from incgraph.errors import FileError, InputError, cause_of
from incgraph.facts import storable
from incgraph.progress import Progress, silent
from incgraph.readers.options import InputKind, ReadOptions
from incgraph.workspace.settings import DATABASE, Settings

if TYPE_CHECKING:
    from incgraph.store.schema import GraphInfo

PathLike = str | os.PathLike[str]
Mapped = str | tuple[str, PathLike]


@dataclass(frozen=True)
class LoadFlags:
    """What the user said. None and the empty list say nothing."""

    kind: str | None = None
    root: PathLike | None = None
    include_dirs: Sequence[PathLike] = ()
    exclude: Sequence[str] = ()
    exact: bool | None = None
    system: bool | None = None
    docs_url: str | None = None
    ask_compiler: bool = False
    path_map: Sequence[Mapped] = ()


@dataclass(frozen=True)
class LoadOptions:
    """The arguments of a load. Paths are absolute."""

    paths: list[str]
    kind: str | None = None
    root: str | None = None
    include_dirs: list[str] = field(default_factory=list)
    exclude: list[str] = field(default_factory=list)
    exact: bool = False
    system: bool = False
    docs_url: str | None = None
    ask_compiler: bool = False
    path_map: list[tuple[str, str]] = field(default_factory=list)
    trusted: bool = True  # False while only a settings file has asked to run a compiler, also in a repeat.

    @classmethod
    def of(cls, info: "GraphInfo") -> Self | None:
        """None for a graph of schema 1, or of a reader of the user's own."""
        if not info.recipe:
            return None
        values = json.loads(info.recipe)
        return cls(**values | {"path_map": [(old, new) for old, new in values["path_map"]]})

    @classmethod
    def asked(
        cls, paths: Sequence[PathLike], flags: LoadFlags, settings: Settings | None
    ) -> "LoadOptions | None":
        """The flags over the settings. None if neither names an input."""
        recipe = LoadOptions([_absolute(path) for path in paths])
        if settings and (settings.covers(recipe.paths) if paths else settings.values.get("inputs")):
            recipe = _from_settings(settings, recipe.paths, flags)
        return recipe.overruled(flags) if recipe.paths else None

    def overruled(self, flags: LoadFlags) -> Self:
        changes: dict[str, Any] = {
            "kind": flags.kind,
            "root": None if flags.root is None else _absolute(flags.root),
            "include_dirs": [*map(_absolute, flags.include_dirs)] or None,
            "exclude": [*flags.exclude] or None,
            "exact": flags.exact,
            "system": flags.system,
            "docs_url": flags.docs_url,
            "ask_compiler": flags.ask_compiler or (False if flags.exact is not None else None),
            "path_map": [_mapping(each, Path()) for each in flags.path_map] or None,
            "trusted": True if flags.exact or flags.ask_compiler else None,
        }
        return replace(self, **{key: value for key, value in changes.items() if value is not None})

    def stored_inputs(self) -> list[str]:
        """The input paths as the `:Graph` node holds them, with bytes that are not UTF-8 escaped."""
        return [storable(path) for path in self.paths]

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


def _from_settings(settings: Settings, given: list[str], flags: LoadFlags) -> LoadOptions:
    values = settings.values
    root = settings.place("root") if flags.root is None else None
    # The file's `exact` is about its build, and must not make `load docs/html` fail.
    is_build = not given or any(path.endswith(".json") or Path(path, DATABASE).is_file() for path in given)
    exact = values.get("exact", False) and is_build
    try:
        path_map = [_mapping(each, settings.folder) for each in values.get("map", ())]
    except InputError as error:
        raise FileError(settings.path, cause_of(error).removeprefix("--")) from error
    return LoadOptions(
        paths=given or [*map(str, settings.inputs())],
        kind=None if given else values.get("as"),
        root=str(root) if root else None,
        include_dirs=[str(settings.folder / name) for name in values.get("include_dirs", ())],
        exclude=values.get("exclude", []),
        exact=exact,
        system=values.get("system", False),
        docs_url=values.get("docs_url"),
        path_map=path_map,
        trusted=not (exact or (values.get("system", False) and flags.system is None)),
    )


def _absolute(path: PathLike) -> str:
    return str(Path(path).absolute())


def _mapping(given: Mapped, base: Path) -> tuple[str, str]:
    """FROM as it was written, since it may be a path of Windows, and TO made real from `base`."""
    old, new = given.partition("=")[::2] if isinstance(given, str) else given
    if not (old and new):
        raise InputError(f'--map "{given}" is not FROM=TO\nFor example: /app=.')
    # A shell expands no `~` after the equals sign.
    return old, os.path.realpath(base / os.path.expanduser(new))
