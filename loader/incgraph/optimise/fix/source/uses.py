"""How a file uses a name, as far as its tokens show."""

import re

from incgraph.optimise.fix.source.outline import Declared, Kind, Outline

_BEFORE_AN_EXPRESSION = frozenset({"return", "else", "case", "do", "throw", "sizeof", "co_return"})
_SMART_POINTERS = frozenset({"unique_ptr", "shared_ptr", "weak_ptr"})


def places(file: Outline, name: str, declared: Declared, *, own: bool) -> list[int]:
    """The tokens that seem to mean `declared`. `own` says that it is the project's."""
    tokens, found = file.tokens, file.places.get(name, [])
    if declared.kind is Kind.MACRO:
        return found
    if declared.kind is Kind.MEMBER:
        return [at for at in found if tokens[at - 1] in (".", "->")]
    space = next((name for name in reversed(declared.namespaces) if name), None)
    if space and space not in file.words:
        return []
    found = [
        at
        for at in found
        if tokens[at - 1] not in (".", "->")
        and (tokens[at - 1] != "::" or tokens[at - 2] == space or not _is_name(tokens[at - 2]))
    ]
    if declared.kind is Kind.FUNCTION and not own:  # The system takes many a good name: index, time, link.
        return [at for at in found if tokens[at + 1] == "(" and not _is_name(tokens[at - 1])]
    return found


def of_standard_library(file: Outline, name: str) -> list[int]:
    tokens = file.tokens
    everywhere = "using" in file.words and re.search(r"\busing\s+namespace\s+std\b", file.code)
    return [
        at
        for at in file.places.get(name, [])
        if tokens[at - 2 : at] == ["std", "::"]
        or (everywhere and tokens[at - 1] not in (".", "->", "::") and not _is_name(tokens[at - 1]))
    ]


def declaration_serves(file: Outline, found: list[int], *, in_header: bool) -> bool:
    """Whether a type that is named at these tokens may stay incomplete."""
    return all(_only_named(file, at, in_header) for at in found)


def _only_named(file: Outline, at: int, in_header: bool) -> bool:
    tokens, start, end = file.tokens, at - 1, at + 1
    while tokens[start] == "::":
        start -= 2
    while tokens[start] in ("const", "struct", "class", "union"):
        start -= 1
    if tokens[end] == "<":
        end = _after_closing(tokens, end, "<", ">")
    if tokens[start] == "new":
        return False
    if tokens[end] == ";" and tokens[at - 1] in ("struct", "class", "union"):
        return True
    indirect = False
    while tokens[end] in ("*", "&", "&&", "const"):
        indirect |= tokens[end] != "const"
        end += 1
    if tokens[start] == "<" and tokens[start - 1] in _SMART_POINTERS and in_header:
        indirect, end = True, end + 1
    if indirect:
        return not any(_looks_inside(tokens, use) for use in file.places.get(tokens[end], ()))
    # A function that is only declared may take and return an incomplete type.
    if not in_header or tokens[start] == "<" or not _is_name(tokens[end]):
        return False
    if tokens[end + 1] not in ("(", ",", ")") or (tokens[end + 1] == "," and tokens[start] not in "(,"):
        return False
    end = _after_closing(tokens, end + 1, "(", ")", depth=int(tokens[end + 1] != "("))
    while _is_name(tokens[end]) or tokens[end] in ("=", "0"):
        end += 1
    return tokens[end] == ";"


def _looks_inside(tokens: list[str], at: int) -> bool:
    after = tokens[at + 1]
    return after in (".", "->") or tokens[at - 1] == "delete" or (after in "<>" and tokens[at + 2] == after)


def _after_closing(tokens: list[str], start: int, opening: str, closing: str, depth: int = 0) -> int:
    for at in range(start, len(tokens) - 4):
        depth += (tokens[at] == opening) - (tokens[at] == closing)
        if not depth:
            return at + 1
    return len(tokens) - 4


def _is_name(token: str) -> bool:
    return token.isidentifier() and token not in _BEFORE_AN_EXPRESSION
