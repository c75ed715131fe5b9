"""Finds the include lines and macro definitions in one C or C++ file, and the conditions around them."""

import os
import re
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from incgraph.errors import InputError, cause_of
from incgraph.files.text import count_lines, is_text, plain, read_bytes
from incgraph.preprocess.syntax.constant_conditions import constant
from incgraph.preprocess.syntax.lexer import directives, holds_no_code, with_module_lines, without_comments

Directive = tuple[int, str, bool, str]
"""Line, spelling (`"a.h"`, `<a.h>`, a macro call, or a module's name in `<>`), whether conditional, form."""

# The forms. An `#include`, and the import of a header, have the empty one.
NEXT, EMBED, MODULE = "next", "embed", "module"


class Scan(NamedTuple):
    size: int
    lines: int
    includes: list[Directive]
    # The text after each `#define`, behind a NUL. One string, as there are many and few are needed.
    defines: bytes = b""
    # If the file has a computed include: for each definition, the range of `includes` sure to follow it.
    scopes: tuple[tuple[int, int], ...] = ()
    module: str | None = None  # The module, or `module:partition`, that importing gives from this file.
    is_text: bool = True  # False if it, or a part of it, is in no encoding that is read.


_SPLICE = re.compile(rb"\\[ \t]*+\n")
_TRIGRAPH = re.compile(rb"\?\?(?:=[ \t]*+[a-z]|/\n)")
_NOT_DEFINED = re.compile(rb"[\s(]*+(?:!|not\b)[\s(]*+defined[\s(]++([\w$]++)[\s)]*+")
# Three words in a row are prose: to an assembler, `# include the next word` is a comment.
_MACRO_CALL = re.compile(rb"[A-Za-z_$](?!\w*+\s++\w++\s++\w)")
_NAME = re.compile(rb"[\w$]++")
_GUARD_ENDING = re.compile(rb"_(?:h|hh|hpp|hxx|inc|inl|ipp|included|guard)_*+$")

_MODULE_NAME = re.compile(rb"((?:[\w$.\x80-\xff]|\s*+[.:]\s*+)++)\s*+(?:\[\[[^;]*+)?;")
_GLOBAL_FRAGMENT = re.compile(rb"\n[ \t]*+module\s*+;")
_EMBEDDED_MACRO = re.compile(rb"[\w$]++(?:\([^)]*+\))?")

_FORMS = {b"include": "", b"import": "", b"include_next": NEXT}
_OPENINGS = frozenset({b"if", b"ifdef", b"ifndef"})


@dataclass(slots=True)
class _Branch:
    """The lines from one `#if`, `#elif` or `#else` to the next."""

    live: bool  # Some configuration takes it.
    doubts: int  # How many conditions, its own and those around it, depend on the configuration.
    earlier: bool | None  # Whether this or an earlier branch of the same `#if` is taken.
    end: int | None = None  # How many includes precede its end.


class _Guard(NamedTuple):
    """The outermost open `#ifndef`."""

    macro: bytes
    start: int
    branch: _Branch
    first_include: int
    first_define: int


def is_computed(spelling: str) -> bool:
    """Whether an include names its file through a macro, as `#include CONFIG_H` does."""
    return spelling[0] not in '"<'


def scan_files(paths: list[str]) -> list[Scan | str]:
    """For each path its scan, or why it cannot be read."""
    results: list[Scan | str] = []
    for path in paths:
        try:
            results.append(scan(read_bytes(path), path))
        except InputError as error:
            results.append(cause_of(error))
    return results


class SourceText:
    """A file's text as the lexer takes it."""

    def __init__(self, data: bytes, modules: bool = True) -> None:
        text = plain(data)
        self.size = len(data)
        self.is_text = is_text(text)
        self.lines = count_lines(text)
        if b"\0" in text:
            text = text.replace(b"\0", b" ")
        # The digraph and the trigraph. A search for one byte is many times as fast as one for two.
        if b"%" in text:
            text = text.replace(b"%:", b"#")
        self.has_trigraphs = b"?" in text and b"??" in text and bool(_TRIGRAPH.search(text))
        if self.has_trigraphs:
            text = text.replace(b"??=", b"#")
        text = with_module_lines(b"\n" + text) if modules else b"\n" + text
        self._splices: list[int] = []
        if b"\\" in text:
            pieces = _SPLICE.split(text)
            self._splices = list(accumulate(map(len, pieces[:-1])))
            text = b"".join(pieces)
        self.text = text
        self._line = self._counted_to = 0

    def line_of(self, directive: re.Match[bytes]) -> int:
        """It counts on from the last call, so ask in the order of the text."""
        start = directive.start() + 1
        if start < self._counted_to:
            self._line = self._counted_to = 0
        self._line += self.text.count(b"\n", self._counted_to, start)
        self._counted_to = start
        spliced = bisect_right(self._splices, self.text.index(b"#", start - 1)) if self._splices else 0
        return self._line + spliced


def scan(data: bytes, path: str = "") -> Scan:
    source = SourceText(data, modules=not path.endswith(".c"))
    return scan_of(source, directives(source.text) if b"#" in source.text else (), path)


def scan_of(source: SourceText, found: Iterable[re.Match[bytes]], path: str) -> Scan:
    """`found` are the source's directives, as the lexer gives them."""
    return _Scanner(source, path).run(found)


