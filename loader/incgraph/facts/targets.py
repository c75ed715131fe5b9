"""What readers tell the graph of a build: what it links and tests, and what a change sets off."""

import re
from enum import StrEnum
from typing import NamedTuple

# Rows of `doctor` that `impact` repeats, since they leave binaries or tests out of its answer.
UNREAD_BUILD_FILE = "unread-build-file"
UNLISTED_TESTS = "unlisted-tests"


class Part(StrEnum):
    """The kinds of thing that a build connects. Each value is the label of its nodes."""

    FILE = "File"  # Named by its key.
    UNIT = "Unit"  # Named as in `Compilation.object`.
    TARGET = "Target"
    TEST = "Test"
    INPUT = "Input"


class Target(NamedTuple):
    """A library or a program."""

    name: str
    type: str
    output: str  # The file that is linked.
    default: bool = True  # A build with no arguments makes it.


class Test(NamedTuple):
    """A test that the build system can run."""

    name: str
    runner: str  # `ctest` or `meson`.
    # Set if this stands for tests that only their program can list: a regular expression for their names.
    pattern: str | None = None
    # The folders that it names or runs in: relative to the root, which is `.`, or absolute if outside.
    folders: tuple[str, ...] = ()


class Input(NamedTuple):
    """A file that the build system reads, or hands to a step other than its own compilation."""

    path: str  # Relative to the root, or absolute if it lies outside.
    configures: bool = False  # The build is planned from it, so a change to it may change any command.


class Feeds(NamedTuple):
    """When `origin` changes, `affected` is made, or has to be run, again. Unknown names are dropped."""

    origin_part: Part
    origin: str
    affected_part: Part
    affected: str


TargetFact = Target | Test | Input | Feeds


def ctest_pattern(name: str, unknown: re.Pattern[str]) -> str:
    """A regular expression for `ctest -R`, in which the `unknown` parts of a name match anything."""
    literals = (re.sub(r"[][\\^$.|?*+(){}]", r"\\\g<0>", part) for part in unknown.split(name))
    return ".*".join(literals)
