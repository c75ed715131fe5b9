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

from incgraph.readers.code.commands.search_paths import SearchPath, find
from incgraph.readers.code.files.disk import Disk, parent

_LINE = re.compile(
    rb'\n#(?: (\d++) "((?:[^"\\\n]++|\\.)*+)"( [12]\b)?'
    rb'|(include_next|include|import|__include_macros) ([<"][^\n]*))'
)
_NAME = re.compile(rb'<[^>]*+>|"[^"]*+"')
_RAW_STRING = re.compile(rb'R"(?<![^\WuUL8]R")([^\s()\\"]{0,16})\(.*?\)\1"', re.S)


@dataclass(slots=True)
class Open:
    """A file that the compiler is inside."""

    path: str | None  # None for the compiler's own prologue, where forced includes stand.
    via: int | None = None  # Its folder's position in the search path.
    system: str | None = (
        None  # If it lies in the compiler's own folders: the name by which these were entered.
    )


class Taken(NamedTuple):
    includer: Open
    line: int
    spelling: str | None  # None for the compiler's own preamble, such as stdc-predef.h.
    included: Open


class Output:
    def __init__(self, disk: Disk, directory: str, source: str, search: SearchPath) -> None:
        self._disk = disk
        self._directory = directory
        self._search = search
        self._stack = [Open(source)]

    def includes(self, text: bytes, forced: Sequence[str]) -> Iterator[Taken]:
        """Each `included` is yielded before it is entered, so the caller can mark it as `system`."""
        if b'R"' in text:
            text = _RAW_STRING.sub(lambda found: b"\n" * found[0].count(b"\n"), text)
        stack, prologue = self._stack, Open(None)
        line, counted_to, in_prologue = 0, 0, False
        pending: Taken | None = None
        # GCC prints no line for these, and no marker either for one that an earlier one brought in.
        spellings = [f'"{name}"' for name in forced]
        unseen = [Taken(prologue, 0, name, self._look_up(prologue, name, False)) for name in spellings]
        for found in _LINE.finditer(text):
            number, name, flag, word, rest = found.groups()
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
                    pending = Taken(includer, line, spelling, target)
                continue
            line, counted_to = int(number), found.end() + 1
            in_prologue = name.startswith(b"<") and name.endswith(b">")
            if flag == b" 2" and len(stack) > 1:
                stack.pop()
            elif flag == b" 1":
                entered = Open(None if in_prologue else self._path(name))
                if not pending and entered.path and includer.path is None:
                    same = (taken for taken in unseen if taken.included.path == entered.path)
                    pending = next(same, Taken(includer, 0, None, entered))
                if pending:
                    entered.via = pending.included.via
                    yield pending._replace(included=entered)
                pending = None
                stack.append(entered)
        yield from filter(None, [pending, *unseen])

    def _path(self, escaped: bytes) -> str:
        name = os.fsdecode(codecs.escape_decode(escaped)[0] if b"\\" in escaped else escaped)
        return self._disk.file(self._directory, name) or self._disk.locate(self._directory, name)

    def _look_up(self, includer: Open, spelling: str, is_next: bool) -> Open:
        name, search = spelling[1:-1], self._search
        begin = 0 if spelling[0] == '"' else search.angled_from
        if is_next and includer.via is not None:
            begin = includer.via + 1
        elif name.startswith("/") or (spelling[0] == '"' and search.own_folder and not is_next):
            for outer in reversed(self._stack) if search.includers_folders else [includer]:
                folder = parent(outer.path) if outer.path else self._directory
                if path := self._disk.file(folder, name, search.any_case):
                    return Open(path)
        for position in range(begin, len(search.folders)):
            if path := find(self._disk, search.folders[position], name, search.any_case):
                return Open(path, position)
        return Open(None)
