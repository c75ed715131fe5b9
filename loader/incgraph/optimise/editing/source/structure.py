"""Finds a file's namespaces and the declarations in them, from its tokens alone.

The code is read as a series of statements. The *head* of a statement is its tokens up to a `;` or a `{`. A
head that opens a namespace or `extern "C"` is entered. Any other braces hold a *body*, of which only the
outermost tokens are kept. The shape of the head then says what is declared:

    class Table;                      a forward declaration of Table
    struct Row : Base { int id; };    the class Row, and its member id
    Status open(const char* name);    the function open
    typedef long Size;                Size, as something other
"""

import re
from collections.abc import Iterator
from enum import Enum
from typing import NamedTuple

IDENTIFIER = re.compile(r"\b[A-Za-z_]\w*")
TOKEN = re.compile(r"\w+|::|->|&&|\S")
CLASS_KEYS = ("class", "struct", "union")

_TYPE_KEYS = (*CLASS_KEYS, "enum")
# These can stand where a declared name is expected.
_KEYWORDS = frozenset({
    "alignas", "auto", "bool", "char", "const", "constexpr", "decltype", "double", "extern", "final", "float",
    "inline", "int", "long", "noexcept", "operator", "short", "signed", "sizeof", "static", "static_assert",
    "throw", "typedef", "unsigned", "void", "volatile", *_TYPE_KEYS,
})  # fmt: skip


class NameKind(Enum):
    """What a name stands for. Of several declarations of one name, the lowest is considered first."""

    MACRO = 1
    CLASS = 2  # The definition of a class, struct or union.
    FORWARD = 3  # A declaration of one, without its body.
    FUNCTION = 4
    MEMBER = 5
    OTHER = 6  # A variable, a typedef, an alias, an enum or an enumerator.


class DeclaredName(NamedTuple):
    """One declaration of a name."""

    kind: NameKind
    namespaces: tuple[str, ...] = ()  # Outermost first, with "" for one that has no name or is inline.
    line: int = 0
    forward: str | None = None  # The text of a forward declaration, if one can be written.


class _OpenScope(NamedTuple):
    namespaces: tuple[str, ...]  # Several for `namespace a::b {`, and none for `extern "C" {`.
    line: int


class FileStructure:
    """Reads code that has no comments, literals or directives. The results are the public attributes."""

    def __init__(self, code: str) -> None:
        self.declared: dict[str, list[DeclaredName]] = {}
        # For each namespace, the first line that ends with its opening brace.
        self.namespace_openings: dict[tuple[str, ...], int] = {}
        self.braced_lines: list[range] = []  # The lines within braces, other than those of `extern "C"`.
        # Other code uses an operator or a specialisation without naming it.
        self.has_operator_or_specialisation = False
        self._lines = code.split("\n")
        self._scopes: list[_OpenScope] = []
        self._read((token, line) for line, text in enumerate(self._lines, 1) for token in TOKEN.findall(text))

    @property
    def _namespaces(self) -> tuple[str, ...]:
        return tuple(name for scope in self._scopes for name in scope.namespaces)

    def _read(self, tokens: Iterator[tuple[str, int]]) -> None:
        head: list[str] = []
        for token, line in tokens:
            if token == "}" and self._scopes:
                scope = self._scopes.pop()
                if scope.namespaces:
                    self.braced_lines.append(range(scope.line, line))
                head = []
            elif token == ";":
                self._statement(head, line, body=None)
                head = []
            elif token != "{":
                head.append(token)
            elif "namespace" in head or head[-1:] == ["extern"]:
                self._open_scope(head, line)
                head = []
            else:
                body, last_line = _read_body(tokens, line)
                self.braced_lines.append(range(line, last_line))
                self._statement(head, line, body)
                # A name after the braces is declared too: `struct {...} name;` goes on as `int name;`.
                defines_type = "(" not in head and any(key in head for key in _TYPE_KEYS)
                head = ["int"] if defines_type else []

    def _open_scope(self, head: list[str], line: int) -> None:
        names: tuple[str, ...] = ()
        if "namespace" in head:
            names = tuple(token for token in head[head.index("namespace") + 1 :] if token != "::")
            if "inline" in head or not names or "(" in names:
                names = ("",)
        self._scopes.append(_OpenScope(names, line))
        if names and self._lines[line - 1].rstrip().endswith("{"):
            self.namespace_openings.setdefault(self._namespaces, line)

    def _statement(self, whole_head: list[str], line: int, body: list[str] | None) -> None:
        template, head = _split_off_template(_without_attributes(whole_head))
        if "operator" in head or template == ["template", "<", ">"]:
            self.has_operator_or_specialisation = True
        if specifier := _type_specifier(head):
            is_forward_declaration = len(specifier) == 2 and "typedef" not in head
            if body is not None or is_forward_declaration:
                self._type(specifier, template, line, body)
                return
            key = specifier[0]
            if key != "enum" and len(specifier) > 2:  # `struct node *first;` declares `node` in passing.
                self._add(specifier[1], NameKind.FORWARD, line, f"{key} {specifier[1]};")
        if head[:2] != ["using", "namespace"]:
            self._declarators(head, line)

    def _type(self, specifier: list[str], template: list[str], line: int, body: list[str] | None) -> None:
        """Records a class or an enum, and what its body declares."""
        key, name = specifier[0], specifier[-1]
        if "<" in specifier:
            self.has_operator_or_specialisation = True
        elif "::" in specifier:
            pass  # It defines a nested type, whose name belongs to another scope.
        elif key == "enum":
            self._add(name, NameKind.OTHER, line)
        elif len(specifier) > 1:
            kind = NameKind.FORWARD if body is None else NameKind.CLASS
            self._add(name, kind, line, self._forward_declaration(template, key, name))
        if not body:
            return
        if key != "enum":
            for token, following in zip(body, [*body[1:], ","], strict=True):
                if following in ("(", ";", "[", "=") and token != name:
                    self._add(token, NameKind.MEMBER, line)
        elif not any(class_key in specifier for class_key in CLASS_KEYS):  # Not an `enum class`.
            for preceding, token in zip([",", *body[:-1]], body, strict=True):
                if preceding == ",":
                    self._add(token, NameKind.OTHER, line)

    def _forward_declaration(self, template: list[str], key: str, name: str) -> str | None:
        has_default_argument = "=" in template  # It may be given only once.
        if has_default_argument or "" in self._namespaces:
            return None
        spaced = " ".join([*template, key, name])
        return re.sub(r" (?=[,>.])|(?<=<) ", "", spaced) + ";"

    def _declarators(self, head: list[str], line: int) -> None:
        """Records the functions, variables and typedefs of a head: each name before `(`, `=`, `,` or `[`."""
        depth = 0
        for at, token in enumerate([*head, ";"]):
            # The name has a type before it, and is not qualified unless this is a using-declaration.
            follows_name = at > 1 and (head[at - 2] != "::" or head[0] == "using")
            if token == "(" and not depth:
                if head[at + 1 : at + 2] == ["*"]:  # A pointer to a function: `int (*name)(void)`.
                    self._add("".join(head[at + 2 : at + 3]), NameKind.OTHER, line)
                elif follows_name:
                    self._add(head[at - 1], NameKind.OTHER if "typedef" in head else NameKind.FUNCTION, line)
                if at > 1:  # Otherwise the head begins with a macro call, and the declaration may follow.
                    return
            elif token in ("=", ",", ";", "[") and not depth and follows_name:
                self._add(head[at - 1], NameKind.OTHER, line)
                if token == "=":
                    return
            depth += _depth_change(token, "(<[", ")>]")

    def _add(self, name: str, kind: NameKind, line: int, forward: str | None = None) -> None:
        if IDENTIFIER.fullmatch(name) and name not in _KEYWORDS:
            self.declared.setdefault(name, []).append(DeclaredName(kind, self._namespaces, line, forward))


