"""A build as steps that make files from files, whichever system described it.

All paths here are spelled by a `Locator`.
"""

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
    """An object file and how it is compiled. A `TranslationUnit` is one, and so is a `RecordedObject`."""

    @property
    def output(self) -> str: ...
    @property
    def source(self) -> str: ...
    @property
    def directory(self) -> str: ...
    @property
    def arguments(self) -> Sequence[str]: ...


class RecordedObject(NamedTuple):
    """An object file that is known from a depfile or a deps log, where there is no compile database."""

    output: str
    source: str
    directory: str
    arguments: Sequence[str] = ()


class Binary(NamedTuple):
    """A target that links a program or a library."""

    name: str
    type: str  # EXECUTABLE, STATIC, SHARED or MODULE.
    folder: str = ""  # Where it is declared, for systems that let two targets have one name.


class BuildStep(NamedTuple):
    """One command of the build, such as a compile, a link or a generator."""

    outputs: Sequence[str]
    inputs: Sequence[str]  # A change to one of these runs the step again.
    after: Sequence[str] = ()  # Order-only dependencies: they are built first, and no more.
    binary: Binary | None = None  # What the step links, as its first output.
    alias: bool = False  # Its outputs are names, not files.
    loads: Sequence[str] = ()  # Binaries that it depends on, but is not known to be linked again for.


class TestCommand(NamedTuple):
    """One test, or one group of tests whose names are not known."""

    name: str
    runner: str  # "ctest" or "meson".
    paths: Sequence[str]  # Whatever in its command and settings may name a file or a folder.
    working_folder: str
    pattern: str | None = None  # For a group, a regular expression that its tests' names match.
    setup_tests: Sequence[str] = ()  # The tests that set up the fixtures which it requires.


@dataclass
class BuildPlan:
    """All the steps of one build folder."""

    steps: list[BuildStep] = field(default_factory=list)
    defaults: list[str] = field(default_factory=list)  # What a build with no arguments makes; if none, all.
    configured_from: list[str] = field(default_factory=list)  # A change to these configures the build again.
    log: str | None = None  # Where ninja keeps its `.ninja_log`.

    def built(self) -> set[str]:
        """The files that its steps write, without aliases such as `all`."""
        return {path for step in self.steps if not step.alias for path in step.outputs}

    def build_files(self) -> set[str]:
        """The files that configure the build, without those that the build writes itself."""
        return set(self.configured_from) - self.built()
