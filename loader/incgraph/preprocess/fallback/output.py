"""Reads the includes that a compiler took out of its preprocessed output.

With `-E -dI`, GCC and Clang print each include line that they carry out, among the usual line markers:

    #include "a.h"       The directive, with its macros expanded.
    # 1 "src/a.h" 1      Flag 1: the compiler enters this file.
    ...
    # 8 "src/main.c" 2   Flag 2: it is back in the includer, at line 8.

Following the markers keeps a stack of the open files, and so gives each directive its includer and its line.
No marker follows a directive whose file an include guard keeps out. So each name is first looked up on the
include path that the compiler printed, and a marker, if one comes, overrules that.
"""

import codecs
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from incgraph.build.include_paths import IncludePath
from incgraph.build.units import TranslationUnit
from incgraph.files.disk import Disk, parent
from incgraph.preprocess.includes import Module
from incgraph.preprocess.search import Umbrellas, find_in_subframeworks, look_up, umbrellas_of
from incgraph.preprocess.syntax import without_raw_strings

_INCLUDE_WORDS = rb"include_next|include|import|__include_macros"
# A line marker, an include directive, or a line of C++20 that declares or imports a module.
_LINE = re.compile(
    rb'\n#(?: (?P<line>\d++) "(?P<file>(?:[^"\\\n]++|\\.)*+)"(?P<flag> [12]\b)?'
    rb'|(?P<directive>%b) (?P<operand>[<"][^\n]*))'
    rb"|\n *+(?P<export>export +)?(?:__preprocessed_)?(?P<keyword>import|module) *+"
    rb"(?P<module>[\w.]*+(?: *: *[\w.]++)?) *+[;\[]" % _INCLUDE_WORDS
)
_FILE_OR_INCLUDE = re.compile(
    rb'\n#(?: \d++ "((?:[^"\\\n]++|\\.)*+)"|(?:%b) [<"]([^>"\n\0]+))' % _INCLUDE_WORDS
)
_HEADER_NAME = re.compile(rb'<[^>]*+>|"[^"]*+"')
_ENTERS = b" 1"
_RETURNS = b" 2"


@dataclass(slots=True)
class PrintedFile:
    """A file that the compiler found, and how it was found, which decides where its own includes are."""

    # None for a name that leads to no file, and for the compiler's prologue, where forced includes stand.
    path: str | None
    position: int | None = None  # Of its folder on the include path. None if it lay beside its includer.
    next_after: int | None = None  # The position after which its `#include_next` searches.
    umbrellas: Umbrellas = ()  # The frameworks in whose subframeworks its own includes may be found.


class PrintedInclude(NamedTuple):
    """An include, or a line that names a module, as the output shows it."""

    includer: PrintedFile
    line: int
    spelling: str | None  # None for a module, and for what the compiler includes unasked, as stdc-predef.h.
    included: PrintedFile | Module


def names_by_file(text: bytes) -> dict[str, set[str]]:
    """Each file of the output, as the compiler spelled its path, with the header names that it included.

    Unlike `OutputParser`, this can read the broken-off output of a run that failed.
    """
    names: dict[str, set[str]] = {}
    in_current_file: set[str] = set()
    for file, name in _FILE_OR_INCLUDE.findall(b"\n" + text):
        if file:
            in_current_file = names.setdefault(_unescaped(file), set())
        else:
            in_current_file.add(os.fsdecode(name))
    return names


def _unescaped(name: bytes) -> str:
    """The path in a line marker, which is written as a C string."""
    return os.fsdecode(codecs.escape_decode(name)[0] if b"\\" in name else name)


