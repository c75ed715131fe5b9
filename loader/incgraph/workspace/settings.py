"""Finds and reads the project's settings file, `incgraph.toml`.

The file is found from any subfolder. It may have come with a clone, so it is not trusted to name paths
outside the checkout. Every command reads it, so its values are checked without pydantic, whose import would
add a fifth to a query's time.
"""

import os
import stat
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from incgraph import limits
from incgraph.errors import FileError, InputError, readable
from incgraph.readers.options import InputKind
from incgraph.vcs.top_level import git_top_level

NAME = "incgraph.toml"
DATABASE = "compile_commands.json"

_LONGEST_NAME = 200
_NAME_RULE = f"a graph's name is 1 to {_LONGEST_NAME} printable characters"
_TYPES: dict[str, type] = {
    "graph": str,
    "inputs": list,
    "as": str,
    "root": str,
    "include_dirs": list,
    "exclude": list,
    "map": list,
    "exact": bool,
    "system": bool,
    "docs_url": str,
    "rules": str,
    "baseline": str,
}
_TYPE_NAMES = {str: "text in quotes", list: 'a list of texts, like ["a", "b"]', bool: "true or false"}
KEYS = frozenset(_TYPES)
"""The top-level keys beside the `[[rule]]` tables."""


@dataclass(frozen=True)
class Settings:
    """The checked content of one settings file. The paths in it are relative to its folder."""

    path: Path
    values: dict[str, Any] = field(default_factory=dict)  # The top-level keys that the file sets.
    has_rules: bool = False  # Whether it also has `[[rule]]` tables, which `check` reads.

    @property
    def folder(self) -> Path:
        return self.path.parent

    def inputs(self) -> list[Path]:
        """The paths that a bare `incgraph load` reads.

        Only a build may lie outside the checkout, so that a clone cannot have the user's other folders read.
        """
        found = []
        for name in self.values.get("inputs", ()):
            path = self.folder / name
            is_build = path.name == DATABASE or not path.exists() or (path / DATABASE).is_file()
            found.append(path if is_build else self._path_in_project("inputs", name))
        return found

    def covers(self, paths: list[str]) -> bool:
        """Whether these inputs are the project's, so that its options are meant for them."""
        own = [self.folder, *(self.folder / name for name in self.values.get("inputs", ()))]
        tops = [os.path.realpath(path) for path in own]
        real_paths = [Path(os.path.realpath(path)) for path in paths]
        return all(any(path.is_relative_to(top) for top in tops) for path in real_paths)

    def path_of(self, key: str) -> Path | None:
        """The path that the key `root`, `rules` or `baseline` names, if the file sets it."""
        return self._path_in_project(key, self.values[key]) if key in self.values else None

    def _path_in_project(self, key: str, name: str) -> Path:
        """Refuses a path that leads out of the checkout or into `.git`, also by a link."""
        path = self.folder / name
        top = git_top_level(self.folder) or self.folder
        real = Path(os.path.realpath(path))
        if not real.is_relative_to(top) or ".git" in map(str.lower, real.relative_to(top).parts):
            raise FileError(
                self.path,
                f'{key}: "{name}" lies outside the project\nIf that is meant, name it on the command line.',
            )
        return path


def graph_name(given: str | None) -> str:
    """The graph to use: the `given` one, else INCGRAPH_GRAPH's, else the settings', else "default"."""
    name = _default_graph_name() if given is None else given
    if not _is_graph_name(name):
        raise InputError(_NAME_RULE)
    return name


def _default_graph_name() -> str:
    if name := os.environ.get("INCGRAPH_GRAPH"):
        return name
    settings = find()
    return str(settings.values.get("graph", "default")) if settings else "default"


def find() -> Settings | None:
    """The settings of the project around the current folder, if it has any."""
    path = nearest()
    return read(path) if path else None


def nearest() -> Path | None:
    """The path of the nearest settings file in or above the current folder."""
    try:
        here = Path.cwd()
    except FileNotFoundError:
        return None
    candidates = (folder / NAME for folder in (here, *here.parents))
    return next((path for path in candidates if os.path.isfile(path) and not _is_planted(path)), None)


def rule_files() -> tuple[Path | None, Path | None]:
    """The rules and the baseline that the settings name. The rules may be the settings file's own."""
    if not (settings := find()):
        return None, None
    own = settings.path if settings.has_rules else None
    return settings.path_of("rules") or own, settings.path_of("baseline")


def read(path: Path) -> Settings:
    """Raises FileError if the file is not TOML, or has an unknown key or a value of the wrong type."""
    try:
        values = tomllib.loads(text_of(path))
    except (ValueError, RecursionError) as error:
        raise FileError(path, str(error)) from error
    rules = values.pop("rule", None)
    for key, value in values.items():
        values[key] = _checked(path, key, value)
    if rules and "rules" in values:
        raise FileError(path, "it has both [[rule]] tables and `rules`\nKeep the rules in one file.")
    return Settings(path, values, bool(rules))


def text_of(path: Path) -> str:
    """The text of a TOML file, without any byte order mark."""
    with readable(path):
        limits.check_size(path, path.stat().st_size)
        try:
            return path.read_bytes().decode("utf-8-sig")
        except UnicodeDecodeError as error:
            raise FileError(path, "not UTF-8 text\nSave it as UTF-8.") from error


def _checked(path: Path, key: str, value: Any) -> Any:
    """The value, if it suits the key. Where a list is wanted, one text counts as a list of one."""
    if key not in _TYPES:
        raise FileError(path, f'unknown setting "{key}"\nThe settings are: {", ".join(_TYPES)}')
    wanted = _TYPES[key]
    if wanted is list and isinstance(value, str):
        value = [value]
    if wanted is bool and isinstance(value, bool):
        return value
    texts = value if isinstance(value, list) else [value]
    if not isinstance(value, wanted) or not all(isinstance(text, str) for text in texts):
        raise FileError(path, f"{key} must be {_TYPE_NAMES[wanted]}")
    if not all(text and "\0" not in text for text in texts):
        raise FileError(path, f"{key} is empty, or holds a NUL")
    if key == "graph" and not _is_graph_name(texts[0]):
        raise FileError(path, _NAME_RULE)
    if key == "as" and value not in [*InputKind]:
        raise FileError(path, f"as must be one of: {', '.join(InputKind)}")
    return value


def _is_graph_name(name: str) -> bool:
    return 0 < len(name) <= _LONGEST_NAME and name.isprintable()


def _is_planted(path: Path) -> bool:
    """Whether another user left the file in a shared folder such as /tmp, above everybody's projects."""
    shared = path.parent.stat().st_mode & stat.S_ISVTX
    return bool(shared) and path.lstat().st_uid != os.getuid()
