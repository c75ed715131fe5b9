"""Reads the includes that a compiler took out of its preprocessed output.

`-dI` prints each include line that is carried out, and a line marker follows if the file is entered.
None follows for a file that its guard keeps out, so that name is looked up in the search path that the
compiler printed.
"""

import codecs
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from incgraph.build.include_paths import IncludePath
from incgraph.files.disk import Disk, parent
from incgraph.preprocess.includes import Module
from incgraph.preprocess.search import Umbrellas, find_in_subframeworks, look_up, umbrellas_of
from incgraph.preprocess.syntax import without_raw_strings

_LINE = re.compile(
    rb'\n#(?: (\d++) "((?:[^"\\\n]++|\\.)*+)"( [12]\b)?'
    rb'|(include_next|include|import|__include_macros) ([<"][^\n]*))'
    rb"|\n *+(export +)?(?:__preprocessed_)?(import|module) *+([\w.]*+(?: *: *[\w.]++)?) *+[;\[]"
)
_FILE_OR_INCLUDE = re.compile(
    rb'\n#(?: \d++ "((?:[^"\\\n]++|\\.)*+)"'
    rb'|(?:include_next|include|import|__include_macros) [<"]([^>"\n\0]+))'
)
_NAME = re.compile(rb'<[^>]*+>|"[^"]*+"')


@dataclass(slots=True)
class Open:
    """A file that the compiler is inside."""

    path: str | None  # None for the compiler's own prologue, where forced includes stand.
    via: int | None = None  # Its folder's position in the search path.
    after: int | None = None  # The position after which its `#include_next` searches.
    umbrellas: Umbrellas = ()  # Those in which its own includes may be found.


class PrintedInclude(NamedTuple):
    includer: Open
    line: int
    spelling: str | None  # None for the compiler's own preamble, such as stdc-predef.h.
    included: Open | Module


def names_by_file(text: bytes) -> dict[str, set[str]]:
    """Each file as the compiler spelled it, with the names that it included. The text may break off."""
    found: dict[str, set[str]] = {}
    current: set[str] = set()
    for file, name in _FILE_OR_INCLUDE.findall(b"\n" + text):
        if file:
            current = found.setdefault(_unescaped(file), set())
        else:
            current.add(os.fsdecode(name))
    return found


def _unescaped(name: bytes) -> str:
    return os.fsdecode(codecs.escape_decode(name)[0] if b"\\" in name else name)


class Output:
    def __init__(self, disk: Disk, directory: str, source: str, search: IncludePath, clang: bool) -> None:
        self._clang = clang
        self._disk = disk
        self._directory = directory
        self._search = search
        self._stack = [Open(source, umbrellas=umbrellas_of(disk, parent(source), ()))]
        self._own_module = ""

    def includes(self, text: bytes, forced: Sequence[str]) -> Iterator[PrintedInclude]:
        text = without_raw_strings(text)
        stack, prologue = self._stack, Open(None)
        line, counted_to, in_prologue = 0, 0, False
        pending: PrintedInclude | None = None
        # GCC prints no line for these, and no marker either for one that an earlier one brought in.
        spellings = [f'"{name}"' for name in forced]
        unseen = [
            PrintedInclude(prologue, 0, name, self._look_up(prologue, name, False)) for name in spellings
        ]
        for found in _LINE.finditer(text):
            number, name, flag, word, rest, exported, verb, module = found.groups()
            if verb:
                line += text.count(b"\n", counted_to, found.start())
                counted_to = found.start()
                if named := self._module(bool(exported), verb.decode(), module.replace(b" ", b"").decode()):
                    yield PrintedInclude(stack[-1], line, None, named)
                continue
            if word or flag == b" 2":
                if pending:
                    yield pending
                pending = None
            includer = prologue if in_prologue else stack[-1]
            if word:
                line += text.count(b"\n", counted_to, found.start())
                counted_to = found.start()
                if spelled := _NAME.match(rest):
                    spelling = os.fsdecode(spelled[0])
                    target = self._look_up(includer, spelling, word == b"include_next")
                    pending = PrintedInclude(includer, line, spelling, target)
                continue
            line, counted_to = int(number), found.end()
            in_prologue = name.startswith(b"<") and name.endswith(b">")
            if flag == b" 2" and len(stack) > 1:
                stack.pop()
            elif flag == b" 1":
                entered = Open(None if in_prologue else self._path(name))
                entered.umbrellas = umbrellas_of(self._disk, parent(entered.path or "/"), includer.umbrellas)
                if not pending and entered.path and includer.path is None:
                    same = (
                        taken for taken in unseen if getattr(taken.included, "path", None) == entered.path
                    )
                    pending = next(same, PrintedInclude(includer, 0, None, entered))
                if pending:
                    assert isinstance(pending.included, Open)
                    entered.via, entered.after = pending.included.via, pending.included.after
                    yield pending._replace(included=entered)
                pending = None
                stack.append(entered)
        yield from filter(None, [pending, *unseen])

    def _path(self, escaped: bytes) -> str:
        name = _unescaped(escaped)
        return self._disk.file(self._directory, name) or self._disk.locate(self._directory, name)

    def _module(self, exported: bool, verb: str, name: str) -> Module | None:
        if verb == "import":
            return Module(self._own_module + name if name.startswith(":") else name, verb) if name else None
        if not name or name.startswith(":"):
            return None
        self._own_module = name.partition(":")[0]
        return Module(name, "export_module" if exported else verb)

    def _look_up(self, includer: Open, spelling: str, is_next: bool) -> Open:
        search, after = self._search, includer.after if is_next else None
        outer = reversed(self._stack) if search.includers_folders else [includer]
        beside = (parent(each.path) if each.path else self._directory for each in outer)
        found = look_up(self._disk, search, spelling, beside, after)
        if not found:
            return Open(find_in_subframeworks(self._disk, includer.umbrellas, spelling[1:-1]))
        # From a file beside its includer, Clang goes on as from the includer, and GCC at the first folder.
        onward = None if spelling[1] == "/" else includer.after if self._clang else -1
        return Open(*found, onward if found.position is None else found.position)
