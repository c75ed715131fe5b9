"""`incgraph.toml`: found from any subfolder, and checked, since it may have come with a clone.

Every command reads it, so it is checked by hand: pydantic would add a fifth to a query's time.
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
_NAMING = f"a graph's name is 1 to {_LONGEST_NAME} printable characters"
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
    path: Path
    values: dict[str, Any] = field(default_factory=dict)
    has_rules: bool = False

    @property
    def folder(self) -> Path:
        return self.path.parent

    def inputs(self) -> list[Path]:
        """Only a build may lie outside the checkout: a clone must not have the user's other folders read."""
        found = []
        for name in self.values.get("inputs", ()):
            path = self.folder / name
            is_build = path.name == DATABASE or not path.exists() or (path / DATABASE).is_file()
            found.append(path if is_build else self._inside("inputs", name))
        return found

    def covers(self, paths: list[str]) -> bool:
        """Whether these inputs are the project's, so that its options are meant for them."""
        own = [self.folder, *(self.folder / name for name in self.values.get("inputs", ()))]
        tops = [os.path.realpath(path) for path in own]
        return all(any(map(Path(os.path.realpath(path)).is_relative_to, tops)) for path in paths)

    def place(self, key: str) -> Path | None:
        """The value of `root`, `rules` or `baseline`."""
        return self._inside(key, self.values[key]) if key in self.values else None

    def _inside(self, key: str, name: str) -> Path:
        path, top = self.folder / name, git_top_level(self.folder) or self.folder
        real = Path(os.path.realpath(path))
        if not real.is_relative_to(top) or ".git" in map(str.lower, real.relative_to(top).parts):
            raise FileError(
                self.path,
                f'{key}: "{name}" lies outside the project\nIf that is meant, name it on the command line.',
            )
        return path


def graph_name(given: str | None) -> str:
    """The flag, else the environment, else the settings."""
    name = given
    if name is None:
        name = (
            os.environ.get("INCGRAPH_GRAPH") or ((found := find()) and found.values.get("graph")) or "default"
        )
    if not _is_name(name):
        raise InputError(_NAMING)
    return name


def find() -> Settings | None:
    """The nearest file in or above the current folder."""
    path = nearest()
    return read(path) if path else None


def nearest() -> Path | None:
    try:
        here = Path.cwd()
    except FileNotFoundError:
        return None
    places = (folder / NAME for folder in (here, *here.parents))
    return next((path for path in places if os.path.isfile(path) and not _planted(path)), None)


def rule_files() -> tuple[Path | None, Path | None]:
    """The rules and the baseline that the settings name. The rules may be the settings file's own."""
    if not (settings := find()):
        return None, None
    own = settings.path if settings.has_rules else None
    return settings.place("rules") or own, settings.place("baseline")


def read(path: Path) -> Settings:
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
    with readable(path):
        limits.check_size(path, path.stat().st_size)
        try:
            return path.read_bytes().decode("utf-8-sig")
        except UnicodeDecodeError as error:
            raise FileError(path, "not UTF-8 text\nSave it as UTF-8.") from error


def _checked(path: Path, key: str, value: Any) -> Any:
    if key not in _TYPES:
        raise FileError(path, f'unknown setting "{key}"\nThe settings are: {", ".join(_TYPES)}')
    wanted = _TYPES[key]
    if wanted is list and isinstance(value, str):
        value = [value]
    texts = value if isinstance(value, list) else [] if wanted is bool else [value]
    if not isinstance(value, wanted) or not all(isinstance(text, str) for text in texts):
        raise FileError(path, f"{key} must be {_TYPE_NAMES[wanted]}")
    if not all(text and "\0" not in text for text in texts):
        raise FileError(path, f"{key} is empty, or holds a NUL")
    if key == "graph" and not _is_name(texts[0]):
        raise FileError(path, _NAMING)
    if key == "as" and value not in [*InputKind]:
        raise FileError(path, f"as must be one of: {', '.join(InputKind)}")
    return value


def _is_name(name: str) -> bool:
    return 0 < len(name) <= _LONGEST_NAME and name.isprintable()


def _planted(path: Path) -> bool:
    """Whether somebody else left it in a folder such as /tmp, above everybody's work."""
    shared = path.parent.stat().st_mode & stat.S_ISVTX
    return bool(shared) and path.lstat().st_uid != os.getuid()
