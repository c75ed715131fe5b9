"""Matches changed files with the folders that tests name or run in, such as `--cases=tests/data`."""

import os
import posixpath
from collections.abc import Iterable, Sequence

from incgraph.facts import storable
from incgraph.files.disk import ancestry, is_within
from incgraph.files.known_names import CODE_SUFFIXES


class FoldersOfTests:
    """The tests of each folder. All paths that go in are absolute, or relative to the graph's root."""

    def __init__(self, root: str | None, tests_by_folder: Iterable[tuple[str, Sequence[str]]]) -> None:
        self._root = root or "/"
        self._tests = {self._absolute(folder): tests for folder, tests in tests_by_folder}

    def tests_of(self, paths: Iterable[str]) -> set[str]:
        """The tests that have one of `paths` in a folder of theirs."""
        folders = {folder for path in paths for folder in self._holding(path)}
        return {test for folder in folders for test in self._tests[folder]}

    def is_test_data(self, path: str) -> bool:
        """Whether the tests of its folders can be taken for the only users of a file that the graph lacks.

        That does not hold for C or C++ code, which a build may have compiled, nor for a submodule, which may
        hold some. And that one test runs in the project's root says nothing of who else reads a file there.
        """
        is_folder = os.path.isdir(self._absolute(path))  # noqa: PTH112  (Path raises on too long a name.)
        if is_folder or posixpath.splitext(path)[1].lower() in CODE_SUFFIXES:
            return False
        return any(not is_within(self._root, folder) for folder in self._holding(path))

    def _holding(self, path: str) -> list[str]:
        if not self._tests:
            return []
        return [folder for folder in ancestry(self._absolute(path)) if folder in self._tests]

    def _absolute(self, path: str) -> str:
        return posixpath.normpath(posixpath.join("/", self._root, storable(path)))
