"""Finds the files that a build installs, from what CMake or Meson wrote when it configured the build.

CMake's `cmake_install.cmake` is read in place of its File API, whose reply exists only if a tool has asked
for it. Nothing is run.
"""

import os
import re
from collections.abc import Iterable, Iterator
from itertools import takewhile
from typing import NamedTuple

from incgraph.build.system import Locator
from incgraph.build.system.cmake_script import commands
from incgraph.build.system.documents import document
from incgraph.errors import FileError
from incgraph.files.disk import ancestry, child, is_within

_CMAKE_SCRIPT = "cmake_install.cmake"
_MESON_LIST = "meson-info/intro-installed.json"


class _Filter(NamedTuple):
    """A `PATTERN` or `REGEX` of CMake's `install(DIRECTORY)`. The script has both as regular expressions."""

    regex: re.Pattern[str]
    excludes: bool


class _InstallRule(NamedTuple):
    """A file that is installed, or a folder whose files are."""

    path: str
    filters: tuple[_Filter, ...] = ()
    only_matching: bool = False  # CMake's FILES_MATCHING.

    def covers(self, file: str) -> bool:
        if not is_within(file, self.path):
            return False
        # Excluding a folder excludes all that is in it.
        route = [path for path in ancestry(file) if is_within(path, self.path)]
        if any(each.regex.search(path) for each in self.filters if each.excludes for path in route):
            return False
        return not self.only_matching or any(each.regex.search(file) for each in self.filters)


def installed_files(files: Iterable[str], build_folders: Iterable[str], locate: Locator) -> set[str]:
    """Returns those of `files` that one of the builds installs. All paths are real paths.

    A folder of another build system installs nothing. A damaged list raises a `FileError`.
    """
    rules: list[_InstallRule] = []
    for folder in build_folders:
        if os.path.isfile(script := child(folder, _CMAKE_SCRIPT)):
            rules += _cmake_rules(script, folder, locate, seen=set())
        if os.path.isfile(meson_list := child(folder, _MESON_LIST)):
            with document(meson_list) as destinations:
                paths = [os.path.realpath(locate(folder, source)) for source, _ in destinations.items()]
            rules += map(_InstallRule, paths)
    named = {rule.path for rule in rules}
    of_folders = [rule for rule in rules if os.path.isdir(rule.path)]
    return {file for file in files if file in named or any(rule.covers(file) for rule in of_folders)}


def _cmake_rules(script: str, folder: str, locate: Locator, seen: set[str]) -> Iterator[_InstallRule]:
    """Follows the scripts of subfolders too. The rules of every component and configuration count."""
    seen.add(script)
    for name, arguments in commands(script):
        if name == "include" and arguments and arguments[0].endswith(_CMAKE_SCRIPT):
            if (included := locate(folder, arguments[0])) not in seen:
                yield from _cmake_rules(included, folder, locate, seen)
        elif name == "file" and arguments[:1] == ["INSTALL"] and "FILES" in arguments:
            # file(INSTALL DESTINATION "..." TYPE DIRECTORY FILES "/a/b/" FILES_MATCHING REGEX "..." EXCLUDE)
            rest = arguments[arguments.index("FILES") + 1 :]
            filters = tuple(_filters(rest, script))
            for source in takewhile(lambda argument: not re.fullmatch("[A-Z_]+", argument), rest):
                path = os.path.realpath(locate(folder, source))
                yield _InstallRule(path, filters, only_matching="FILES_MATCHING" in rest)


def _filters(arguments: list[str], script: str) -> Iterator[_Filter]:
    for at, argument in enumerate(arguments[:-1]):
        if argument != "REGEX":
            continue
        pattern = arguments[at + 1]
        try:
            yield _Filter(re.compile(pattern), excludes=arguments[at + 2 : at + 3] == ["EXCLUDE"])
        except re.error as error:
            raise FileError(script, f"cannot read the regular expression {pattern}: {error}") from error
