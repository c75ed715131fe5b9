"""A build as steps between files, whichever system described it. Paths are those of `Locator`."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

EXECUTABLE, STATIC, SHARED, MODULE = "executable", "static library", "shared library", "module"
CMAKE_TYPES = {
    "EXECUTABLE": EXECUTABLE,
    "STATIC_LIBRARY": STATIC,
    "SHARED_LIBRARY": SHARED,
    "MODULE_LIBRARY": MODULE,
}


class CompiledObject(Protocol):
    """What is needed of a unit."""

    @property
    def output(self) -> str: ...
    @property
    def source(self) -> str: ...
    @property
    def directory(self) -> str: ...
    @property
    def arguments(self) -> Sequence[str]: ...


class RecordedObject(NamedTuple):
    """A unit that only a finished build's records show."""

    output: str
    source: str
    directory: str
    arguments: Sequence[str] = ()


class Binary(NamedTuple):
    name: str
    type: str
    folder: str = ""  # Where it is declared, for systems that let two targets have one name.


class BuildStep(NamedTuple):
    outputs: Sequence[str]
    inputs: Sequence[str]  # A change to one of these runs the step again.
    after: Sequence[str] = ()  # These are only built first.
    binary: Binary | None = None  # What the step links, as its first output.
    alias: bool = False  # Its outputs are names, not files.
    loads: Sequence[str] = ()  # Shared libraries that it needs to run, but is not linked again for.


class TestCommand(NamedTuple):
    name: str
    runner: str
    paths: Sequence[str]  # Whatever in its command and settings may name a file.
    pattern: str | None = None  # As in `facts.targets.Test`.


@dataclass
class BuildPlan:
    steps: list[BuildStep] = field(default_factory=list)
    defaults: list[str] = field(default_factory=list)  # What a build with no arguments makes; if none, all.
    configured_from: list[str] = field(default_factory=list)
    log: str | None = None
