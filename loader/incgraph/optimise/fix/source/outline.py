"""The names that a file declares outside functions, and the tokens in which it uses others.

It reads every branch of the text and expands no macro, so `class API Table {` and `namespace LIB_NS {`,
which a grammar of C++ rejects, are read as a person reads them.
"""

import re
from collections import defaultdict
from enum import Enum
from functools import cached_property
from typing import NamedTuple

from incgraph.preprocess.syntax import without_comments_and_literals

_DIRECTIVE = re.compile(r"^[ \t]*#[ \t]*(\w*)((?:[^\n\\]++|\\\r?\n?)*+)", re.M)
_WORD = re.compile(r"\b[A-Za-z_]\w*")
_TOKEN = re.compile(r"\w+|::|->|&&|\S")
_CLASS_KEYS = ("class", "struct", "union")
_NO_NAMES = """alignas auto bool char const constexpr decltype double extern final float inline int long
    noexcept operator short signed sizeof static static_assert throw typedef unsigned void volatile"""
_KEYWORDS = frozenset(_NO_NAMES.split())


class Kind(Enum):
    MACRO = 1
    CLASS = 2
    FORWARD = 3
    FUNCTION = 4
    MEMBER = 5
    OTHER = 6


class Declared(NamedTuple):
    kind: Kind
    namespaces: tuple[str, ...] = ()  # With "" for one that has no name or is inline.
    line: int = 0
    forward: str | None = None  # How to declare it ahead, if that can be done.


class Outline:
    def __init__(self, content: bytes) -> None:
        self.bare = without_comments_and_literals(content).decode("utf-8-sig", "replace")
        self._directives = [pair for pair in _DIRECTIVE.findall(self.bare) if not pair[0].startswith("incl")]
        self.code = _DIRECTIVE.sub(lambda found: "\n" * found[0].count("\n"), self.bare)
        self._in_directives = " ; ".join(rest for _, rest in self._directives)
        self.words = frozenset(_WORD.findall(f"{self.code} {self._in_directives}"))
        self.is_standard_library = bool(re.search(r"_GLIBCXX_|_LIBCPP_", self._in_directives))

    @cached_property
    def tokens(self) -> list[str]:
        """Those of the code, then those of the directives, then padding for a look ahead or behind."""
        return [*_TOKEN.findall(self.code), ";", *_TOKEN.findall(self._in_directives), *";;;;"]

    @cached_property
    def places(self) -> dict[str, list[int]]:
        places = defaultdict(list)
        for at, token in enumerate(self.tokens):
            if token in self.words:
                places[token].append(at)
        return dict(places)

    @property
    def has_functions(self) -> bool:
        return bool(re.search(r"\)[\w\s]*+(?:->[^;{]*+)?\{|=\s*default", self.code))

    @cached_property
    def structure(self) -> "Structure":
        return Structure("" if self.is_standard_library else self.code)

    @cached_property
    def declared(self) -> dict[str, list[Declared]]:
        declared = defaultdict(list, self.structure.declared)
        for word, rest in self._directives:
            if word == "define" and (name := _WORD.search(rest)):
                declared[name[0]] = [*declared[name[0]], Declared(Kind.MACRO)]
        return dict(declared)


