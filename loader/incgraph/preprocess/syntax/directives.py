"""Scans one C or C++ file for its include lines and macro definitions, in any configuration.

No macro is known, so every branch of an `#if` counts, unless a constant condition such as `#if 0` rules it
out. An include is *conditional* if some configuration may skip it. An include guard is not such a condition.
"""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from incgraph.errors import InputError, cause_of
from incgraph.files.text import read_bytes
from incgraph.preprocess.syntax.conditions import ALTERNATIVES, OPENINGS, constant, guard_macro
from incgraph.preprocess.syntax.lexer import directives, holds_no_code, name_in, without_comments
from incgraph.preprocess.syntax.module_lines import ModuleLines, imported_header
from incgraph.preprocess.syntax.source_text import SourceText

Directive = tuple[int, str, bool, str]
"""A line that names a file. Unpack it as `line, spelling, conditional, form`.

- `line` is its number, from 1.
- `spelling` is `"a.h"`, `<a.h>`, the macro call of a computed include, or a module's name within `<>`.
- `conditional` says whether some configuration may skip it.
- `form` is one of the four below.

It is a plain tuple because workers send one for each include line. A named tuple takes nearly four times as
long to pickle and unpickle, which is 0.2 s for every 100,000 lines.
"""

PLAIN = ""  # `#include`, `#import`, or the import of a header unit
NEXT = "next"  # `#include_next`
EMBED = "embed"  # `#embed`
MODULE = "module"  # The import of a named module

_FORMS = {b"include": PLAIN, b"import": PLAIN, b"include_next": NEXT}
# Three words in a row are prose: to an assembler, `# include the next word` is a comment.
_MACRO_CALL = re.compile(rb"[A-Za-z_$](?!\w*+\s++\w++\s++\w)")
_EMBEDDED_MACRO = re.compile(rb"[\w$]++(?:\([^)]*+\))?")
_GUARD_ENDING = re.compile(rb"_(?:h|hh|hpp|hxx|inc|inl|ipp|included|guard)_*+$")


class Scan(NamedTuple):
    """What one file says, apart from any other."""

    size: int
    lines: int
    includes: list[Directive]
    # The text after each `#define`, each behind a NUL. It is one string, as there are many and few are used.
    defines: bytes = b""
    # Only if the file has a computed include: for each definition, the start and end of the range of
    # `includes` that come after it in its own branch, and so are sure to see it.
    scopes: tuple[tuple[int, int], ...] = ()
    module: str | None = None  # The `module` or `module:partition` that this file provides.
    is_text: bool = True  # False if it, or a part of it, is in no encoding that is read.


def is_computed(spelling: str) -> bool:
    """Whether an include names its file through a macro, as `#include CONFIG_H` does."""
    return spelling[0] not in '"<'


def scan(data: bytes, path: str = "") -> Scan:
    """Scans a file's content. Its `path` tells C from C++, and helps to recognise its include guard."""
    source = SourceText(data, modules=not path.endswith(".c"))
    return scan_of(source, directives(source.text) if b"#" in source.text else (), path)


def scan_of(source: SourceText, found: Iterable[re.Match[bytes]], path: str) -> Scan:
    """As `scan`, for a caller that has already `found` the directives with the lexer."""
    return _Scanner(source, path).run(found)


def scan_files(paths: list[str]) -> list[Scan | str]:
    """A worker's task: for each path its scan, or why it cannot be read."""
    results: list[Scan | str] = []
    for path in paths:
        try:
            results.append(scan(read_bytes(path), path))
        except InputError as error:
            results.append(cause_of(error))
    return results


@dataclass(slots=True)
class _Branch:
    """The lines from one `#if`, `#elif` or `#else` to the next. A truth of None depends on macros."""

    live: bool  # Some configuration takes it.
    conditions: int  # How many conditions, its own and those around it, depend on macros.
    chain_taken: bool | None  # Whether this branch or an earlier one of the same `#if` is taken.
    end: int | None = None  # How many of the file's includes come before its end.


class _PossibleGuard(NamedTuple):
    """An outermost `#ifndef`. Whether it is an include guard shows at its `#endif`."""

    macro: bytes
    start: int  # Its offset in the text.
    branch: _Branch
    first_include: int
    first_define: int


