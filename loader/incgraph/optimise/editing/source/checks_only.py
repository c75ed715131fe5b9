"""Recognises a header that holds only compile-time checks. No proof sees it go, since it makes no code."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable

from incgraph.closure import closure
from incgraph.optimise.editing.source.outline import Outline
from incgraph.optimise.editing.source.structure import IDENTIFIER

_CHECKING_PRAGMA = re.compile(r"\s*(?:message|(?:GCC|clang)\s+(?:error|warning|poison))\b")
_ASSERTIONS = ("static_assert", "_Static_assert")
# The patterns below match code whose parentheses have been emptied.
_CHECK = re.compile(
    r"""\b\w*(?:assert|check|bug_on|verify)\w*\s*\(\)(?!\s*\{)  # `static_assert`, or a macro for it.
      | \b(?:typedef|extern)\s[\w\s]+\[[^;\]]*(?:-\s*1|\(\))[^;\]]*\]  # An array whose size may be -1.""",
    re.X | re.I,
)
_CALL = re.compile(r"\b(\w+)\s*\(\)")
_MACRO_FOR_ONE_CALL = re.compile(r"\s*(?P<macro>\w+)\(\)\s*(?P<called>\w+)\s*\(\)[;\s]*")
# What is left around the checks once they are taken out.
_SURROUNDINGS = re.compile(
    r"""\b(?:using\s+)?namespace\b[\w\s:]* | \bextern\s*\{
      | \b(?:(?:static|inline)\s+)*void\s+\w+\s*\(\)\s*\{[;\s]*\}
      | [{};\s]""",
    re.X,
)


def checking_macros(files: Iterable[Outline]) -> set[str]:
    """Returns the macros of `files` that expand to a static assertion, directly or through one another."""
    callers = defaultdict(set)
    for file in files:
        for _, directive, text in file.directives:
            definition = _without_arguments(text.replace("\\", " "))
            if directive == "define" and (found := _MACRO_FOR_ONE_CALL.fullmatch(definition)):
                callers[found["called"]].add(found["macro"])
    return closure(_ASSERTIONS, lambda name: callers.get(name, ()))


def holds_only_checks(file: Outline, macros: Collection[str] = ()) -> bool:
    """Whether the file has a static assertion, `#error` or the like, and offers nothing to its includers.

    It may include other files, and define macros for its own use. `macros` are from `checking_macros`.
    """
    code = _without_arguments(file.code)
    expanded = _CALL.sub(lambda call: "static_assert()" if call[1] in macros else call[0], code)
    rest, checks = _CHECK.subn("", expanded)
    if _SURROUNDINGS.sub("", rest):
        return False
    for _, directive, text in file.directives:
        if directive in ("error", "warning") or (directive == "pragma" and _CHECKING_PRAGMA.match(text)):
            checks += 1
        elif directive == "define" and not _is_for_own_use(file, definition=text):
            return False
    return checks > 0


def _is_for_own_use(file: Outline, definition: str) -> bool:
    """Whether the file names the macro again, as it does its include guard."""
    macro = IDENTIFIER.search(definition)
    return not macro or len(file.positions.get(macro[0], ())) > 1


def _without_arguments(code: str) -> str:
    """Empties each outermost pair of parentheses."""
    kept = []
    depth = 0
    for piece in re.split(r"([()])", code):
        if piece == ")":
            depth -= 1
        if depth <= 0:
            kept.append(piece)
        if piece == "(":
            depth += 1
    return "".join(kept)