class _Scanner:
    def __init__(self, source: SourceText, path: str) -> None:
        self.path = path
        self.source = source
        self.text = source.text
        self.includes: list[tuple[int, str, int, str]] = []
        self.module = ""  # The one that the file belongs to.
        self.declared = False
        self.provides: str | None = None
        self.defines: list[tuple[bytes, int, _Branch]] = []
        self.guard: _Guard | None = None
        self.guarded: set[int] = set()

    def run(self, matches: Iterable[re.Match[bytes]]) -> Scan:
        includes, defines = self.includes, self.defines
        branch, outer = _Branch(True, 0, False), list[_Branch]()
        for found in matches:
            word, name, rest = found.groups()
            if word == b"define":
                if branch.live:
                    defines.append((rest, len(includes), branch))
            elif word in _FORMS:
                if branch.live and (spelling := _spelling(name or rest, not name)):
                    includes.append((self.source.line_of(found), spelling, branch.doubts, _FORMS[word]))
            elif word in _OPENINGS:
                value, macro = _condition(word, rest)
                outer.append(branch)
                branch = _Branch(branch.live and value is not False, branch.doubts + (value is None), value)
                if len(outer) == 1:
                    self.guard = (
                        _Guard(macro, found.start(), branch, len(includes), len(defines)) if macro else None
                    )
            elif outer and word.startswith((b"el", b"end")):
                branch.end = len(includes)
                if word != b"endif":
                    branch = _alternative(branch, outer[-1], _condition(word, rest)[0])
                    continue
                if self.guard and len(outer) == 1:
                    self._try_guard(self.guard, branch, found.end())
                branch = outer.pop()
            elif branch.live and word.startswith((b"emb", b"cxx")) and (needed := self._needed_by(found)):
                includes.append((self.source.line_of(found), needed[0], branch.doubts, needed[1]))
        return self._results()

    def _needed_by(self, found: re.Match[bytes]) -> tuple[str, str] | None:
        """The spelling and form of what an `#embed`, an import or a module's declaration brings in."""
        word, name, rest = found.groups()
        if word == b"embed":
            call = _EMBEDDED_MACRO.match(rest)  # Parameters such as `limit(4)` may follow it.
            spelling = _spelling(name, False) if name else call and _spelling(call[0], True)
            return (spelling, EMBED) if spelling else None
        if self.path.endswith(".c"):  # There these are ordinary words.
            return None
        if name:
            is_import = word == b"cxx_import" and without_comments(rest).startswith((b";", b"[["))
            return (os.fsdecode(name), "") if is_import else None
        if not (named := _MODULE_NAME.match(without_comments(rest))):
            return None
        module = os.fsdecode(b"".join(named[1].split()))
        if word == b"cxx_import":
            return f"<{self.module}{module}>" if module[0] == ":" else f"<{module}>", MODULE
        first, self.declared = not self.declared, True
        if module[0] == ":" or not (word == b"cxx_export_module" or (first and self._opens(found))):
            return None
        self.module = module.partition(":")[0]
        if word == b"cxx_module" and module == self.module:  # An implementation imports its interface.
            return f"<{module}>", MODULE
        self.provides = module
        return None

    def _opens(self, declaration: re.Match[bytes]) -> bool:
        """Anywhere else, `module name;` declares a variable."""
        end = declaration.start()
        return bool(_GLOBAL_FRAGMENT.search(self.text, 0, end) or holds_no_code(self.text, 0, end))

    def _results(self) -> Scan:
        includes = [
            (line, spelling, doubts > (index in self.guarded), form)
            for index, (line, spelling, doubts, form) in enumerate(self.includes)
        ]
        scopes = []
        if self.defines and any(include[1][0] not in '"<' for include in includes):
            scopes = [(first, len(includes) if at.end is None else at.end) for _, first, at in self.defines]
        defines, source = b"\0".join([b"", *[define[0] for define in self.defines]]), self.source
        return Scan(
            source.size, source.lines, includes, defines, tuple(scopes), self.provides, source.is_text
        )

    def _try_guard(self, guard: _Guard, last: _Branch, end: int) -> None:
        """With code around it, `#ifndef X`, `#define X` may be a setting's default, and no guard."""
        inside = range(guard.first_include, guard.branch.end or 0)
        for text, _, branch in self.defines[guard.first_define :] if inside else ():
            if (
                branch is guard.branch
                and text.startswith(guard.macro)
                and not _NAME.match(text, len(guard.macro))
            ):
                whole = last is branch and holds_no_code(self.text, end, len(self.text))
                if (whole and holds_no_code(self.text, 0, guard.start)) or self._named_after_file(
                    guard.macro
                ):
                    self.guarded.update(inside)
                return

    def _named_after_file(self, macro: bytes) -> bool:
        stem = re.sub(rb"[^a-z0-9]", b"", os.fsencode(self.path.rpartition("/")[2].partition(".")[0]).lower())
        macro = macro.lower()
        return bool(stem and stem in macro.replace(b"_", b"") and _GUARD_ENDING.search(macro))


def _alternative(previous: _Branch, outer: _Branch, value: bool | None) -> _Branch:
    live = outer.live and not previous.earlier and value is not False
    certain = bool(value) and previous.earlier is False
    earlier = previous.earlier if previous.earlier or value is False else value
    return _Branch(live, outer.doubts + (not certain), earlier)


@lru_cache(maxsize=4096)
def _spelling(text: bytes, computed: bool) -> str | None:
    if computed:
        text = without_comments(text)
        if not _MACRO_CALL.match(text) or text == b"__FILE__":
            return None
    return os.fsdecode(text)


@lru_cache(maxsize=4096)
def _condition(word: bytes, rest: bytes) -> tuple[bool | None, bytes | None]:
    """Its value if that is constant, and the macro if it asks only whether one is undefined."""
    if word == b"ifndef":
        return None, (macro := _NAME.match(rest)) and macro[0]
    if word in (b"if", b"elif"):
        rest = without_comments(rest)
        return constant(rest), (macro := _NOT_DEFINED.fullmatch(rest)) and macro[1]
    return (True if word == b"else" else None), None
