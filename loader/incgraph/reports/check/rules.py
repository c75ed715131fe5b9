"""The two files of `check`: the rules, in TOML, and the baseline, in JSON."""

import json
import tomllib
import uuid
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Self, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from incgraph import limits
from incgraph.errors import InputError, readable
from incgraph.workspace import settings

BASELINE_VERSION = 2  # Version 1 is still written, unless the figures of budgets are to be held.

Globs = Annotated[
    list[str],
    BeforeValidator(lambda value: [value] if isinstance(value, str) else value),
    Field(min_length=1),
]
Bound = Annotated[int | None, Field(ge=0)]
Model = TypeVar("Model", bound=BaseModel)


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class _Rule(_Strict):
    name: str = Field(min_length=1)


class Layers(_Rule):
    type: Literal["layers"]
    layers: list[Globs] = Field(min_length=2)  # Highest first.


class Forbidden(_Rule):
    type: Literal["forbidden"]
    includers: Globs = Field(alias="from")
    to: Globs
    direct_only: bool = False
    allow_absent: bool = False


class NoCycles(_Rule):
    type: Literal["no-cycles"]
    files: Globs | None = None  # By default the project's own.


class Budget(_Rule):
    type: Literal["budget"]
    files: Globs
    max_dependents: Bound = None
    max_sources: Bound = None
    max_direct: Bound = None
    max_deps: Bound = None
    max_expanded: Bound = None
    max_cost: Bound = None

    @property
    def bounds(self) -> dict[str, int]:
        given = self.model_dump(exclude_none=True)
        return {key.removeprefix("max_"): most for key, most in given.items() if key.startswith("max_")}

    @model_validator(mode="after")
    def _bounds_something(self) -> Self:
        if not self.bounds:
            raise ValueError("a budget needs a bound, such as max_dependents")
        return self


Rule = Layers | Forbidden | NoCycles | Budget


class _RuleFile(_Strict):
    rule: list[Annotated[Rule, Field(discriminator="type")]] = Field(min_length=1)


class ViolationKey(NamedTuple):
    """What a baseline knows a violation by: no line and no chain, since those change."""

    rule: str
    includer: str
    included: str  # For a budget, the figure that is over it.


Baseline = dict[ViolationKey, int | None]
"""The violations that may pass, each with the figure that it may not grow past."""


class _Version(BaseModel):
    version: int


class _BaselineFile(_Version):
    violations: list[tuple[str, str, str] | tuple[str, str, str, int]]


def read_rules(path: Path) -> list[Rule]:
    """The file may be the project's settings as well."""

    def parse(text: str) -> dict[str, Any]:
        return {key: value for key, value in tomllib.loads(text).items() if key not in settings.KEYS}

    rules = _read(path, parse, _RuleFile).rule
    name, times = Counter(rule.name for rule in rules).most_common(1)[0]
    if times > 1:
        raise InputError(f'{path}: {times} rules are named "{name}"\nA baseline tells rules apart by name.')
    return rules


def read_baseline(path: Path) -> Baseline:
    if not path.exists():
        raise InputError(f"{path}: no such baseline\nRecord one with --update-baseline.")
    entries = _read_baseline(path).violations
    return {ViolationKey(*entry[:3]): entry[3] if len(entry) == 4 else None for entry in entries}


def write_baseline(path: Path, violations: Baseline, ratchet: bool) -> Baseline:
    """A violation a line, sorted, so that a review shows what was let in. Once ratcheted, always so."""
    if path.exists() and path.stat().st_size:
        ratchet |= _read_baseline(path).version > 1  # Also refuses to overwrite some other file.
    kept = violations if ratchet else dict.fromkeys(violations)
    entries = (key if kept[key] is None else (*key, kept[key]) for key in sorted(kept))
    lines = ",\n".join("  " + json.dumps(entry, ensure_ascii=False) for entry in entries)
    draft = path.with_name(f"{path.name}.{uuid.uuid4().hex}")
    with readable(path), draft.open("x", encoding="utf-8") as file:
        file.write(f'{{"version": {BASELINE_VERSION if ratchet else 1}, "violations": [\n{lines}\n]}}\n')
    draft.replace(path)
    return kept


def _read_baseline(path: Path) -> _BaselineFile:
    if _read(path, json.loads, _Version).version > BASELINE_VERSION:
        raise InputError(f"{path}: a newer incgraph wrote this baseline\nUpgrade incgraph.")
    return _read(path, json.loads, _BaselineFile)


def _read(path: Path, parse: Callable[[str], Any], model: type[Model]) -> Model:
    try:
        limits.check_size(path, path.stat().st_size)
        return model.model_validate(parse(path.read_text("utf-8-sig")))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except ValidationError as error:
        faults = [f"{path}: {_place(fault['loc'])}: {fault['msg']}" for fault in error.errors()[:10]]
        raise InputError("\n".join(faults)) from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: not UTF-8 text\nSave it as UTF-8.") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: {error}") from error


def _place(location: tuple[int | str, ...]) -> str:
    return " ".join(f"#{part + 1}" if isinstance(part, int) else part for part in location) or "the file"
