"""The load options: the inputs of a load, and how to read them.

They come from the flags of `incgraph load` and from `incgraph.toml`, and a flag wins. They are stored with
the graph as JSON, in the property `recipe`, so that the load can be repeated and its build opened again.
"""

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
PathMapping = str | tuple[str, PathLike]  # A value of `--map`: the text "FROM=TO", or that pair.


@dataclass(frozen=True)
class LoadFlags:
    """The options given on the command line or to the API. None or an empty list means "not given"."""

    kind: str | None = None
    root: PathLike | None = None
    include_dirs: Sequence[PathLike] = ()
    exclude: Sequence[str] = ()
    exact: bool | None = None
    system: bool | None = None
    docs_url: str | None = None
    ask_compiler: bool = False
    path_map: Sequence[PathMapping] = ()


@dataclass(frozen=True)
class LoadOptions:
    """All the options of one load, with absolute paths. The field names are the keys of the stored JSON."""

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
    # False if only a settings file has asked to run a compiler. Such a file may have come with a clone, so
    # the programs that it may run are limited. Repeating the load does not lift that limit; a flag does.
    trusted: bool = True

    @classmethod
    def of(cls, info: "GraphInfo") -> Self | None:
        """The options stored with a graph. None for one of schema 1, or one loaded from a user's facts."""
        if not info.recipe:
            return None
        values = json.loads(info.recipe)
        return cls(**values | {"path_map": [(old, new) for old, new in values["path_map"]]})

    @classmethod
    def requested(
        cls, paths: Sequence[PathLike], flags: LoadFlags, settings: Settings | None
    ) -> "LoadOptions | None":
        """The settings with the flags laid over them. None if neither `paths` nor the settings name an input.

        The settings do not apply to `paths` outside their project.
        """
        options = LoadOptions([_absolute(path) for path in paths])
        if settings:
            settings_apply = settings.covers(options.paths) if paths else settings.values.get("inputs")
            if settings_apply:
                options = _from_settings(settings, options.paths, flags)
        return options.with_flags(flags) if options.paths else None

    def with_flags(self, flags: LoadFlags) -> Self:
        """These options, with each one that `flags` gives replaced."""
        given: dict[str, Any] = {
            "kind": flags.kind,
            "root": None if flags.root is None else _absolute(flags.root),
            "include_dirs": [_absolute(folder) for folder in flags.include_dirs] or None,
            "exclude": list(flags.exclude) or None,
            "exact": flags.exact,
            "system": flags.system,
            "docs_url": flags.docs_url,
            "path_map": [_parse_mapping(mapping, Path()) for mapping in flags.path_map] or None,
        }
        if flags.ask_compiler or flags.exact is not None:
            # `--exact` or `--no-exact` alone turns off the `--ask-compiler` of an earlier load.
            given["ask_compiler"] = flags.ask_compiler
        if flags.exact or flags.ask_compiler:
            given["trusted"] = True
        return replace(self, **{key: value for key, value in given.items() if value is not None})

    def stored_inputs(self) -> list[str]:
        """The input paths as the `:Graph` node holds them, with bytes that are not UTF-8 escaped."""
        return [storable(path) for path in self.paths]

    def text(self) -> str:
        """The stored form, which `of` reads."""
        return json.dumps(asdict(self))

    def read_options(self, progress: Progress = silent) -> ReadOptions:
        """The same options in the form that the readers take."""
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


def _from_settings(settings: Settings, given_paths: list[str], flags: LoadFlags) -> LoadOptions:
    """The options that the settings file sets. `given_paths`, if any, replace its inputs and their kind."""
    values = settings.values
    root = settings.path_of("root") if flags.root is None else None
    # The file's `exact` is about its build, and must not make `load docs/html` fail.
    names_a_build = any(path.endswith(".json") or Path(path, DATABASE).is_file() for path in given_paths)
    exact = values.get("exact", False) and (names_a_build or not given_paths)
    system = values.get("system", False)
    only_file_runs_compiler = exact or (system and flags.system is None)
    try:
        path_map = [_parse_mapping(mapping, settings.folder) for mapping in values.get("map", ())]
    except InputError as error:
        raise FileError(settings.path, cause_of(error).removeprefix("--")) from error
    return LoadOptions(
        paths=given_paths or [str(path) for path in settings.inputs()],
        kind=None if given_paths else values.get("as"),
        root=str(root) if root else None,
        include_dirs=[str(settings.folder / name) for name in values.get("include_dirs", ())],
        exclude=values.get("exclude", []),
        exact=exact,
        system=system,
        docs_url=values.get("docs_url"),
        path_map=path_map,
        trusted=not only_file_runs_compiler,
    )


def _absolute(path: PathLike) -> str:
    return str(Path(path).absolute())


def _parse_mapping(given: PathMapping, base: Path) -> tuple[str, str]:
    """FROM and TO. FROM stays as written, since it may be a Windows path. TO is resolved from `base`."""
    new: PathLike
    if isinstance(given, str):
        old, _, new = given.partition("=")
    else:
        old, new = given
    if not (old and new):
        raise InputError(f'--map "{given}" is not FROM=TO\nFor example: /app=.')
    # A shell expands no `~` after the equals sign.
    return old, os.path.realpath(base / os.path.expanduser(new))
