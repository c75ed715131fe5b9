"""The rule file: a TOML file of `[[rule]]` tables, with a model for each type of rule."""

import tomllib
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from incgraph.errors import InputError
from incgraph.reports.check.validation import read_validated
from incgraph.workspace import settings

# One glob, or a list of them.
Globs = Annotated[
    list[str],
    BeforeValidator(lambda value: [value] if isinstance(value, str) else value),
    Field(min_length=1),
]
Bound = Annotated[int | None, Field(ge=0)]


class _StrictModel(BaseModel):
    """Refuses unknown keys and values of the wrong type, so that a misspelt rule cannot pass."""

    model_config = ConfigDict(extra="forbid", strict=True)


class _NamedRule(_StrictModel):
    name: str = Field(min_length=1)


class Layers(_NamedRule):
    """No file may include, directly or transitively, a file of a higher layer."""

    type: Literal["layers"]
    layers: list[Globs] = Field(min_length=2)  # Highest first.


class Forbidden(_NamedRule):
    """No file of `includers` may lead to a file of `to`."""

    type: Literal["forbidden"]
    includers: Globs = Field(alias="from")
    to: Globs
    direct_only: bool = False
    allow_absent: bool = False  # Whether `to` may match no file of the graph.


class NoCycles(_NamedRule):
    """None of these files may be part of an include cycle."""

    type: Literal["no-cycles"]
    files: Globs | None = None  # By default the project's own.


class Budget(_NamedRule):
    """Limits on how widely each of these headers is included, and on how much it brings in."""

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
        """The limits that are set, by the name of their figure, such as "dependents"."""
        given = self.model_dump(exclude_none=True)
        return {key.removeprefix("max_"): most for key, most in given.items() if key.startswith("max_")}

    @model_validator(mode="after")
    def _bounds_something(self) -> Self:
        if not self.bounds:
            raise ValueError("a budget needs a bound, such as max_dependents")
        return self


Rule = Layers | Forbidden | NoCycles | Budget


class _RuleFile(_StrictModel):
    rule: list[Annotated[Rule, Field(discriminator="type")]] = Field(min_length=1)


def limits_any(rules: Iterable[Rule], *figures: str) -> bool:
    """Whether a budget among `rules` limits one of these figures, such as "cost"."""
    return any(isinstance(rule, Budget) and rule.bounds.keys() & figures for rule in rules)


def read_rules(path: Path) -> list[Rule]:
    """The rules in that file. It may be the project's incgraph.toml, whose settings are then passed over."""

    def parse(text: str) -> dict[str, Any]:
        return {key: value for key, value in tomllib.loads(text).items() if key not in settings.KEYS}

    rules = read_validated(path, parse, _RuleFile).rule
    name, times = Counter(rule.name for rule in rules).most_common(1)[0]
    if times > 1:
        raise InputError(f'{path}: {times} rules are named "{name}"\nA baseline tells rules apart by name.')
    return rules