class Structure:
    def __init__(self, code: str) -> None:
        self.declared: defaultdict[str, list[Declared]] = defaultdict(list)
        self.openings: dict[tuple[str, ...], int] = {}  # The line that first opens each namespace.
        self.enclosed: list[range] = []  # The lines within braces that are no `extern "C"`.
        self.acts_unnamed = False  # It has an operator or a specialisation, which is used without a name.
        self._code = code.split("\n")
        self._scopes: list[tuple[tuple[str, ...], int]] = []
        self._read([(token, n) for n, line in enumerate(self._code, 1) for token in _TOKEN.findall(line)])

    @property
    def _namespaces(self) -> tuple[str, ...]:
        return tuple(name for names, _ in self._scopes for name in names)

    def _read(self, tokens: list[tuple[str, int]]) -> None:
        head: list[str] = []
        stream = iter(tokens)
        for token, line in stream:
            if token == "}" and self._scopes:
                names, start = self._scopes.pop()
                self.enclosed += [range(start, line)] * bool(names)
                head = []
            elif token == ";":
                self._statement(head, line, None)
                head = []
            elif token != "{":
                head.append(token)
            elif "namespace" in head or head[-1:] == ["extern"]:
                self._open(head, line)
                head = []
            else:
                body, depth, end = [], 1, line
                for inner, end in stream:  # noqa: B007
                    depth += (inner == "{") - (inner == "}")
                    if not depth:
                        break
                    if depth == 1:
                        body.append(inner)
                self.enclosed.append(range(line, end))
                self._statement(head, line, body)
                # What follows the braces of `typedef struct {…} name;` is declared too.
                head = ["int"] if "(" not in head and {*head} & {*_CLASS_KEYS, "enum"} else []

    def _open(self, head: list[str], line: int) -> None:
        names: tuple[str, ...] = ()
        if "namespace" in head:
            names = tuple(word for word in head[head.index("namespace") + 1 :] if word != "::")
            if "inline" in head or not names or "(" in names:
                names = ("",)
        self._scopes.append((names, line))
        if names and self._code[line - 1].rstrip().endswith("{"):
            self.openings.setdefault(self._namespaces, line)

    def _statement(self, whole: list[str], line: int, body: list[str] | None) -> None:
        template, head = _without_template(_without_attributes(whole))
        self.acts_unnamed |= "operator" in head or template == ["template", "<", ">"]
        key = next((at for at, word in enumerate(head) if word in (*_CLASS_KEYS, "enum")), None)
        if key is not None and not {"(", ")"} & {*head[key:]} and "=" not in head:
            tag = head[key : head.index(":", key)] if ":" in head[key:] else head[key:]
            tag = [word for word in tag if word != "final"]
            if body is not None or (len(tag) == 2 and "typedef" not in head):
                self._type(tag, template, line, body)
                return
            if tag[0] != "enum" and len(tag) > 2:
                self._add(tag[1], Kind.FORWARD, line, f"{tag[0]} {tag[1]};")
        if head[:2] != ["using", "namespace"]:
            self._declarators(head, line)

    def _type(self, tag: list[str], template: list[str], line: int, body: list[str] | None) -> None:
        if "<" in tag or "::" in tag:
            self.acts_unnamed |= "<" in tag
        elif tag[0] == "enum":
            self._add(tag[-1], Kind.OTHER, line)
        elif len(tag) > 1:
            # A default argument may be given only once.
            ahead = re.sub(r" (?=[,>.])|(?<=<) ", "", " ".join([*template, tag[0], tag[-1]])) + ";"
            simple = "=" not in template and "" not in self._namespaces
            self._add(tag[-1], Kind.FORWARD if body is None else Kind.CLASS, line, ahead if simple else None)
        if body is None:
            return
        for before, word, after in zip([",", *body], body, [*body[1:], ","], strict=False):
            if tag[0] == "enum":
                if before == "," and not {*tag} & {*_CLASS_KEYS}:
                    self._add(word, Kind.OTHER, line)
            elif after in "(;[=" and word != tag[-1]:
                self._add(word, Kind.MEMBER, line)

    def _declarators(self, head: list[str], line: int) -> None:
        depth = 0
        for at, token in enumerate([*head, ";"]):
            named = at > 1 and (head[at - 2] != "::" or head[0] == "using")
            if token == "(" and not depth:
                if head[at + 1 : at + 2] == ["*"]:
                    self._add("".join(head[at + 2 : at + 3]), Kind.OTHER, line)
                elif named:
                    self._add(head[at - 1], Kind.OTHER if "typedef" in head else Kind.FUNCTION, line)
                if at > 1:  # Else it is a macro, and the declaration may follow.
                    return
            elif token in "=,;[" and not depth and named:
                self._add(head[at - 1], Kind.OTHER, line)
                if token == "=":
                    return
            depth += (token in "(<[") - (token in ")>]")

    def _add(self, name: str, kind: Kind, line: int, forward: str | None = None) -> None:
        if _WORD.fullmatch(name) and name not in _KEYWORDS and name not in (*_CLASS_KEYS, "enum"):
            self.declared[name].append(Declared(kind, self._namespaces, line, forward))


def _without_attributes(head: list[str]) -> list[str]:
    """Also drops the macro in `class LOCKABLE("x") Mutex`."""
    kept: list[str] = []
    depth = 0
    for at, token in enumerate(head):
        if depth:
            depth += (token in "([") - (token in ")]")
        elif token == "[" and head[at + 1 : at + 2] == ["["]:
            depth = 1
        elif token == "(" and kept and _is_attribute(kept):
            kept.pop()
            depth = 1
        else:
            kept.append(token)
    return kept


def _is_attribute(head: list[str]) -> bool:
    after_key = len(head) > 1 and head[-2] in _CLASS_KEYS
    return after_key or head[-1] in ("__attribute__", "__declspec", "alignas")


def _without_template(head: list[str]) -> tuple[list[str], list[str]]:
    if "template" in head:
        start, depth = head.index("template"), 0
        for at in range(start + 1, len(head)):
            depth += (head[at] == "<") - (head[at] == ">")
            if not depth:
                return head[start : at + 1], head[at + 1 :]
    return [], head