def _read_body(tokens: Iterator[tuple[str, int]], first_line: int) -> tuple[list[str], int]:
    """Consumes tokens up to the closing brace. Returns those outside inner braces, and the last line."""
    body: list[str] = []
    depth = 1
    line = first_line
    for token, line in tokens:
        if token == "{":
            depth += 1
        elif token == "}":
            depth -= 1
        if depth == 0:
            return body, line
        if depth == 1:
            body.append(token)
    return body, line


def _type_specifier(head: list[str]) -> list[str]:
    """Returns the tokens from `class`, `struct`, `union` or `enum` up to the base classes.

    It is empty if the head has no such key, or declares a function or an initialised variable.
    """
    start = next((at for at, token in enumerate(head) if token in _TYPE_KEYS), len(head))
    specifier = head[start:]
    if "(" in specifier or ")" in specifier or "=" in head:
        return []
    if ":" in specifier:
        specifier = specifier[: specifier.index(":")]
    return [token for token in specifier if token != "final"]


def _without_attributes(head: list[str]) -> list[str]:
    """Drops `[[...]]`, `__attribute__(...)` and the like, and the macro in `class LOCKABLE("x") Mutex`."""
    kept: list[str] = []
    depth = 0
    for at, token in enumerate(head):
        if depth:
            depth += _depth_change(token, "([", ")]")
        elif token == "[" and head[at + 1 : at + 2] == ["["]:
            depth = 1
        elif token == "(" and kept and _ends_with_attribute_name(kept):
            kept.pop()
            depth = 1
        else:
            kept.append(token)
    return kept


def _ends_with_attribute_name(head: list[str]) -> bool:
    follows_class_key = len(head) > 1 and head[-2] in CLASS_KEYS
    return follows_class_key or head[-1] in ("__attribute__", "__declspec", "alignas")


def _split_off_template(head: list[str]) -> tuple[list[str], list[str]]:
    """Returns the tokens of `template <...>`, if there are any, and those that follow."""
    if "template" in head:
        start = head.index("template")
        depth = 0
        for at in range(start + 1, len(head)):
            depth += _depth_change(head[at], "<", ">")
            if not depth:
                return head[start : at + 1], head[at + 1 :]
    return [], head


def _depth_change(token: str, opening_brackets: str, closing_brackets: str) -> int:
    if token in opening_brackets:
        return 1
    return -1 if token in closing_brackets else 0
