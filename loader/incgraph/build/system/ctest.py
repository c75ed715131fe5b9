"""Reads CTest's tests from the scripts that CMake generates, starting at `CTestTestfile.cmake`.

`ctest --show-only` would run those scripts, and the programs that they name. Here they are only parsed. Every
branch of a condition is taken, which gives the tests of all configurations.

Some tests are known only to their program, which lists them when it is run, as with `gtest_discover_tests`.
Where that list is missing or out of date, the whole group is read as one `TestCommand` with a pattern for its
names, so that it is still tied to its program. Whatever may hide tests is reported as `UnlistedTests`.
"""

import glob
import os
import re
from collections import defaultdict
from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

from incgraph.build.system.cmake_script import Unexpanded, commands
from incgraph.build.system.model import TestCommand
from incgraph.build.system.paths import Locator
from incgraph.facts.targets import ctest_pattern
from incgraph.files import input_tracker
from incgraph.files.disk import child, parent
from incgraph.limits import MAX_NESTING

_SCRIPT = "CTestTestfile.cmake"
_CONFIGURATION = "${CTEST_CONFIGURATION_TYPE}"
# What GoogleTest's, Catch2's and doctest's discovery declare in the place of a program's tests.
_PLACEHOLDER = re.compile(r"(.+)_NOT_BUILT(?:-\w+)?")
_PROPERTIES_WITH_PATHS = ("ENVIRONMENT", "ENVIRONMENT_MODIFICATION", "REQUIRED_FILES")
_DISCOVERY_KEYWORDS = (
    "COMMAND", "DISCOVERY_ARGS", "DISCOVERY_MATCH", "DISCOVERY_PROPERTIES",
    "TEST_NAME", "TEST_ARGS", "TEST_PROPERTIES",
)  # fmt: skip
# These commands neither declare a test nor change what one runs, except by way of a variable.
_IRRELEVANT_COMMANDS = frozenset({
    "if", "elseif", "else", "endif", "foreach", "endforeach", "while", "endwhile", "block", "endblock",
    "break", "continue", "return", "set", "unset", "list", "string", "math",
    "message", "cmake_path", "get_filename_component", "cmake_minimum_required", "cmake_policy",
    "include_guard", "set_directory_properties",
})  # fmt: skip
_VARIABLE = re.compile(r"\$\w*\{.*\}")
_CAPTURE_GROUP = re.compile(r"\\\d")
_ANY_NAME = ".*"


class UnlistedTests(NamedTuple):
    """One reason why tests may be missing from the list, and what the user can do about it."""

    path: str  # Of a script or a build folder.
    cause: str
    remedy: str


class _TestId(NamedTuple):
    """A test's name need be unique only within its folder."""

    folder: str
    name: str
    pattern: str | None = None  # For a group of unknown tests, which has no name yet.