class _Scanner:
    """Goes through one file's directives once, with a stack of the branches that it is inside."""

    def __init__(self, source: SourceText, path: str) -> None:
        self._path = path
        self._source = source
        self._modules = ModuleLines(source.text)
        # As `Directive`, but with the number of conditions around the line.
        self._includes: list[tuple[int, str, int, str]] = []
        # The text of each definition, how many includes come before it, and its branch.
        self._defines: list[tuple[bytes, int, _Branch]] = []
        self._guarded: set[int] = set()  # The indexes of the includes that lie within an include guard.

    def run(self, matches: Iterable[re.Match[bytes]]) -> Scan:
        includes, defines, line_of = self._includes, self._defines, self._source.line_of
        branch = _Branch(live=True, conditions=0, chain_taken=False)
        outer: list[_Branch] = []
        guard: _PossibleGuard | None = None
        for found in matches:
            word, name, rest = found.groups()
            if word == b"define":
                if branch.live:
                    defines.append((rest, len(includes), branch))
            elif word in _FORMS:
                if branch.live and (spelling := _spelling(name or rest, not name)):
                    includes.append((line_of(found), spelling, branch.conditions, _FORMS[word]))
            elif word in OPENINGS:
                outer.append(branch)
                value = _constant_value(word, rest)
                conditions = branch.conditions + 1 if value is None else branch.conditions
                branch = _Branch(branch.live and value is not False, conditions, value)
                if len(outer) == 1:
                    guard = self._possible_guard(found, branch)
            elif word == b"endif" and outer:
                branch.end = len(includes)
                if guard and len(outer) == 1 and self._is_guard(guard, branch, found.end()):
                    self._guarded.update(range(guard.first_include, guard.branch.end or 0))
                branch = outer.pop()
            elif word in ALTERNATIVES and outer:
                branch.end = len(includes)
                branch = _alternative(branch, outer[-1], _constant_value(word, rest))
            elif branch.live and (needed := self._embedded_or_imported(found)):
                spelling, form = needed
                includes.append((line_of(found), spelling, branch.conditions, form))
        return self._result()

    def _embedded_or_imported(self, found: re.Match[bytes]) -> tuple[str, str] | None:
        """The spelling and form of what an `#embed` or a C++20 module line brings in."""
        word, name, rest = found.groups()
        if word == b"embed":
            spelling = _embedded_spelling(name, rest)
            return (spelling, EMBED) if spelling else None
        if not word.startswith(b"cxx_") or self._path.endswith(".c"):  # In C, `import` is an ordinary word.
            return None
        if header := imported_header(found):
            return header, PLAIN
        if module := self._modules.needed_by(found):
            return f"<{module}>", MODULE
        return None

    def _possible_guard(self, opening: re.Match[bytes], branch: _Branch) -> _PossibleGuard | None:
        word, _, rest = opening.groups()
        if macro := guard_macro(word, rest, named_operators=True):
            return _PossibleGuard(macro, opening.start(), branch, len(self._includes), len(self._defines))
        return None

    def _is_guard(self, guard: _PossibleGuard, last_branch: _Branch, end: int) -> bool:
        """Whether an `#ifndef X` around some includes, whose `#endif` ends at `end`, is an include guard.

        It must define X. With code around it, that may still be only the default of a setting, so it must
        also enclose the whole file or be named after the file.
        """
        if guard.branch.end == guard.first_include:
            return False
        if not any(
            branch is guard.branch and name_in(text) == guard.macro
            for text, _, branch in self._defines[guard.first_define :]
        ):
            return False
        text = self._source.text
        encloses_file = (
            last_branch is guard.branch
            and holds_no_code(text, end, len(text))
            and holds_no_code(text, 0, guard.start)
        )
        return encloses_file or _is_named_after(guard.macro, self._path)

    def _result(self) -> Scan:
        source, guarded = self._source, self._guarded
        includes = [
            (line, spelling, conditions > (1 if index in guarded else 0), form)
            for index, (line, spelling, conditions, form) in enumerate(self._includes)
        ]
        scopes: tuple[tuple[int, int], ...] = ()
        if self._defines and any(is_computed(spelling) for _, spelling, _, _ in includes):
            scopes = tuple(
                (first, len(includes) if branch.end is None else branch.end)
                for _, first, branch in self._defines
            )
        defines = b"\0".join([b"", *[text for text, _, _ in self._defines]])
        return Scan(
            source.size, source.lines, includes, defines, scopes, self._modules.provides, source.is_text
        )


def _alternative(previous: _Branch, outer: _Branch, value: bool | None) -> _Branch:
    """The branch of an `#elif` or `#else` that follows `previous`, and whose own condition has `value`."""
    live = outer.live and previous.chain_taken is not True and value is not False
    is_certain = value is True and previous.chain_taken is False
    chain_taken = previous.chain_taken if previous.chain_taken is True or value is False else value
    return _Branch(live, outer.conditions if is_certain else outer.conditions + 1, chain_taken)


def _is_named_after(macro: bytes, path: str) -> bool:
    """Whether the macro is like `LIB_HASH_MAP_H_` for `hash_map.h`."""
    stem = os.fsencode(path.rpartition("/")[2].partition(".")[0])
    letters = re.sub(rb"[^a-z0-9]", b"", stem.lower())
    macro = macro.lower()
    return bool(letters and letters in macro.replace(b"_", b"") and _GUARD_ENDING.search(macro))


def _embedded_spelling(name: bytes, rest: bytes) -> str | None:
    if name:
        return _spelling(name, False)
    call = _EMBEDDED_MACRO.match(rest)  # Parameters such as `limit(4)` may follow it.
    return _spelling(call[0], True) if call else None


@lru_cache(maxsize=4096)
def _spelling(operand: bytes, computed: bool) -> str | None:
    """An include's operand as text. None if it is neither a header name nor a macro that may give another."""
    if computed:
        operand = without_comments(operand)
        if not _MACRO_CALL.match(operand) or operand == b"__FILE__":
            return None
    return os.fsdecode(operand)


@lru_cache(maxsize=4096)
def _constant_value(word: bytes, rest: bytes) -> bool | None:
    """Whether a conditional directive's own condition holds. None if that depends on macros."""
    if word in (b"if", b"elif"):
        return constant(without_comments(rest))
    return True if word == b"else" else None