class OutputParser:
    """Reads the preprocessed output of one translation unit."""

    def __init__(self, disk: Disk, unit: TranslationUnit, include_path: IncludePath, *, clang: bool) -> None:
        self._disk = disk
        self._unit = unit
        self._include_path = include_path
        self._clang = clang
        self._prologue = PrintedFile(None)
        self._stack = [PrintedFile(unit.path, umbrellas=umbrellas_of(disk, parent(unit.path), ()))]
        self._own_module = ""
        # GCC prints no directive for a forced include, nor a marker if an earlier one has brought it in.
        spellings = [f'"{name}"' for name in unit.flags.forced]
        self._forced = [
            PrintedInclude(self._prologue, 0, spelling, self._look_up(self._prologue, spelling))
            for spelling in spellings
        ]

    def includes(self, text: bytes) -> Iterator[PrintedInclude]:
        """The includes that `text` shows. A forced include may come twice."""
        text = without_raw_strings(text)
        line, counted_to = 0, 0  # The number of the source line at the offset `counted_to`.
        in_prologue = False
        pending: PrintedInclude | None = None  # The last directive, while a marker may still enter its file.
        for found in _LINE.finditer(text):
            is_marker = found["line"] is not None
            if is_marker:
                line, counted_to = int(found["line"]), found.end()
            else:
                line += text.count(b"\n", counted_to, found.start())
                counted_to = found.start()
            includer = self._prologue if in_prologue else self._stack[-1]

            if pending and (found["directive"] or found["flag"] == _RETURNS):
                yield pending  # Its file was not entered.
                pending = None
            if found["directive"]:
                pending = self._directive(found, includer, line)
            elif found["keyword"]:
                if module := self._module(found):
                    yield PrintedInclude(self._stack[-1], line, None, module)
            else:
                name = found["file"]
                in_prologue = name.startswith(b"<") and name.endswith(b">")  # As `<command-line>`.
                if found["flag"] == _ENTERS:
                    if entering := self._enter(None if in_prologue else self._path(name), includer, pending):
                        yield entering
                    pending = None
                elif found["flag"] == _RETURNS and len(self._stack) > 1:
                    self._stack.pop()
        if pending:
            yield pending
        yield from self._forced

    def _directive(self, found: re.Match[bytes], includer: PrintedFile, line: int) -> PrintedInclude | None:
        """An include directive, with the file to which our own search leads."""
        header_name = _HEADER_NAME.match(found["operand"])
        if not header_name:
            return None
        spelling = os.fsdecode(header_name[0])
        included = self._look_up(includer, spelling, is_next=found["directive"] == b"include_next")
        return PrintedInclude(includer, line, spelling, included)

    def _enter(
        self, path: str | None, includer: PrintedFile, directive: PrintedInclude | None
    ) -> PrintedInclude | None:
        """Pushes the file that a marker enters, and returns the include that leads to it, if one does."""
        umbrellas = umbrellas_of(self._disk, parent(path or "/"), includer.umbrellas)
        entered = PrintedFile(path, umbrellas=umbrellas)
        self._stack.append(entered)
        if directive is None and path and includer.path is None:
            directive = self._forced_include_of(path) or PrintedInclude(includer, 0, None, entered)
        if directive is None:
            return None
        assert isinstance(directive.included, PrintedFile)
        entered.position = directive.included.position
        entered.next_after = directive.included.next_after
        return directive._replace(included=entered)

    def _forced_include_of(self, path: str) -> PrintedInclude | None:
        for forced in self._forced:
            if isinstance(forced.included, PrintedFile) and forced.included.path == path:
                return forced
        return None

    def _path(self, escaped: bytes) -> str:
        """The absolute path that a marker names. A link stays one, since includes are searched beside it."""
        name, directory = _unescaped(escaped), self._unit.directory
        return self._disk.file(directory, name) or self._disk.locate(directory, name)

    def _module(self, found: re.Match[bytes]) -> Module | None:
        """The module that a line names. None for `module;` and `module :private;`, which name none."""
        name = found["module"].replace(b" ", b"").decode()
        if not name:
            return None
        if found["keyword"] == b"import":
            is_partition = name.startswith(":")
            return Module(self._own_module + name if is_partition else name, "import")
        if name.startswith(":"):
            return None
        self._own_module = name.partition(":")[0]
        return Module(name, "export_module" if found["export"] else "module")

    def _look_up(self, includer: PrintedFile, spelling: str, *, is_next: bool = False) -> PrintedFile:
        """Searches for `spelling` as the compiler does."""
        include_path = self._include_path
        includers = reversed(self._stack) if include_path.includers_folders else [includer]
        beside = (parent(file.path) if file.path else self._unit.directory for file in includers)
        found = look_up(self._disk, include_path, spelling, beside, includer.next_after if is_next else None)
        if not found:
            return PrintedFile(find_in_subframeworks(self._disk, includer.umbrellas, spelling[1:-1]))
        next_after: int | None
        if found.position is not None:
            next_after = found.position
        elif spelling[1] == "/":  # In a file with an absolute name, `#include_next` is a plain include.
            next_after = None
        elif self._clang:  # From a file beside its includer, Clang goes on as it would from the includer.
            next_after = includer.next_after
        else:  # GCC starts at the first folder of the include path.
            next_after = -1
        return PrintedFile(found.path, found.position, next_after)
