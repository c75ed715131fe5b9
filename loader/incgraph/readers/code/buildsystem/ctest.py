"""CTest's tests, from its scripts. `ctest --show-only` would run them, and the programs that they name."""

import glob
import os
import re

from incgraph.limits import MAX_NESTING
from incgraph.readers import witness
from incgraph.readers.code.buildsystem.cmake_script import commands
from incgraph.readers.code.buildsystem.model import TestCommand
from incgraph.readers.code.buildsystem.paths import Locator
from incgraph.readers.code.files.disk import child, parent

_SCRIPT = "CTestTestfile.cmake"
_CONFIGURATION = "${CTEST_CONFIGURATION_TYPE}"
# What GoogleTest's, Catch2's and doctest's discovery declare in the place of a program's tests.
_PLACEHOLDER = re.compile(r"(.+)_NOT_BUILT(?:-\w+)?")
_NAMING_FILES = ("ENVIRONMENT", "ENVIRONMENT_MODIFICATION", "REQUIRED_FILES")


class CTest:
    """Every branch of a condition is taken, which gives the tests of all configurations."""

    def __init__(self, locate: Locator) -> None:
        self.undiscovered: list[str] = []  # Programs that list their own tests, and have not yet.
        self._locate = locate
        self._words: dict[tuple[str, str], list[str]] = {}  # By folder and name.
        self._working_folders: dict[tuple[str, str], str] = {}
        self._placeholders: list[str] = []
        self._seen: set[str] = set()

    def tests(self, folder: str) -> list[TestCommand]:
        self._read(child(folder, _SCRIPT), folder, 0)
        return [
            TestCommand(test[1], "ctest", self._paths(test, words)) for test, words in self._words.items()
        ]

    def _paths(self, test: tuple[str, str], words: list[str]) -> list[str]:
        folder = self._locate(test[0], self._working_folders.get(test, "."))
        return [self._locate(test[0], words[0]), *self._locate.named_in(folder, words)]

    def _read(self, path: str, folder: str, depth: int) -> None:
        witness.file(path)
        if path in self._seen or depth > MAX_NESTING or not os.path.isfile(path):
            return
        self._seen.add(path)
        defining = 0
        for name, words in commands(path):
            defining += (name in ("function", "macro")) - (name in ("endfunction", "endmacro"))
            if defining or not words:
                continue
            if name == "add_test" and words[1:] not in ([], ["NOT_AVAILABLE"]):
                self._add(folder, words[0], words[1:])
            elif name == "set_tests_properties" and "PROPERTIES" in words:
                self._describe(folder, words)
            elif name in ("subdirs", "add_subdirectory"):
                for below in (self._locate(folder, word) for word in words):
                    self._read(child(below, _SCRIPT), below, depth + 1)
            elif name == "include":
                self._include(words[0], path, folder, depth)

    def _add(self, folder: str, name: str, words: list[str]) -> None:
        if words == [name] and (placeholder := _PLACEHOLDER.fullmatch(name)):
            self._placeholders.append(placeholder[1])
        else:
            self._words.setdefault((folder, name), []).extend(words)

    def _describe(self, folder: str, words: list[str]) -> None:
        at = words.index("PROPERTIES")
        properties = dict(zip(words[at + 1 :: 2], words[at + 2 :: 2], strict=False))
        for test in {(folder, name) for name in words[:at] if (folder, name) in self._words}:
            self._words[test] += [properties[key] for key in _NAMING_FILES if key in properties]
            if "WORKING_DIRECTORY" in properties:
                self._working_folders[test] = properties["WORKING_DIRECTORY"]

    def _include(self, name: str, script: str, folder: str, depth: int) -> None:
        path = self._locate(folder, name.replace("${CMAKE_CURRENT_LIST_DIR}", parent(script)))
        paths = [path]
        if _CONFIGURATION in path:
            witness.folder(parent(path))
            paths = sorted(glob.glob("*".join(map(glob.escape, path.split(_CONFIGURATION)))))
        known = len(self._words)
        for each in paths:
            self._read(each, folder, depth + 1)
        if script.endswith("/" + _SCRIPT):
            self.undiscovered += self._placeholders if len(self._words) == known else []
            self._placeholders = []
