"""Finds where a file uses a name, and whether a forward declaration is enough for those uses.

A *position* is an index into `Outline.tokens`. That list ends in padding, so the code here can look a few
tokens ahead or behind without a check.
"""

import re

from incgraph.optimise.editing.source.outline import PADDING, Outline
from incgraph.optimise.editing.source.structure import CLASS_KEYS, DeclaredName, NameKind

_BEFORE_AN_EXPRESSION = frozenset({"return", "else", "case", "do", "throw", "sizeof", "co_return"})
_SMART_POINTERS = frozenset({"unique_ptr", "shared_ptr", "weak_ptr"})
MEMBER_ACCESS = (".", "->")


def of_declaration(file: Outline, name: str, declared: DeclaredName, *, in_project: bool) -> list[int]:
    """Returns the positions at which `name` seems to mean `declared`.

    `in_project` says that one of the project's files declares it, and not a system header.
    """
    tokens = file.tokens
    positions = file.positions.get(name, [])
    if declared.kind is NameKind.MACRO:
        return positions
    if declared.kind is NameKind.MEMBER:
        return [at for at in positions if tokens[at - 1] in MEMBER_ACCESS]
    namespace = next((each for each in reversed(declared.namespaces) if each), None)
    if namespace and namespace not in file.identifiers:
        return []

    def is_in_another_scope(at: int) -> bool:
        if tokens[at - 1] == "::":
            return tokens[at - 2] != namespace and _is_name(tokens[at - 2])
        return tokens[at - 1] in MEMBER_ACCESS

    positions = [at for at in positions if not is_in_another_scope(at)]
    if declared.kind is NameKind.FUNCTION and not in_project:
        # System functions have names that suit a variable too (index, time, link), so only a call counts.
        return [at for at in positions if tokens[at + 1] == "(" and not _is_name(tokens[at - 1])]
    return positions


def opens_namespace_std(file: Outline) -> bool:
    return "using" in file.identifiers and bool(re.search(r"\busing\s+namespace\s+std\b", file.code))


def qualified_with_std(file: Outline) -> set[str]:
    """Returns each name that the file writes after `std::`."""
    return {file.tokens[at + 2] for at in file.positions.get("std", ()) if file.tokens[at + 1] == "::"}


def of_standard_name(file: Outline, name: str) -> list[int]:
    """Returns the positions at which `name` seems to mean `std::name`."""
    tokens = file.tokens
    uses_namespace = opens_namespace_std(file)

    def is_unqualified_use(at: int) -> bool:
        return tokens[at - 1] not in (*MEMBER_ACCESS, "::") and not _is_name(tokens[at - 1])

    return [
        at
        for at in file.positions.get(name, [])
        if tokens[at - 2 : at] == ["std", "::"] or (uses_namespace and is_unqualified_use(at))
    ]


def may_be_incomplete(file: Outline, positions: list[int], *, in_header: bool) -> bool:
    """Whether a forward declaration is enough for a type that is named at these positions."""
    return all(_allows_incomplete_type(file, at, in_header) for at in positions)


def _allows_incomplete_type(file: Outline, at: int, in_header: bool) -> bool:
    tokens = file.tokens
    # Find the tokens on either side of the whole type, such as `const lib::Table<int>`.
    before, after = at - 1, at + 1
    while tokens[before] == "::":
        before -= 2
    while tokens[before] in ("const", *CLASS_KEYS):
        before -= 1
    if tokens[after] == "<":
        after = _after_closing(tokens, after, "<", ">")

    if tokens[before] == "new":
        return False
    if tokens[after] == ";" and tokens[at - 1] in CLASS_KEYS:
        return True  # It is a forward declaration itself.

    is_pointer_or_reference = False
    while tokens[after] in ("*", "&", "&&", "const"):
        if tokens[after] != "const":
            is_pointer_or_reference = True
        after += 1
    if in_header and tokens[before] == "<" and tokens[before - 1] in _SMART_POINTERS:
        is_pointer_or_reference = True
        after += 1
    if is_pointer_or_reference:
        variable = tokens[after]
        return not any(_needs_complete_type(tokens, use) for use in file.positions.get(variable, ()))
    return in_header and _is_in_prototype(tokens, before, after)


def _is_in_prototype(tokens: list[str], before: int, after: int) -> bool:
    """Whether the type between two positions is taken or returned by a function that is only declared."""
    if tokens[before] == "<" or not _is_name(tokens[after]):
        return False
    following = tokens[after + 1]
    if following == "(":  # The return type: `Table open(...)`.
        end = _after_closing(tokens, after + 1, "(", ")")
    elif following == ")" or (following == "," and tokens[before] in ("(", ",")):  # A parameter.
        end = _after_closing(tokens, after + 1, "(", ")", depth=1)
    else:
        return False
    while _is_name(tokens[end]) or tokens[end] in ("=", "0"):  # Such as `const override` or `= 0`.
        end += 1
    return tokens[end] == ";"


def _needs_complete_type(tokens: list[str], at: int) -> bool:
    """Whether the variable at this position is dereferenced, deleted, or streamed to or from."""
    following = tokens[at + 1]
    is_streamed = following in ("<", ">") and tokens[at + 2] == following
    return following in MEMBER_ACCESS or tokens[at - 1] == "delete" or is_streamed


def _after_closing(tokens: list[str], start: int, opening: str, closing: str, depth: int = 0) -> int:
    """Returns the position after the bracket that closes the one at `start`, or `depth` earlier ones."""
    end = len(tokens) - len(PADDING)
    for at in range(start, end):
        if tokens[at] == opening:
            depth += 1
        elif tokens[at] == closing:
            depth -= 1
        if not depth:
            return at + 1
    return end


def _is_name(token: str) -> bool:
    return token.isidentifier() and token not in _BEFORE_AN_EXPRESSION