class CTest:
    """Reads the tests of one build folder. Afterwards `gaps` tells why some may be missing."""

    def __init__(self, locate: Locator, targets: Mapping[str, str]) -> None:
        """`targets` has the build's name for each file that it links."""
        self.gaps: list[UnlistedTests] = []
        self._locate = locate
        self._targets = targets
        self._commands: dict[_TestId, list[str]] = {}  # With the properties that may name files added.
        self._working_folders: dict[_TestId, str] = {}
        self._required_fixtures: defaultdict[_TestId, set[str]] = defaultdict(set)
        self._setup_tests: defaultdict[str, set[str]] = defaultdict(set)  # By fixture.
        self._seen: set[str] = set()
        # A discovery script includes a program's list of tests if that exists, and otherwise declares a
        # placeholder. Both branches are taken here, so it counts only if no real test came with it.
        # These two tell what the current `include()` of a CTestTestfile.cmake has declared.
        self._placeholders: list[str] = []
        self._declared_real_tests = False

    def tests(self, folder: str) -> list[TestCommand]:
        """The tests of `folder` and of the folders that its script names. Empty if it has no script."""
        self._read(child(folder, _SCRIPT), folder, 0)
        found = []
        for test, arguments in self._commands.items():
            working_folder = self._locate(test.folder, self._working_folders.get(test, "."))
            paths = [
                self._locate(test.folder, arguments[0]),
                *self._locate.named_in(working_folder, arguments),
            ]
            setup = {name for fixture in self._required_fixtures[test] for name in self._setup_tests[fixture]}
            found.append(TestCommand(test.name, "ctest", paths, working_folder, test.pattern, sorted(setup)))
        return found

    def _read(self, path: str, folder: str, depth: int) -> None:
        input_tracker.file(path)
        if path in self._seen or depth > MAX_NESTING or not os.path.isfile(path):
            return
        self._seen.add(path)
        open_definitions = 0  # The body of a function does nothing until it is called.
        for name, arguments in commands(path):
            if name in ("function", "macro"):
                open_definitions += 1
            elif name in ("endfunction", "endmacro"):
                open_definitions -= 1
            elif not open_definitions and name not in _IRRELEVANT_COMMANDS:
                self._follow(name, arguments, path, folder, depth)

    def _follow(self, command: str, arguments: list[str], script: str, folder: str, depth: int) -> None:
        if command == "add_test" and len(arguments) > 1:
            self._add_test(script, folder, arguments[0], arguments[1:])
        elif command == "set_tests_properties" and "PROPERTIES" in arguments:
            keyword = arguments.index("PROPERTIES")
            for name in arguments[:keyword]:
                self._set_properties(_TestId(folder, name), arguments[keyword + 1 :])
        elif command in ("subdirs", "add_subdirectory") and not any(map(_is_unexpanded, arguments)):
            for below in (self._locate(folder, argument) for argument in arguments):
                self._read(child(below, _SCRIPT), below, depth + 1)
        elif command == "include" and arguments:
            self._include(arguments[0], script, folder, depth)
        elif command == "discover_tests":
            self._discover(script, folder, arguments)
        elif command in ("gtest_discover_tests_impl", "catch_discover_tests_impl"):
            self._check_listing(script, folder, arguments)
        else:
            self._cannot_read(script, f"{command}()")

    def _cannot_read(self, script: str, what: str) -> None:
        cause = f"a CTest script has {what}, which incgraph cannot follow"
        self.gaps.append(UnlistedTests(script, cause, "If it adds tests, run them whatever changes."))

    def _add_test(self, script: str, folder: str, name: str, arguments: list[str]) -> None:
        if arguments == ["NOT_AVAILABLE"]:  # The branch for configurations that lack the test.
            return
        if arguments == [name] and (placeholder := _PLACEHOLDER.fullmatch(name)):
            self._placeholders.append(placeholder[1])
            return
        self._declared_real_tests = True
        if _is_unexpanded(name):
            self._cannot_read(script, f"add_test({name} …)")
            pattern = ctest_pattern(name, _VARIABLE)
            self._add_group(folder, self._program(folder, arguments), pattern, arguments)
        else:
            self._commands.setdefault(_TestId(folder, name), []).extend(arguments)

    def _set_properties(self, test: _TestId, pairs: list[str]) -> None:
        if test not in self._commands:
            return
        properties = dict(zip(pairs[::2], pairs[1::2], strict=False))
        self._commands[test] += [properties[key] for key in _PROPERTIES_WITH_PATHS if key in properties]
        if "WORKING_DIRECTORY" in properties:
            self._working_folders[test] = properties["WORKING_DIRECTORY"]
        if "FIXTURES_REQUIRED" in properties:
            self._required_fixtures[test].update(properties["FIXTURES_REQUIRED"].split(";"))
        if "FIXTURES_SETUP" in properties:
            for fixture in properties["FIXTURES_SETUP"].split(";"):
                self._setup_tests[fixture].add(test.name)

    def _include(self, name: str, script: str, folder: str, depth: int) -> None:
        """A name that depends on the configuration stands for the scripts of all configurations."""
        spelled = name.replace("${CMAKE_CURRENT_LIST_DIR}", parent(script))
        if _is_unexpanded(name) and _VARIABLE.search(spelled.replace(_CONFIGURATION, "")):
            self._cannot_read(script, f"include({name})")
            return
        path = self._locate(folder, spelled)
        paths = [path]
        if _CONFIGURATION in path:
            input_tracker.folder(parent(path))
            paths = sorted(glob.glob("*".join(map(glob.escape, path.split(_CONFIGURATION)))))
        is_outermost = script.endswith("/" + _SCRIPT)
        if is_outermost:
            self._placeholders = []
            self._declared_real_tests = False
        for each in paths:
            self._read(each, folder, depth + 1)
        if is_outermost and not self._declared_real_tests:
            for target in self._placeholders:
                self._add_undiscovered(folder, target, "has not done so yet")

    def _discover(self, script: str, folder: str, arguments: list[str]) -> None:
        """From CMake 4.4, CTest asks the program for its tests on every run, and keeps no list."""
        given = _by_keyword(arguments)
        if not (given["COMMAND"] and given["TEST_NAME"]):
            self._cannot_read(script, "discover_tests() without COMMAND or TEST_NAME")
            return
        program = self._program(folder, given["COMMAND"])
        pattern = ctest_pattern(given["TEST_NAME"][0], _CAPTURE_GROUP)
        command = [*given["COMMAND"], *given["DISCOVERY_ARGS"], *given["TEST_ARGS"]]
        group = self._add_group(folder, program, pattern, command)
        self._set_properties(group, given["DISCOVERY_PROPERTIES"])
        self._set_properties(group, given["TEST_PROPERTIES"])
        cause = f"{program} lists the tests that match {pattern} each time CTest runs, by discover_tests()"
        self.gaps.append(
            UnlistedTests(folder, cause, "When it is linked again, give that pattern to `ctest -R`.")
        )

    def _check_listing(self, script: str, folder: str, arguments: list[str]) -> None:
        """In the mode PRE_TEST, CTest has a program list its tests again if it is newer than the list."""
        value_of = dict(pairwise(arguments))
        if "TEST_EXECUTABLE" not in value_of or "CTEST_FILE" not in value_of:
            self._cannot_read(script, "a test discovery without TEST_EXECUTABLE or CTEST_FILE")
            return
        program, listing = (self._locate(folder, value_of[key]) for key in ("TEST_EXECUTABLE", "CTEST_FILE"))
        both_exist = os.path.isfile(program) and os.path.isfile(listing)
        if both_exist and os.path.getmtime(program) > os.path.getmtime(listing):
            target = self._program(folder, [value_of["TEST_EXECUTABLE"]])
            self._add_undiscovered(folder, target, "was linked again since it did")

    def _add_undiscovered(self, folder: str, target: str, state: str) -> None:
        files = [path for path, name in self._targets.items() if name == target]
        self._add_group(folder, target, _ANY_NAME, files or [target])
        remedy = "Build it, run `ctest --show-only`, and load again."
        self.gaps.append(UnlistedTests(folder, f"{target} lists its own tests, and {state}", remedy))

    def _add_group(self, folder: str, program: str, pattern: str, arguments: list[str]) -> _TestId:
        """Adds one stand-in for all the tests of `program` whose names match `pattern`."""
        group = _TestId(folder, f"tests of {program} ({pattern})", pattern)
        self._commands.setdefault(group, []).extend(arguments)
        return group

    def _program(self, folder: str, command: list[str]) -> str:
        """The first target that a command names, since an emulator may stand before it."""
        targets = (self._targets.get(self._locate(folder, argument)) for argument in command)
        return next(filter(None, targets), os.path.basename(command[0]))


def _is_unexpanded(argument: str) -> bool:
    return isinstance(argument, Unexpanded)


def _by_keyword(arguments: list[str]) -> dict[str, list[str]]:
    """The arguments of `discover_tests()`, by the keyword that they follow."""
    given: dict[str, list[str]] = {keyword: [] for keyword in _DISCOVERY_KEYWORDS}
    current: list[str] = []
    for argument in arguments:
        if argument in given:
            current = given[argument]
        else:
            current.append(argument)
    return given
